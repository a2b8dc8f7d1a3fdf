"""The rows of one saved audit, parsed a list at a time, so that a long history costs only what is asked of it."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from .cells import from_lines, text_cell, to_lines
from .records import AT, KEEP, Records, apply

_RUN = re.compile(rb"(\d,[^,]*+,)(\w++),.*+\n(?:\1\2,.*+\n)*+")
_CELL = rb'[^,"]*+,'
"""A row with a quoted cell is parsed, whether it is wanted or not."""
_CARRIED = ("checklist", "question", "evidence", "article", "answer")
"""Lists that are mostly the same from one audit to the next."""

Fields = tuple[Any, ...]


class SavedRows:
    def __init__(self, saves: Iterable[bytes | memoryview]) -> None:
        self._runs: dict[str, list[bytes | memoryview]] = {}
        for save in saves:
            for run in _RUN.finditer(save):
                if (record := run[2].decode()) != KEEP:
                    self._runs.setdefault(record, []).append(save[run.start() : run.end()])
                    continue
                for line in run[0].splitlines(keepends=True):
                    self._runs.setdefault(from_lines(line)[0][AT["item"]], []).append(line)

    def __contains__(self, record: str) -> bool:
        return record in self._runs

    def _lines(self, record: str) -> bytes:
        return b"".join(self._runs.get(record, ()))

    def of(self, record: str) -> list[Fields]:
        """One list as it stands after the last save."""
        if record not in self:
            return []
        lines = self._lines(record)
        if record not in _CARRIED:
            return _parsed(record, lines)
        own = b"\n" + lines[: lines.index(b",", 2)]
        return list(_parsed_once(record, (b"\n" + lines).replace(own, own[:3])[1:]))

    def figures(self, unwanted: bytes) -> list[Fields]:
        """The measurements, but for those whose cells from `dimension` on match a pattern."""
        # A row that replaces another has that one's number in the sixth cell from its end, and is always read.
        rows = re.compile(rb"\d,[^,]*+,measurement,(?:%s).*+(?<=,,,,,,)\n|(.*+)\n" % unwanted)
        lines: list[bytes] = rows.findall(self._lines("measurement"))
        wanted, found = iter(from_lines(b"\n".join([*filter(None, lines), b""]))), list[Fields]()
        records = {"measurement": found}
        for line in lines:
            if line:
                apply(records, next(wanted))
            else:
                found.append(())  # It holds the place, since later saves replace figures by their number.
        return list(filter(None, found))


def other_metrics(metrics: Iterable[str], pairs: Iterable[str] = ()) -> bytes:
    """Matches the figures of any other metric, and all of these attributes."""
    return rb"%s(?:%s|%s(?!%s))" % (_CELL * 3, _any_of(pairs), _CELL * 3, _any_of(metrics))


def other_groups(groups: Iterable[str], metrics: Iterable[str]) -> bytes:
    """Matches the figures of any other group, unless they are of these metrics."""
    return rb"%s(?!%s)%s(?!%s)" % (_CELL * 4, _any_of(groups), _CELL * 2, _any_of(metrics))


def _any_of(texts: Iterable[str]) -> bytes:
    cells = (to_lines([[text_cell(text), ""]]).rstrip() for text in sorted(texts))
    return b"|".join(map(re.escape, cells)) or b"(?!)"


def _parsed(record: str, lines: bytes) -> list[Fields]:
    records: Records = {record: []}
    for cells in from_lines(lines):
        apply(records, cells)
    return records[record]


_parsed_once = lru_cache(maxsize=32)(_parsed)
