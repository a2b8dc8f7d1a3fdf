"""Each group's scores, summed up in one sweep from the lowest to the highest, a bounded number at a time."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from itertools import pairwise
from typing import Any

import numpy as np

from ...counting.counts import Counts
from ...counting.ranks import ranked
from ...metrics.counts import QUANTILES
from ...progress import stoppable
from ...readers.workspace import double
from ...stats.confusion import NAMED, OTHER
from ...stats.means import Moments
from .bands import BINS, Bands

AT_ONCE = 2_000_000
"""Cells in a range, of which two are in memory."""

Columns = dict[str, Any]


def steady(value: float) -> float:
    """To twelve digits, which are the same however the cells were divided."""
    return float(f"{value:.12g}")


def _squares(values: Any, weights: Any) -> tuple[float, float, float]:
    """The weight, the mean and the squares about it. Values that are all alike give exactly that value, and 0."""
    weight, apart = weights.sum(), values - values[0]
    shift = (apart * weights).sum() / weight
    apart -= shift
    return weight, values[0] + shift, (apart * apart * weights).sum()


def _distinct(rising: Any, *people: Any) -> list[Any]:
    """Each value once, with its sums of people. Later sums then do not depend on the order in which ties came."""
    if (differs := rising[1:] != rising[:-1]).all():
        return [rising, *people]
    is_first = np.append(True, differs)
    places = np.cumsum(is_first) - 1
    return [rising[is_first], *(np.bincount(places, each) for each in people)]


class Mean:
    """Of values that come in parts."""

    def __init__(self) -> None:
        self.people = 0
        self._parts: list[tuple[float, float, float]] = []

    def add(self, values: Any, people: Any) -> None:
        if total := int(people.sum()):
            self.people += total
            self._parts.append(_squares(values, people))

    def moments(self) -> Moments:
        people, means, within = np.transpose(self._parts)
        _, mean, between = _squares(means, people)
        return Moments(self.people, steady(mean), steady((within.sum() + between) / (self.people - 1)))


class Summary:
    """One group's. `add` is given its cells in rising order of score, and no score is in two parts."""

    def __init__(self, people: int, lower_scores: bool, bands: Bands | None) -> None:
        self.score, self.miss, self.error, self.absolute_error, self.squared_error = (Mean() for _ in range(5))
        self.positives = self.negatives = 0
        self.wins = 0.0
        """The pairs in which the named label has a higher score than the other. A tie is half of one."""
        self.by_band = np.zeros((3, BINS))
        """The people with the named label, those with any, and the sum of their scores."""
        self._people, self._lower_scores, self._bands = people, lower_scores, bands
        places = ((people - 1) * percent // 100 for percent in QUANTILES.values())
        self._at = {each: math.nan for place in places for each in (place, min(place + 1, people - 1))}
        """The scores that the quantiles lie between, by their place from 0."""

    def add(self, cells: Columns) -> None:
        people = cells["people"]
        labelled = [people * (cells["label"] == state) for state in (NAMED, OTHER)] if "label" in cells else []
        score, at_each, *labelled = _distinct(cells["score"], people, *labelled)
        before = self.score.people
        self.score.add(score, at_each)
        if places := [place for place in self._at if before <= place < self.score.people]:
            found = np.searchsorted(np.cumsum(at_each), np.subtract(places, before), side="right")
            self._at.update(zip(places, score[found].tolist(), strict=True))
        if labelled:
            self._add_labels(score, *labelled)
        if "target" in cells and len(known := np.flatnonzero(~np.isnan(cells["target"]))):
            error = (cells["score"] - cells["target"])[known]
            order = np.argsort(error)
            error, people = _distinct(error[order], people[known[order]])
            self.error.add(error, people)
            self.absolute_error.add(np.abs(error), people)
            self.squared_error.add(error * error, people)

    def _add_labels(self, score: Any, positive: Any, negative: Any) -> None:
        self.wins += (positive * (np.cumsum(negative) - negative / 2 + self.negatives)).sum()
        self.positives += int(positive.sum())
        self.negatives += int(negative.sum())
        chance = 1 - score if self._lower_scores else score
        self.miss.add(1 - chance, positive)
        self.miss.add(-chance, negative)
        assert self._bands
        starts = (bisect_left(score, step, key=self._bands.position) for step in range(BINS + 1))
        for step, (start, end) in enumerate(pairwise(starts)):
            labelled = positive[start:end] + negative[start:end]
            self.by_band[:, step] += positive[start:end].sum(), labelled.sum(), (labelled * score[start:end]).sum()

    def quantile(self, percent: int) -> float:
        place, rest = divmod((self._people - 1) * percent, 100)
        lower, upper = self._at[place], self._at[min(place + 1, self._people - 1)]
        return lower + (upper - lower) * (rest / 100)


def summaries(counts: Counts, cells: int, bands: Bands | None) -> list[dict[str, Summary]]:
    """For each attribute, of the groups that have any of the `cells` with a score."""
    groupings, settings = counts.reading.groupings, counts.reading.cells.settings
    codes, workspace = [f"g{at}" for at in range(len(groupings))], counts.reading.cells.table.workspace
    found: dict[str, dict[int, Summary]] = defaultdict(dict)
    for code in codes:
        query = f"SELECT {code}, sum(people) FROM {counts.scored} GROUP BY 1 ORDER BY 1"
        for group, people in workspace.rows(query):
            found[code][group] = Summary(people, settings.lower_scores, bands)
    columns = [f"{code}::SMALLINT AS {code}" for code in codes]
    columns += ["label::TINYINT AS label"] if bands else []
    columns += ["coalesce(target, 'nan') AS target"] if settings.target else []

    def add(part: Columns) -> None:
        for code, groups in zip(codes, [part.pop(code) for code in codes], strict=True):
            order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
            for at, own in enumerate(np.split(order, np.cumsum(sizes[:-1]))):
                if len(own):
                    found[code][at].add({name: values.take(own) for name, values in part.items()})

    # One range is summed up while the next is fetched and sorted.
    with ThreadPoolExecutor(1) as pool:
        adding: list[Future[None]] = []
        for query in stoppable(_ranges(counts, cells, f"SELECT score, {', '.join(columns)}")):
            wait(adding[:-2])
            adding.append(pool.submit(add, _by_score(workspace.arrays(query))))
    for each in adding:
        each.result()
    return [
        {grouping.groups[group]: summary for group, summary in found[code].items()}
        for code, grouping in zip(codes, groupings, strict=True)
    ]


def _by_score(part: Columns) -> Columns:
    order = np.argsort(part["score"])
    return {name: part.pop(name).take(order) for name in list(part)}


def _ranges(counts: Counts, cells: int, select: str) -> Iterator[str]:
    """A query for each. The score at which a range ends is counted apart, as millions may share it."""
    workspace, ranges = counts.reading.cells.table.workspace, math.ceil(cells / AT_ONCE)
    shares = [step / ranges for step in range(1, ranges)]
    ends = ranked(workspace, f"(SELECT score AS x, 1 AS w FROM {counts.scored})", shares) if shares else []
    for low, high in pairwise([-math.inf, *sorted({end for end, _ in ends}), math.inf]):
        between = f"score > {double(low)} AND score < {double(high)}"
        yield f"{select}, people::DOUBLE AS people FROM {counts.scored} WHERE {between}"
        if high < math.inf:
            at_end = f"score = {double(high)}"
            yield f"{select}, sum(people)::DOUBLE AS people FROM {counts.scored} WHERE {at_end} GROUP BY ALL"
