from collections import Counter
from collections.abc import Iterator
from pathlib import PurePath

from ...checks.balance import KNOWN_ONLY
from ...checks.ll144 import SCORING, SELECTION
from ...metrics import describe, show
from ...result import FLAGGED, INCONCLUSIVE, WARNING, Audit, Finding, Measurement, worst
from ...secrets import is_address
from ...text import counted, listed
from ..types import Note, Row, Table, View
from .grid import is_shown

_ASIDE = ("training", SELECTION, SCORING)
LEADING = 4
"""Findings above the scorecard; the rest follow it."""
_DIMENSIONS = {
    "balance": ("Balance", "imbalance_ratio", min, ""),
    "bias": ("Labels", "disparate_impact", min, "needs a label"),
    "fairness": ("Decisions", "impact_ratio", min, "needs a decision or a threshold"),
    "proxies": ("Proxies", "proxy_auc", max, "not run"),
    "slices": ("Hidden slices", "", min, "not run"),
    "mitigation": ("Mitigation", "bias_reduction", max, "not run"),
    "explanations": ("Explanations", "", max, "not run"),
    "robustness": ("Robustness", "robustness", min, "not run"),
    "cost": ("Cost", "", max, "not run"),
}
"""Each dimension's name, its leading metric, which end of that to show, and why it may be absent."""


def views(audit: Audit) -> Iterator[View]:
    if audit.kind != "audit" or not audit.measurements:
        return
    yield Note(headline(audit))
    reviews = {review.finding: review for review in audit.reviews}

    def note(finding: Finding) -> Note:
        review = reviews.get(finding.key)
        said = f" [{': '.join(filter(None, (review.status, review.note)))}]" if review else ""
        return Note(finding.message + said, finding)

    yield from map(note, audit.findings[:LEADING])
    yield scorecard(audit)
    yield from map(note, audit.findings[LEADING:])


def headline(audit: Audit) -> str:
    verdicts = Counter(finding.verdict for finding in audit.findings)
    parts = [f"{verdicts[FLAGGED]:,} flagged" if verdicts[FLAGGED] else "nothing flagged"]
    parts += [counted(verdicts[WARNING], "warning")] * bool(verdicts[WARNING])
    parts += [f"{verdicts[INCONCLUSIVE]:,} inconclusive"] * bool(verdicts[INCONCLUSIVE])
    sizes = [f"{show('count', figure.value)} people in " for figure in audit.select("data", metric="people")]
    source = audit.facts.get("source", "")
    where = f"{''.join(sizes)}{source if is_address(source) else PurePath(source).name}"
    return f"{where}: {', '.join(parts)}." if where else f"{', '.join(parts).capitalize()}."


def scorecard(audit: Audit) -> Table:
    rows, absent = [], []
    for dimension, (title, metric, end, why) in _DIMENSIONS.items():
        figures = audit.select(dimension)
        findings = [finding for finding in audit.findings if finding.dimension == dimension]
        if figures or any(finding.code != "skipped" for finding in findings):
            judged = [f for f in figures if is_shown(f) and f.variant != KNOWN_ONLY]
            verdict = worst([finding.verdict for finding in findings] + [f.verdict for f in judged])
            leading = [f for f in judged if (f.metric, f.item) == (metric, "") and f.variant not in _ASIDE]
            top = worst(f.verdict for f in leading)
            figure = end((f for f in leading if f.verdict == top), key=lambda f: f.value or 0, default=None)
            text = _lead(figure) if figure else counted(len(findings), "finding")
            rows.append(Row((title, text), (figure,) if figure else (), verdict))
        elif findings or why != "not run":
            rows.append(Row((title, "skipped" if findings else why)))
        else:
            absent.append(title.lower())
    for score in audit.select("checklist", metric="score", item=""):
        answered = {f.metric: f.value for f in audit.select("checklist", variant=score.variant, item="")}
        done = f"{show('count', answered.get('answered'))} of {show('count', answered.get('questions'))} answered"
        if carried := answered.get("unconfirmed"):
            done += f", {carried:,.0f} to confirm"
        rows.append(
            Row((f"Checklist {score.variant}", f"self-declared {show('share', score.value)}, {done}"), (score,))
        )
    note = f"Not run: {listed(absent, 9)}." if absent else ""
    return Table("Scorecard", ("dimension", "leading figure"), tuple(rows), note=note)


def _lead(figure: Measurement) -> str:
    where = ", ".join(filter(None, (figure.model, figure.variant, figure.group or figure.attribute)))
    return f"{describe(figure.metric).label} {show(figure.metric, figure.value)}" + (f" ({where})" if where else "")
