"""Files and frames, counted by DuckDB in this process."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

from ...errors import InputError
from ...files import file_errors
from ...result import Fact
from ...settings import Settings
from ...settings.reading import FILE_LAYOUT
from ...text import counted, fold_name, listed
from ..fingerprint import Fingerprint
from ..table import SourceTable, copy_as_text, distinct_names
from ..workspace import Workspace, literal
from .arff import arff_part
from .delimited import DelimitedPart
from .json_objects import json_part
from .part import Part, codes_of, frame_part, parquet_part, unreadable
from .statistics import STATISTICS, statistics_part
from .unpack import JSON, WORKBOOKS, gather, unpack

HEAD_ROWS, THINNING = 50_000, 64
"""A repeated identifier is looked for in a file's first rows, and among one in so many of all its values."""


class LocalTable(SourceTable):
    def __init__(self, workspace: Workspace, settings: Settings, frame: Any, begun: Fingerprint | None) -> None:
        super().__init__(workspace)
        files = gather(workspace, settings.data) if frame is None else []
        second = gather(workspace, [settings.join]) if settings.join else []
        self._fingerprint = begun or (Fingerprint([path for path, _ in files + second]) if files else None)
        self._parts = [_open(workspace, *file, settings) for file in files] or [
            frame_part(workspace, frame, "DataFrame")
        ]
        first = self._parts[0]
        self.name = first.name if len(self._parts) == 1 else listed(settings.data, 3)
        for name in FILE_LAYOUT:
            if getattr(settings, name) and not any(name in part.heeds for part in self._parts):
                raise InputError(
                    f"--{name.replace('_', '-')} does not apply to {self.name}. {first.notes[0]}",
                    remedy="Leave it out." + " It is never used for the file of --join." * bool(second),
                )
        self.sheets, self.sheet, self.decimal = first.sheets, first.sheet, first.decimal
        self._folders = _partitions([path for path, _ in files], first.columns)
        self._own = self.columns = distinct_names([*first.columns, *self._folders])
        self._joined = [_open(workspace, *file, Settings()) for file in second]
        self._left_key = self._right_key = 0
        self.relation()
        if second:
            self._join(settings.key)
        self.codes = codes_of(self._parts + self._joined, self.columns)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [note for part in self._parts for note in part.notes]
        if len(self._parts) > 1:
            notes.insert(0, f"{len(self._parts):,} files: {listed(Path(part.name).name for part in self._parts)}.")
        if self._joined:
            notes.append(f"Joined with {self._joined[0].name} by {self.columns[self._left_key]}.")
        return tuple(dict.fromkeys(notes))

    def facts(self) -> list[Fact]:
        digest = [Fact("sha256", self._fingerprint.result(self.name))] if self._fingerprint else []
        return super().facts() + digest

    def relation(self, clean: bool = True) -> str:
        rows = _stack(self._parts, clean or bool(self._joined), self._folders)
        if not self._joined:
            return rows
        others = [position for position in range(len(self._joined[0].columns)) if position != self._right_key]
        added = "".join(f", b.c{position} AS c{at}" for at, position in enumerate(others, len(self._own)))
        on = f"{_key(f'a.c{self._left_key}')} = {_key(f'b.c{self._right_key}')}"
        # Files keep their order in a scan but not in a join, and samples depend on it.
        numbered = f"(SELECT *, row_number() OVER () AS place FROM {rows})"
        return f"(SELECT a.*{added} FROM {numbered} a JOIN {_stack(self._joined, True, {})} b ON {on})"

    def numbered(self, columns: Sequence[str]) -> tuple[str, str]:
        return ("place", self.relation()) if self._joined else super().numbered(columns)

    def _join(self, key: str) -> None:
        if not key:
            raise InputError("--join needs the column that the two files share.", "Name it with --key.")
        second = self._joined[0]
        theirs = [at for at, column in enumerate(second.columns) if fold_name(column) == fold_name(key)]
        if len(theirs) != 1:
            raise InputError(f"{second.name} needs one column named '{key}'.", "Give the key one name in both files.")
        self._left_key, self._right_key = self.columns.index(self.find(key)), theirs.pop()
        sides = (
            f"SELECT {_key(f'c{self._left_key}')} AS k, 1 AS a, 0 AS b FROM {_stack(self._parts, True, {})} "
            f"UNION ALL SELECT {_key(f'c{self._right_key}')}, 0, 1 FROM {_stack(self._joined, True, {})}"
        )
        [numbers] = self._rows(
            "SELECT count_if(k != '' AND a > 1), count_if(k != '' AND b > 1), count_if(k != '' AND b = 0), "
            "count_if(k != '' AND a = 0), sum(a + b) FILTER (k = '') "
            f"FROM (SELECT k, sum(a) AS a, sum(b) AS b FROM ({sides}) GROUP BY k)"
        )
        kinds: tuple[str, ...] = (f"repeated in {self.name}", f"repeated in {second.name}", f"only in {self.name}")
        kinds += (f"only in {second.name}", "blank")
        if faults := [f"{counted(n, 'key')} {kind}" for n, kind in zip(numbers, kinds, strict=True) if n]:
            raise InputError(
                f"The files cannot be joined by '{key}': {'; '.join(faults)}.",
                remedy="Each key must be in both files, once in each.",
            )
        added = [column for at, column in enumerate(second.columns) if at != self._right_key]
        self.columns = distinct_names([*self._own, *added])

    def count(self, columns: Sequence[str], thinned: Sequence[str] = ()) -> str:
        """Filler rows are looked for only if the count shows one that could be, as few files have any.

        The `thinned` columns are counted too, but keep only one in THINNING of their distinct values.
        """

        def counting(clean: bool) -> str:
            kept = [f"CASE WHEN hash({c}) % {THINNING} = 0 THEN {c} END AS {c}" for c in map(self.local, thinned)]
            rows = self.relation(clean)
            return self._count(
                [*columns, *thinned], f"(SELECT * REPLACE ({', '.join(kept)}) FROM {rows})" if kept else rows
            )

        cells = counting(clean=False)
        if not any(part.has_filler for part in self._parts):
            return cells
        position, header = self.columns.index(columns[0]), self._parts[0].header
        name = header[position].strip() if position < len(header) else columns[0]
        # Both tests begin with a cheap one, as a score makes as many cells as rows.
        blank = " AND ".join(f"coalesce({self.local(column)}, '') < '!'" for column in columns)
        repeated = f"length(c{position}) - {len(name)} BETWEEN 0 AND 3 AND "
        repeated += f"lower(trim(c{position}, ' \ufeff')) = lower({literal(name)})"
        if self.workspace.rows(f"FROM {cells} WHERE ({blank}) OR ({repeated}) LIMIT 1"):
            self.workspace.rows(f"DROP TABLE {cells}")
            return counting(clean=True)
        return cells

    def may_repeat(self, columns: Sequence[str], beside: Sequence[str]) -> list[str]:
        """To spare a large file a second reading, the count watches a share of the values in all rows."""
        wanted = list(dict.fromkeys(beside))
        with self.workspace.lock:
            if not columns or self.counted(wanted):
                return list(columns)
            cells, keys = self.count(wanted, columns), ", ".join(map(self.local, wanted))
            [(rows,)] = self.workspace.rows(f"SELECT coalesce(sum(n), 0) FROM {cells}")
            head = f"(FROM {self.relation(clean=False)} LIMIT {HEAD_ROWS})"

            def shows(column: str) -> bool:
                key = self.local(column)
                twice = f"SELECT 1 FROM {cells} WHERE {key} != '' GROUP BY {key} HAVING sum(n) > 1 LIMIT 1"
                return rows <= HEAD_ROWS or bool(self.workspace.rows(twice) or any(self._repeated(column, head, 2)))

            found, merged = list(filter(shows, columns)), self.workspace.name()
            self.workspace.rows(
                f"CREATE TABLE {merged} AS SELECT {keys}, sum(n)::BIGINT AS n FROM {cells} GROUP BY ALL"
            )
            self.workspace.rows(f"DROP TABLE {cells}")
            self._keep(wanted, merged)
            return found

    def repeated(self, column: str, limit: int) -> list[str]:
        return self._repeated(column, self.relation(clean=False), limit)

    def store(self, sql: str, names: Sequence[str]) -> str:
        table = self.workspace.name()
        self._rows(copy_as_text(table, names, f"({sql}) stored({', '.join(names)})"))
        return table

    def _rows(self, sql: str) -> list[tuple[Any, ...]]:
        try:
            return self.workspace.rows(sql)
        except (duckdb.BinderException, duckdb.ParserException, duckdb.CatalogException):
            raise
        except duckdb.Error as error:
            repaired = False
            for part in self._parts + self._joined:
                before = part.source
                with file_errors(part.name):
                    repaired |= part.repair()
                sql = sql.replace(before, part.source)
            if not repaired:
                raise unreadable(self.name, error) from None
            return self._rows(sql)
        finally:
            if self._fingerprint:
                self._fingerprint.check(self.name)

    def close(self) -> None:
        if self._fingerprint:
            self._fingerprint.wanted = False
        super().close()


def _open(workspace: Workspace, path: Path, name: str, settings: Settings) -> Part:
    with file_errors(name):
        path, suffix = unpack(workspace, path, name)
        if suffix == ".parquet":
            return parquet_part(workspace, path, name)
        if suffix in STATISTICS:
            return statistics_part(workspace, path, name, suffix, settings.encoding)
        if suffix in JSON:
            return json_part(workspace, path, name, settings.encoding)
        if suffix == ".arff":
            return arff_part(workspace, path, name, settings.encoding)
        if suffix in WORKBOOKS:
            from .workbook import WorkbookPart

            return WorkbookPart(workspace, path, name, suffix, settings)
        return DelimitedPart(workspace, path, name, settings)


def _key(column: str) -> str:
    return rf"regexp_replace(lower(trim(concat({column}))), '^(\d+)\.0*$', '\1')"


def _partitions(paths: Sequence[Path], columns: Sequence[str]) -> dict[str, list[str]]:
    """Columns that live in folder names such as `year=2024`, with their value for each file."""
    pairs = [dict(part.split("=", 1) for part in path.parent.parts if "=" in part) for path in paths]
    names = [name for name in (pairs[0] if len(paths) > 1 else ()) if name not in columns]
    return {name: [each.get(name, "").replace("__HIVE_DEFAULT_PARTITION__", "") for each in pairs] for name in names}


def _stack(parts: Sequence[Part], clean: bool, folders: dict[str, list[str]]) -> str:
    """Files of one shape as one relation, with their columns matched by name."""
    if len(parts) == 1:
        return parts[0].select(clean)
    wanted = [fold_name(column) for column in parts[0].columns]
    selects = []
    for number, part in enumerate(parts):
        found = [fold_name(column) for column in part.columns]
        if sorted(found) != sorted(wanted):
            raise InputError(
                f"{part.name} and {parts[0].name} differ in their columns: {listed(sorted({*found} ^ {*wanted}))}.",
                remedy="Name only files of one shape; for predictions in a second file, use --join and --key.",
            )
        values = [f"c{at if found == wanted else found.index(name)}::VARCHAR" for at, name in enumerate(wanted)]
        values += [literal(each[number]) for each in folders.values()]
        named = ", ".join(f"{value} AS c{at}" for at, value in enumerate(values))
        selects.append(f"SELECT {named} FROM {part.select(clean)}")
    return _union(selects)


def _union(selects: Sequence[str]) -> str:
    """Nested in halves, since a chain of a thousand files is deeper than DuckDB's parser allows."""
    half = len(selects) // 2
    return f"({_union(selects[:half])} UNION ALL {_union(selects[half:])})" if half else f"({selects[0]})"
