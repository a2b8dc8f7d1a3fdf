"""Settings of the imbalance study and the news-source audit."""

from dataclasses import fields, replace
from typing import Self

from ..errors import InputError
from .auditing import ColumnOptions
from .option import _TRUTHS, option, option_group
from .reading import ReadingOptions
from .specs import Permutations
from .wording import WordOptions


@option_group
class StudyOptions:
    attribute: str = option("", "Study only this protected attribute, not each in turn.", "NAME")
    seeds: int = option(100, "Runs of each permutation.", "N", between=(1, 10_000))
    permutations: Permutations = option(
        Permutations(6), "Ways to deal each uneven shape to the groups, or 'all'.", "N|all", spec=Permutations
    )
    resample_first: bool = option(
        False, "Resample before splitting, as the paper does. Synthetic people are then tested, and can mislead."
    )
    # Text, so that "false", which asks for the paper's order, differs from saying nothing.
    split_first: str = option("", "Split before resampling, which is the default.", choices=tuple(_TRUTHS))
    workers: int = option(
        0, "Models fitted at once; 0 is one per core, up to 4. Results are the same.", "N", between=(0, 256)
    )

    def with_one_order(self) -> Self:
        """A copy in which `resample_first` alone says which comes first."""
        if not self.split_first:
            return self
        if self.resample_first and _TRUTHS[self.split_first]:
            raise InputError(
                "--resample-first and its opposite (`--split-first`) contradict each other.", "Give only one of them."
            )
        return replace(self, resample_first=not _TRUTHS[self.split_first], split_first="")


@option_group
class SourceOptions:
    outlet: str = option("", "The column that names the outlet.", "COL")
    event: str = option("", "The column that names the event that an article covers.", "COL")
    text: tuple[str, ...] = option((), "A column of text, such as the title or the body. Repeatable.", "COL")
    encoder: str = option(
        "tfidf",
        "tfidf; a FastText .vec or .bin file; a folder with an ONNX sentence encoder; "
        "or hub:OWNER/NAME to download one.",
        "NAME|PATH",
        path=True,
    )
    keep_style: bool = option(False, "Count an outlet's constant style or slant as divergence too.")


def _names(*groups: type) -> tuple[str, ...]:
    return tuple(field.name for group in groups for field in fields(group))


STUDY_SETTINGS = (
    *_names(ReadingOptions, ColumnOptions, WordOptions, StudyOptions),
    "model",
    "model_rows",
    "tree_depth",
)
SOURCE_SETTINGS = (*_names(ReadingOptions, SourceOptions), "seed")
