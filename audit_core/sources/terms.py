"""The words behind a divergence: which set an outlet apart, and whether it tells the others' story."""

import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import poisson
from sklearn.feature_extraction.text import CountVectorizer

from ..errors import InputError
from .divergence import ENOUGH, pooled

# Chinese and Japanese have no spaces, and Python does not count Indic vowel signs as letters.
WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_][\w\u0900-\u0dff]+")
KEY_TERMS = 20
SHOWN_TERMS = 8


class WordCounts(NamedTuple):
    counts: Any
    """Sparse: articles by terms."""
    terms: Any


def count_words(texts: Sequence[str]) -> WordCounts:
    counter = CountVectorizer(token_pattern=WORD.pattern, stop_words="english", dtype=np.float64)
    try:
        return WordCounts(counter.fit_transform(texts), counter.get_feature_names_out())
    except ValueError as error:
        raise InputError("The text columns hold no words.", "Give --text a column of running text.") from error


class Usage:
    """How many articles of each outlet use each term, in one event."""

    def __init__(self, used: Any, outlets: Any, everywhere: Any) -> None:
        self.columns = np.unique(used.indices)
        self.articles = np.bincount(outlets)
        self.uses = pooled(used[:, self.columns], outlets[None], len(self.articles))[0]
        self.words = self.uses.sum(axis=1)
        self.rates = self.uses / self.words.clip(1)[:, None]
        elsewhere = everywhere[self.columns] - self.uses.sum(axis=0)
        self.rate_elsewhere = elsewhere / max(1, everywhere.sum() - self.words.sum())

    def story(self, outlet: int) -> Any:
        """How many of the others' key terms the outlet uses, and how many a like outlet of its size would."""
        weights = self.articles.clip(max=ENOUGH) * (np.arange(len(self.articles)) != outlet)
        theirs = weights @ self.rates / weights.sum()
        shared = (self.uses > 0).sum(axis=0) - (self.uses[outlet] > 0) >= min(2, np.count_nonzero(weights))
        prominence = np.where(shared, theirs - self.rate_elsewhere, 0)
        key = np.argsort(-prominence, kind="stable")[: min(KEY_TERMS, np.count_nonzero(prominence > 0))]
        expected = theirs[key] * self.words[outlet]
        needed = np.ceil(expected / 4).clip(1)  # A passing mention in a long text is not telling the story.
        return np.array([(self.uses[outlet, key] >= needed).sum(), poisson.sf(needed - 1, expected).sum()])

    def tally(self, outlet: int) -> Any:
        """For each term: the outlet's uses, those expected, and their variance."""
        everyone, share = self.uses.sum(axis=0), self.words[outlet] / max(1, self.words.sum())
        own = self.uses[outlet]
        return np.array([own, everyone * share, everyone * share * (1 - share)])


def story_overlap(places: Sequence[tuple[Usage, int]]) -> float | None:
    """From 0, none of the others' key terms, to 1, as many as could be expected."""
    found, expected = sum((usage.story(outlet) for usage, outlet in places), np.zeros(2))
    return min(1.0, float(found / expected)) if expected >= 3 else None


def distinctive(places: Sequence[tuple[Usage, int]], terms: Any) -> list[tuple[str, int]]:
    """The terms that an outlet uses most beyond the others on the same events, with its articles using each."""
    totals = np.zeros((3, len(terms)))
    for usage, outlet in places:
        totals[:, usage.columns] += usage.tally(outlet)
    own, expected, variance = totals
    # The added 1 keeps a word that occurs a few times in all from topping the list.
    z = np.where(own >= 3, (own - expected) / np.sqrt(variance + 1), 0)
    return [(str(terms[t]), int(own[t])) for t in np.argsort(-z, kind="stable")[:SHOWN_TERMS] if z[t] >= 2.5]
