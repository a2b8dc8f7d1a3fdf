"""Which rows of two files are partners, and when they cannot be joined."""

from typing import NamedTuple

from ...errors import InputError
from ...text import counted
from ..table import Unmatched, key_of


class Keys(NamedTuple):
    """How many keys of each kind the two files have. A blank key is counted once for each of its rows."""

    repeated_in_first: int
    repeated_in_second: int
    only_in_first: int
    only_in_second: int
    blank_in_first: int
    blank_in_second: int
    shared: int
    rows: int
    """Of both files together."""
    rows_in_first: int
    rows_only_in_first: int

    @staticmethod
    def query(first: str, first_key: int, second: str, second_key: int) -> str:
        sides = (
            f"SELECT {key_of(f'c{first_key}')} AS k, 1 AS a, 0 AS b FROM {first} "
            f"UNION ALL SELECT {key_of(f'c{second_key}')}, 0, 1 FROM {second}"
        )
        figures = (
            *(f"count_if(k != '' AND {kind})" for kind in ("a > 1", "b > 1", "b = 0", "a = 0")),
            *(f"sum({side}) FILTER (k = '')" for side in "ab"),
            "count_if(k != '' AND a > 0 AND b > 0)",
            "sum(a + b)",
            "sum(a)",
            "sum(a) FILTER (k = '' OR b = 0)",
        )
        select = ", ".join(f"coalesce({figure}, 0)" for figure in figures)
        return f"SELECT {select} FROM (SELECT k, sum(a) AS a, sum(b) AS b FROM ({sides}) GROUP BY k)"

    def unmatched(self, key: str, first: str, second: str, keep: bool) -> Unmatched:
        """The rows that have no partner, unless the files, named `first` and `second`, must be refused."""
        repeated = {f"repeated in {first}": self.repeated_in_first, f"repeated in {second}": self.repeated_in_second}
        alone = {f"only in {first}": self.only_in_first, f"only in {second}": self.only_in_second}
        alone["blank"] = self.blank_in_first + self.blank_in_second
        refused = {f"repeated in {second}": self.repeated_in_second} if keep else repeated | alone
        if faults := [f"{counted(number, 'key')} {kind}" for kind, number in refused.items() if number]:
            remedy = (
                "A key can be in the second file only once."
                if keep
                else "Each key must be in both files, once in each."
            )
            if not keep and self.shared and not self.repeated_in_second:
                remedy += " If the second file has a row for some people, keep all of the first (`--unmatched keep`)."
            raise InputError(f"The files cannot be joined by '{key}': {'; '.join(faults)}.", remedy)
        if keep and not self.shared:
            raise InputError(
                f"The files cannot be joined by '{key}': no key is in both {first} and {second}.",
                remedy="Check that both write it in the same way, with any leading zeros.",
            )
        return Unmatched(
            self.shared, self.rows_only_in_first, self.only_in_second + self.blank_in_second, self.rows_in_first
        )
