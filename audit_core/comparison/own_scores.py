"""The figures of an older audit that are someone's own score. No report shows them, whatever its limit."""

from collections.abc import Collection
from dataclasses import replace

from ..metrics.counts import FEWEST, ROUNDED_UP_TO, SCORES
from ..metrics.metric import BANDS, Reveals
from ..registry import describe
from ..result import Audit, Measurement

_OF_SCORES = {metric.name for metric in SCORES}


def _is_extreme(figure: Measurement) -> bool:
    return figure.metric == "score_quantile" and figure.item in ("min", "max")


def has_extremes(audit: Audit) -> bool:
    """Whether it was made while each group's lowest and highest score were recorded."""
    return any(map(_is_extreme, audit.select("fairness")))


def own_scores(figures: Collection[Measurement]) -> set[tuple[str, ...]]:
    """The keys of the extremes, of small groups' exact quartiles, and of all that rests on too few people."""
    scored = [f for f in figures if f.metric in _OF_SCORES and f.group and not (f.model or f.variant)]
    # An AUC is recorded for every group with a score, and counts those of its people who have a label.
    unlabelled = {(f.attribute, f.group) for f in scored if f.metric == "auc" and (f.n or 0) < FEWEST}
    small = {(f.attribute, f.group) for f in scored if f.metric == "mean_score" and (f.n or 0) < FEWEST}
    against_small = {f.attribute for f in scored if f.metric == "score_reference" and (f.n or 0) < FEWEST}

    def is_own(figure: Measurement) -> bool:
        if figure.metric == "calibration":
            return (figure.attribute, figure.group) in unlabelled
        if describe(figure.metric).reveals is Reveals.CONTRAST and (
            figure.attribute in against_small or (figure.attribute, figure.against) in small
        ):
            return True
        least = ROUNDED_UP_TO + 1 if figure.metric == "score_quantile" else FEWEST
        return _is_extreme(figure) or (figure.n or 0) < least

    return {figure.key for figure in scored if is_own(figure)}


def without_own_scores(audit: Audit) -> Audit:
    if not has_extremes(audit):
        return audit
    own, bands = own_scores(audit.measurements), _numbered_bands(audit)

    def shown(figure: Measurement) -> Measurement:
        if figure.key in own:
            return figure.of(figure.metric, n=figure.n)
        return figure.at(item=bands.get(figure.item, figure.item)) if figure.metric == "calibration" else figure

    # A mean keeps its place and its count, so that what would give it away is withheld.
    kept = (f for f in audit.measurements if f.key not in own or f.metric in ("mean_score", "mean_error"))
    return replace(
        audit,
        measurements=tuple(map(shown, kept)),
        findings=tuple(finding for finding in audit.findings if finding.place.key not in own),
        layers=tuple(
            layer._replace(levels=tuple(bands.values())) if layer.kind == BANDS and bands else layer
            for layer in audit.layers
        ),
    )


def _numbered_bands(audit: Audit) -> dict[str, str]:
    """Unless scores were chances, the ranges ran from the lowest to the highest, and any two edges give both."""
    if all(0 <= (figure.value or 0) <= 1 for figure in audit.measurements if _is_extreme(figure)):
        return {}
    return {level: f"range {at}" for at, level in enumerate(audit.levels(BANDS), 1)}
