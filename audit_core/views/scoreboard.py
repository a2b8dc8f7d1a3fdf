"""The scores that open an audit: balance and fairness for each attribute, and the self-declared trust scores."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from ..checklists import BUILT_IN
from ..metrics.counts import ADJUSTED, ADJUSTED_ADVERSE, ADVERSE_RATIOS, LINEAR, UNEVEN_MISSING, WIDEST_SCORE_GAP
from ..metrics.metric import Role
from ..metrics.outcome_kinds import DECISIONS, LABELS, OutcomeKind
from ..metrics.regressions import ESTIMATED
from ..registry import describe
from ..result import CLEAR, INCONCLUSIVE, SERIOUS, UNDEFINED, WARNING, Audit, Measurement, severity, worst
from ..result.contrasts import rate_behind
from ..result.formatting import WITHHELD, show, show_figure, variant_of
from ..result.widest import is_reference, is_unsettled_harm, underlying
from ..stats.changes import CHANGED, IMPROVED, INCOMPARABLE, NOISE, SAME, WORSENED
from ..text import counted
from .alike import pay_score, widest_pay_gap
from .population import population_score, ratios
from .sections.checklists import answered, checklist_of
from .tables import score_text
from .types import Score, Scoreboard, ScoreRow

if TYPE_CHECKING:
    from ..comparison.reaudit import Reaudit

UNEVEN = "!"
ONE_GROUP = "only one group"
_CHANGES = {IMPROVED: "▲ better", WORSENED: "▼ worse", CHANGED: "mixed", NOISE: "similar", SAME: "same"}
_WHOLE = ("", LINEAR)
"""The variants of a whole decision."""
_TRUST_ORDER = ("dataset", "system", "agqc")


class Treatment:
    """The judged figures of the system itself: of its decisions or, lacking those, of the labels or a model."""

    def __init__(self, audit: Audit) -> None:
        self.audit = audit
        decided = [each for each in audit.select(DECISIONS.dimension, metric=DECISIONS.rate) if each.variant in _WHOLE]
        models = dict.fromkeys(each.model for each in decided if each.attribute and each.n)
        real = [model for model in models if not audit.is_stand_in(model)]
        labelled = any(each.n and each.variant in _WHOLE for each in audit.select(LABELS.dimension, metric=LABELS.rate))
        self.kind: OutcomeKind = LABELS if labelled and not real else DECISIONS
        self.models = [""] if self.kind is LABELS or "" in real else real or list(models)[:1] or [""]
        self._figures: dict[str, list[Measurement]] = {}
        for name in (each.name for each in audit.attributes if not each.parts):
            for variant in (*_WHOLE, *audit.settings.steps):
                own = audit.select(self.kind.dimension, attribute=name, variant=variant)
                self._figures.setdefault(name, []).extend(f for f in own if f.group and f.model in self.models)

    def having(self, attribute: str, *metrics: str) -> list[Measurement]:
        """Without the reference's ratio to itself. A widest ratio comes under the name of what it measures."""
        figures = (underlying(each) for each in self._figures.get(attribute, ()))
        return [each for each in figures if each.metric in metrics and not is_reference(each)]

    def overall(self, attribute: str, metric: str = "") -> list[Measurement]:
        """The impact ratios, unless another is named, of the known groups over all their people."""
        figures = self.having(attribute, metric or self.kind.ratio)
        return [
            each
            for each in figures
            if not (each.item or variant_of(each) or self.audit.unknown_parts(attribute, each.group))
        ]

    def worst_off(self, attribute: str) -> Measurement | None:
        """The ratio with the worst flag or warning, in a stratum too, and otherwise the lowest."""
        figures = self.having(attribute, self.kind.ratio, ADJUSTED, *ADVERSE_RATIOS)
        found = [each for each in figures if each.verdict in SERIOUS and self._is_behind(each)]

        def rank(figure: Measurement) -> tuple[object, ...]:
            is_adverse, value = figure.metric in ADVERSE_RATIOS, figure.value or 0
            return severity(figure.verdict), is_adverse, figure.value is None, -value if is_adverse else value

        if found:
            return min(found, key=rank)
        overall = self.overall(attribute)
        lowest = min(overall, key=lambda each: (each.value is None, each.value or 0), default=None)
        return self._turned(overall) or lowest if lowest and (lowest.value or 0) > 1 else lowest

    def _turned(self, overall: Sequence[Measurement]) -> Measurement | None:
        """Where a reference that was named or kept fares worst, its ratio to the group that surely fares best."""
        best = max(overall, key=lambda each: each.low or 0)
        if not (best.value and best.low and best.high):
            return None
        verdict = CLEAR if 1 / best.high >= self.audit.settings.impact_band else INCONCLUSIVE
        turned = best.of(best.metric, 1 / best.value, 1 / best.high, 1 / best.low, verdict=verdict)
        return turned.at(group=self.gap(best).against, against=best.group)

    @staticmethod
    def _is_behind(figure: Measurement) -> bool:
        return figure.value is None or (figure.value > 1) == (figure.metric in ADVERSE_RATIOS)

    def gap(self, figure: Measurement) -> Measurement:
        """A ratio's place, with its comparator named."""
        item = ADJUSTED if figure.metric in (ADJUSTED, ADJUSTED_ADVERSE) else figure.item
        marks = [each for each in self._figures[figure.attribute] if each.metric == "reference"]
        marks = [each for each in marks if (each.model, each.variant) == (figure.model, figure.variant)]
        groups = (each.group for own in (item, "") for each in marks if each.item == own)
        return figure.at(against=figure.against or next(groups, ""))

    def errors(self, attribute: str) -> str:
        """The worst verdict on the ratios of error rates."""
        figures = map(underlying, self._figures.get(attribute, ()))
        judged = [each for each in figures if describe(each.metric).is_error_ratio and each.verdict]
        # A complement only adds flags: near 0, its interval is too wide ever to be clear.
        told = (
            each.verdict
            for each in judged
            if each.verdict in SERIOUS
            or not (Role.COMPLEMENT in describe(each.metric).role or self.audit.unknown_parts(attribute, each.group))
        )
        return worst(told)


def attribute_scores(audit: Audit, since: "Reaudit | None" = None, heading: str = "", most: int = 0) -> Scoreboard:
    """With `most`, only so many attributes get a row, the worst first. `heading` stands over the changes."""
    now, names = Treatment(audit), [each.name for each in audit.attributes if not each.parts]
    figures = {name: now.worst_off(name) for name in names}
    compared = any(ratios(audit, name) for name in names)
    columns = {
        f"Balance: {'to population' if compared else 'Shannon'}": [_balance(audit, name, compared) for name in names]
    }
    if any(figures.values()):
        of = f" ({now.models[0]})" if len(now.models) == 1 and now.models[0] else ""
        fairness = [_fairness(now, name, figure) for name, figure in figures.items()]
        is_mixed = any(each.text.startswith("adverse") for each in fairness)
        columns[f"Fairness{of}: {'gravest ratio' if is_mixed else f'lowest {describe(now.kind.ratio).label}'}"] = (
            fairness
        )
    else:
        columns["Fairness: gap in scores"] = [_scores(now, name) for name in names]
    columns["Pay: gravest gap"] = [pay_score(audit, name) for name in names]
    columns["Errors"] = [Score(word=verdict, tone=verdict) for verdict in map(now.errors, names)]
    if since:
        columns[heading] = list(_changes(since, now, figures))
    shown = {title: scores for title, scores in columns.items() if any(each != Score() for each in scores)}
    rows = [
        ScoreRow(_name(audit, name), tuple(scores), _about(audit, name, figures[name]))
        for name, *scores in zip(names, *shown.values(), strict=True)
    ]
    notes = []
    if most and len(rows) > most:
        rows.sort(key=lambda row: severity(_worst_of(row)))
        rows, rest = rows[: most - 1], rows[most - 1 :]
        notes.append(f"{len(rest)} more attributes, at worst {_worst_of(rest[0]) or 'not judged'}.")
    if compared:
        index = "" if all(ratios(audit, name) for name in names) else ", or the Shannon index"
        notes.append(f"Balance: the lowest share over its share of the population{index}.")
        notes += [f"{UNEVEN} marks uneven groups."] * any(row.scores[0].word == UNEVEN for row in rows)
    elif any(row.scores[0].word for row in rows):
        notes.append(f"{UNEVEN} marks uneven groups. Balance is the Shannon index, from 0 to 1.")
    return Scoreboard(("Attribute", *shown), tuple(rows), " ".join(notes))


def _name(audit: Audit, attribute: str) -> str:
    return audit.words.column(attribute) + ", estimated" * bool(audit.fact(ESTIMATED, attribute))


def _worst_of(row: ScoreRow) -> str:
    return worst(score.tone for score in row.scores[1:] if score.tone in (*SERIOUS, INCONCLUSIVE, UNDEFINED, CLEAR))


def _shannon(audit: Audit, attribute: str) -> Measurement | None:
    return audit.find(Measurement("balance", attribute=attribute, metric="shannon"))


def _about(audit: Audit, attribute: str, figure: Measurement | None) -> tuple[Measurement, ...]:
    return tuple(filter(None, (_shannon(audit, attribute), figure)))


def _balance(audit: Audit, attribute: str, named: bool) -> Score:
    """The index is `named` where it stands among ratios to a population."""
    if ratios(audit, attribute):
        return population_score(audit, attribute)
    figure = _shannon(audit, attribute)
    if figure is None or figure.value is None:
        return Score("-")
    uneven = any(each.verdict == WARNING for each in audit.select("balance", variant="", attribute=attribute))
    return Score(f"{figure.value:.2f}", figure.value, "Shannon" * named, UNEVEN * uneven, WARNING * uneven)


def has_one_group(audit: Audit, attribute: str) -> bool:
    sizes = audit.select("balance", variant="", attribute=attribute, metric="count")
    return sum(each.value != 0 and not audit.unknown_parts(attribute, each.group) for each in sizes) == 1


def _fairness(treatment: Treatment, attribute: str, figure: Measurement | None) -> Score:
    audit = treatment.audit
    if (figure is None or figure.verdict not in SERIOUS) and has_one_group(audit, attribute):
        return Score("-", word=ONE_GROUP, tone=UNDEFINED)
    if figure is None:
        return Score("-", word=UNDEFINED, tone=UNDEFINED)
    if figure.verdict == CLEAR:
        adverse = treatment.overall(attribute, "adverse_ratio")
        harms = (each for each in adverse if is_unsettled_harm(each, audit.settings.impact_band))
        lowest = figure
        figure = max(harms, key=lambda each: (each.value or 0, each.group == lowest.group), default=lowest)
    verdict = figure.verdict
    is_impact = figure.metric in (treatment.kind.ratio, ADJUSTED)
    whose = (
        audit.words.group(attribute, figure.group),
        audit.words.stage(figure.variant) or variant_of(figure),
        audit.words.group(audit.settings.factor, figure.item),
        "like with like" if figure.metric in (ADJUSTED, ADJUSTED_ADVERSE) else "",
        figure.model if len(treatment.models) > 1 else "",
    )
    word = verdict
    if verdict not in (*SERIOUS, INCONCLUSIVE):
        # The lowest ratio can be clear while another group is too small, or lacks too many outcomes, to tell.
        uneven = (each for each in audit.findings if each.code == UNEVEN_MISSING)
        lacking = {(each.attribute, group) for each in uneven for group in (each.group, each.against)}
        others = [f for f in treatment.overall(attribute) if f.verdict != CLEAR or (attribute, f.group) in lacking]
        if hidden := {each.group for each in others if each.withheld}:
            word, verdict = f"{len(hidden)} {WITHHELD}", INCONCLUSIVE
        elif verdict == CLEAR and (unsure := {each.group for each in others if each.verdict}):
            word, verdict = f"{len(unsure)} unsettled", INCONCLUSIVE
    text = show_figure(figure) if is_impact else f"adverse {_adverse(audit, figure)}"
    return Score(text, figure.value if is_impact else None, ", ".join(filter(None, whose)), word, verdict)


def _adverse(audit: Audit, figure: Measurement) -> str:
    """Against a rate of 0 there is no ratio, so the two rates stand in."""
    rate = (
        None if figure.value is not None or figure.withheld else rate_behind(audit.find, figure, audit.settings.helps)
    )
    return f"{show('share', rate.value)} vs 0%" if rate and rate.hits else show_figure(figure)


def _scores(treatment: Treatment, attribute: str) -> Score:
    """For an audit of a score alone: the widest gap in means, in standard deviations."""
    metrics = ("standardised_mean_difference", WIDEST_SCORE_GAP)
    figures = [each for each in treatment.having(attribute, *metrics) if each.value is not None]
    if figure := min(figures, key=lambda each: (each.verdict != WARNING, -abs(each.value or 0)), default=None):
        whose = treatment.audit.words.group(attribute, figure.group)
        return Score(f"{figure.value:+.2f} SD", None, whose, figure.verdict, figure.verdict)
    return Score()


def _changes(since: "Reaudit", now: Treatment, figures: dict[str, Measurement | None]) -> Iterator[Score]:
    """Of the gap that is the worst now, and of the one that was."""
    then, names = Treatment(since.earlier), since.gaps.matching.names
    before = {names.parts(each.name, ""): then.worst_off(each.name) for each in since.earlier.attributes}
    blind = {names.parts(each.blind_spot.place.attribute, "") for each in since.problems if each.blind_spot}
    for attribute, figure in figures.items():
        if names.parts(attribute, "") not in before:
            yield Score(word="new")
            continue
        old = before[names.parts(attribute, "")]
        gaps = [each.gap(found) for each, found in ((now, figure), (then, old)) if found]
        paid = (widest_pay_gap(each.audit, attribute) for each in (now, then))
        trend = since.trend([*gaps, *filter(None, paid)])
        if trend == IMPROVED and figure and figure.verdict in SERIOUS and since.trend(gaps[:1]) == INCOMPARABLE:
            trend = CHANGED  # The old gap has narrowed, but there is one that could not be measured before.
        if trend not in (WORSENED, CHANGED) and names.parts(attribute, "") in blind:
            yield Score(word="unclear", tone=UNDEFINED)
            continue
        yield Score(word=_CHANGES.get(trend, "-"), tone=trend if trend in (IMPROVED, WORSENED) else UNDEFINED)


def trust_scores(audit: Audit, since: "Reaudit | None" = None) -> Scoreboard:
    """It has no rows until a checklist is answered."""
    scored = answered(audit)
    names: Sequence[str] = [*sorted(BUILT_IN, key=_trust_order), *(name for name in scored if name not in BUILT_IN)]
    rows = tuple(_trust(audit, name, since) for name in names) if scored else ()
    return Scoreboard(("Trust, self-declared", "", ""), rows)


def _trust_order(name: str) -> int:
    return (*_TRUST_ORDER, name).index(name)


def _trust(audit: Audit, name: str, since: "Reaudit | None") -> ScoreRow:
    title = checklist_of(audit, name).title
    figures = {each.metric: each for each in audit.select("checklist", variant=name, item="")}
    values = {metric: round(figure.value or 0) for metric, figure in figures.items()}
    if not (score := figures.get("score")) or score.value is None:
        return ScoreRow(title, (Score("-", word="not answered", tone=UNDEFINED), Score()))
    caveat = f"{values['answered']} of {values['questions']} answered" if values.get("partial") else ""
    caveat = f"{values['unconfirmed']} to confirm" if values.get("unconfirmed") else caveat
    caveat = f"{values['disputed']} disputed" if values.get("disputed") else caveat
    change = since.score_change(name) if since else None
    moved = Score()
    if change is not None and (points := round(abs(change) * 100)):
        arrow, trend = ("▲", IMPROVED) if change > 0 else ("▼", WORSENED)
        moved = Score(word=f"{arrow} {counted(points, 'point')}", tone=trend)
    elif change is not None:
        moved = Score(word="same", tone=UNDEFINED)
    return ScoreRow(title, (Score(score_text(score.value), score.value, caveat), moved), (score,))
