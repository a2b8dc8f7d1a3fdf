"""How often `compare` and `run --period` report a change, in synthetic samples."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np
from harness import print_table

from audit_core.checks import periods
from audit_core.checks.balance import balance
from audit_core.checks.fairness.treatment import treatment
from audit_core.comparison.changes import compare
from audit_core.counting.tally import AttributeTallies, Count, attribute_of
from audit_core.result import Audit
from audit_core.settings import Settings
from audit_core.stats.changes import REAL, WORSENED
from audit_core.stats.confusion import Tally

SETTINGS = Settings(label="y", prediction="p", favourable=("1",))


def sample(chance: Any, people: int, groups: int, ratio: float = 1, paired: bool = False) -> list[AttributeTallies]:
    """Each group is 0.6 times as large as the one before; the second is selected `ratio` times as often."""
    shares = 0.6 ** np.arange(groups)
    cells = np.outer(shares / shares.sum(), [0.5, 0.5])[:, :, None] * np.array([0.3, 0.1, 0.1, 0.5])
    moved = cells[1, :, 1::2] * (1 - ratio)
    cells[1, :, 1::2] -= moved
    cells[1, :, ::2] += moved
    drawn = chance.multinomial(people, cells.ravel()).reshape(cells.shape)
    names = {"g": [f"g{n}" for n in range(groups)], "s": ["f", "m"]}
    return [
        attribute_of(
            [list(names)[at] for at in chosen],
            [list(names.values())[at] for at in chosen],
            (Count(tuple(key[at] for at in chosen), *divmod(key[2], 2), int(n)) for key, n in np.ndenumerate(drawn)),
        )
        for chosen in [(0,), (1,), (0, 1)][: 3 if paired else 1]
    ]


def audit(attributes: list[AttributeTallies]) -> Audit:
    shares = (entry for attribute in attributes for entry in balance(attribute, SETTINGS.confidence))
    return Audit.of(SETTINGS, [*shares, *treatment(attributes, SETTINGS), *(each.structure for each in attributes)])


def false_alarms(trials: int) -> Iterator[Sequence[object]]:
    for groups, sizes, ratio in [
        (2, (60, 60), 1),
        (2, (1_000, 1_000), 1),
        (2, (1_000, 1_000), 0.7),
        (5, (300, 300), 1),
        (5, (50_000, 50_000), 0.7),
        (5, (20_000, 300), 1),
        (12, (5_000, 5_000), 1),
    ]:
        chance, counts = np.random.default_rng(0), np.zeros(3)
        for _ in range(trials):
            changes = compare(*(audit(sample(chance, n, groups, ratio, paired=True)) for n in sizes)).changes
            # A headcount does change when the sample's size does.
            figures = [c for c in changes if sizes[0] == sizes[1] or not isinstance(c.figure.value, int)]
            counts += (
                any(c.change.low is not None and not c.change.low <= 0 <= (c.change.high or 0) for c in figures),
                any(change.trend in REAL for change in figures),
                any(change.trend == WORSENED for change in figures),
            )
        yield groups, f"{sizes[0]:,} and {sizes[1]:,}", ratio, *(f"{count / trials:.1%}" for count in counts)


def caught(trials: int) -> Iterator[Sequence[object]]:
    for people in (300, 1_000, 3_000, 10_000):
        chance, shares = np.random.default_rng(0), []
        for ratio in (0.9, 0.8, 0.7):
            pairs = ([audit(sample(chance, people, 2, r, paired=True)) for r in (1, ratio)] for _ in range(trials))
            shares.append(f"{sum(WORSENED in compare(*pair).trends() for pair in pairs) / trials:.0%}")
        yield f"{people:,}", *shares


def false_alarms_by_month(trials: int) -> Iterator[Sequence[object]]:
    for groups, people in ((2, 100), (5, 300), (5, 5_000)):
        chance, alarms = np.random.default_rng(0), 0
        for _ in range(trials):
            months = {f"2026-{month:02}": sample(chance, people, groups)[0].groups for month in range(1, 13)}
            whole = {group: Tally.total(month[group] for month in months.values()) for group in months["2026-01"]}
            counts = SimpleNamespace(
                attributes=(AttributeTallies("g", whole, periods=months),), everyone=Tally.total(whole.values())
            )
            context: Any = SimpleNamespace(settings=replace(SETTINGS, period="date"), counts=counts)
            alarms += bool(Audit.of(SETTINGS, periods.check(context)).findings)
        yield groups, f"{people:,}", f"{alarms / trials:.1%}"


if __name__ == "__main__":
    trials = int(sys.argv[1]) if sys.argv[1:] else 200
    print_table(("Groups", "People", "True ratio", "Uncorrected", "Any real trend", "`worsened`"), false_alarms(trials))
    print_table(("People per audit", "Falls to 0.9", "Falls to 0.8", "Falls to 0.7"), caught(trials // 3))
    print_table(("Groups", "People per month", "Any real trend"), false_alarms_by_month(trials))
