"""Settings that say who is compared, on what outcome, and how strictly."""

from collections.abc import Sequence

from ..registry import OPTIONAL
from ..text import joined
from .conditions import Condition
from .option import option, option_group
from .specs import GroupBy, Headcount, MissingValue, NamedGroup, Period, Reference, Threshold

NOBODY = "none"
"""As `--person`: every row is a person of its own."""


@option_group
class ColumnOptions:
    protected: tuple[GroupBy, ...] = option(
        (),
        "A protected attribute. A number can be cut into bands (`--protected age:25,45`), cut at its quartiles "
        "(`COL:quartiles`) or left as codes (`COL:codes`). Repeatable.",
        "COL",
        joiner=":",
        spec=GroupBy,
        label="Who is compared",
    )
    group: tuple[NamedGroup, ...] = option(
        (), "Join values into a named group. Repeatable.", "COL:NAME=V1,V2", spec=NamedGroup
    )
    known: tuple[MissingValue, ...] = option(
        (),
        "A protected value that is a real group, although it reads like 'unknown'. Repeatable.",
        "V",
        spec=MissingValue,
        label="Is a real group",
    )
    label: str = option("", "The column that says what really happened.", "COL")
    prediction: tuple[str, ...] = option(
        (),
        "The column that says what the system decided. Later ones are also compared with the first. Repeatable.",
        "COL",
        label="Decision",
    )
    favourable: tuple[str, ...] = option(
        (),
        "The positive outcome, where it helps the person. Repeatable.",
        "V",
        names=("favourable", "favorable"),
    )
    adverse: tuple[str, ...] = option((), "The positive outcome, where it harms the person. Repeatable.", "V")
    other: tuple[str, ...] = option(
        (), "A value that counts as the opposite outcome, or 'blank'. Repeatable.", "V", label="Opposite outcome"
    )
    score: str = option("", "The column with the system's numeric output.", "COL")
    count: Headcount | None = option(None, "Each row stands for this many people.", "COL", spec=Headcount)
    person: str = option(
        "",
        "Rows with one value here are one person, household or other cluster. By default, an identifier that "
        f"repeats; '{NOBODY}' turns that off.",
        "COL",
    )
    weight: str = option("", "The column of sampling weights.", "COL")
    exclude: tuple[str, ...] = option(
        (), "Keep a column out of the features. Repeatable.", "COL", label="Not a feature"
    )
    where: tuple[Condition, ...] = option(
        (),
        "Audit only these rows. Values may be ruled out, and numbers and dates compared "
        "(`COL!=V`, `COL>=5`, `COL<2026-07-01`). All must hold. Repeatable.",
        "COL=V1,V2",
        spec=Condition,
        label="Scope",
    )
    age_on: str = option(
        "",
        "Makes dates of birth that have cuts an age, on each row's date in this column, or on this day.",
        "COL|DATE",
    )
    date_order: str = option(
        "",
        "dmy or mdy, where dates such as 01/02/2024 leave it open.",
        "ORDER",
        choices=("dmy", "mdy"),
        label="Order of dates",
    )
    seed: int = option(0, "Seeds every random step.", "N", between=(0, 2**31 - 1))
    confidence: float = option(0.95, "The level of intervals and tests.", "X", between=(0.5, 0.9999))

    @property
    def outcome(self) -> tuple[str, ...]:
        """The values of the named, positive outcome."""
        return self.favourable or self.adverse

    @property
    def helps(self) -> bool:
        """Whether the named outcome is the favourable one."""
        return not self.adverse

    @property
    def direction(self) -> str:
        """The same in a word."""
        return "favourable" if self.helps else "adverse"

    def scope(self, of_period: bool) -> frozenset[object]:
        """What the conditions on the period mean, or else the others."""
        return frozenset(each.meaning for each in self.where if each.is_period == of_period)

    def known_in(self, column: str, columns: Sequence[str]) -> set[str]:
        """What `--known V` and `--known COL=V` name in one of these columns, folded."""
        return MissingValue.in_column(self.known, column, columns)


@option_group
class CheckOptions:
    threshold: Threshold | None = option(
        None, "A score at or above this is the named outcome; or 'median'.", "X", spec=Threshold
    )
    lower_scores: bool = option(False, "Lower scores, not higher ones, mean the named outcome.")
    target: str = option("", "The true number that the score estimates, for errors per group.", "COL")
    reference: tuple[Reference, ...] = option(
        (), "The group that others are compared with. Repeatable.", "COL=GROUP", spec=Reference
    )
    within: tuple[GroupBy, ...] = option(
        (),
        "Also compare inside each level of this legitimate factor, which is cut as a protected attribute is. "
        "Several are crossed. Repeatable.",
        "COL",
        joiner=":",
        spec=GroupBy,
        label="Like with like",
    )
    period: Period | None = option(
        None,
        "Also follow a date column by month (default), quarter or year.",
        "COL[:UNIT]",
        spec=Period,
        label="Over time",
    )
    population: str = option(
        "",
        "A table of attribute, group and people, such as the labour market, as the yardstick of balance.",
        "FILE",
        path=True,
    )
    ll144: bool = option(False, "Add the tables of New York City's Local Law 144.", label="Local Law 144")
    ll144_drop_small: bool = option(
        False, "Leave categories under 2% out of the Local Law 144 ratios.", label="Leave out under 2%"
    )
    ll144_leave_out: tuple[MissingValue, ...] = option(
        (),
        "Leave this category out of the Local Law 144 ratios wherever it is under 2%. Repeatable.",
        "V",
        spec=MissingValue,
        label="Leave out these",
    )
    checks: tuple[str, ...] = option(
        (),
        f"Further checks: {', '.join(OPTIONAL)}, or all.",
        "LIST",
        names=("with",),
        commas=True,
        choices=(*OPTIONAL, "all"),
        label="Further checks",
    )
    impact_band: float = option(0.8, "Impact ratios under this are outside the band.", "X", between=(0.01, 1))
    error_band: float = option(
        0.8, "Error ratios under this, or over its inverse, are outside the band.", "X", between=(0.01, 1)
    )

    @property
    def factor(self) -> str:
        """The name of the like-with-like factor, or of several crossed, if there is any."""
        return joined([each.column for each in self.within])

    def wants(self, check: str) -> bool:
        return check in self.checks or "all" in self.checks
