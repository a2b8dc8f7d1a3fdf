"""Text as a number, in the workspace's SQL."""

from collections.abc import Sequence
from typing import NamedTuple

from .conventions import CURRENCY, GROUPING
from .workspace import literal

_SPACES = " \t\r\n\u00a0"
_WIDE, _NARROW = "０１２３４５６７８９．，－−＋", "0123456789.,--+"


def tidied(text: str) -> str:
    """SQL for text without spaces around it, and with narrow digits and signs. Few values need that slow work."""
    untidy = literal(f"^[{_SPACES}]|[{_SPACES}]$|[{_WIDE}]")
    tidy = f"translate(trim({text}, {literal(_SPACES)}), {literal(_WIDE)}, {literal(_NARROW)})"
    return f"(CASE WHEN regexp_matches({text}, {untidy}) THEN {tidy} ELSE {text} END)"


class Numeral(NamedTuple):
    """One way to read a column as a DOUBLE."""

    text: str
    mark: str
    is_formatted: bool = False
    """Thousands marks and currency signs are passed over, wherever they stand. Otherwise they give NULL."""

    @property
    def sql(self) -> str:
        text, has_comma = self.text, self.mark == "comma"
        if self.is_formatted:
            passed_over = literal(f"[{'.' if has_comma else ','}{GROUPING}{CURRENCY}]")
            text = f"regexp_replace({tidied(text)}, {passed_over}, '', 'g')"
        elif has_comma:
            text = f"CASE WHEN NOT contains({text}, '.') THEN {text} END"
        if has_comma:
            text = f"replace({text}, ',', '.')"
        return f"TRY_CAST({text} AS DOUBLE)"

    @property
    def name(self) -> str:
        """Of a column that holds it."""
        return f"{'amount' if self.is_formatted else 'number'}_{self.text}"


def with_numbers(numerals: Sequence[Numeral], relation: str) -> str:
    """A relation of text, with a further column for each."""
    return f"(SELECT *{''.join(f', {each.sql} AS {each.name}' for each in numerals)} FROM {relation})"
