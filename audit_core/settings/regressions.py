"""Settings whose figures come from a regression on the rows: controls, amounts, and groups that are probabilities."""

from .option import option, option_group
from .specs import GroupBy, Probabilities


@option_group
class RegressionOptions:
    control: tuple[GroupBy, ...] = option(
        (),
        "Also compare people who are alike in this legitimate factor. A number enters as a number, unless it is "
        "given cuts or is declared to be codes (`COL:codes`). Repeatable.",
        "COL",
        joiner=":",
        spec=GroupBy,
        label="Controls",
    )
    probabilities: tuple[Probabilities, ...] = option(
        (),
        "A protected attribute that is given as one column for each group, of probabilities or of 0 and 1. Repeatable.",
        "NAME=COL1,COL2",
        spec=Probabilities,
    )
    price: tuple[str, ...] = option(
        (), "An amount that people are charged, such as an interest rate or a fee. Repeatable.", "COL"
    )
    pay: str = option("", "The column of pay, per hour or for a full-time year. Gives the pay gaps.", "COL")
    variable_pay: str = option(
        "", "The column of bonuses and other variable pay, for the same time. It is added to the pay.", "COL"
    )

    @property
    def needs_rows(self) -> bool:
        return bool(self.control or self.probabilities or self.price or self.pay)
