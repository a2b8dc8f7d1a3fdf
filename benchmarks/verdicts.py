"""Seeded simulation of the verdicts: planted harms and non-harms, false alarms, coverage of intervals, and power."""

import sys
from itertools import product

import numpy as np

from audit_core.checks.fairness.treatment import treatment
from audit_core.counting.tally import AttributeTallies, Count, attribute_of, singles_and_pairs
from audit_core.result import Finding, Measurement
from audit_core.settings import Settings
from audit_core.stats.confusion import Tally
from audit_core.stats.rates import Rate, difference, ratio, wilson
from audit_core.stats.stratified import mantel_haenszel

SETTINGS = Settings(favourable=("1",))


def fair_attributes(chance: np.random.Generator, groups: int, people: int, rate: float) -> list[AttributeTallies]:
    """Two attributes of uneven groups, and their intersections, which labels and decisions ignore."""
    shares = np.outer(chance.dirichlet(np.full(groups, 0.8)), (0.7, 0.3))
    # By label, then decision: they agree four times in five.
    outcomes = np.array([[(1 - rate) * 0.8, (1 - rate) * 0.2], [rate * 0.2, rate * 0.8]])
    counts = chance.multinomial(people, np.multiply.outer(shares, outcomes).ravel()).reshape(groups, 2, 2, 2)
    names = [[f"g{at}" for at in range(size)] for size in (groups, 2)]
    return [
        attribute_of(
            ["ab"[at] for at in chosen],
            [names[at] for at in chosen],
            (
                Count(tuple(key[at] for at in chosen), label, decision, int(n))
                for (*key, label, decision), n in np.ndenumerate(counts)
            ),
        )
        for chosen in singles_and_pairs(2)
    ]


def false_alarms(groups: int, people: int, rate: float, audits: int) -> tuple[float, float]:
    """The share of fair audits that flag anything, and that flag or warn of any gap."""
    chance, flagged, warned = np.random.default_rng([groups, people]), 0, 0
    for _ in range(audits):
        entries = treatment(fair_attributes(chance, groups, people, rate), SETTINGS)
        verdicts = {entry.verdict for entry in entries if isinstance(entry, Measurement | Finding)}
        flagged += "flagged" in verdicts
        warned += bool(verdicts & {"flagged", "warning"})
    return flagged / audits, warned / audits


def coverage(size: int, rate: float, draws: int) -> tuple[float, ...]:
    """How often each 95% interval holds the truth, for a group at 0.7 of a named reference four times its size."""
    chance, held = np.random.default_rng([size, 1]), np.zeros(4)

    def pair(people: int, base: float) -> tuple[Rate, Rate]:
        return Rate.counted(chance.binomial(people, 0.7 * base), people), Rate.counted(
            chance.binomial(4 * people, base), 4 * people
        )

    for _ in range(draws):
        group, reference = pair(size, rate)
        strata = [pair(size // 2, rate * factor) for factor in (0.8, 1.2)]
        found = (
            (wilson(group, 0.95), 0.7 * rate),
            (difference(group, reference, 0.95), -0.3 * rate),
            (ratio(group, reference, 0.95), 0.7),
            (mantel_haenszel(strata, 0.95), 0.7),
        )
        held += [low is not None and low <= truth <= high for (_, low, high), truth in found]
    return tuple(held / draws)


def power(size: int, rate: float, audits: int) -> tuple[float, float]:
    """How often a true ratio of 0.7 between two groups of this size is flagged, and how often it is called clear."""
    chance, verdicts = np.random.default_rng([size, 2]), []
    for hits in chance.binomial(size, (0.7 * rate, rate), (audits, 2)).tolist():
        groups = {
            name: Tally(unlabelled_selected=n, unlabelled_passed_over=size - n)
            for name, n in zip("AB", hits, strict=True)
        }
        entries = treatment([AttributeTallies("g", groups)], SETTINGS)
        verdicts += [
            e.verdict for e in entries if isinstance(e, Measurement) and e.metric == "impact_ratio" and e.verdict
        ]
    return verdicts.count("flagged") / audits, verdicts.count("clear") / audits


def main(audits: int) -> None:
    import planted
    from harness import print_table

    def percents(shares: tuple[float, ...]) -> list[str]:
        return [f"{share:.1%}" for share in shares]

    print_table(("Planted", "Counts as found", "Found"), planted.rows(audits * 2 // 5))
    print_table(
        ("Groups", "People", "Rate", "Anything flagged", "Any gap flagged or warned of"),
        (
            (groups, f"{people:,}", rate, *percents(false_alarms(groups, people, rate, audits)))
            for groups, (people, rate) in product((2, 5, 10, 20), ((200, 0.5), (2000, 0.1), (20_000, 0.5)))
        ),
    )
    print_table(
        ("Group size", "Reference rate", "Rate", "Difference", "Ratio", "Like-with-like ratio"),
        ((n, rate, *percents(coverage(n, rate, 20 * audits))) for n, rate in product((20, 100, 1000), (0.1, 0.5))),
    )
    print_table(
        ("People in each group", "Reference rate", "Flagged", "Called clear"),
        (
            (n, rate, *percents(power(n, rate, 4 * audits)))
            for rate, n in product((0.5, 0.1), (30, 100, 300, 1000, 3000))
        ),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
