"""The imbalance study: its conclusion, the three figures of Mecati et al., and their correlation table."""

from collections.abc import Iterator

from ...registry import describe
from ...result import Audit, Measurement, joined
from ...result.formatting import show, show_interval
from ...study.shapes import GAP_NAMES, GAPS, INDEXES, OBSERVED, QUANTILES, SHAPES, SHUFFLED
from ..types import Boxes, Lines, Note, Row, Scale, Series, Table, View
from .grid import cell, interval_heading, size

Figures = dict[tuple[str, str, str], Measurement]
"""Of one attribute and model, by variant, metric and item."""

YOURS = "Your data"
AXIS = "shannon"
"""The index that Mecati et al. found to follow unfairness most closely."""


def views(audit: Audit) -> Iterator[View]:
    findings = (each for each in audit.findings if each.dimension == "study")
    # By weight, so that the study's answer comes before the caveats whatever its verdict.
    yield from (Note(each.message, each) for each in sorted(findings, key=lambda each: -each.weight))
    if needed := [each for each in audit.select("study", metric="people_needed") if each.value]:
        rows = (Row((f"{each.attribute}: {each.group}", size(each), cell(each)), (each,)) for each in needed)
        yield Table("People that would clear the warning levels", ("group", "now", "more"), tuple(rows))
    totals = audit.select("study", metric="runs", variant="")
    for total in (each for each in totals if each.value):
        own = audit.select("study", attribute=total.attribute, model=total.model)
        figures = {(each.variant, each.metric, each.item): each for each in own}
        about = f"{total.attribute}, {total.model}"
        yield _effects(
            figures, f"Effect of imbalance: {about}, {show('runs', total.value)} runs", interval_heading(audit)
        )
        tag = f" ({about})" if len(totals) > 1 else ""
        for gap in GAPS:
            yield from _against_balance(figures, gap, tag)
        yield _correlations(figures, tag)
        shapes = [*SHAPES, OBSERVED]
        for gap in GAPS:
            paired = [shape + ending for shape in SHAPES for ending in ("", SHUFFLED)] + [OBSERVED]
            yield from _boxes(figures, gap, paired, f"Unfairness by shape: {GAP_NAMES[gap]}{tag}")
        for index in INDEXES:
            yield from _boxes(figures, index, shapes, f"Balance by shape: {describe(index).label}{tag}")
    if totals:
        yield from map(Note, audit.facts_named("study").values())


def _effects(figures: Figures, title: str, interval: str) -> Table:
    effects = [figures["", "imbalance_effect", gap] for gap in GAPS]
    furthest = max(abs(end or 0) for each in effects for end in (each.value, each.low, each.high))
    reach = next((step for step in (0.02, 0.05, 0.1, 0.2, 0.5) if furthest <= step), 1)
    rows = (
        Row((GAP_NAMES[each.item], cell(each), show_interval(each)), (each,), each.verdict, each) for each in effects
    )
    note = "Power2 and HalfHigh against Balance, each beyond its shuffled baseline. Above 0, imbalance widens the gap."
    return Table(title, ("gap", "change", interval), tuple(rows), Scale(-reach, reach, (0,)), note)


def _against_balance(figures: Figures, gap: str, tag: str) -> Iterator[View]:
    def series(name: str, shapes: tuple[str, ...], item: str, ending: str = "") -> Series:
        points = sorted(
            (x, y)
            for shape in shapes
            if (x := _value(figures, shape, AXIS, "mean")) is not None
            and (y := _value(figures, shape + ending, gap, item)) is not None
        )
        return Series(name, tuple(y for _, y in points), tuple(x for x, _ in points))

    drawn = (
        series("mean", SHAPES, "mean"),
        series("worst case", SHAPES, "worst"),
        series("mean, shuffled", SHAPES, "mean", SHUFFLED),
        series("worst case, shuffled", SHAPES, "worst", SHUFFLED),
        series("your data (mean)", (OBSERVED,), "mean"),
    )
    if not any(each.values for each in drawn):
        return
    title = f"Unfairness against balance: {GAP_NAMES[gap]}{tag}"
    yield Lines(title, tuple(each for each in drawn if each.values), gap, f"{describe(AXIS).label} in training")
    rows = []
    for shape in (shape for shape in (*SHAPES, OBSERVED) if (shape, gap, "mean") in figures):
        about = [figures[shape + ending, gap, item] for item in ("mean", "worst") for ending in ("", SHUFFLED)]
        balance = figures[shape, AXIS, "mean"]
        cells = (cell(each) for each in (balance, *about))
        rows.append(Row((shape.replace(OBSERVED, YOURS), *cells), (*about, balance)))
    note = "The worst case is that expected among as many runs as the shape with the fewest has."
    yield Table("", ("shape", AXIS, "mean", "shuffled", "worst", "shuffled"), tuple(rows), note=note)


def _value(figures: Figures, variant: str, metric: str, item: str) -> float | None:
    found = figures.get((variant, metric, item))
    return found.value if found else None


def _correlations(figures: Figures, tag: str) -> Table:
    def with_ends(figure: Measurement) -> str:
        if figure.value is None or figure.low is None or figure.high is None:
            return cell(figure)
        return f"{figure.value:+.2f} ({figure.low:+.2f} {figure.high:+.2f})"

    found = {index: tuple(figures["", "spearman", joined((index, gap))] for gap in GAPS) for index in INDEXES}
    return Table(
        f"Spearman correlation of balance with unfairness{tag}",
        ("index", *GAP_NAMES.values()),
        tuple(Row((index, *map(with_ends, row)), row) for index, row in found.items()),
        note="Below 0, more balance goes with less unfairness, which sampling noise alone also brings about. "
        "The intervals, in brackets, take permutations as the units, and need two of each shape and two seeds.",
    )


def _boxes(figures: Figures, metric: str, variants: list[str], title: str) -> Iterator[View]:
    boxes = []
    for variant in variants:
        five = tuple(value for item in QUANTILES if (value := _value(figures, variant, metric, item)) is not None)
        if five:
            boxes.append((variant.replace(OBSERVED, YOURS), five))
    if boxes:
        yield Boxes(title, tuple(boxes), metric)
