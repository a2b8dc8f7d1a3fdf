"""What the views of controls, prices and pay share: a table of gaps, and the walk from a raw gap to what remains."""

from collections.abc import Callable, Iterable, Iterator, Mapping

from ..metrics.regressions import ESTIMATED, GAUGES, OF_DECISIONS, PAY, SAMPLE, THE_REST, WALKS, Walk
from ..result import CLEAR, INCONCLUSIVE, SERIOUS, Audit, Finding, Measurement, gauges, severity
from ..result.formatting import show_figure, show_interval, variant_of
from ..result.problems.regressed import amount_name, basis_points, is_percent, unfavourable
from ..result.widest import is_reference, is_widest, underlying
from ..text import capitalised, listed
from .sections.grid import INDENT, interval_heading, size
from .types import Note, Row, Scale, Table

MOST_WALKS = 4
"""Of one table. The rest are in the evidence of their problems, and in an export."""
_OF_ODDS = ("controlled_rate", "controlled_impact_ratio")
_DIFFERENCES = (
    "amount_difference",
    "raw_difference",
    "controlled_difference",
    "explained_difference",
    "corrected_difference",
)


def tables_of(audit: Audit, dimension: str, metric: str) -> list[Measurement]:
    """The place of each table of a metric, with no group. Attributes with the gravest findings come first."""
    figures = audit.select(dimension, metric=metric, item="")
    places = dict.fromkeys(Measurement(dimension, f.model, f.variant, f.attribute, metric=metric) for f in figures)
    grave = [
        each.attribute
        for each in audit.findings
        if each.dimension == dimension and each.group and each.verdict in SERIOUS
    ]
    return sorted(places, key=lambda place: (*grave, place.attribute).index(place.attribute))


def rows_of(audit: Audit, table: Measurement) -> list[Measurement]:
    fields = {name: getattr(table, name) for name in ("model", "variant", "attribute", "item", "metric")}
    return [each for each in audit.select(table.dimension, **fields) if each.group]


def reference_in(audit: Audit, table: Measurement) -> str:
    return next((each.group for each in rows_of(audit, table.at(metric="reference"))), "")


def scaled(audit: Audit, figure: Measurement) -> Measurement:
    """For a bar beside cells that are in basis points."""
    if figure.metric not in _DIFFERENCES or not is_percent(audit, figure):
        return figure
    value, low, high = (None if end is None else end * 100 for end in figure.estimate)
    return figure.at(value=value, low=low, high=high)


def text(audit: Audit, figure: Measurement | None) -> str:
    if not figure:
        return ""
    figure = underlying(figure)
    if is_reference(figure):
        return "reference"
    if figure.value is None or figure.metric not in _DIFFERENCES:
        return show_figure(figure)
    return (
        basis_points(figure.value, "+") if is_percent(audit, figure) else "+" * (figure.value > 0) + show_figure(figure)
    )


def interval(audit: Audit, figure: Measurement) -> str:
    if figure.low is not None and figure.high is not None and scaled(audit, underlying(figure)) != underlying(figure):
        return f"{basis_points(figure.low)} to {basis_points(figure.high)}"
    return show_interval(figure)


def scale_of(figures: Iterable[Measurement], *marks: float, filled: bool = False) -> Scale:
    """Wide enough for the estimates and the marks. An interval that settles nothing may run off the end."""
    ends = (each.estimate if each.verdict in (*SERIOUS, CLEAR) else [each.value] for each in figures)
    values = [*marks, *(end for each in ends for end in each if end is not None)]
    margin = ((max(values) - min(values)) or 1) * (0.02 if filled else 0.1)
    low = min(values) - margin * (min(values) < 0 or not filled)
    return Scale(max(low, 0) if min(marks) > 0 else low, max(values) + margin, marks, filled)


def gap_table(
    audit: Audit, table: Measurement, title: str, beside: Mapping[str, str], heading: str, note: str
) -> Table:
    """A row for each group, with the metrics `beside` under their headings, and then the one that is judged."""
    rows, own = [], rows_of(audit, table)
    beside = {name: said for name, said in beside.items() if rows_of(audit, table.at(metric=name))}
    corrected = [WALKS[table.metric].corrected] if table.metric in WALKS else []
    for figure in own:
        others = [audit.find(figure.at(metric=name)) for name in beside]
        cells = ["" if each and is_reference(each) else text(audit, each and turned(each)) for each in others]
        more = [figure.at(metric=name) for name in _OF_ODDS if figure.metric == OF_DECISIONS.judged]
        more += [figure.at(metric=name) for name in corrected]
        more.append(figure.at(metric="p_value", item=figure.metric))
        about = (figure, *filter(None, (*others, *map(audit.find, more))))
        last = (text(audit, figure), interval(audit, figure))
        rows.append(Row((figure.group, size(figure), *cells, *last), about, figure.verdict, scaled(audit, figure)))
        for each in filter(None, (audit.find(figure.at(metric=name)) for name in corrected)):
            rows += () if is_reference(each) else [_further(audit, "corrected", each, len(cells))]
        if (widest := audit.find(gauges.as_widest(figure))) and is_widest(widest):
            rows.append(_further(audit, f"vs {widest.against}", widest, len(cells)))
    gauge = GAUGES[table.metric]
    marks = [gauge.shown(0), *[gauges.limit(audit.settings, table, audit.find)] * bool(gauge.worse)]
    note += unsettled_by_number(own)
    columns = (table.attribute, "people", *beside.values(), heading, interval_heading(audit))
    return Table(title, columns, tuple(rows), scale_of((row.bar for row in rows if row.bar), *marks), note)


def _further(audit: Audit, name: str, figure: Measurement, beside: int) -> Row:
    """A row that adds a figure to the one above it."""
    cells = (INDENT + name, "", *[""] * beside, text(audit, figure), interval(audit, figure))
    return Row(cells, (figure,), figure.verdict, scaled(audit, underlying(figure)))


def unsettled_by_number(figures: Iterable[Measurement]) -> str:
    """For a table's note, where an interval leaves out parity and yet settles nothing."""
    ends = (
        (each.low, each.high, GAUGES[underlying(each).metric].shown(0))
        for each in figures
        if each.verdict == INCONCLUSIVE
    )
    is_seen = any(low is not None and high is not None and not low <= parity <= high for low, high, parity in ends)
    return " An interval is for one comparison; a verdict allows for all of them." * is_seen


def where(audit: Audit, table: Measurement) -> str:
    """The stage, cut or decision that a table is about, for its title."""
    return "".join(f" ({name})" for name in (variant_of(table), audit.model_of(table)) if name)


def steps(audit: Audit, judged: Measurement) -> list[tuple[str, Measurement | None, Measurement]]:
    """From a group's raw gap to what remains: each step's name, its part, and the gap after it."""
    walk: Walk = WALKS[judged.metric]
    raw, left = (audit.find(judged.at(metric=name)) for name in (walk.raw, walk.remaining))
    if not (raw and left) or raw.value is None or left.value is None or is_reference(raw):
        return []
    fields = {name: getattr(judged, name) for name in ("model", "variant", "attribute", "group")}
    parts = audit.select(judged.dimension, metric=walk.part, **fields)
    sign, running = 1 if raw.value >= 0 else -1, raw.value
    found: list[tuple[str, Measurement | None, Measurement]] = [("raw gap", None, raw)]
    for part in sorted(parts, key=lambda each: (each.item == THE_REST, -sign * (each.value or 0))):
        running -= part.value or 0
        if part.item != THE_REST or abs(part.value or 0) >= 0.0005:
            name = "due to no one control" if part.item == THE_REST else f"after {part.item}"
            found.append((INDENT + name, part, raw.of(walk.raw, running)))
    return [*found, ("what remains", None, left)]


def walk_title(audit: Audit, judged: Measurement) -> str:
    if judged.metric == OF_DECISIONS.judged:
        what = f"the share {unfavourable(audit, judged)}"
    else:
        what = amount_name(audit, judged) + ", in basis points" * is_percent(audit, judged)
    return f"{judged.group} against {reference_in(audit, judged)}{where(audit, judged)}: the gap in {what}"


def turned(figure: Measurement) -> Measurement:
    """A gap in the favourable rate, as one in the unfavourable rate, of which the odds ratio speaks."""
    if figure.metric not in OF_DECISIONS[:3] or figure.value is None:
        return figure
    low, high = (None if end is None else -end for end in (figure.high, figure.low))
    return figure.at(value=-figure.value, low=low, high=high)


def walk_table(audit: Audit, judged: Measurement) -> Iterator[Table]:
    if not (found := steps(audit, judged)):
        return
    rows = []
    for at, (name, part, gap) in enumerate(found, 1):
        cells = (name, text(audit, part and turned(part)), text(audit, turned(gap)), interval(audit, turned(gap)))
        verdict = judged.verdict * (at == len(found))
        rows.append(Row(cells, (part or gap,), verdict, scaled(audit, turned(gap)).at(verdict="")))
    note = "In geometric means, which is what the regression compares." * (judged.dimension == PAY)
    columns = ("", "accounts for", "gap", interval_heading(audit))
    scale = scale_of((row.bar for row in rows if row.bar), 0, filled=True)
    yield Table(capitalised(walk_title(audit, judged)), columns, tuple(rows), scale, note)


def walks(audit: Audit, table: Measurement) -> Iterator[Table]:
    """Of the groups that have a gap before or after the controls, the worst first."""

    def shows(figure: Measurement | None) -> bool:
        return bool(figure and figure.low is not None and figure.high is not None and figure.low * figure.high > 0)

    raw = WALKS[table.metric].raw
    own = [each for each in rows_of(audit, table) if each.verdict in SERIOUS or shows(audit.find(each.at(metric=raw)))]
    for figure in sorted(own, key=lambda each: (severity(each.verdict), -(each.n or 0)))[:MOST_WALKS]:
        yield from walk_table(audit, figure)


def remarks(audit: Audit, dimension: str, about: Callable[[Finding], bool]) -> Iterator[Note]:
    """What its tables do not show for themselves, such as why a figure is missing."""
    own = (each for each in audit.findings if each.dimension == dimension and about(each))
    return (Note(each.message, each) for each in own if not each.group and each.code != "unsettled")


def understated(audit: Audit) -> Iterator[Note]:
    if audit.settings.control and (names := listed(audit.facts_named(ESTIMATED))):
        told = (
            f"With {names} estimated, a controlled gap is too small where the groups differ in a control. The "
            "corrected gap allows for that, and is too large where it is places or names that differ. The data cannot "
            "tell which, so a gap is clear only if both are."
        )
        yield Note(told, faint=True)


def sampled(audit: Audit) -> Iterator[Note]:
    if drawn := audit.fact(SAMPLE):
        yield Note(f"These figures come from {drawn}.", faint=True)


def amount_table(audit: Audit, table: Measurement) -> Iterator[Table]:
    """Raw and controlled gaps side by side. The raw ones have a table of their own where they are judged."""
    name, reference = amount_name(audit, table), reference_in(audit, table)
    unit = "in basis points" if is_percent(audit, table) else "in its own units"
    note = f"Differences from {reference}, {unit}."
    if any(each.verdict for each in rows_of(audit, table)):
        yield gap_table(
            audit, table, f"{capitalised(name)} by {table.attribute}", {"mean_amount": "mean"}, "difference", note
        )
    if rows_of(audit, controlled := table.at(metric="controlled_difference")):
        title = f"{capitalised(name)} by {table.attribute}, among people who are alike"
        yield gap_table(audit, controlled, title, {"raw_difference": "raw"}, "with controls", note)
        yield from walks(audit, controlled)
