"""`run` on inputs of other shapes, against the cheapest way to read the same file. All data is synthetic."""

import gzip
import itertools
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

import duckdb
from harness import AUDIT_TUI, WORK, in_turns, print_table

OUTCOMES = "--label y --prediction p --favourable 1"
BARE = "import duckdb, sys; duckdb.connect().execute(sys.argv[1], [sys.argv[2]]).fetchall()"
READ_SHEET = "import python_calamine as c, sys; c.load_workbook(sys.argv[1]).get_sheet_by_index(0, "
READ_SHEET += "load_merged_cells=False).to_python()"


def table(name: str, rows: int, more: int = 0) -> Path:
    path = WORK / f"shape-{name}.csv"
    if not path.exists():
        WORK.mkdir(exist_ok=True)
        # Hashed twice, since the last bits of one hash agree from column to column.
        draws = (f"hash(hash(i) // 2 + {at})" for at in itertools.count())
        columns = [f"'g' || {next(draws)} % {size} AS a{at}" for at, size in enumerate((2, 3, 4, 5, 2, 6, 3, 4))]
        columns += [f"'town ' || {next(draws)} % 200 AS town", f"{next(draws)} % 9000000 / 100 AS income"]
        columns += [f"{next(draws)} % 1000000007 / 1000000007 AS s", f"({next(draws)} % 1000 < 1000 * s)::INT AS y"]
        columns += [
            "(s > 0.5)::INT AS p",
            f"['Männlich', 'Weiblich'][1 + ({next(draws)} % 2)::INT] AS sex",
            "DATE '2025-01-01' + (i % 730)::INT AS day",
        ]
        columns += [f"{next(draws)} % 1000 AS x{at}" for at in range(more)]
        db = duckdb.connect().execute("SET enable_progress_bar = false")
        db.execute(f"COPY (SELECT {', '.join(columns)} FROM range({rows}) r(i)) TO ?", [str(path)])
    return path


def converted(source: Path, suffix: str) -> Path:
    path = source.with_suffix(suffix)
    if path.exists():
        return path
    if suffix == ".xlsx":
        import pandas as pd

        pd.read_csv(source, nrows=200_000).to_excel(path, index=False)
    elif suffix == ".gz":
        with source.open("rb") as plain, gzip.open(path, "wb", 3) as packed:
            shutil.copyfileobj(plain, packed)
    else:
        path.write_bytes(source.read_text(encoding="utf-8").encode("cp1252"))
    return path


def rows() -> Iterator[tuple[object, ...]]:
    million = table("1M", 10**6)
    cases = (
        ("1M rows", million, "sex a1", ""),
        ("500 columns, 100,000 rows", table("wide", 10**5, 485), "sex a1", ""),
        ("200 groups, 1M rows", million, "town sex", ""),
        ("Eight attributes, 1M rows", million, "a0 a1 a2 a3 a4 a5 a6 a7", ""),
        ("Unrounded scores cut at their median, 1M rows", million, "sex a1", "--score s --threshold median"),
        ("The top tenth of unrounded scores, 1M rows", million, "sex a1", "--score s --top 10%"),
        ("Unrounded weights, 1M rows", million, "sex a1", "--weight s"),
        ("By month and stratum, 1M rows", million, "sex a1", "--period day --within a3"),
        ("Windows-1252, 1M rows", converted(million, ".cp1252"), "sex a1", ""),
        ("gzip, 1M rows", converted(million, ".gz"), "sex a1", ""),
        ("A workbook, 200,000 rows", converted(million, ".xlsx"), "sex a1", ""),
    )
    for title, path, protected, more in cases:
        if len(sys.argv) > 1 and not any(word in title for word in sys.argv[1:]):
            continue
        options = [word for name in protected.split() for word in ("--protected", name)]
        options += f"{OUTCOMES.replace('--prediction p', '') if '--score' in more else OUTCOMES} {more}".split()
        encoding = "latin-1" if path.suffix == ".cp1252" else "utf-8"
        count = f"SELECT sex, a1, y, p, count(*) FROM read_csv(?, encoding = '{encoding}') GROUP BY ALL"
        ours, bare = in_turns(
            [*AUDIT_TUI, "run", path, *options, "--format", "json"],
            [sys.executable, "-c", *([READ_SHEET] if path.suffix == ".xlsx" else [BARE, count]), path],
            repeats=3,
        )
        yield title, f"{ours.seconds:.2f}", f"{ours.seconds / bare.seconds:.1f}x", f"{ours.megabytes:,.0f}"


if __name__ == "__main__":
    print_table(("Input", "Seconds", "Time against a bare read", "Peak MB"), rows())
