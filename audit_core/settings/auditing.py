"""Settings that say who is compared, on what outcome, and how strictly."""

from dataclasses import dataclass

from ..registry import OPTIONAL
from .option import option
from .specs import GroupBy, NamedGroup, Period, Reference, Threshold


@dataclass(frozen=True)
class ColumnOptions:
    protected: tuple[GroupBy, ...] = option(
        (), "A protected attribute; age:25,45 cuts a number into bands. Repeatable.", "COL", joiner=":", spec=GroupBy
    )
    group: tuple[NamedGroup, ...] = option(
        (), "Join values into a named group. Repeatable.", "COL:NAME=V1,V2", spec=NamedGroup
    )
    label: str = option("", "The column that says what really happened.", "COL")
    prediction: str = option("", "The column that says what the system decided.", "COL")
    favourable: tuple[str, ...] = option(
        (),
        "The positive outcome, where it helps the person. Repeatable.",
        "V",
        names=("favourable", "favorable"),
    )
    adverse: tuple[str, ...] = option((), "The positive outcome, where it harms the person. Repeatable.", "V")
    other: tuple[str, ...] = option((), "A value that counts as the opposite outcome, or 'blank'. Repeatable.", "V")
    score: str = option("", "The column with the system's numeric output.", "COL")
    count: str = option("", "Each row stands for this many people.", "COL")
    exclude: tuple[str, ...] = option((), "Keep a column out of the features. Repeatable.", "COL")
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


@dataclass(frozen=True)
class CheckOptions:
    threshold: Threshold | None = option(
        None, "A score at or above this is the named outcome; or 'median'.", "X", spec=Threshold
    )
    lower_scores: bool = option(False, "Lower scores, not higher ones, mean the named outcome.")
    target: str = option("", "The true number that --score estimates, for errors per group.", "COL")
    reference: tuple[Reference, ...] = option(
        (), "The group that others are compared with. Repeatable.", "COL=GROUP", spec=Reference
    )
    within: GroupBy | None = option(
        None, "Also compare inside each level of this legitimate factor; cuts as for --protected.", "COL", spec=GroupBy
    )
    period: Period | None = option(
        None, "Also follow a date column by month (default), quarter or year.", "COL[:UNIT]", spec=Period
    )
    date_order: str = option(
        "", "dmy or mdy, where dates such as 01/02/2024 leave it open.", "ORDER", choices=("dmy", "mdy")
    )
    ll144: bool = option(False, "Add the tables of New York City's Local Law 144.")
    ll144_drop_small: bool = option(False, "Leave categories under 2% out of the Local Law 144 ratios.")
    checks: tuple[str, ...] = option(
        (),
        f"Further checks: {', '.join(OPTIONAL)}, or all.",
        "LIST",
        names=("with",),
        commas=True,
        choices=(*OPTIONAL, "all"),
    )
    impact_band: float = option(0.8, "Impact ratios under this are outside the band.", "X", between=(0.01, 1))
    error_band: float = option(
        0.8, "Error ratios under this, or over its inverse, are outside the band.", "X", between=(0.01, 1)
    )

    @property
    def factor(self) -> str:
        """The name of the like-with-like factor, if there is one."""
        return self.within.column if self.within else ""

    def wants(self, check: str) -> bool:
        return check in self.checks or "all" in self.checks
