"""A problem in a few sentences, made from the recorded figures and in the auditor's words."""

import math
from collections.abc import Iterator, Sequence

from ...metrics.counts import ADJUSTED, ADJUSTED_ADVERSE, LINEAR, MIN_REFERENCE, TRAINING
from ...metrics.outcome_kinds import DECISIONS, LABELS
from ...metrics.regressions import PAY
from ...registry import describe
from ...stats.significance import gap
from ...text import capitalised, counted, listed, people
from ..contrasts import kind_of
from ..formatting import left_between_stages, show, show_interval
from ..measurement import Finding, Measurement
from ..results import Results
from ..words import SLICE_NAME
from . import regressed
from .figures import LIKE_WITH_LIKE, OF_RATES, affected, figure_of, largest_group, like_with_like, rates_of
from .kinds import KINDS, UNKNOWN, Kind, next_step
from .problem import TREATMENT, Problem, ProblemSubject
from .shortage import of_shortage

_EVIDENCE = {
    "impact_gap": "decisions",
    "rare_harm": "decisions",
    "error_gap": "error rates",
    "score_gap": "scores",
    "stratum_gap": "like-with-like figures",
    "period_worsened": "trends",
    "hidden_slice": "slices",
    "controlled_gap": "figures with controls",
    "controlled_amount_gap": "scores with controls",
    "amount_gap": "scores",
} | dict.fromkeys(LIKE_WITH_LIKE, "like-with-like figures")
_OF_A_CONTROL = ("control_entered", "control_code", "control_proxy")
"""Each control gets a finding, and those of one code make one problem."""


def described(
    results: Results,
    key: tuple[str, ...],
    subject: ProblemSubject,
    positions: Sequence[int],
    unheard: Sequence[Measurement],
) -> Problem:
    """`unheard` are the sizes of the groups that a problem of balance is about."""
    lead, *rest = findings = [results.findings[at] for at in positions]
    words, kind = results.words, KINDS.get(lead.code, UNKNOWN)
    attribute, group = key[4:6]
    names = {
        "who": words.people(lead.attribute, lead.group)
        if lead.dimension != "slices"
        else results.fact(SLICE_NAME, lead.group) or lead.group,
        "attribute": words.column(lead.attribute),
        "item": words.column(lead.item),
        "stage": words.stage(lead.variant),
        "model": _decider(results, lead.model),
        "factor": _factor(results),
        "amount": regressed.amount_name(results, lead.place),
    }
    told = [*_of_gap(results, lead), *regressed.of_gap(results, lead.place), *of_shortage(results, findings)]
    headline, *detail = told or _of_kind(results, lead, kind, names)
    controlled = lead.code in OF_RATES and lead.code != "error_gap" and not lead.item
    controlled = controlled and (lead.dimension == DECISIONS.dimension or not results.settings.decides)
    alike = [*regressed.among_alike(results, lead.place)] if controlled else []
    detail[:1] = [" ".join((*detail[:1], *alike))] if alike else detail[:1]
    if unheard and lead.code != "one_group":
        headline, *detail = _of_small_groups(results, unheard)
    own = [finding for finding in findings if (finding.attribute, finding.group) == (attribute, group)]
    if not subject.dimension:
        decisions, errors = [*_of_decisions(results, lead, own)], [*_of_errors(results, lead, own)]
        said = {"impact_gap": decisions, "error_gap": errors, "controlled_gap": alike}
        untold = [each for each in rest if not (said.get(each.code) and each in own)]
        detail += [*decisions, *errors, *_of_the_rest(results, lead, own, untold)]
    elif lead.dimension == PAY:
        levels = dict.fromkeys(each.item for each in rest if each.item and each.item != lead.item)
        factor = results.settings.factor
        if (variable := results.settings.variable_pay) and lead.model != variable:
            is_too = any(each.model == variable or each.code == "variable_pay_access" for each in rest)
            detail += [f"There is a gap in {words.column(variable)} too."] * is_too
        detail += [f"Also where {words.column(factor)} is {words.groups(factor, levels)}."] * bool(levels)
    elif columns := [words.column(each.item) for each in rest if each.code == "proxy_feature"]:
        detail.insert(1, f"So {'does' if len(columns) == 1 else 'do'} {listed(columns)}.")
    elif lead.code in _OF_A_CONTROL and (others := dict.fromkeys(f.item for f in rest if f.item != lead.item)):
        # In the first sentences, since an overview shows no others of a warning.
        detail[0] += f" Also found for {listed(map(words.column, others), len(others))}."
    detail += regressed.estimated(results, lead.place)
    if results.fact("person") and lead.code in OF_RATES and affected(results, lead):
        detail.append("The rates are of rows, and their gap is scaled to the group's people, as some have several.")
    return Problem(
        lead.verdict,
        attribute,
        group,
        capitalised(headline),
        tuple(detail),
        tuple(positions),
        affected(results, lead),
        next(_of_base_rates(results, own), ""),
        next_step(next((f for f in own if f.code == "controlled_gap"), lead), results.settings).format(**names),
        key,
        subject,
    )


def _of_kind(results: Results, lead: Finding, kind: Kind, names: dict[str, str]) -> list[str]:
    if not kind.title:
        return [lead.message]
    figure = figure_of(results, lead)
    if kind.says and figure and figure.value is not None:
        return [kind.title.format(**names), *(each.format(value=f"{figure.value:.2f}") for each in kind.says)]
    return [kind.title.format(**names), lead.message]


def _decider(results: Results, model: str) -> str:
    return f"'{results.words.column(model)}'" if model in results.decisions else results.words.decider(model)


def _factor(results: Results) -> str:
    return listed(results.words.column(each.column) for each in results.settings.within)


def _who(results: Results, finding: Finding) -> str:
    words = results.words
    who = [words.people(finding.attribute, finding.group)]
    if where := words.where(finding.variant, finding.item):
        who.append(where)
    if finding.model:
        who.append(f"under {_decider(results, finding.model)}")
    if finding.variant == TRAINING:
        who.append(f"in the {finding.variant} rows")
    return ", ".join(who)


def _happens(results: Results, place: Measurement, favourable: bool) -> str:
    words, named = results.words.at(place.variant), favourable == results.settings.helps
    return words.labelled(named) if kind_of(place) is LABELS else words.decided(named)


def _of_gap(results: Results, lead: Finding) -> Iterator[str]:
    """The headline and a sentence, unless the figures are withheld or are of another kind."""
    if not lead.against or lead.dimension not in TREATMENT:
        return
    who, other = _who(results, lead), results.words.other(lead.attribute, lead.against)
    size = people(affected(results, lead))
    if figure := like_with_like(results, lead):
        happens = _happens(results, figure, favourable=figure.metric != ADJUSTED_ADVERSE)
        yield f"{who}: {happens} {show(ADJUSTED, figure.value)} times as often as {other}, like with like"
        yield f"With the same {_factor(results)}; interval {show_interval(figure)}, a shortfall of {size}."
        return
    if lead.code not in OF_RATES or not (rates := rates_of(results, lead.place)):
        return
    contrast, beside = describe(lead.metric).contrast, ""
    if contrast and contrast.favourable is not None:
        favourable, turned = contrast.favourable, rates.opposite.ratio
        # The auditor named the adverse outcome, so speak of that wherever it shows the gap too.
        if favourable and not results.settings.helps and turned and turned * results.settings.impact_band >= 1:
            beside = f" ({describe(lead.metric).label} {show(lead.metric, rates.ratio)})"
            rates, favourable = rates.opposite, False
        happens = _happens(results, lead.place, favourable)
        size = f"a shortfall of {size}" if favourable else f"an excess of {size}"
    else:
        happens, size = results.words.error(lead.metric), f"a difference of {size}"
    if rates.ratio is None:
        yield f"{who}: sometimes {happens}, which never happens to {other}"
    else:
        yield f"{who}: {happens} {show(lead.metric, rates.ratio)} times as often as {other}"
    if stagewise := _stagewise(results, lead):
        yield f"{rates}. {left_between_stages(stagewise)}"
        return
    yield f"{rates}{beside}{_of_the_largest(results, lead, turned=bool(beside))}, {size}."
    yield from _of_stages(results, lead)


def _stages(results: Results, lead: Finding) -> tuple[str, ...]:
    return results.settings.steps if results.settings.stage and lead.dimension == DECISIONS.dimension else ()


def _stagewise(results: Results, lead: Finding) -> float | None:
    """The product of the stages' ratios, if that is inside the band and the overall ratio is not."""
    if not (stages := _stages(results, lead)) or lead.variant or lead.metric != DECISIONS.ratio:
        return None
    found = (rates_of(results, lead.place.at(variant=stage)) for stage in ("", *stages))
    overall, *ratios = ((each and each.ratio) or 0 for each in found)
    return math.prod(ratios) if 0 < overall < results.settings.impact_band <= math.prod(ratios) else None


def _of_stages(results: Results, lead: Finding) -> Iterator[str]:
    """Where in a process the gap is made."""
    stages = _stages(results, lead)
    places = (lead.place.at(metric="gap_share", variant=stage) for stage in stages if lead.variant in ("", stage))
    shares = {
        each.variant: each.value
        for each in map(results.find, places)
        if each and each.value and each.against == lead.against
    }
    if most := max(shares, key=shares.__getitem__, default=""):
        stage = "This stage" if lead.variant else f"The stage {results.words.stage(most)}"
        yield f"{stage} makes {'all' if shares[most] >= 0.995 else f'{shares[most]:.0%}'} of their gap."


def _of_the_largest(results: Results, finding: Finding, turned: bool = False) -> str:
    """The rate of the largest other group too, which is the comparison that most readers look for."""
    place = finding.place
    largest = largest_group(results, place.attribute, besides=place.group)
    if not largest or largest == place.against or results.is_pair(place.attribute):
        return ""
    rates = rates_of(results, place.at(against=largest))
    if not rates or rates.theirs.people < MIN_REFERENCE:
        return ""
    rate = str(rates.opposite if turned else rates).rpartition(" against ")[2]
    return f", and {rate} for {results.words.people(place.attribute, largest)}"


def _of_decisions(results: Results, lead: Finding, own: Sequence[Finding]) -> Iterator[str]:
    """The plain gap in decisions, where one in errors has the worse verdict and so leads."""
    gaps = [each for each in own if each.code == "impact_gap"]
    if lead.code != "error_gap" or [(each.model, each.variant) for each in gaps] != [(lead.model, lead.variant)]:
        return
    if (rates := rates_of(results, place := gaps[0].place)) and rates.ratio is not None:
        happens, other = _happens(results, place, True), results.words.other(place.attribute, place.against)
        yield f"Also {happens} {show(place.metric, rates.ratio)} times as often as {other} ({rates})."


def _of_errors(results: Results, lead: Finding, own: Sequence[Finding]) -> Iterator[str]:
    """The error that harms people, which the rates of decisions alone do not show."""
    harmful, complement = ("fnr_ratio", "tpr_ratio") if results.settings.helps else ("fpr_ratio", "tnr_ratio")
    found = next((f for f in own if f.metric in (harmful, complement) and f.model == lead.model and f.against), None)
    if found and found is not lead and (rates := rates_of(results, found.place.at(metric=harmful))):
        other = "" if found.against == lead.against else f" for {results.words.people(found.attribute, found.against)}"
        largest = _of_the_largest(results, found._replace(metric=harmful))
        yield f"{capitalised(results.words.error(harmful))}: {rates}{other}{largest}."


def _of_the_rest(results: Results, lead: Finding, own: Sequence[Finding], rest: Sequence[Finding]) -> Iterator[str]:
    deciding = {each.model for each in rest if each.code not in ("error_gap", "score_gap")}

    def name(finding: Finding) -> str:
        if finding.dimension == LABELS.dimension:
            return "recorded outcomes"
        if finding.model and finding.model != lead.model and finding.code == "score_gap":
            return f"the scores of {_decider(results, finding.model)}"
        if finding.model and finding.model != lead.model and finding.model not in deciding:
            return f"the errors of {_decider(results, finding.model)}"
        if finding.model != lead.model:
            return _decider(results, finding.model) if finding.model else "the recorded decisions"
        if results.settings.steps and finding.variant != lead.variant and finding.variant != LINEAR:
            where = results.words.where("", finding.item)
            return f"{results.words.stage(finding.variant) or finding.variant or 'the overall rate'} {where}".strip()
        if finding.variant in results.settings.steps and lead.item and not finding.item:
            return ""  # A gap in one stratum shows in the totals too.
        if finding.code == "stratum_gap":
            return f"{_factor(results)} {results.words.group(results.settings.factor, finding.item)}"
        return _EVIDENCE.get(finding.code, "")

    kinds = dict.fromkeys(name(finding) for finding in rest if finding in own or finding.dimension == "slices")
    subgroups = {(f.attribute, f.group) for f in rest if f.group and results.is_pair(f.attribute) and f not in own}
    also = [kind for kind in kinds if kind and kind != name(lead)]
    also += [counted(len(subgroups), "subgroup")] if subgroups else []
    if also:
        yield f"Also in {listed(also, 6)}."


def _of_base_rates(results: Results, own: Sequence[Finding]) -> Iterator[str]:
    """Where base rates differ, no imperfect system has equal error rates and equal precision (Chouldechova)."""
    for finding in (each for each in own if each.code == "error_gap" and each.dimension == DECISIONS.dimension):
        place = finding.place
        errors, precision = (rates_of(results, place.at(metric=name)) for name in ("fpr_ratio", "precision_ratio"))
        base = rates_of(results, place.at(dimension=LABELS.dimension, model="", metric=LABELS.ratio))
        if not (errors and precision and base):
            continue
        if max(gap(*base).p_value, gap(*errors).p_value) > 1 - results.settings.confidence:
            continue
        base, words = base if results.settings.helps else base.opposite, results.words
        if errors.apart * precision.apart > 0 and base.apart * precision.apart > 0:
            higher, other = "more" if errors.apart > 0 else "less", words.other(place.attribute, place.against)
            yield (
                f"Error rates and precision pull in opposite directions here, because base rates differ from those "
                f"of {other} ({words.labelled()}: {base}). The group is {higher} often wrongly {words.decided()} "
                f"({errors}), yet when {words.decided()}, that is {higher} often right ({precision}). No imperfect "
                "system can make both equal, so which matters more is a judgement."
            )


def _of_small_groups(results: Results, sizes: Sequence[Measurement]) -> Iterator[str]:
    words, attribute = results.words, sizes[0].attribute
    state = "too few to audit" if any(size.value for size in sizes) else "absent from the data"
    who = (
        words.people(attribute, sizes[0].group)
        if len(sizes) == 1
        else f"{len(sizes):,} groups of {words.column(attribute)}"
    )
    yield f"{who}: {state}"
    names = [words.people(attribute, size.group) for size in sizes]
    each = (
        f"{name} has {people(size.value) if size.value else 'nobody'}" for name, size in zip(names, sizes, strict=True)
    )
    yield f"{capitalised(listed(each, 4))}. Under {MIN_REFERENCE} people, only a very wide gap can show."
