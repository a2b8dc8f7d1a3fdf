"""The sections of an audit as chapters: what the body needs, and what can wait for an appendix."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..result import Audit
from ..views.geometry import series_points
from ..views.sections import TITLES, intersections, section
from ..views.types import Lines, Note, Table, View
from .blocks import Chapter
from .ratio_tables import TESTS, in_full

MOST_CANDIDATES = 20
"""A longer list of them would bury the answer."""
_ELSEWHERE = ("overview", "findings", "ledger")
_OF_RATIOS = ("fairness", "labels")
_TESTED = Note(
    "SD (z) is the gap to the reference in standard deviations, and the p-value is the chance of so wide a gap if the "
    "true rates were equal. Neither allows for the number of comparisons; the verdicts do.",
    faint=True,
)


def results(audit: Audit, apart: Sequence[Audit]) -> list[Chapter]:
    """`apart` are studies and news-source audits, each of which has its own section."""
    chapters, further, pairs, explained = [], list[View](), list[View](), False
    # The system's decisions come before the labels.
    for name in dict.fromkeys(("stages", *_OF_RATIOS, "directive", "pay", *TITLES)):
        if name in _ELSEWHERE:
            continue
        source = next((other for other in reversed(apart) if other.kind == name), audit)
        found = section(source, name)
        views = list(_printable(source, found.views))
        pairs += _printable(source, intersections(source, found))
        if name in (*_OF_RATIOS, "pay"):
            further += filter(_is_further, views)
            views = [view for view in views if not _is_further(view)]
        elif name == "alternatives":
            further += filter(_is_long, views)
            views = [view for view in views if not _is_long(view)]
        elif name == "stages":
            # The grid and the funnels answer the question. The tables after them are the evidence.
            tables = [view for view in views[1:] if isinstance(view, Table)]
            chapters.append(Chapter(name, found.title, tuple(view for view in views if view not in tables)))
            by_stage = Chapter("each-stage", "Each stage", tuple(tables), in_appendix=True)
            continue
        if not explained and any(isinstance(view, Table) and TESTS["z"] in view.columns for view in views):
            views, explained = [_TESTED, *views], True
        waits = audit.kind == "audit" and name in ("balance", "checklists")
        chapters.append(Chapter(name, found.title, tuple(views), in_appendix=waits))
    chapters.append(by_stage)
    chapters.append(Chapter("further", "Further figures", tuple(further), in_appendix=True))
    chapters.append(Chapter("intersections", "Intersections", tuple(pairs), in_appendix=True))
    return [chapter for chapter in chapters if chapter.blocks]


def _is_further(view: View) -> bool:
    """The tables that are judged have a scale."""
    return isinstance(view, Table) and not view.scale


def _is_long(view: View) -> bool:
    return isinstance(view, Table) and len(view.rows) > MOST_CANDIDATES


def _printable(audit: Audit, views: Sequence[View]) -> Iterator[View]:
    for view in views:
        if isinstance(view, Table):
            yield in_full(audit, view) if view.scale else view
        elif not isinstance(view, Lines):
            yield view
        elif series := tuple(each for each in view.series if any(series_points(each))):
            yield replace(view, series=series)
        else:
            yield Note(f"{view.title}: not drawn, as its figures are withheld or undefined.")
