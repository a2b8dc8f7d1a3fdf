"""Settings for decisions that are more than one column of yes and no."""

from .conditions import Condition, Stage, Top
from .option import option, option_group


@option_group
class SelectionOptions:
    stage: tuple[Stage, ...] = option(
        (),
        "A stage, in order: a column in which the favourable value passes, the values of a status column that "
        "have passed it (`--stage NAME=COL:V1,V2`), or a column that is dated once it is passed "
        "(`--stage 'COL:any date'`). Repeatable.",
        "COL",
        spec=Stage,
        label="Stages",
    )
    withdrew: tuple[Condition, ...] = option(
        (), "These people left of their own accord, and are counted apart. Repeatable.", "COL=V1,V2", spec=Condition
    )
    classes: tuple[str, ...] = option(
        (),
        "The decision's values in order, best first. Every cut is judged.",
        "V1,V2,V3",
        commas=True,
        label="Ordered outcomes",
    )
    selected: str = option("", "How many of the people that a row counts got the favourable outcome.", "COL")
    top: Top | None = option(
        None, "Select the best by score: so many, or such a share. Ties at the cut are selected too.", "N|P%", spec=Top
    )
    ranking: str = option(
        "", "The column that says which list someone is ranked in.", "COL", names=("list",), label="Ranked within"
    )

    @property
    def lower_cuts(self) -> tuple[str, ...]:
        """The names of the cuts of ordered outcomes, after the first."""
        return tuple(f"at least {value}" for value in self.classes[1:-1])

    @property
    def steps(self) -> tuple[str, ...]:
        """The variants that are part of the audited decision: its stages, or its further cuts."""
        return tuple(each.name for each in self.stage) or self.lower_cuts
