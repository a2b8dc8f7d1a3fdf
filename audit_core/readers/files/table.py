"""Files and frames, counted by DuckDB in this process."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import duckdb

from ...errors import InputError
from ...files import file_errors
from ...result import Fact
from ...settings import Settings
from ...settings.reading import FILE_LAYOUT, KEEP
from ...text import fold_name, listed, same_names
from ..arrays import ARRAYS, GivenArray, free_names, spoken_for
from ..fingerprint import Fingerprint
from ..numerals import with_numbers
from ..table import Result, SourceTable, copied_columns, copy_as_text, distinct_names, key_of
from ..workspace import Workspace, literal
from .array_columns import arrays_part, repeated_columns
from .delimited import DelimitedPart
from .folders import partitions
from .frames import frame_part
from .joining import Keys
from .opening import in_files, left_out_notes, open_part
from .part import Part, codes_of, stack, unreadable
from .reconcile import Reconciliation, read_footers
from .spool import HEAD, many_numbers, resists_counting
from .unpack import gather

HEAD_ROWS, THINNING = 50_000, 64
"""A repeated identifier is looked for in a file's first rows, and among one in so many of all its values."""


class LocalTable(SourceTable):
    def __init__(
        self,
        workspace: Workspace,
        settings: Settings,
        frame: Any,
        begun: Fingerprint | None,
        arrays: Sequence[GivenArray] = (),
    ) -> None:
        super().__init__(workspace)
        self._added: dict[GivenArray, str] = {}
        self._beside = ""
        self._left_out: list[str] = []
        parquet: dict[Part, Path] = {}
        files = gather(workspace, settings.data, self._left_out) if frame is None and settings.data else []
        second = gather(workspace, [settings.join], self._left_out) if settings.join else []
        self._fingerprint = begun or (Fingerprint([path for path, _ in files + second]) if files else None)
        self._parts = [open_part(workspace, *file, settings, self._left_out, parquet) for file in files]
        has_data = bool(files) or frame is not None
        if not has_data:
            for each in arrays:
                each.check_length(len(arrays[0]), f"{arrays[0].option}=")
            self.array_names = self._added = free_names(arrays)
        if not files:
            self._parts = [
                frame_part(workspace, frame, "DataFrame") if has_data else arrays_part(workspace, self._added)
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
        self._folders = partitions([name for _, name in files], first.columns)
        self._own = self.columns = distinct_names([*first.columns, *self._folders])
        self._joined = [open_part(workspace, *file, Settings(), self._left_out, parquet) for file in second]
        self._left_key = self._right_key = 0
        self._keeps = settings.unmatched == KEEP
        self._may_have_filler = False
        self.relation()
        read_footers(workspace, parquet)
        self._reconciliation = Reconciliation(self._parts + self._joined, self._rows_in)
        if arrays and has_data:
            self._add(arrays, settings)
        if second:
            self._join(settings.key)
        self.codes = codes_of(self._parts + self._joined, self.columns)

    def _add(self, arrays: Sequence[GivenArray], settings: Settings) -> None:
        """Sets arrays beside the rows, by position."""
        if len(self._parts) > 1:
            raise InputError(
                f"Arrays cannot be set beside {len(self._parts):,} files, whose order may not be theirs.",
                remedy="Read the files into one DataFrame, and pass that.",
            )
        self._rows_in(first := self._parts[0])  # This mends the file, if it needs that.
        self._reconcile()
        rows = self._rows_in(first)
        for each in arrays:
            each.check_length(rows, self.name if self._fingerprint else "the table")
        others = [*self._own, *first.nested, *(column for part in self._joined for column in part.columns)]
        part = arrays_part(self.workspace, free_names(arrays))
        taken = spoken_for(settings.fitted(others))
        same = repeated_columns(self._rows, self._first(True), self._own, part, arrays, taken)
        self._added = free_names([each for each in arrays if each not in same], others)
        self.array_names = same | self._added
        if self._added:
            places = enumerate(map(arrays.index, self._added), len(self._own))
            self._beside = f"(SELECT {', '.join(f'c{at} AS c{place}' for place, at in places)} FROM {part.source})"
            self._own = self.columns = (*self._own, *self._added.values())
            self._may_have_filler = True

    def _first(self, clean: bool) -> str:
        """The rows before any join."""
        rows = stack(self._parts, clean or bool(self._beside), self._folders)
        return f"(SELECT * FROM {rows} POSITIONAL JOIN {self._beside})" if self._beside else rows

    def find(self, typed: str) -> str:
        if not self.match(typed) and (nested := same_names(typed, self._parts[0].nested)):
            raise InputError(
                f"Column '{nested[0]}' holds lists, records or objects, not single values.",
                remedy="Put the part that is meant in a column of its own.",
            )
        return super().find(typed)

    @property
    def notes(self) -> tuple[str, ...]:
        sources: dict[str, list[str]] = {}
        for part in self._parts:
            for note in part.notes:
                sources.setdefault(note, []).append(Path(part.name).name)
        notes = list(sources)
        if len(self._parts) > 1:
            kinds = {part.notes[0] for part in self._parts}
            notes = [note if note in kinds else f"{in_files(names)}: {note}" for note, names in sources.items()]
            notes.insert(0, f"{len(self._parts):,} files: {listed(Path(part.name).name for part in self._parts)}.")
        if self._beside:
            notes.append(f"From arrays in Python, by position: {listed(self._added.values(), 20)}.")
        if self._joined:
            notes.append(f"Joined with {self._joined[0].name} by {self.columns[self._left_key]}.")
            notes += [self.unmatched.said()] if self._keeps else []
            theirs = {fold_name(column) for column in self._joined[0].columns} - {fold_name(self._own[self._left_key])}
            if both := [column for column in self._own if fold_name(column) in theirs]:
                notes.append(f"Both files have {listed(both)}: a name as it stands means the first file's column.")
            notes += (f"{in_files([Path(part.name).name])}: {note}" for part in self._joined for note in part.notes[1:])
        return (*notes, *left_out_notes(self._left_out))

    def _instead_of(self, typed: str) -> str:
        first, remedy = self._parts[0], super()._instead_of(typed)
        if not (isinstance(first, DelimitedPart) and first.header):
            return remedy
        if first.layout.doubtful and not remedy.startswith("Did you mean"):
            remedy = "The row that was taken for the header looks like data. If there is no header, set --columns."
        if row := first.row_with(typed):
            return f"Row {row} has that name: if it is the header, say so (`--header-row {row}`). {remedy}"
        return remedy

    def facts(self) -> list[Fact]:
        if self._added:  # A file's hash would vouch for figures that the file alone does not give.
            return [*super().facts(), Fact(ARRAYS, listed((f"'{name}'" for name in self._added.values()), 20))]
        digest = [Fact("sha256", self._fingerprint.result(self.name))] if self._fingerprint else []
        return super().facts() + digest

    def relation(self, clean: bool = True) -> str:
        rows = self._first(clean or bool(self._joined))
        if not self._joined:
            return rows
        # A blank key is nobody's partner.
        on = f"{key_of(f'a.c{self._left_key}')} = nullif({key_of(f'b.c{self._right_key}')}, '')"
        kind = "LEFT" if self._keeps else "INNER"
        # Files keep their order in a scan but not in a join, and samples depend on it.
        numbered = f"(SELECT *, row_number() OVER () AS place FROM {rows})"
        return f"(SELECT {self._both} FROM {numbered} a {kind} JOIN {stack(self._joined, True, {})} b ON {on})"

    @property
    def _both(self) -> str:
        """The columns of a join of `a` and `b`."""
        others = [position for position in range(len(self._joined[0].columns)) if position != self._right_key]
        return "a.*" + "".join(f", b.c{position} AS c{at}" for at, position in enumerate(others, len(self._own)))

    def _head(self) -> str:
        """Enough rows to show how varied the values are. A true join would first read all of the second file."""
        rows = f"(FROM {self._first(False)} LIMIT {HEAD})"
        if self._joined:
            second = f"(FROM {stack(self._joined, False, {})} LIMIT {HEAD})"
            return f"(SELECT {self._both} FROM {rows} a POSITIONAL JOIN {second} b)"
        return rows

    def numbered(self, columns: Sequence[str]) -> tuple[str, str]:
        return ("place", self.relation()) if self._joined else super().numbered(columns)

    def pick(self, columns: Sequence[str], limit: int, seed: int | None) -> str:
        self._reconcile()
        return super().pick(columns, limit, seed)

    def streamed(self, columns: Sequence[str], query: Callable[[str], Result]) -> Result | None:
        if self._joined:  # A join keeps no order, and sums would then differ from run to run.
            return None
        text = copied_columns(list(map(self.local, columns)))
        try:
            return query(f"(SELECT {text}, 1 AS n FROM {self.relation(self._may_have_filler)})")
        except (duckdb.InvalidInputException, duckdb.ConversionException, duckdb.IOException):
            return None  # In a column that the count did not read. A copy mends the file, or names the fault.
        finally:
            if self._fingerprint:
                self._fingerprint.check(self.name)

    def preview(self, offset: int = 0, limit: int = 50) -> list[tuple[str | None, ...]]:
        """A page need not wait for the whole file, unless it claims to be the last."""
        page = super().preview(offset, limit)
        if len(page) == limit or self._reconciliation.done:
            return page
        self._reconcile()
        return super().preview(offset, limit)

    def _reconcile(self) -> None:
        with self.workspace.lock:
            if not self._reconciliation.done:
                self._reconciliation.agrees(sum(map(self._rows_in, self._parts + self._joined)))

    def _rows_in(self, part: Part) -> int:
        return int(self._rows(f"SELECT count(*) FROM {part.select(clean=True)}")[0][0])

    def _reconciled(self, count: Callable[[], str]) -> str:
        """Make a table of counts, again if a file had to be mended. None is let out that lacks a row."""
        for _ in range(2):
            cells = count()
            [(rows,)] = self.workspace.rows(f"SELECT coalesce(sum(n), 0) FROM {cells}")
            in_second = self.unmatched.paired + self.unmatched.second
            if self._reconciliation.agrees(rows + in_second):
                return cells
            self.workspace.drop(cells)
            self._may_have_filler = True
        raise unreadable(self.name, ValueError())

    def _join(self, key: str) -> None:
        if not key:
            raise InputError("--join needs the column that the two files share.", "Name it with --key.")
        second = self._joined[0]
        theirs = [at for at, column in enumerate(second.columns) if fold_name(column) == fold_name(key)]
        if len(theirs) != 1:
            raise InputError(f"{second.name} needs one column named '{key}'.", "Give the key one name in both files.")
        self._left_key, self._right_key = self.columns.index(self.find(key)), theirs.pop()

        def count_keys() -> Keys:
            own, other = self._first(True), stack(self._joined, True, {})
            return Keys(*self._rows(Keys.query(own, self._left_key, other, self._right_key))[0])

        keys = count_keys()
        if not self._reconciliation.agrees(keys.rows):
            keys = count_keys()
        self.unmatched = keys.unmatched(key, self.name, second.name, self._keeps)
        added = [column for at, column in enumerate(second.columns) if at != self._right_key]
        self.columns = distinct_names([*self._own, *added])

    def count(self, columns: Sequence[str], thinned: Sequence[str] = ()) -> str:
        with self.workspace.lock:
            return self._reconciled(lambda: self._without_filler(columns, thinned))

    def _cells(self, columns: Sequence[str], thinned: Sequence[str], clean: bool) -> str:
        """The `thinned` columns are counted too, but keep only one in THINNING of their distinct values."""
        names, watched = list(map(self.local, columns)), list(map(self.local, thinned))
        # First, since it may mend the file, and so change where the rows are.
        head = self.store(f"SELECT {', '.join(names)} FROM {self._head()}", names)
        resists = resists_counting(self.workspace, head)
        parsed = many_numbers(self.workspace, head, names, self.decimal) if resists else []
        self.workspace.drop(head)
        kept = ", ".join(f"CASE WHEN hash({name}) % {THINNING} = 0 THEN {name} END AS {name}" for name in watched)
        rows = f"(SELECT * REPLACE ({kept}) FROM {self.relation(clean)})" if kept else self.relation(clean)
        if not resists:
            return self._count([*columns, *thinned], rows)
        text = f"(SELECT {copied_columns([*names, *watched])} FROM {rows})"
        cells = self.workspace.spool(with_numbers(parsed, text), self._rows)
        self.parsed[cells] = parsed
        return cells

    def _without_filler(self, columns: Sequence[str], thinned: Sequence[str]) -> str:
        """Filler rows are looked for only if the count shows one that could be, as few files have any."""
        counting = partial(self._cells, columns, thinned)
        own = [column for column in columns if self.columns.index(column) < len(self._parts[0].columns)]
        if self._joined or not own or self._may_have_filler:
            return counting(clean=True)
        cells = counting(clean=False)
        if not any(part.has_filler for part in self._parts):
            return cells
        position, header = self.columns.index(own[0]), self._parts[0].header
        name = header[position].strip() if position < len(header) else own[0]
        # Each test begins with a cheap one and has a scan to itself, as a score makes as many cells as rows.
        blank = " AND ".join(f"coalesce({self.local(column)}, '') < '!'" for column in own)
        repeated = f"length(c{position}) - {len(name)} BETWEEN 0 AND 3 AND "
        repeated += f"lower(trim(c{position}, ' \ufeff')) = lower({literal(name)})"
        scans = (f"SELECT 1 FROM {cells} WHERE {test}" for test in (blank, repeated))
        if self.workspace.rows(f"{' UNION ALL '.join(scans)} LIMIT 1"):
            self.workspace.drop(cells)
            self._may_have_filler = True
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

            found = list(filter(shows, columns))
            if cells not in self.parsed:
                watched, cells = cells, self.workspace.name()
                self.workspace.rows(
                    f"CREATE TABLE {cells} AS SELECT {keys}, sum(n)::BIGINT AS n FROM {watched} GROUP BY ALL"
                )
                self.workspace.drop(watched)
            self._keep(wanted, cells)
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
        self._reconciliation.wanted = False
        if self._fingerprint:
            self._fingerprint.wanted = False
        super().close()
