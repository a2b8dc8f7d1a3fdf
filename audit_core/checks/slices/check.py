"""People who are treated worse or misjudged more, found among some of the rows and confirmed among the others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import sqrt
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from ...counting.features import banded, drawn, left_out, levels, ordinary
from ...counting.identifiers import follows_people
from ...counting.sample import Sample
from ...errors import Skipped
from ...metrics.counts import FEWEST
from ...progress import Progress
from ...result import CLEAR, FLAGGED, INCONCLUSIVE, Entry, Fact, Finding, Measurement
from ...result.formatting import show, show_interval
from ...result.words import SLICE_NAME, Words
from ...reuse import reusable
from ...settings import Settings
from ...stats import additive_model
from ...stats.rates import Rate, below, ratio
from ...stats.significance import fisher, holm, two_sided
from ...text import listed, people
from ..context import Context
from ..fairness.sentences import percent
from .conditions import BANDS, SMALLEST, SliceCondition, may_name_someone, of_feature, of_groups
from .search import Candidate, Search, beyond

SAMPLE = 150_000
MOST_SEARCHED = 50_000
MOST_CONDITIONS = 400
MOST_GROUPS = 60
MOST_LEADS = 4
"""For each harm, of the slices with a protected group and of those without."""
WORTH_GOING_ON = 10
"""The merit of a lead after which the rows outside it are searched again."""
MOST_OVERLAP = 0.5
"""The share of a slice that may lie in earlier ones."""
ENOUGH = 2_000
"""With fewer people, finding nothing says little."""


@dataclass(frozen=True)
class Harm:
    name: str
    verb: str
    befalls: np.ndarray
    """1 or 0 for each row of the sample, and nan for those it cannot befall."""
    band: float
    is_error: bool
    explained_by: Sequence[np.ndarray]
    """Terms whose separate effects are the system's rule, not a hidden slice."""

    def wide(self, rate: Any, theirs: Any) -> Any:
        """Outside the band, as a ratio of the harm or, for treatment, of the favourable outcome."""
        return (self.band * rate > theirs) | ((not self.is_error) & (1 - rate < self.band * (1 - theirs)))


class Trial(NamedTuple):
    """A lead, as it looks among the confirming people."""

    harm: Harm
    lead: Candidate
    inside: Rate
    outside: Rate
    p_value: float


def check(context: Context) -> Iterator[Entry]:
    settings = context.settings
    if not (settings.label or settings.decides):
        raise Skipped("they need a decision, a label, or a score with a threshold")
    yield from _slices(context.sample(SAMPLE), settings, context.progress)


@reusable
def _slices(sample: Sample, settings: Settings, progress: Progress) -> Iterator[Entry]:
    words = Words(settings)
    order = np.random.default_rng(settings.seed).permutation(len(sample))
    searched, confirming = map(np.sort, np.split(order, [min(len(order) // 2, MOST_SEARCHED)]))
    personal = [name for name in ordinary(sample) if may_name_someone(name, sample.features[name])]
    terms = {name: levels(sample.features[name], 2 * BANDS) for name in ordinary(sample) if name not in personal}
    harms = _harms(sample, settings, list(terms.values()), searched)
    done = 0.0

    def tick() -> None:
        progress("Searching for hidden slices", done)

    plain, surplus = _conditions(sample, terms, harms, searched, tick)
    groups = [each for name in sample.groups for each in of_groups(sample.groups[name], searched)]
    largest = {each.words for each in sorted(groups, key=lambda each: -each.holds.sum())[:MOST_GROUPS]}
    if not plain and not groups:
        raise Skipped(f"no column divides the people into parts of at least {2 * SMALLEST}.")
    search = Search(plain, [each for each in groups if each.words in largest], tick)
    trials: list[Trial] = []
    # On a busy server, BLAS threads spend longer waiting for each other than they save.
    with threadpool_limits(1):
        for position, harm in enumerate(harms):
            done = position / len(harms)
            trials += _trials(search, harm, searched, confirming)
    adjusted = zip(trials, holm([trial.p_value for trial in trials]), strict=True)
    confirmed = [trial._replace(p_value=p) for trial, p in adjusted if p <= 1 - settings.confidence]
    confirmed = [trial for trial in confirmed if _matters(trial, settings.confidence)]
    confirmed = _of_several(confirmed, sample)

    place = Measurement("slices")
    yield place.of("slices_tested", len(trials), n=len(searched))
    yield place.of("slices_confirmed", len(confirmed), n=len(confirming))
    told = np.zeros(len(sample), bool)
    for trial in confirmed:
        figures, inside = list(_figures(trial, settings.confidence)), trial.lead.sides()[0]
        yield from figures
        if (said := trial.lead.said(words)) != trial.lead.words:
            yield Fact(SLICE_NAME, said, trial.lead.words)
        # Much the same people often suffer several harms. The tables have each; one sentence is enough.
        if told[inside].mean() <= MOST_OVERLAP:
            yield _finding(trial, figures[0], settings.confidence, words)
            told |= inside
            if trial.lead.group:
                yield Fact("slice of", trial.lead.group.group, trial.lead.words, trial.lead.group.column)
    if not confirmed:
        yield _none_confirmed(place, harms)
    yield Fact("features", ", ".join(dict.fromkeys(each.column for each in plain)), "slices")
    yield Fact(
        "sample",
        f"Of {drawn(len(sample), sample.population, settings.seed)}, {len(searched):,} were searched and the other "
        f"{len(confirming):,} were used to confirm; every count and rate here is from those others."
        + left_out(map(words.column, (*sample.identifiers, *personal)), "because their values may name someone")
        + left_out(map(words.column, surplus), "as the least related to the outcomes, to keep the search short")
        + (f" Only the {MOST_GROUPS} largest protected groups were tried." if len(groups) > MOST_GROUPS else ""),
        "slices",
    )


def _harms(sample: Sample, settings: Settings, terms: list[np.ndarray], searched: np.ndarray) -> list[Harm]:
    unknown = np.full(len(sample), np.nan)
    label, decision = (
        unknown if named is None else 1 - named if settings.helps else named
        for named in (sample.label, sample.decision)
    )
    noun, outcome = ("label", label) if sample.decision is None else ("decision", decision)
    words, named = Words(settings), not settings.helps
    verb = words.labelled(named) if noun == "label" else f"are {words.decided(named)}"
    harms = [Harm(f"unfavourable {noun}", verb, outcome, settings.impact_band, False, terms)]
    if sample.label is not None and sample.decision is not None:
        # Any system errs more where the label is a toss-up, so errors are set against cases that are as hard.
        hardness = banded(additive_model.fit(terms, label, searched[~np.isnan(label[searched])]), 2 * BANDS)
        undeserved, band = np.where(label == 0, decision, np.nan), settings.error_band
        harms += [
            Harm("wrongly unfavourable", f"are wrongly {words.decided(named)}", undeserved, band, True, terms),
            Harm("wrong decision", "get a wrong decision", np.abs(label - decision), band, True, [hardness]),
        ]
    harms = [harm for harm in harms if np.count_nonzero(~np.isnan(harm.befalls)) >= 4 * SMALLEST]
    if not harms:
        raise Skipped(f"they need at least {4 * SMALLEST} people with a known {noun}, so that no slice is tiny.")
    return harms


def _conditions(
    sample: Sample, terms: dict[str, np.ndarray], harms: list[Harm], searched: np.ndarray, tick: Callable[[], None]
) -> tuple[list[SliceCondition], list[str]]:
    """The ordinary conditions, and the features for which there is no room."""

    def relevance(name: str, harm: Harm) -> float:
        rows = searched[~np.isnan(harm.befalls[searched])]
        codes, chance = terms[name][rows], harm.befalls[rows].mean()
        pull, size = np.bincount(codes, harm.befalls[rows] - chance), np.bincount(codes)
        return additive_model.signal(pull, size * chance * (1 - chance))

    ranked = sorted(terms, key=lambda name: -max(relevance(name, harm) for harm in harms))
    found: dict[str, list[SliceCondition]] = {}
    for name in ranked:
        tick()
        conditions = of_feature(sample.features[name], searched)
        if len(conditions) + sum(map(len, found.values())) > MOST_CONDITIONS:
            break
        found[name] = conditions
    return [each for name in terms for each in found.get(name, ())], ranked[len(found) :]


def _trials(search: Search, harm: Harm, searched: np.ndarray, confirming: np.ndarray) -> Iterator[Trial]:
    """Each lead is sought, and must hold, among the people outside the earlier ones, so none repeats another."""
    befalls, eligible = harm.befalls, ~np.isnan(harm.befalls)
    remaining = eligible.copy()

    def rates(sides: Sequence[np.ndarray], among: np.ndarray) -> list[Rate]:
        chosen = (confirming[(side & among)[confirming]] for side in sides)
        return [Rate.counted(int(befalls[rows].sum()), len(rows)) for rows in chosen]

    for with_group in (True, False):
        for _ in range(MOST_LEADS):
            rows, expected = searched[remaining[searched]], None
            if with_group:
                lead = search.along_groups(rows, befalls, harm.wide)
            else:
                expected = additive_model.chances(additive_model.fit(harm.explained_by, befalls, rows, search.tick))
                lead = search.along_features(rows, befalls, expected, harm.wide)
            if not lead:
                break
            sides = lead.sides()
            whole, fresh = rates(sides, eligible), rates(sides, remaining)
            p_value = max(_worse(*whole), _worse(*fresh))
            if expected is not None:
                theirs = confirming[(sides[0] & remaining)[confirming]]
                p_value = max(p_value, _unexplained(fresh[0], expected[theirs]))
            if fresh[0].people >= (1 - MOST_OVERLAP) * whole[0].people:
                yield Trial(harm, lead, whole[0], whole[1], p_value)
            if lead.merit < WORTH_GOING_ON:
                break
            remaining &= ~sides[0]


def _worse(inside: Rate, outside: Rate) -> float:
    """Fisher's two-sided p-value of the gap, or 1 if it is the wrong way round or a side is too small."""
    if min(inside.people, outside.people) < SMALLEST or not below(outside, inside, 1):
        return 1.0
    return fisher(inside, outside)


def _unexplained(inside: Rate, expected: np.ndarray) -> float:
    """The p-value of the harm beyond what was expected, or 1 if that is slight."""
    if not beyond(inside.hits, expected.sum(), inside.people):
        return 1.0
    return two_sided((inside.hits - expected.sum()) / sqrt(expected @ (1 - expected) + 1))


def _matters(trial: Trial, confidence: float) -> bool:
    """As in the audit's own verdicts: a ratio outside the band, or a rare harm that is surely so."""
    inside, outside, band = trial.inside, trial.outside, trial.harm.band
    if trial.harm.is_error:
        return below(outside, inside, band)
    surely = not outside.hits or (ratio(inside, outside, confidence).low or 0) > 1 / band
    return surely or below(inside.opposite, outside.opposite, band)


def _of_several(trials: list[Trial], sample: Sample) -> list[Trial]:
    """Without `--person`, many rows can be one person's. Any column that may tell people apart must show several."""
    if not trials or sample.lasting is None:
        return trials
    lasting = sample.lasting

    @cache  # It is costly, so it is asked only of a column with few values on some side.
    def tells_people(name: str) -> bool:
        if name in sample.identifiers:
            return True
        return name not in sample.protected and follows_people(name, sample.features[name], lasting)

    def several(side: np.ndarray) -> bool:
        rows = sample.features[side]
        return not any(map(tells_people, rows.columns[rows.nunique() + rows.isna().sum() < FEWEST]))

    return [trial for trial in trials if all(map(several, trial.lead.sides()))]


def _figures(trial: Trial, confidence: float) -> Iterator[Measurement]:
    harm, lead, inside, outside, p_value = trial
    attribute = lead.group.column if lead.group else ""
    place = Measurement("slices", attribute=attribute, group=lead.words, item=harm.name)
    yield place.of("slice_ratio", *ratio(inside, outside, confidence), inside.people, FLAGGED)
    yield place.of_rate("slice_rate", inside, confidence)
    yield place.of_rate("comparison_rate", outside, confidence)
    yield place.of("slice_p_value", p_value, n=inside.people + outside.people)


def _finding(trial: Trial, figure: Measurement, confidence: float, words: Words) -> Finding:
    harm, lead, inside, outside, _ = trial
    others = "everyone else"
    if lead.group:
        others = f"those in other groups of {words.column(figure.attribute)}" + (
            " who meet the other conditions" if lead.conditions else ""
        )
    times = (
        f" ({show(figure.metric, figure.value)} times as often; interval {show_interval(figure)})"
        if outside.hits
        else ""
    )
    if outside.hits and not below(outside, inside, harm.band):
        favoured = show("impact_ratio", ratio(inside.opposite, outside.opposite, confidence).value)
        times = f", so the favourable one comes {favoured} times as often"
    message = (
        f"Where {lead.said(words)}, people {harm.verb} in {percent(inside)} of cases, against {percent(outside)} "
        f"for {others}{times}. This was confirmed on {people(inside.people)} whom the search had not seen."
    )
    # A whole group is no news beside the fairness findings, so it goes after them.
    weight = (inside.value or 0) - (outside.value or 0) if lead.conditions else 0.0
    return figure.finding("hidden_slice", FLAGGED, message, weight)


def _none_confirmed(place: Measurement, harms: list[Harm]) -> Finding:
    known = int(np.count_nonzero(~np.isnan(harms[0].befalls)))
    message = f"No hidden slice was confirmed (searched for: {listed(harm.name for harm in harms)}). "
    if known < ENOUGH:
        message += f"With {people(known)}, only a large slice with a wide gap could have been."
    else:
        message += "A small slice or a mild gap can escape the search."
    return place.finding("no_slice_confirmed", INCONCLUSIVE if known < ENOUGH else CLEAR, message)
