"""Settings that say where the rows are and how to read them."""

from collections.abc import Sequence

from .option import option, option_group
from .specs import MissingValue

FILE_LAYOUT = ("columns", "delimiter", "encoding", "header_row", "sheet")
"""Settings that only some kinds of file have a use for."""
KEEP = "keep"


@option_group
class ReadingOptions:
    data: tuple[str, ...] = option(
        (),
        "A file, a folder, several files, - for standard input, or a database or Spark address.",
        path=True,
    )
    columns: tuple[str, ...] = option(
        (), "Names for a file that has no header row.", "A,B,C", commas=True, label="Column names"
    )
    delimiter: str = option("", "The separator: comma, semicolon, tab, bar, space or one character.", "CHAR")
    encoding: str = option("", "The text encoding, such as utf-8 or cp1252.", "NAME")
    header_row: int = option(0, "The line or sheet row with the column names, from 1.", "N", between=(0, 10_000))
    decimal: str = option("", "The decimal mark, point or comma, where numbers leave it open.", "MARK",
                          choices=("point", "comma"), label="Decimal mark")  # fmt: skip
    sheet: str = option("", "The sheet of a workbook, by name or number.", "NAME")
    join: str = option(
        "",
        "A second file, such as predictions, to join by a column that both have.",
        "FILE",
        path=True,
        label="Second file",
    )
    key: str = option("", "The column that identifies a row in both files.", "COL", label="Key in both files")
    unmatched: str = option(
        "refuse",
        "With keep, rows that have no partner in the second file stay, with blanks.",
        "WAY",
        choices=("refuse", KEEP),
        label="Rows with no partner",
    )
    table: str = option("", "The table to read from a database or Spark.", "NAME")
    query: str = option("", "A SELECT whose rows to read from a database or Spark.", "SQL")
    missing: tuple[MissingValue, ...] = option(
        (), "A further value that means 'not known'. Repeatable.", "V", spec=MissingValue, label="Not known"
    )

    def missing_in(self, column: str, columns: Sequence[str]) -> set[str]:
        """What `--missing V` and `--missing COL=V` add for one of these columns, folded."""
        return MissingValue.in_column(self.missing, column, columns)
