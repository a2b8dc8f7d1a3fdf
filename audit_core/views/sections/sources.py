"""News sources: the leads, each outlet's divergence and terms, and the heat maps."""

from collections import defaultdict
from collections.abc import Iterator

from ...result import FLAGGED, Audit, Measurement, joined, severity
from ...result.formatting import show
from ...text import counted, listed
from ..types import HeatMap, Note, Row, Scale, Table, View

Figures = dict[tuple[str, str, str], Measurement]
"""By metric, group and item."""

MOST_MAPS = 40
COMPANIONS = ("divergence_by_chance", "divergence_large", "divergence_p", "story_overlap")


def views(audit: Audit) -> Iterator[View]:
    figures = {(each.metric, each.group, each.item): each for each in audit.select("sources")}
    if not figures:
        return
    counts = audit.select("sources", metric="articles")
    outlets = list(dict.fromkeys(each.group for each in counts))
    events = list(dict.fromkeys(each.item for each in counts if each.item))
    divergences = sorted(
        audit.select("sources", metric="divergence"), key=lambda m: (severity(m.verdict), -(m.value or 0))
    )
    yield _headline(divergences, len(outlets), len(events))
    yield _divergences(
        f"Divergence from the other outlets (encoder: {audit.facts.get('encoder', 'not recorded')})",
        [each for each in divergences if not each.item],
        figures,
        "Flagged when significant, and large even with chance taken off. "
        f"Constant style or slant is {'counted' if audit.settings.keep_style else 'left out'}. "
        "Divergence is a lead to follow: it does not say who is right.",
    )
    yield from (Note(each.message, each) for each in audit.findings if each.dimension == "sources")
    if leads := [each for each in divergences if each.item and each.verdict == FLAGGED]:
        yield _divergences("Leads in single events", leads, figures, "")
    if whole := sorted(audit.select("sources", metric="divergence_with_style"), key=lambda m: -(m.value or 0)):
        rows = tuple(Row((each.group, show(each.metric, each.value)), (each,)) for each in whole)
        note = "High here alone means a house style or a constant slant. It has no verdict unless style is kept."
        yield Table("Divergence with constant style left in", ("outlet", "with style"), rows, note=note)
    yield from _terms(audit, figures)
    yield _similarities("", outlets, figures)
    yield from _coverage(audit, outlets, events, figures)
    shared = list(dict.fromkeys(item for metric, _, item in figures if metric == "similarity" and item))
    yield from (_similarities(event, outlets, figures) for event in shared[:MOST_MAPS])
    if len(shared) > MOST_MAPS:
        yield Note(f"The first {MOST_MAPS} of {len(shared)} events are drawn; CSV and JSON output hold them all.")


def _headline(divergences: list[Measurement], outlets: int, events: int) -> Note:
    flagged = [each for each in divergences if each.verdict == FLAGGED]
    overall = [each.group for each in flagged if not each.item]
    in_events = dict.fromkeys(each.group for each in flagged if each.group not in overall)
    return Note(
        f"{counted(outlets, 'outlet')} on {counted(events, 'event')}. Flagged overall: {listed(overall) or 'none'}."
        + (f" Flagged in single events: {listed(in_events)}." if in_events else "")
    )


def _divergences(title: str, divergences: list[Measurement], figures: Figures, note: str) -> Table:
    rows = []
    for each in divergences:
        beside = [figures.get((metric, each.group, each.item)) for metric in COMPANIONS]
        numbers = [show("divergence", found.value) if found else "" for found in (each, *beside[:2])]
        cells = (f"{each.group}: {each.item}" if each.item else each.group, show("articles", each.n), *numbers)
        rows.append(Row(cells, (each, *filter(None, beside)), each.verdict, each))
    highest = max((each.value or 0 for each in divergences), default=0)
    scale = Scale(0, 1 if highest > 0.5 else 0.5 if highest > 0.1 else 0.1, filled=True)
    return Table(title, ("outlet", "articles", "divergence", "by chance", "large"), tuple(rows), scale, note)


def _terms(audit: Audit, figures: Figures) -> Iterator[View]:
    by_outlet = defaultdict(list)
    for term in audit.select("sources", metric="distinctive_term"):
        by_outlet[term.group].append(term)
    rows = []
    for outlet, terms in by_outlet.items():
        story = figures.get(("story_overlap", outlet, ""))
        overlap = show("story_overlap", story.value if story else None)
        cells = (outlet, overlap, ", ".join(term.item for term in terms))
        rows.append(Row(cells, (*terms, *filter(None, [story]))))
    if rows:
        yield Table(
            "Terms that set each outlet apart",
            ("outlet", "story overlap", "terms"),
            tuple(rows),
            note="An overlap from 60% up suggests the others' story in other words; up to 40%, another story.",
        )


def _similarities(event: str, outlets: list[str], figures: Figures) -> HeatMap:
    def between(one: str, other: str) -> float | None:
        pairs = (figures.get(("similarity", joined(names), event)) for names in ((one, other), (other, one)))
        return next((pair.value for pair in pairs if pair), None)

    sizes = {outlet: figures["articles", outlet, event].value for outlet in outlets}
    present = [outlet for outlet in outlets if sizes[outlet]]
    return HeatMap(
        f"Similarity on {event}" if event else "Similarity over all events",
        tuple(f"{n} {outlet} ({show('articles', sizes[outlet])})" for n, outlet in enumerate(present, 1)),
        tuple(str(n) for n in range(1, len(present) + 1)),
        tuple(tuple(between(one, other) for other in present) for one in present),
        "similarity",
        "" if event else "Articles in brackets. An outlet with few looks less similar by chance alone.",
    )


def _coverage(audit: Audit, outlets: list[str], events: list[str], figures: Figures) -> Iterator[View]:
    def grid(title: str, metric: str, items: list[str]) -> Table:
        found = {outlet: tuple(figures[metric, outlet, item] for item in items) for outlet in outlets}
        rows = (Row((name, *(show(metric, each.value) for each in row)), row) for name, row in found.items())
        return Table(title, ("outlet", *(item or "all" for item in items)), tuple(rows))

    fields = list(dict.fromkeys(item for metric, _, item in figures if metric == "field_filled"))
    yield grid("Articles by event", "articles", ["", *events[:MOST_MAPS]])
    yield grid("Text fields filled", "field_filled", fields)
    dropped = ((outlet, audit.fact("boilerplate", outlet)) for outlet in outlets)
    if rows := tuple(Row(cells) for cells in dropped if cells[1]):
        yield Table(
            "Boilerplate dropped", ("outlet", "commonest phrases"), rows, note="Outlets' names are dropped too."
        )
