"""The few kinds of view. They hold plain text and numbers, and know neither a dimension nor a medium."""

from dataclasses import dataclass

from ..result import Finding, Measurement, Problem


@dataclass(frozen=True)
class Note:
    """A sentence or short paragraph; with a finding, it is shown under that finding's verdict."""

    text: str
    finding: Finding | None = None
    strong: bool = False
    faint: bool = False


@dataclass(frozen=True, kw_only=True)
class Topic(Note):
    """A note under a heading."""

    heading: str


@dataclass(frozen=True)
class Scale:
    """The axis of a table's bars. Marks are drawn as guides, such as 0.8 and 1."""

    low: float
    high: float
    marks: tuple[float, ...] = ()
    filled: bool = False
    """Solid bars from the low end, in place of a point with its interval."""


@dataclass(frozen=True)
class Row:
    cells: tuple[str, ...]
    about: tuple[Measurement, ...] = ()
    """The figures in the row, the main one first: `?` explains them."""
    verdict: str = ""
    """Written as a word after the cells."""
    bar: Measurement | None = None
    """Drawn on the table's scale."""
    spark: tuple[float | None, ...] = ()
    """Drawn as a sparkline."""


@dataclass(frozen=True)
class Table:
    """A table, with bars and intervals if it has a scale. The first column names the row."""

    title: str
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    scale: Scale | None = None
    note: str = ""


@dataclass(frozen=True)
class Series:
    name: str
    values: tuple[float | None, ...]
    x: tuple[float, ...] = ()
    """Positions in a `Lines` chart; 0, 1, 2 and so on if empty."""
    labels: tuple[str, ...] = ()
    """Names of a scatter chart's points, for where it is given as a table."""


@dataclass(frozen=True)
class Radar:
    """Values from 0 to 1 on each axis. The first series is the present one."""

    title: str
    axes: tuple[str, ...]
    series: tuple[Series, ...]
    note: str = ""


@dataclass(frozen=True)
class HeatMap:
    title: str
    rows: tuple[str, ...]
    columns: tuple[str, ...]
    values: tuple[tuple[float | None, ...], ...]
    metric: str
    note: str = ""
    withheld: frozenset[tuple[str, str]] = frozenset()
    """By row and column, the cells that have no value for that reason."""


@dataclass(frozen=True)
class Boxes:
    """For each name: a low end, lower quartile, median, upper quartile and high end."""

    title: str
    boxes: tuple[tuple[str, tuple[float, ...]], ...]
    metric: str
    note: str = ""
    columns: tuple[str, ...] = ("lowest", "lower quartile", "median", "upper quartile", "highest")


@dataclass(frozen=True)
class Lines:
    """A trend or a scatter chart. A series of one point marks a place on it."""

    title: str
    series: tuple[Series, ...]
    metric: str
    x_title: str = ""
    x_labels: tuple[str, ...] = ()
    """Names of the positions 0, 1, 2 and so on; numbers are shown if empty."""
    joined: bool = True
    marks: tuple[float, ...] = ()
    """Horizontal guides."""
    note: str = ""


@dataclass(frozen=True)
class Score:
    """A cell of a scoreboard. Any of its parts may be empty."""

    text: str = ""
    fill: float | None = None
    """How much of its bar is filled, from 0 to 1."""
    whose: str = ""
    word: str = ""
    tone: str = ""
    """The verdict or trend that colours the bar and the word."""


@dataclass(frozen=True)
class ScoreRow:
    name: str
    scores: tuple[Score, ...]
    about: tuple[Measurement, ...] = ()


@dataclass(frozen=True)
class Scoreboard:
    """A table with several bars in a row. Its first heading, if it has any, stands over the names."""

    columns: tuple[str, ...]
    rows: tuple[ScoreRow, ...]
    note: str = ""
    title: str = ""


@dataclass(frozen=True)
class ProblemRow:
    tag: str
    """Its verdict or, if this audit no longer finds it, what became of it."""
    headline: str
    detail: tuple[str, ...]
    """A narrow medium shows the first sentences only."""
    problem: Problem
    fate: str = ""
    status: str = ""
    note: str = ""
    caution: str = ""
    """What must be shown even where the sentence of `detail` that ends in it is not."""


@dataclass(frozen=True)
class ProblemList:
    title: str
    rows: tuple[ProblemRow, ...]
    note: str = ""


View = Note | Table | Radar | HeatMap | Boxes | Lines | Scoreboard | ProblemList


@dataclass(frozen=True)
class Section:
    """A tab in the app and a chapter in a report."""

    name: str
    title: str
    views: tuple[View, ...]
