"""An audit without the outcomes of very small groups, or anything that would give them away.

A withheld figure keeps its place with the value NaN, which is written as "withheld" and never drawn. A figure
is taken to depend on other groups unless it is listed here as its own group's, so a new metric starts safe.
"""

import math
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ..checklists import keep_answers
from ..checks.fairness.decisions import CONFUSION, RATES
from ..checks.fairness.verdicts import MIN_REFERENCE
from ..checks.ll144 import SCORING, SELECTION
from ..metrics import describe
from ..result import FLAGGED, MISSING, WARNING, Audit, Finding, Measurement
from ..text import listed
from .cells import BANDS, OUTCOMES, PERIODS, STRATA, Cell, Hidden, cell_of, hidden_cells, is_sampled, sizes

_NO_OUTCOME = {"count", "unknown", "left_out", "fits", "needs_attribute", "consistency", "consistency_by_chance"}
_REFERENCES = {"reference", "score_reference"}
_COUNT_PEOPLE = {
    "selection_rate",
    "base_rate",
    "selected",
    "positives",
    "negatives",
    "accuracy",
    "mean_score",
    "flip_rate",
}
_OWN = {*_COUNT_PEOPLE, *CONFUSION, *RATES, "score_quantile", "score_deviation", "auc", "calibration"} | {
    *("mean_error", "mean_absolute_error", "root_mean_squared_error")
}
_IMPACT = {"impact_ratio", "disparate_impact"}
_ONLY_SOMETIMES = {"z", "p_value", "shortfall"}
"""That these are there at all says something about the outcomes."""
_AGAINST_REFERENCE = {*_IMPACT, *_ONLY_SOMETIMES, "fpr_ratio", "fnr_ratio", "fdr_ratio", "adverse_ratio"} | {
    *("mean_difference", "below_four_fifths", "standardised_mean_difference", "error_difference")
}
_TRENDS = {"improved", "worsened", "changed"}
_OVER_LEVELS = {"adjusted_impact_ratio", "calibration_error", "change", *_TRENDS}
_WHOLE_MODEL = {"accuracy", "decided_by_lot", "undominated", "flip_rate", "flip_rate_change"}
_SUBSETS = ("slices", "explanations")
"""Their groups come from a random part of the rows, so they add up to nothing else in the audit."""
_ANY = "\0*"
_SHOWN, _PROTECTING, _SMALL = range(3)


class Withheld(NamedTuple):
    audit: Audit
    small: tuple[str, ...] = ()
    """The groups that are too small, by name."""
    protecting: tuple[str, ...] = ()
    """The others that are withheld for their sake."""
    unreported: tuple[Finding, ...] = ()
    """Findings that the report leaves out."""
    cells: frozenset[Cell] = frozenset()


def withhold(audit: Audit, smallest: int, also: Iterable[Cell] = (), secret: Iterable[Cell] = ()) -> Withheld:
    hidden = hidden_cells(audit, smallest, also, secret)
    rules = _Rules(audit, hidden, smallest)
    if not hidden[-1].cells and not any(rules.standing(f) for name in _SUBSETS for f in audit.select(name)):
        return Withheld(audit)
    findings = {finding: rules.finding(finding) for finding in audit.findings}
    # The number of tests depends on which rates are defined, and counts can be guessed from their hash.
    telling = ("tests", "counts_sha256", *["sha256"] * bool(audit.settings.count))
    covered = replace(
        audit,
        measurements=tuple(filter(None, map(rules.figure, audit.measurements))),
        findings=tuple(filter(None, findings.values())),
        facts={name: text for name, text in audit.facts.items() if name not in telling},
    )
    return Withheld(
        keep_answers(audit, covered),
        _names(hidden[0].small, hidden[1].small),
        _names(*(cells - small for cells, small in hidden)),
        tuple(finding for finding, kept in findings.items() if not kept),
        frozenset(hidden[0].cells),
    )


def comparable(earlier: Audit, later: Audit, withheld: Withheld, smallest: int) -> tuple[Audit, Audit]:
    """Both audits with only the figures that both can show, so that neither fills the other's gaps."""
    before, after = sizes(earlier), sizes(later)
    growth = {cell: after[cell] - before[cell] for cell in before.keys() & after.keys()}
    # If one log may be the other with some rows added, a group's change would be those people's outcomes.
    nested = min(growth.values(), default=0) >= 0 or max(growth.values()) <= 0
    few = {cell for cell, more in growth.items() if nested and 0 < abs(more) < smallest}
    past = withhold(earlier, smallest, withheld.cells, few).audit
    gaps = _gaps(earlier, past) | _gaps(later, withheld.audit)
    if gaps:
        # Groups that only the earlier audit has could add up to a sum that is withheld now.
        gaps |= {f.key for f in past.measurements if f.dimension in OUTCOMES} - {f.key for f in later.measurements}
    old, new = (
        replace(each, measurements=tuple(figure for figure in each.measurements if figure.key not in gaps))
        for each in (past, withheld.audit)
    )
    return old, new


def _gaps(whole: Audit, shown: Audit) -> set[tuple[str, ...]]:
    return {figure.key for figure in whole.measurements} - {f.key for f in shown.measurements if not _is_nan(f)}


def _is_nan(figure: Measurement) -> bool:
    return figure.value is not None and math.isnan(figure.value)


def _names(among_all: set[Cell], in_models: set[Cell]) -> tuple[str, ...]:
    """Whole groups first, since they matter most to the reader."""
    shown = (cell for cell in among_all | in_models if cell.level.isprintable() and (cell.group or not cell.layer))
    return tuple(
        (f"{cell.attribute} '{cell.group}'" if cell.group else "everyone together")
        + f" {'scoring' if cell.layer == BANDS else 'in'} {cell.level}" * bool(cell.level)
        + " in a model's rows" * (cell not in among_all)
        for cell in sorted(shown, key=lambda c: (bool(c.layer), " & " in c.attribute, c not in among_all, c))
    )


class _Rules:
    def __init__(self, audit: Audit, hidden: list[Hidden], smallest: int) -> None:
        self.hidden, self.smallest = hidden, smallest
        self.people = {figure.key: figure.n or 0 for figure in audit.measurements}
        self.references: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for figure in audit.measurements:
            if figure.metric in _REFERENCES:
                self.references[_table(figure)].append(figure.group)
        # For each hidden cell: its group in any level of the layer, and any group in its level.
        self.gaps = [
            {each for cell in cells for each in (cell._replace(level=_ANY), cell._replace(group=_ANY))}
            for cells, _ in hidden
        ]

    def standing(self, figure: Measurement) -> int:
        """Whether a figure is shown, is withheld to protect others, or is about too few people."""
        if figure.dimension in _SUBSETS and figure.group:
            return _SMALL if 0 < self.people.get(figure.key, 0) < self.smallest else _SHOWN
        if figure.dimension not in OUTCOMES or figure.metric in _NO_OUTCOME:
            return _SHOWN
        cell, references = cell_of(figure), self.references[_table(figure)]
        own = [cell] if figure.metric in _OWN else [cell, *(cell._replace(group=group) for group in references)]
        if not self.hidden[is_sampled(figure)].small.isdisjoint([cell.whole, *own]) or self._outranked(figure):
            return _SMALL
        return _PROTECTING if self._rests_on_hidden(figure, own) else _SHOWN

    def _outranked(self, figure: Measurement) -> bool:
        """Local Law 144 divides by the highest rate, so even which group that is tells on a hidden one."""
        return (
            figure.variant in (SELECTION, SCORING)
            and figure.metric in _IMPACT | _REFERENCES
            and any(
                cell.attribute == figure.attribute and not cell.layer and MISSING not in cell.group
                for cell in self.hidden[0].cells
            )
        )

    def _rests_on_hidden(self, figure: Measurement, own: list[Cell]) -> bool:
        cells, gaps = self.hidden[is_sampled(figure)].cells, self.gaps[is_sampled(figure)]
        if figure.metric in _REFERENCES:
            return False
        if figure.metric in _OVER_LEVELS or figure.item in _OVER_LEVELS:
            layer = PERIODS if figure.dimension == PERIODS else BANDS if "calibration" in figure.metric else STRATA
            return any(cell.whole in cells or cell._replace(layer=layer, level=_ANY) in gaps for cell in own)
        if is_sampled(figure) and not figure.group and (not figure.attribute or figure.metric in _WHOLE_MODEL):
            return False  # What a model does on all of its rows is never hidden for the sake of a group.
        if figure.attribute and not (figure.group and figure.metric in _OWN | _AGAINST_REFERENCE):
            return own[0]._replace(group=_ANY) in gaps
        return not cells.isdisjoint(own)

    def _verdict(self, figure: Measurement, standing: int, verdict: str) -> str:
        """A large group's flag or warning must not vanish. Any verdict on a few people would narrow their outcomes."""
        many = not figure.group or self.people.get(figure.key, 0) >= MIN_REFERENCE
        return verdict if standing == _PROTECTING and many and verdict in (FLAGGED, WARNING) else ""

    def figure(self, figure: Measurement) -> Measurement | None:
        standing = self.standing(figure)
        if standing == _SHOWN:
            return figure
        # A change that stayed without its trend would read as noise.
        if figure.metric in (*_TRENDS, "change") and not self._verdict(figure, standing, WARNING):
            return None
        if figure.metric in _TRENDS:
            return figure
        if figure.metric in _ONLY_SOMETIMES | _REFERENCES or (
            figure.metric == "calibration" and cell_of(figure).whole in self.hidden[0].cells
        ):
            return None
        # The n of an error rate is a count of outcomes; that of a whole attribute's figure is not.
        sized = figure.metric in _COUNT_PEOPLE | _IMPACT or (figure.attribute and not figure.group)
        n = figure.n if sized or figure.dimension in _SUBSETS else None
        return figure.of(figure.metric, math.nan, n=n, verdict=self._verdict(figure, standing, figure.verdict))

    def finding(self, finding: Finding) -> Finding | None:
        if not finding.attribute and finding.dimension not in _SUBSETS:
            return finding
        if finding.code.startswith(("skipped", "ll144", "mitigation")):
            return finding
        figure = Measurement._make((*finding[3:10], None, None, None, None, ""))
        standing = self.standing(figure.at(metric="") if finding.code == "unknown_could_decide" else figure)
        if standing == _SHOWN:
            return finding
        kept = finding.metric and self._verdict(figure, standing, finding.verdict)
        return finding._replace(message=_without_figures(finding)) if kept else None


def _table(figure: Measurement) -> tuple[str, ...]:
    variant = "" if figure.dimension == PERIODS else figure.variant
    return figure.dimension, figure.model, variant, figure.attribute


def _without_figures(finding: Finding) -> str:
    who = f"{finding.attribute} '{finding.group}'" if finding.group else f"some groups of {finding.attribute}"
    where = listed(filter(None, (finding.item, finding.model and f"the {finding.model} model")))
    label = describe(finding.metric).label
    if finding.dimension == PERIODS:
        label = f"change in the {describe(finding.variant).label}"
    judged = {WARNING: "has a warning"}.get(finding.verdict, f"is {finding.verdict}")
    return (
        f"The {label} for {who}{f' ({where})' if where else ''} {judged}. "
        "The figures are withheld, as they could give away those of a very small group."
    )
