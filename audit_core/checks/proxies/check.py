"""Which features give a protected attribute away, one at a time and all together."""

from collections.abc import Callable, Iterator
from statistics import fmean

import numpy as np
import pandas as pd

from ...counting.features import drawn, left_out, levels, ordinary
from ...counting.identifiers import is_named_for_people
from ...counting.sample import Sample
from ...errors import Skipped
from ...metrics.rows import STRONG_ASSOCIATION, TELLING_AUC
from ...result import CLEAR, INCONCLUSIVE, MISSING, UNDEFINED, WARNING, Entry, Fact, Finding, Measurement, worst
from ...result.formatting import show, show_interval
from ...result.words import Words
from ...stats.auc import auc_interval
from ...stats.rates import Estimate, critical
from ..context import Context
from .classifier import GroupClassifier

SAMPLE = 50_000
BANDS = 10
SMALLEST_GROUP = 20
MOST_GROUPS = 12
"""The largest groups of an attribute that are guessed at, since each needs fits of its own."""
MOST_NAMED = 5
"""Features of one attribute that get a finding each."""


def association(feature: np.ndarray, group: np.ndarray, confidence: float) -> Estimate:
    """Cramér's V of two arrays of codes, with Bergsma's correction for chance and a delta-method interval."""
    n, width = len(group), group.max() + 1
    per_level, per_group = np.bincount(feature), np.bincount(group)
    cells, counts = np.unique(feature * width + group, return_counts=True)
    level, column = np.divmod(cells, width)
    lift = n * counts / (per_level[level] * per_group[column])
    parts = lift * counts / n
    rows, columns = np.count_nonzero(per_level) - 1, np.count_nonzero(per_group) - 1
    by_chance, ceiling = rows * columns / (n - 1), min(each - each**2 / (n - 1) for each in (rows, columns))
    if ceiling <= 0:
        return Estimate(0.0, 0.0, 0.0)
    phi = np.sqrt(max(parts.sum() - 1, 0))
    influence = 2 * lift - n * (
        np.bincount(level, parts)[level] / per_level[level] + np.bincount(column, parts)[column] / per_group[column]
    )
    # The influences average zero. In a table that is exactly even, phi's error has the limit 1 / sqrt(n).
    error = np.sqrt(counts @ influence**2) / (2 * n * phi) if phi > 1e-6 else n**-0.5
    ends = np.maximum(phi + np.array([0, -1, 1]) * critical(confidence) * error, 0)
    return Estimate(*np.sqrt(np.clip((ends**2 - by_chance) / ceiling, 0, 1)).tolist())


def check(context: Context) -> Iterator[Entry]:
    sample = context.sample(SAMPLE)
    features = ordinary(sample)
    if not features and len(sample.protected) < 2:
        raise Skipped("the data has no features: each column has a role, is excluded, names a row or never varies.")
    yield Fact("features", ", ".join(features), "proxies")
    yield Fact(
        "sample",
        f"Measured on {drawn(len(sample), sample.population, context.settings.seed)}, less those of unknown group."
        + left_out(
            map(context.words.column, (*sample.protected, *sample.identifiers)),
            "of the AUC, as protected or as identifiers",
        ),
        "proxies",
    )
    for position, attribute in enumerate(sample.groups):

        def progress(done: float, position: int = position, attribute: str = attribute) -> None:
            context.progress(f"Looking for proxies of {attribute}", (position + done) / len(sample.protected))

        yield from _attribute(context, sample, position, features, progress)


def _attribute(
    context: Context, sample: Sample, position: int, features: list[str], progress: Callable[[float], None]
) -> Iterator[Entry]:
    settings, groups = context.settings, sample.groups.iloc[:, position]
    place, words = Measurement("proxies", attribute=groups.name), context.words
    unknown = [MISSING, *sample.unknown.get(place.attribute, ())]
    sizes = groups.value_counts(sort=False).drop(unknown, errors="ignore").sort_values(ascending=False, kind="stable")
    large = list(sizes.index[sizes >= SMALLEST_GROUP])
    if len(large) < 2:
        yield _skipped(words, place, "proxies", f"fewer than two of its groups have {SMALLEST_GROUP} people")
        return
    kept = groups.isin(large).to_numpy()
    frame, groups = sample.features[kept], groups[kept]
    codes = groups.cat.codes.to_numpy(np.intp)

    figures = []
    for name in frame.columns.drop(sample.protected[position], errors="ignore"):
        progress(0.0)
        # An identifier is a name, not a quantity: in a file sorted by group, its bands would be the groups.
        is_name = name in sample.identifiers
        feature = pd.factorize(frame[name])[0] + 1 if is_name else levels(frame[name], BANDS)
        figure = place.at(item=name).of("association", *association(feature, codes, settings.confidence), len(codes))
        if not (is_name and _association_verdict(figure)):
            figures.append(figure if is_name else figure.at(verdict=_association_verdict(figure)))
        elif not is_named_for_people(name, frame[name].nunique()):
            yield _person_or_proxy(figure, words)
    figures.sort(key=lambda figure: (figure.item in sample.identifiers, -(figure.value or 0)))
    yield from figures
    yield from (_stands_in(figure, words) for figure in [each for each in figures if each.verdict][:MOST_NAMED])

    if not features:
        yield _skipped(words, place, "the proxy AUC", "the only other columns are protected ones or identifiers")
        return
    classifier, guessed = GroupClassifier(frame[features], settings.seed), large[: MOST_GROUPS if len(large) > 2 else 1]
    per_group: list[Measurement] = []
    for group in guessed:
        value = classifier.cross_validated(
            (groups == group).to_numpy(), lambda done: progress((len(per_group) + done) / len(guessed))
        )
        size = int(sizes[group])
        estimate = auc_interval(value, size, len(groups) - size, settings.confidence)
        per_group.append(place.at(group=group).of("proxy_auc", *estimate, size, _auc_verdict(estimate)))
    # The groups' errors are related, so the mean of the ends is the safe interval for their mean.
    means = Estimate(*map(fmean, zip(*(figure.estimate for figure in per_group), strict=True)))
    whole = place.of("proxy_auc", *means, len(groups), worst(figure.verdict for figure in per_group))
    yield whole
    yield from per_group if len(large) > 2 else ()
    yield _together(whole, per_group, words)
    if untested := [group for group in sizes.index[sizes > 0] if group not in large[:MOST_GROUPS]]:
        message = (
            f"For {words.column(place.attribute)}, no proxy AUC was measured for "
            f"{words.groups(place.attribute, untested)}: it covers the "
            f"{MOST_GROUPS} largest groups that have {SMALLEST_GROUP} people or more."
        )
        yield place.finding("proxy_groups_untested", INCONCLUSIVE, message)


def _skipped(words: Words, place: Measurement, what: str, why: str) -> Finding:
    return place.finding("skipped", UNDEFINED, f"Skipped {what} for {words.column(place.attribute)}: {why}.")


def _association_verdict(figure: Measurement) -> str:
    if (figure.low or 0) >= STRONG_ASSOCIATION:
        return WARNING
    return INCONCLUSIVE if (figure.value or 0) >= STRONG_ASSOCIATION else ""


def _auc_verdict(estimate: Estimate) -> str:
    if (estimate.low or 0) >= TELLING_AUC:
        return WARNING
    return CLEAR if (estimate.high or 0) < TELLING_AUC else INCONCLUSIVE


def _quoted(figure: Measurement) -> str:
    return f"{show(figure.metric, figure.value)}, interval {show_interval(figure)}"


def _stands_in(figure: Measurement, words: Words) -> Finding:
    item, name = words.column(figure.item), words.column(figure.attribute)
    verb = "can stand in" if figure.verdict == WARNING else "may stand in"
    message = (
        f"'{item}' {verb} for {name} (association {_quoted(figure)}; 0 is none and 1 is complete). "
        f"A system that uses it can treat the groups differently without seeing {name}."
    )
    return figure.finding("proxy_feature", figure.verdict, message, 0.3 + 0.5 * (figure.value or 0))


def _person_or_proxy(figure: Measurement, words: Words) -> Finding:
    """Any person's rows agree on their group, so that is no proxy. But a wholly segregated place looks the same."""
    message = (
        f"'{words.column(figure.item)}' was left out, as each of its values seems to belong to one person or a few. "
        "If it says whose row it is, make it the person column. "
        f"If not, it gives {words.column(figure.attribute)} away."
    )
    return figure.at(metric="").finding("person_or_proxy", INCONCLUSIVE, message, 0.3)


def _together(whole: Measurement, per_group: list[Measurement], words: Words) -> Finding:
    """Speaks of the group that is easiest to tell, which a mean over the groups would hide."""
    top = max((figure for figure in per_group if figure.verdict == whole.verdict), key=lambda figure: figure.value or 0)
    name = words.column(whole.attribute)
    what = name if len(per_group) == 1 else f"{name} '{words.group(whole.attribute, top.group)}'"
    figures = f"(AUC {_quoted(top)}; 0.5 is a coin toss)"
    message = {
        WARNING: f"Together the features reveal {what} {figures}. Dropping its own column would not hide it.",
        INCONCLUSIVE: f"Whether the features together reveal {what} is unsettled {figures}: the interval "
        f"includes {TELLING_AUC}.",
        CLEAR: f"The features together do not reach an AUC of {TELLING_AUC} for any tested group of "
        f"{name} {figures}. A stronger model might.",
    }[whole.verdict]
    return whole.finding("proxy_together", whole.verdict, message, max(0.0, (top.value or 0) - 0.5))
