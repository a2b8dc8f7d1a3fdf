"""What the checks on rows share: features cut into levels, and a sentence on whom a figure is about."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..text import listed, people
from .sample import Sample


def ordinary(sample: Sample) -> list[str]:
    """The features that are neither protected nor identifiers, and that differ between people."""
    others = (name for name in sample.features if name not in (*sample.protected, *sample.identifiers))
    return [name for name in others if sample.features[name].nunique(dropna=False) > 1]


def is_number(values: pd.Series) -> bool:
    return bool(values.dtype.kind == "f")


def edges(values: np.ndarray, bands: int) -> np.ndarray:
    """The lowest value of each band but the first. A value that many share gets a band of its own."""
    known = np.sort(values[~np.isnan(values)])
    distinct = np.unique(known)
    if len(distinct) <= bands:
        return distinct[1:]
    quantiles = known[np.arange(bands + 1) * (len(known) - 1) // bands]
    shared = quantiles[1:][np.diff(quantiles) == 0]
    after = known[np.searchsorted(known, shared[shared < known[-1]], side="right")]
    found = np.union1d(quantiles[1:-1], after)
    return found[found > known[0]]


def banded(values: np.ndarray, bands: int) -> np.ndarray:
    """Each number's band from 1, and 0 for a blank."""
    return np.where(np.isnan(values), 0, 1 + np.searchsorted(edges(values, bands), values, side="right"))


def levels(values: pd.Series, bands: int) -> np.ndarray:
    """Each row's band or category from 1, and 0 for a blank."""
    return banded(values.to_numpy(), bands) if is_number(values) else values.cat.codes.to_numpy(np.intp) + 1


def drawn(size: int, population: int, seed: int) -> str:
    """'all 900 people', or 'a random sample of 50,000 of the 1,000,000 people (seed 0)'."""
    if size == population:
        return f"all {people(size)}"
    return f"a random sample of {size:,} of the {people(population)} (seed {seed})"


def left_out(names: Iterable[str], why: str) -> str:
    """A sentence to append, or nothing."""
    shown = listed(f"'{name}'" for name in names)
    return f" Left out {why}: {shown}." if shown else ""
