"""The main figures of an audit, followed back through the earlier ones."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..history import SavedAudit
from ..history.baseline import Run
from ..progress import checkpoint
from ..result import Audit, Measurement
from ..result.widest import is_reference
from .changes import Change, compare, is_headline
from .matching import Matching
from .recorded import Names, Recorded, rate_of


class Trend(NamedTuple):
    figure: Measurement
    """As in the last audit."""
    values: tuple[float | None, ...]
    """In each audit, against the last one's reference groups; None where it is not comparable."""
    change: Change
    """From the first audit that has a value to the last."""


def whole(run: Run) -> Audit:
    return run.audit if isinstance(run, SavedAudit) else run


def trends(audits: Iterable[Run], worded: Callable[[Audit], Audit] = lambda audit: audit) -> list[Trend]:
    """Each main figure of the last audit that an earlier one can be compared with. The audits come oldest first.

    Of an audit in a history's listing, only the rows that this takes are parsed.
    """
    runs = list(audits)
    if len(runs) < 2:
        return []
    latest = worded(whole(runs[-1]))
    values: dict[Measurement, list[float | None]] = {
        figure: []
        for figure in latest.measurements
        if is_headline(figure, latest.is_pair(figure.attribute))
        and figure.value is not None
        and not is_reference(figure)
    }
    last = Recorded(latest, Names([latest]))

    def matched(run: Run, metrics: set[str]) -> Matching:
        audit = run.with_metrics(metrics) if isinstance(run, SavedAudit) else run
        return Matching(Recorded(worded(audit), last.names), last)

    metrics = {figure.metric for figure in (*values, *last.references.values())}
    rates = [(figure, rate_of(figure)) for figure in values]
    for done, run in enumerate(runs):
        checkpoint(done / len(runs))
        matching = matched(run, metrics)
        # Rates are needed only to redo a ratio against another reference, and re-audits mostly keep theirs.
        if needed := {rate for figure, rate in rates if rate not in metrics and matching.other_reference(figure)}:
            metrics |= needed
            matching = matched(run, metrics)
        for figure, series in values.items():
            previous, obstacle = matching.match(figure)
            series.append(previous.value if previous and not obstacle else None)
    known = {figure: [at for at, value in enumerate(series) if value is not None] for figure, series in values.items()}
    starts = {figure: places[0] for figure, places in known.items() if len(places) > 1}
    since = {
        at: {each.figure: each for each in compare(worded(whole(runs[at])), latest).changes}
        for at in set(starts.values())
    }
    return [Trend(figure, tuple(values[figure]), since[at][figure]) for figure, at in starts.items()]
