"""One row for each dimension: its worst verdict, and what was not run."""

from collections.abc import Collection

from ..metrics.counts import KNOWN_ONLY, SCORING, SELECTION, TRAINING, WEIGHTED
from ..models.variants import VARIANTS
from ..registry import DIMENSIONS, Dimension, describe
from ..result import CLEAR, INCONCLUSIVE, Audit, Finding, Measurement, worst
from ..result.formatting import show, show_figure, variant_of
from ..result.widest import is_reference, underlying
from ..text import listed
from .types import Row, Table

_ASIDE = (WEIGHTED, TRAINING, SELECTION, SCORING)


def scorecard(audit: Audit, without: Collection[str] = ()) -> Table:
    rows, absent = [], []
    for dimension in (each for each in DIMENSIONS.values() if each.title and each.name not in without):
        title, figures = dimension.title, audit.select(dimension.name)
        findings = [finding for finding in audit.findings if finding.dimension == dimension.name]
        if figures or any(finding.code != "skipped" for finding in findings):
            rows.append(_dimension_row(dimension, figures, findings))
        elif findings or dimension.needs:
            rows.append(Row((title, "skipped" if findings else f"needs {dimension.needs}")))
        elif not dimension.regressed:
            absent.append(title.lower())
    for score in () if "checklist" in without else audit.select("checklist", metric="score", item=""):
        answered = {f.metric: f.value for f in audit.select("checklist", variant=score.variant, item="")}
        done = f"{show('count', answered.get('answered'))} of {show('count', answered.get('questions'))} answered"
        if carried := answered.get("unconfirmed"):
            done += f", {carried:,.0f} to confirm"
        rows.append(
            Row((f"Checklist {score.variant}", f"self-declared {show('share', score.value)}, {done}"), (score,))
        )
    note = f"Not run: {listed(absent, 9)}." if absent else ""
    return Table("Scorecard", ("dimension", "leading figure"), tuple(rows), note=note)


def _dimension_row(dimension: Dimension, figures: list[Measurement], findings: list[Finding]) -> Row:
    """The dimension's worst verdict, beside a figure that has it."""
    shown = [f for f in figures if (f.value is not None or f.withheld) and f.variant != KNOWN_ONLY]
    codes = {finding.code for finding in findings}
    if "mitigation_helps" in codes and "mitigation_within_noise" not in codes:  # One remedy that works is enough.
        shown = [f for f in shown if f.verdict != INCONCLUSIVE]
    verdict = worst([finding.verdict for finding in findings] + [f.verdict for f in shown])
    found = [finding for finding in findings if finding.verdict == verdict]
    own = [f for f in shown if f.verdict == verdict and not f.withheld]
    leading = [
        f for f in own if (underlying(f).metric, underlying(f).item) == (dimension.lead, "") and f.variant not in _ASIDE
    ]
    figure = (max if dimension.highest else min)(leading, key=lambda f: f.value or 0, default=None)
    if verdict not in ("", CLEAR):
        by_place = {
            underlying(f).key: f
            for f in (*(f for f in shown if not (f.verdict or f.withheld or is_reference(f))), *own)
        }
        told = (by_place[finding.place.key] for finding in found if finding.place.key in by_place)
        figure = next(told, figure) or next(iter(own if not found else ()), None)
    text = _lead(figure) if figure else _told(found or findings)
    if figure and any(f.value == 0 and f.key == figure.at(metric="deployable", item="").key for f in figures):
        text = f"not deployable: {text}"
    return Row((dimension.title, text), (figure,) if figure else (), verdict)


def _told(findings: list[Finding]) -> str:
    """Where no figure leads, the first sentence of the weightiest finding."""
    if not findings:
        return "no finding"
    more = f" ({len(findings) - 1:,} more)" if len(findings) > 1 else ""
    return findings[0].message.partition(". ")[0].rstrip(".") + more


def _lead(figure: Measurement) -> str:
    figure, who = underlying(figure), figure.group or figure.attribute
    where = ", ".join(filter(None, (figure.model, VARIANTS.get(figure.variant, variant_of(figure)), who, figure.item)))
    return f"{describe(figure.metric).label} {show_figure(figure)}" + (f" ({where})" if where else "")
