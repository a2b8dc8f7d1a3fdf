"""One file or frame as DuckDB sees it, and the formats that need no more than that."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import duckdb

from ...errors import InputError
from ...files import file_encoding
from ..conventions import Decimal
from ..table import distinct_names
from ..workspace import Workspace, literal


class Part:
    """`source` is a FROM clause whose columns are c0, c1 and so on."""

    sheets: tuple[str, ...] = ()
    sheet = ""
    decimal = Decimal()
    header: Sequence[str] = ()
    """The header row as written, where it or blank rows may turn up again among the data."""
    has_filler = False
    stated_rows: int | None = None
    """How many rows the file itself says that it has, as a Parquet footer does."""
    heeds: tuple[str, ...] = ()
    """The settings of FILE_LAYOUT that it reads by."""

    def __init__(self, name: str, columns: Sequence[Any], source: str, note: str) -> None:
        self.name = name
        self.columns = distinct_names(columns)
        self.source = source
        self.notes = [note]

    def select(self, clean: bool) -> str:
        """Its rows; with `clean`, less any that are only filler, which costs a look at every column."""
        return self.source

    def measure(self) -> int | None:
        """How many rows there should be, known without DuckDB's reading of them. Every count is checked against it."""
        return self.stated_rows

    def explain(self) -> int | None:
        """After a count differed from `measure`: account for the difference in the notes, and give the true rows."""
        return self.measure()

    def repair(self) -> bool:
        """After DuckDB refused the rows: name the fault, or make them readable and return True."""
        return False


def aliases(width: int) -> str:
    return ", ".join(f"c{position}" for position in range(width))


def unreadable(name: str, error: Exception) -> InputError:
    """DuckDB's own message may quote a person's record, so only its line number is passed on."""
    line = re.search(r"(?i)\bline:? (\d+)", str(error))
    return InputError(
        f"{name} is damaged or not in the format that it seems to be{f', near line {line[1]}' if line else ''}.",
        remedy="Export it again, and check that the copy is complete.",
    )


def parquet_part(workspace: Workspace, path: Path, name: str) -> Part:
    source = f"read_parquet({workspace.alias(path)}, hive_partitioning = false)"
    try:
        columns = [column for column, *_ in workspace.rows(f"DESCRIBE SELECT * FROM {source}")]
    except duckdb.Error as error:
        raise unreadable(name, error) from error
    return Part(name, columns, f"(SELECT * FROM {source} p({aliases(len(columns))}))", "Parquet.")


def json_part(workspace: Workspace, path: Path, name: str) -> Part:
    """Values are taken as text, since a type guessed from the first lines would round later ones."""
    if (encoding := file_encoding(path, name, settle=True)) != "utf-8":
        with path.open(encoding=encoding, errors="replace") as text:
            path = workspace.utf8_copy(text)
    source = f"read_json_objects({workspace.alias(path)}, compression = 'uncompressed', format = 'auto')"
    try:
        shapes = workspace.rows(
            f"SELECT json_keys(json) AS keys, count(*) AS n FROM {source} GROUP BY keys ORDER BY n DESC, keys"
        )
    except duckdb.Error as error:
        raise unreadable(name, error) from error
    if not shapes or not all(keys for keys, _ in shapes):
        raise InputError(f"{name} is not a series of JSON objects.", "Write one object per line, with its values.")
    columns = list(dict.fromkeys(key for keys, _ in shapes for key in keys))
    pointers = (literal("/" + key.replace("~", "~0").replace("/", "~1")) for key in columns)
    values = ", ".join(f"json ->> {pointer} AS c{position}" for position, pointer in enumerate(pointers))
    return Part(name, columns, f"(SELECT {values} FROM {source})", "JSON Lines.")


def frame_part(workspace: Workspace, frame: Any, name: str, note: str = "A pandas DataFrame.") -> Part:
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    plain = frame.set_axis([f"c{position}" for position in range(frame.shape[1])], axis=1)
    for column, kind in plain.dtypes.items():
        if kind.name == "category":
            if plain[column].cat.categories.dtype.name != "str":
                plain[column] = plain[column].astype("string").astype("category")
        elif kind.kind == "O" and kind.name not in ("object", "str", "string"):
            plain[column] = plain[column].astype("string")
    view = workspace.name()
    workspace.db.register(view, plain)
    return Part(name, list(frame.columns), view, note)


def statistics_part(workspace: Workspace, path: Path, name: str, suffix: str) -> Part:
    """Stata, SPSS and SAS files, with value labels in place of their codes."""
    import pyreadstat

    reader, kind = STATISTICS[suffix]
    labels: dict[str, Any] = {"apply_value_formats": True, "formats_as_category": False}
    if kind == "SAS":
        catalogues = [path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")]
        found = next((each for each in catalogues if suffix == ".sas7bdat" and each.exists()), None)
        labels = {"catalog_file": str(found), "formats_as_category": False} if found else {}
    try:
        frame, _ = getattr(pyreadstat, reader)(str(path), **labels)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise unreadable(name, error) from error
    for column in frame.select_dtypes("float"):
        if (frame[column].dropna() % 1 == 0).all() and frame[column].abs().max() < 2**53:
            frame[column] = frame[column].astype("Int64")
    return frame_part(workspace, frame, name, f"{kind} file{', with its value labels' if labels else ''}.")


STATISTICS = {
    ".dta": ("read_dta", "Stata"),
    ".sav": ("read_sav", "SPSS"),
    ".zsav": ("read_sav", "SPSS"),
    ".por": ("read_por", "SPSS"),
    ".sas7bdat": ("read_sas7bdat", "SAS"),
    ".xpt": ("read_xport", "SAS"),
}
