"""Reports on synthetic data: time against the number of small groups, what can be recovered, and each kind of audit.

Arguments choose among groups, comparisons, protection and kinds. Numbers choose the sizes for the first two.
"""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from harness import AUDIT_TUI, print_table, process, timed
from scipy.optimize import linprog
from scipy.sparse import csr_array

from audit_core import History, assess, audit, checklists, write_report
from audit_core.demo import DEMOS, write_demo
from audit_core.disclosure.withholding import withhold
from audit_core.export import SMALLEST
from audit_core.export.formats import REPORT_FORMATS
from audit_core.export.reports import TEMPLATES
from audit_core.result import Audit
from audit_core.runner import run

PEOPLE_IN_A_GROUP = 15
SHAPES = {
    "alone": {"protected": ["site"]},
    "by race": {"protected": ["site", "race"]},
    "by sex, with scores": {"protected": ["site", "sex"], "score": "score"},
}


def people(groups: int, seed: int = 0) -> pd.DataFrame:
    """Sites differ in size, and a fifth or so have under five people."""
    random, count = np.random.default_rng(groups + seed), groups * PEOPLE_IN_A_GROUP
    sizes, label = random.gamma(1.5, size=groups), random.random(count) < 0.45
    return pd.DataFrame(
        {
            "site": random.choice([f"site {number}" for number in range(groups)], count, p=sizes / sizes.sum()),
            "sex": random.choice(["F", "M"], count),
            "race": random.choice(list("ABCDE"), count, p=[0.5, 0.2, 0.15, 0.1, 0.05]),
            "label": label.astype(int),
            "decision": (label ^ (random.random(count) < 0.25)).astype(int),
            "score": 0.2 * label + 0.8 * random.random(count),
        }
    )


def audited(frame: pd.DataFrame | Path, shape: str) -> Audit:
    return audit(frame, label="label", prediction="decision", favourable="1", **SHAPES[shape])


def groups(folder: Path, sizes: list[int]) -> Iterator[tuple[object, ...]]:
    for shape in SHAPES:
        for size in sizes:
            History(path := folder / f"{shape} {size}.csv").add(result := audited(people(size), shape))
            seconds = (_report(path, ending) for ending in REPORT_FORMATS)
            yield shape, size, f"{len(result.measurements):,}", *(f"{each:.2f}" for each in seconds)


def command_seconds(*words: object, repeats: int = 1) -> float:
    """Without what the command says on standard error, which would break up a table."""
    return process(["sh", "-c", 'exec "$@" 2>/dev/null', "sh", *AUDIT_TUI, *words], repeats).seconds


def _report(path: Path, ending: str, template: str = "audit") -> float:
    return command_seconds("report", path, "--template", template, "--output", path.with_name(f"report.{ending}"))


def recovered(shown: Audit, frame: pd.DataFrame, metrics: tuple[str, ...]) -> tuple[int, int]:
    """How many small cells there are, and how many of them a linear programme fixes from the visible rates.

    The reader shares no code with the suppression, and knows each person's groups and score band. With two attributes
    and bands that is more than a report prints or protects against, and can fix a cell. Cells inside a visible group
    that all had one outcome are not counted.
    """
    band = (frame["score"] * 10).astype(int).map(dict(enumerate(shown.levels("score bands"))))
    columns = [*shown.settings.attribute_names, *(["band"] if "calibration" in metrics else [])]
    sizes = frame.assign(band=band).groupby(columns).size()
    cells = {column: sizes.index.get_level_values(column).to_numpy(str) for column in columns}
    figures = [f for f in shown.measurements if f.metric in metrics and f.n and not f.variant]
    members = np.ones((len(figures), len(sizes)), bool)
    for row, figure in zip(members, figures, strict=True):
        names = zip(figure.attribute.split(" & "), figure.group.split(" & "), strict=True)
        for column, value in (*names, ("band", figure.item)):
            row &= cells[column] == value if value else True
    assert (members @ sizes.to_numpy() == [figure.n for figure in figures]).all()
    visible = np.array([not figure.withheld for figure in figures])
    totals = [round(figure.value * figure.n) for figure in figures if not figure.withheld]
    told = members[[f.n >= SMALLEST and f.value in (0, 1) for f in figures]].any(axis=0)
    small = csr_array(members[(members @ sizes.to_numpy() < SMALLEST) & (members & ~told).any(axis=1)], dtype=float)
    known = {"A_eq": csr_array(members[visible], dtype=float), "b_eq": totals, "bounds": [(0, n) for n in sizes]}

    # Solutions in random directions show most cells to be free, and the rest are pushed both ways.
    random = np.random.default_rng(0)
    seen = np.array([small @ linprog(random.normal(size=len(sizes)), **known).x for _ in range(30)])
    aims = small[np.flatnonzero(np.ptp(seen, axis=0) < 0.99)].toarray()
    return small.shape[0], sum(-linprog(-aim, **known).fun - linprog(aim, **known).fun < 0.99 for aim in aims)


def protection(size: int = 200) -> Iterator[tuple[object, ...]]:
    frame = people(size)
    for shape in SHAPES:
        result = audited(frame, shape)
        only_small = (f.at(value=None, withheld=True) if 0 < (f.n or 0) < SMALLEST else f for f in result.measurements)
        naive, shown = replace(result, measurements=tuple(only_small)), withhold(result, SMALLEST).audit
        labels = ("base_rate", "calibration") if result.settings.score else ("base_rate",)
        for outcome, metrics in (("labels", labels), ("decisions", ("selection_rate",))):
            (small, without), (_, found) = (recovered(each, frame, metrics) for each in (naive, shown))
            hidden = sum(figure.withheld for figure in shown.measurements if figure.metric in metrics)
            yield shape, outcome, small, without, found, hidden


def comparisons(folder: Path, sizes: list[int]) -> Iterator[tuple[object, ...]]:
    """Two samples of the same sites, by race."""
    for size in sizes:
        history = History(path := folder / f"two of {size}.csv")
        for seed in range(2):
            people(size, seed).to_csv(data := folder / f"{size} {seed}.csv", index=False)
            history.add(audited(data, "by race"))
        seconds = (command_seconds("compare", path), command_seconds("verify", path), _report(path, "html"))
        yield size, *(f"{each:.2f}" for each in seconds)


def kinds(folder: Path) -> Iterator[tuple[str, ...]]:
    for kind in DEMOS:
        history = History(path := folder / f"{kind}.csv")
        for ago in (1, 0):
            result = run(history.continuing(replace(write_demo(folder, ago, kind), ll144=kind == "hiring")))
            for name in checklists.BUILT_IN:
                result = assess(name, {each.id: "partly" for each in checklists.load(name).questions}, result)
            history.add(result)
        for template in (each for each in TEMPLATES if each != "ll144" or kind == "hiring"):
            in_python, _ = timed(lambda: write_report(path, folder / "own.html", template, tell=str))  # noqa: B023
            seconds = (*(_report(path, ending, template) for ending in REPORT_FORMATS), in_python)
            yield kind, template, *(f"{each:.2f}" for each in seconds)


if __name__ == "__main__":
    chosen = [word for word in sys.argv[1:] if not word.isdigit()] or ["groups", "comparisons", "protection", "kinds"]
    numbers = [int(word) for word in sys.argv[1:] if word.isdigit()] or [20, 200, 500]
    with tempfile.TemporaryDirectory() as scratch:
        if "groups" in chosen:
            columns = ("Seconds for `report`", "Groups", "Figures", *REPORT_FORMATS)
            print_table(columns, groups(Path(scratch), numbers))
        if "comparisons" in chosen:
            columns = ("Groups in a re-audit", "`compare`", "`verify`", "`report`")
            print_table(columns, comparisons(Path(scratch), numbers))
        if "protection" in chosen:
            columns = ("200 groups", "Outcome", "Small cells", "Recovered if only they are hidden", "Recovered")
            print_table((*columns, "Hidden"), protection())
        if "kinds" in chosen:
            print_table(("Re-audit of the demo", "Template", *REPORT_FORMATS, "html in Python"), kinds(Path(scratch)))
