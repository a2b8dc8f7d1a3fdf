"""A model under audit, trained here or loaded, with the rows that it is audited on."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..counting.sample import Sample
from ..progress import checkpoint
from ..result import Entry
from .deciders import Outputs, RandomisedClassifier, ask, draw
from .loading.blame import blaming
from .space import Space
from .training.encoding import Encode

BATCH = 8192
"""Rows per call to a model: bounds the memory, and the wait for a cancellation."""


class Split(NamedTuple):
    """Positions in the sample, each part in random order."""

    training: np.ndarray
    validation: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class Model:
    name: str
    sample: Sample
    space: Space
    rows: np.ndarray
    """The sample's features, as `space` writes them."""
    split: Split
    steps: list[tuple[str, Any]]
    """The fitted steps of the pipeline that come before the classifier."""
    encode: Encode
    """Does to rows what `steps` do to a frame."""
    read: Callable[[pd.DataFrame], Any]
    """The same for rows from outside the sample, which may hold other categories."""
    classifier: Any
    seed: int
    named: tuple[Any, ...] = (1,)
    """The classifier's classes that mean the named outcome."""
    file_bytes: int = 0
    """The size of its file; 0 for a model trained here."""
    seconds: float | None = None
    """CPU time that training took, where it is known."""
    fits: int = 1
    notes: tuple[Entry, ...] = ()
    unsaved: bool = False
    """The user's own, but from Python or a command."""
    helps: bool = True
    """Whether the named outcome is the favourable one."""
    training: Sample | None = None
    """The rows of `--train`. With them, every labelled row of the sample is a test row."""
    moved_cutoff: float | None = None
    """Of a refit that would not approve as many as the user's model at that model's own cut-off."""

    @property
    def loaded(self) -> bool:
        return bool(self.file_bytes) or self.unsaved

    @property
    def fitted_here(self) -> bool:
        """Trained here, or a mitigation of a loaded model."""
        return self.seconds is not None

    @property
    def label(self) -> np.ndarray:
        """1 for the named outcome, 0 for the other, NaN where it is not known."""
        return np.full(len(self.rows), np.nan) if self.sample.label is None else self.sample.label

    @property
    def audited(self) -> np.ndarray:
        """The rows that its figures are about. Which rows a loaded model has seen is unknown."""
        return self.unseen if self.loaded else self.split.test

    @property
    def unseen(self) -> np.ndarray:
        """The rows that it was not fitted on, in random order."""
        if self.loaded:
            return np.random.default_rng(self.seed).permutation(len(self.rows))
        return np.concatenate([self.split.test, self.split.validation])

    @property
    def typical(self) -> np.ndarray:
        """Rows that stand for those it learnt from, in random order. With `--train`, no audited row is for training."""
        return self.split.training if self.training is None else self.unseen

    @property
    def outcomes(self) -> tuple[str, str]:
        """The user's own words for the other and the named outcome."""
        other, named = self.sample.outcomes
        theirs = [str(each) for each in self.classifier.classes_ if each not in self.named]
        named = named or str(self.named[0])
        return other or (theirs[0] if len(theirs) == 1 else f"not {named}"), named

    def blamed(self, doing: str) -> AbstractContextManager[None]:
        return blaming(self.name, doing) if self.loaded else nullcontext()

    def groups(self, attribute: str) -> np.ndarray:
        return self.sample.groups[attribute].to_numpy(object)

    def outputs(self, rows: np.ndarray, groups: np.ndarray | None = None) -> Outputs:
        parts = [Outputs(np.empty(0), np.empty(0))]
        for start in range(0, len(rows), BATCH):
            checkpoint()
            batch = slice(start, start + BATCH)
            theirs = None if groups is None else groups[batch]
            with self.blamed("decide on these rows, or on altered ones"):
                parts.append(ask(self.classifier, self.encode(rows[batch]), self.named, theirs))
        return Outputs(*np.concatenate(parts, axis=1))

    @cached_property
    def answers(self) -> Outputs:
        """For each row of the sample."""
        return self.outputs(self.rows)

    def __getstate__(self) -> dict[str, Any]:
        """Reused work is filed under a model's pickle, which must not depend on what it has been asked."""
        return {name: value for name, value in vars(self).items() if name != "answers"}

    def decisions(self) -> np.ndarray:
        """For each row of the sample, whether it gets the named outcome."""
        return self.drawn(self.answers.chance)

    def drawn(self, chance: np.ndarray) -> np.ndarray:
        """Decisions from chances of the named outcome, by the lots that the classifier itself draws with this seed."""
        own = self.classifier
        if isinstance(own, RandomisedClassifier) and own.classes_[own.position] not in self.named:
            return ~draw(1 - chance, self.seed)
        return draw(chance, self.seed)
