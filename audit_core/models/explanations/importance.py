"""What drives a model overall, and the kinds of case that it wrongly refuses. No single case is recorded."""

from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from ...result import WARNING, Entry, Fact, Finding, Measurement
from ...result.words import Words
from ...reuse import reusable
from ...settings import Settings
from ...stats.rates import Estimate
from ...text import listed
from ..model import Model
from .sampling import Drawn, draw
from .shapley import Shapley

MOST_ROWS, MOST_SAMPLED_ROWS = 500, 100
SMALLEST_CLUSTER = 5
"""The average of fewer cases would come close to one person's record."""
MOST_CLUSTERS = 5
APART, NOTABLE = 2.0, 0.1
"""A group's importance is given where it is surely this factor from everyone's, and this share of either's total."""


def clusters(vectors: np.ndarray, seed: int) -> np.ndarray:
    """k-means with the k of the best silhouette, among those that leave no cluster too small."""
    best, best_fit = np.zeros(len(vectors), int), -np.inf
    distinct = len(np.unique(vectors.round(9), axis=0))
    for count in range(2, min(MOST_CLUSTERS, len(vectors) // SMALLEST_CLUSTER, distinct) + 1):
        found = KMeans(count, n_init=10, random_state=seed).fit_predict(vectors)
        if np.bincount(found, minlength=count).min() >= SMALLEST_CLUSTER:
            fit = silhouette_score(vectors, found)
            best, best_fit = (found, fit) if fit > best_fit else (best, best_fit)
    return np.argsort(np.argsort(-np.bincount(best), kind="stable"))[best]  # The largest comes first.


@reusable
def check(model: Model, settings: Settings) -> Iterator[Entry]:
    shapley, unseen = Shapley(model, settings.helps), model.unseen
    refused = model.decisions()[unseen] != settings.helps
    wrongly = unseen[refused & (model.label[unseen] == settings.helps)]
    most = MOST_ROWS if shapley.exactly(model.rows[unseen[:8]]) else MOST_SAMPLED_ROWS
    drawn = draw(model, most)
    positions = np.union1d(drawn.positions, wrongly[:most])
    _, values, exact = shapley.explain(model.rows[positions])
    how = "exact" if exact else "sampled"
    yield Fact("shapley", f"{how}, in units of the model's {shapley.unit}", model.name)
    sizes = np.abs(values[np.isin(positions, drawn.positions)])
    overall = [drawn.mean(each, settings.confidence) for each in sizes.T]
    yield from _importance(model, overall, len(sizes), settings)
    yield from _within_groups(model, drawn, sizes, settings)

    if model.sample.label is not None:
        yield Measurement("explanations", model.name, metric="wrongly_refused", value=len(wrongly), n=len(unseen))
    vectors = values[np.isin(positions, wrongly[:most])]
    if len(vectors) >= SMALLEST_CLUSTER:
        found = clusters(vectors, settings.seed)
        for cluster in range(found.max() + 1):
            members = vectors[found == cluster]
            for name, mean in zip(model.space.names, members.mean(axis=0).tolist(), strict=True):
                place = Measurement("explanations", model.name, group=f"cluster {cluster + 1}", item=name)
                yield place.of("contribution", mean, n=len(members))


def _importance(model: Model, overall: list[Estimate], rows: int, settings: Settings) -> Iterator[Entry]:
    names, means = model.space.names, np.array([each.value for each in overall])
    order, words = np.argsort(-means, kind="stable"), Words(settings)
    for position in order:
        place = Measurement("explanations", model.name, item=names[position])
        mean, low, high = overall[position]
        yield place.of("importance", mean, low, high, rows)
    used = [names[position] for position in order if means[position] > 1e-9]
    if used:
        message = f"The decisions of {model.name} rest most on {listed(map(words.column, used[:3]))}."
        yield Finding("main_features", "", message, "explanations", model.name, metric="importance")
    for rank, name in enumerate(used, 1):
        if name in model.sample.protected:
            share = float(means[names.index(name)] / means.sum())
            message = (
                f"{model.name} uses the protected column {words.column(name)} directly: it ranks {rank} of "
                f"{len(names)} and carries {share:.1%} of the importance."
            )
            place = Measurement("explanations", model.name, item=name, metric="importance")
            yield place.finding("protected_feature_used", WARNING, message, share)


def _within_groups(model: Model, drawn: Drawn, sizes: np.ndarray, settings: Settings) -> Iterator[Entry]:
    """The features that matter much more, or much less, to a group than to everyone."""
    overall, words = np.average(sizes, axis=0, weights=drawn.weight), Words(settings)
    for attribute, column in zip(model.sample.groups, model.sample.protected, strict=False):
        groups = model.groups(attribute)[drawn.positions]
        for group in sorted(set(groups)):
            if (members := groups == group).sum() < SMALLEST_CLUSTER:
                continue
            own = [drawn.among(members).mean(each, settings.confidence) for each in sizes[members].T]
            total = sum(each.value or 0 for each in own)
            place, more = Measurement("explanations", model.name, "", attribute, group), []
            for name, mine, everyones in zip(model.space.names, own, overall, strict=True):
                is_more = (mine.low or 0) > APART * everyones and (mine.value or 0) >= NOTABLE * total
                is_less = APART * (mine.high or 0) < everyones and everyones >= NOTABLE * overall.sum()
                # A group's own column always weighs most in the rarer group, which tells nothing.
                if name != column and (is_more or is_less):
                    yield (figure := place.at(item=name).of("group_importance", *mine, n=int(members.sum())))
                    more += [figure] if is_more else []
            if more:
                more.sort(key=lambda figure: -(figure.value or 0))
                message = (
                    f"For '{words.people(attribute, group)}', {model.name} rests much more on "
                    f"{listed(words.column(each.item) for each in more)} than it does for everyone."
                )
                yield more[0].finding("group_features", "", message)
