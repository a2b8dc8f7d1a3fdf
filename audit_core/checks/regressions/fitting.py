"""One outcome on one attribute and the controls: the fit, what stands in its way, and the walk from the raw gap."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...counting.cases import Cases
from ...metrics.regressions import GAUGES, OF_DECISIONS, THE_REST, Walk
from ...progress import checkpoint
from ...result import Measurement
from ...settings import Settings
from ...stats.attenuation import disattenuated
from ...stats.decomposition import contributions, standardised_rates
from ...stats.model_matrix import ModelMatrix, Term
from ...stats.rates import critical
from ...stats.regression import Estimates, Fit, least_squares, logistic
from ...text import counted, fold_name, listed
from .gaps import GapTable, scatter
from .groups import Groups

EVENTS_PER_PARAMETER = 10
ROWS_PER_PARAMETER = 3
STEADY_EVENTS = 5
WILDEST_LOG_ODDS = 2.0


@dataclass(frozen=True)
class Regression:
    settings: Settings
    place: Measurement
    walk: Walk
    groups: Groups
    """Among the rows that have every control."""
    matrix: ModelMatrix
    controls: Sequence[str]
    """The names of the matrix's further terms."""

    @classmethod
    def of(
        cls, cases: Cases, settings: Settings, place: Measurement, walk: Walk, raw: Groups, values: Any, column: str
    ) -> "Regression | None":
        """`column` is that of the outcome. Neither it nor the attribute is a control of itself."""
        own = {fold_name(raw.attribute.name), fold_name(column)}
        used = [at for at, each in enumerate(cases.controls) if fold_name(each.column.name) not in own]
        rows = np.logical_and.reduce(
            [np.isfinite(values), raw.attribute.known, *(cases.controls[at].known for at in used)]
        )
        if not used:
            return None
        matrix = cases.matrix(raw.attribute.term, rows, used)
        groups = replace(raw, matrix=replace(matrix, terms=matrix.terms[:1]), outcome=values[rows])
        groups = raw if len(matrix) == len(raw.matrix) and np.array_equal(groups.outcome, raw.outcome) else groups
        return cls(settings, raw.place(place), walk, groups, matrix, [cases.controls[at].column.name for at in used])

    @cached_property
    def _one_sided(self) -> dict[int, str]:
        """The groups in which everyone has one outcome, so that their odds have no ratio."""
        term, outcome = self.matrix.terms[0], self.groups.outcome
        if not (self.groups.is_rate and term.is_factor):
            return {}
        ends = (("none", term.sums(outcome)), ("all", term.sums(1 - outcome)))
        return {
            int(group): f"in one of the two groups, {who} had the favourable outcome"
            for who, sums in ends
            for group in np.flatnonzero((sums == 0) & (self.groups.mass > 0))
        }

    @cached_property
    def _counted(self) -> Any:
        term = self.matrix.terms[0]
        return ~np.isin(term.values, list(self._one_sided)) if self._one_sided else np.ones(len(self.matrix), bool)

    @cached_property
    def fit(self) -> Fit | None:
        if not self._counted.any():
            return None
        if self.groups.is_rate:
            return logistic(self.matrix, self.groups.outcome, self._counted, checkpoint)
        return least_squares(self.matrix, self.groups.outcome)

    @property
    def separating(self) -> list[str]:
        return [self.controls[at - 1] for at in sorted(self.fit.separating if self.fit else ()) if at]

    @property
    def settled(self) -> int:
        """The rows whose outcome the controls give away."""
        return round(self.matrix.sampling.copies @ (self.fit.offset != 0)) if self.fit and self.separating else 0

    @cached_property
    def groups_separate(self) -> bool:
        """Whether it takes the groups to give away most of those outcomes, as when each has a cut-off of its own."""
        if not (self.fit and self.separating):
            return False
        everyone = Term(np.zeros(len(self.matrix), np.int32), 1)
        blind = replace(self.matrix, terms=[everyone, *self.matrix.terms[1:]])
        fit = logistic(blind, self.groups.outcome, self._counted, checkpoint)
        return bool(fit and 2 * np.count_nonzero(fit.offset) < np.count_nonzero(self.fit.offset))

    def _events(self, rows: Any) -> float:
        """The people with the rarer outcome, among these of the rows that count."""
        heads = self.matrix.sampling.heads * (self._counted & rows)
        return float(min(heads @ self.groups.outcome, heads @ (1 - self.groups.outcome)))

    @property
    def is_separated(self) -> bool:
        """Whether it is the controls' giving the outcome away that leaves too few events."""
        if not (self.fit and self.fit.separating):
            return False
        before = self._events(True)
        return (
            before >= EVENTS_PER_PARAMETER * self.fit.columns.rank and 2 * self._events(self.fit.offset == 0) < before
        )

    def obstacle(self, name: Callable[[str], str]) -> str:
        """Why there is no figure at all. `name` words a column."""
        if not len(self.matrix):
            return "no row has both the outcome and every control"
        if not self._counted.any():
            return "in each group, everyone has the same outcome"
        if not (fit := self.fit):
            return "the controls all but separate the outcome, so that no fit is best"
        heads, parameters = self.matrix.sampling.heads, len(fit.columns.kept)
        if not self.groups.is_rate:
            enough = heads.sum() >= ROWS_PER_PARAMETER * parameters
            return (
                ""
                if enough
                else (
                    f"{counted(heads.sum(), 'person is', 'people are')} too few for {parameters:,} parameters, which "
                    f"need {ROWS_PER_PARAMETER} each. Use fewer controls, or fewer levels"
                )
            )
        if (events := self._events(fit.offset == 0)) >= EVENTS_PER_PARAMETER * max(parameters, 1):
            return ""
        if self.is_separated:
            names = listed(map(name, self.separating)) or "the probabilities"
            if self.groups_separate:
                return (
                    f"the outcome follows from the group together with {names}, and not from the controls alone. "
                    "So like people of different groups fare differently: look at the rule itself"
                )
            return (
                f"{names} {'separate' if len(self.separating) != 1 else 'separates'} the outcome, which leaves no "
                "like people with different outcomes. A control must not follow from the decision, or be its whole rule"
            )
        return (
            f"the rarer outcome has {counted(events, 'case')} for {parameters:,} parameters, and each needs "
            f"{EVENTS_PER_PARAMETER}. Use fewer controls, or fewer levels"
        )

    @cached_property
    def rates(self) -> Estimates:
        assert self.fit
        return standardised_rates(self.fit)

    def table(self, reference: str, wildest: float, spread: Measurement | None = None) -> GapTable:
        assert self.fit
        walk, groups, fit = self.walk, self.groups, self.fit
        estimates = {walk.judged: fit.groups}
        if walk is OF_DECISIONS:
            estimates |= {"controlled_impact_ratio": self.rates.logarithms(), walk.remaining: self.rates}
        estimates[walk.raw] = groups.means.groups
        if groups.attribute.is_estimated:
            estimates[walk.corrected] = disattenuated(fit)
        return GapTable(
            self.settings,
            self.place,
            groups,
            reference,
            estimates,
            wildest,
            spread,
            lacking=self._one_sided,
            unsteady=self._unsteady() if groups.is_rate else (),
            overlap=fit.columns.overlap,
            inflation=fit.columns.inflation,
            scatter=lambda: 0.0 if groups.is_rate else scatter(fit, groups.outcome),
        )

    def _unsteady(self) -> list[int]:
        groups = self.groups
        rates = np.clip(
            [*groups.means.groups.values, np.average(groups.outcome, weights=self.matrix.sampling.mass)], 0, 1
        )
        rarer = np.minimum(rates, 1 - rates)
        return np.flatnonzero(groups.effective * np.maximum(rarer[:-1], rarer[-1]) < STEADY_EVENTS).tolist()

    def controlled_rates(self, table: GapTable) -> Iterator[Measurement]:
        """The reference's own is no surer than the gaps to it, so it needs one of them."""
        for group in table.usable:
            if group in table.compared or (table.compared and group == table.position):
                value = float(self.rates.values[group] if self.settings.helps else 1 - self.rates.values[group])
                reach = critical(self.settings.confidence) * self.rates.error(group)
                place, size = self.place.at(group=table.names[group]), self.groups.people[group]
                yield place.of("controlled_rate", *np.clip([value, value - reach, value + reach], 0, 1).tolist()).at(
                    n=size
                )

    def parts(self, table: GapTable) -> Iterator[Measurement]:
        """How much of each group's raw gap to the reference each control accounts for."""
        assert self.fit
        walk, reference = self.walk, table.position
        mixes = contributions(self.fit, self.groups.means) if table.compared else None
        for group in table.compared:
            assert mixes is not None and reference is not None
            raw, left = (table.estimates[each].difference(group, reference)[0] for each in (walk.raw, walk.remaining))
            parts = dict(zip(self.controls, (mixes[group] - mixes[reference]).tolist(), strict=True))
            if walk is OF_DECISIONS:
                rest = self.separating[0] if len(self.separating) == 1 else THE_REST
                parts[rest] = parts.get(rest, 0) + (raw - left - sum(parts.values()))
            # The slope of the secant takes the parts from the working scale to the one that is shown.
            shown, apart = GAUGES[walk.raw].shown, raw - left if abs(raw - left) > 1e-9 else 1e-9
            slope = 1.0 if shown is float else (shown(left + apart) - shown(left)) / apart
            place = self.place.at(group=table.names[group])
            for name, part in parts.items():
                if name != THE_REST or abs(part) > 1e-6:
                    figure = place.at(item=name).of(walk.part, part * slope + 0.0, n=self.groups.people[group])
                    yield figure.at(against=table.reference)
