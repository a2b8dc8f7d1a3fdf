"""Settings of the imbalance study and the news-source audit."""

from dataclasses import dataclass

from .option import option


@dataclass(frozen=True)
class StudyOptions:
    seeds: int = option(100, "Runs of each permutation.", "N", between=(1, 10_000))


@dataclass(frozen=True)
class SourceOptions:
    outlet: str = option("", "The column that names the outlet.", "COL")
