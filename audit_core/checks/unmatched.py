"""The ledger's lines on the rows of a join that have no partner."""

from collections.abc import Iterator

from ..result import WARNING, Entry, Measurement
from .context import Context
from .ledger import NOTABLE


def check(context: Context) -> Iterator[Entry]:
    place, rows = Measurement("data"), context.table.unmatched
    yield place.of("rows_unmatched", rows.first)
    yield place.of("second_rows_unmatched", rows.second)
    # The blanks of the first file's rows get their own warnings, as missing groups or outcomes.
    verdict = WARNING if rows.second > NOTABLE * (rows.paired + rows.second) else ""
    yield place.finding("unmatched_rows", verdict, rows.said(), 0.1)
