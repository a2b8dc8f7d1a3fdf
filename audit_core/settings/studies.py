"""Settings of the imbalance study and the news-source audit."""

from dataclasses import dataclass, fields

from .auditing import ColumnOptions
from .option import option
from .reading import ReadingOptions
from .specs import Permutations


@dataclass(frozen=True)
class StudyOptions:
    attribute: str = option("", "Study only this protected attribute, not each in turn.", "NAME")
    seeds: int = option(100, "Runs of each permutation.", "N", between=(1, 10_000))
    permutations: Permutations = option(
        Permutations(6), "Ways to deal each uneven shape to the groups, or 'all'.", "N|all", spec=Permutations
    )
    split_first: bool = option(False, "Split before resampling, so that only real people are tested.")
    workers: int = option(
        0, "Models fitted at once; 0 is one per core, up to 4. Results are the same.", "N", between=(0, 256)
    )


@dataclass(frozen=True)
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


def _names(*groups: type) -> tuple[str, ...]:
    return tuple(field.name for group in groups for field in fields(group))


STUDY_SETTINGS = (*_names(ReadingOptions, ColumnOptions, StudyOptions), "model", "model_rows", "tree_depth")
SOURCE_SETTINGS = (*_names(ReadingOptions, SourceOptions), "seed")
