"""What drives a model overall, and the kinds of case that it wrongly refuses. No single case is recorded."""

from collections.abc import Iterator

import numpy as np
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from ...result import WARNING, Entry, Fact, Finding, Measurement
from ...result.words import Words
from ...settings import Settings
from ...text import listed
from ..expected_rates import mean_of
from ..model import Model
from .shapley import Shapley

MOST_ROWS, MOST_SAMPLED_ROWS = 500, 100
SMALLEST_CLUSTER = 5
"""The average of fewer cases would come close to one person's record."""
MOST_CLUSTERS = 5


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


def check(model: Model, settings: Settings) -> Iterator[Entry]:
    shapley, unseen = Shapley(model, settings.helps), model.unseen
    refused = model.decisions()[unseen] != settings.helps
    wrongly = unseen[refused & (model.label[unseen] == settings.helps)]
    most = MOST_ROWS if shapley.exactly(model.rows[unseen[:8]]) else MOST_SAMPLED_ROWS
    positions = np.union1d(unseen[:most], wrongly[:most])
    _, values, exact = shapley.explain(model.rows[positions])
    how = "exact" if exact else "sampled"
    yield Fact("shapley", f"{how}, in units of the model's {shapley.unit}", model.name)
    yield from _importance(model, np.abs(values[np.isin(positions, unseen[:most])]), settings)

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


def _importance(model: Model, sizes: np.ndarray, settings: Settings) -> Iterator[Entry]:
    names, means = model.space.names, sizes.mean(axis=0)
    order, words = np.argsort(-means, kind="stable"), Words(settings)
    for position in order:
        mean, low, high = mean_of(sizes[:, position], settings.confidence)
        place = Measurement("explanations", model.name, item=names[position])
        yield place.of("importance", mean, max(0.0, low or 0), high, len(sizes))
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
