"""The individual runs of a study, and their export."""

from collections.abc import Sequence
from typing import NamedTuple

from ..result import Audit
from ..text import csv_text
from .shapes import GAPS, INDEXES, Arrangement

_SHUFFLED = (f"{gap}_shuffled" for gap in GAPS)
HEADER = ("attribute", "model", "shape", "permutation", "seed", *INDEXES, *GAPS, *_SHUFFLED, "training")


class Run(NamedTuple):
    arrangement: Arrangement
    repeat: int
    training: tuple[int, ...]
    """People of each group in the training part."""
    balance: tuple[float | None, ...]
    gaps: tuple[float | None, ...]
    shuffled: tuple[float | None, ...]
    """The gaps of the same decisions, with the groups dealt at random to the people tested."""
    constant: bool
    """The model gave everyone the same decision, which has no gap and means nothing."""


class Experiment(NamedTuple):
    """The runs on one attribute with one kind of model."""

    attribute: str
    model: str
    groups: dict[str, int]
    """The people of each group that the runs start from."""
    runs: list[Run]
    planned: int


class Study(NamedTuple):
    audit: Audit
    experiments: Sequence[Experiment]

    @property
    def partial(self) -> bool:
        return any(len(each.runs) < each.planned for each in self.experiments)

    def runs_csv(self) -> str:
        """One row per run."""
        rows = (
            (
                *(each.attribute, each.model, run.arrangement.shape, run.arrangement.number, run.repeat),
                *(*run.balance, *run.gaps, *run.shuffled),
                "; ".join(f"{name}: {size}" for name, size in zip(each.groups, run.training, strict=True)),
            )
            for each in self.experiments
            for run in each.runs
        )
        return csv_text([HEADER, *rows])
