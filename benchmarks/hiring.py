"""A million synthetic applications with four stages, against a bare count of the same columns."""

import sys
from collections.abc import Iterator

import duckdb
from harness import AUDIT_TUI, WORK, print_table, process
from shapes import BARE

STAGES = ("screened", "interviewed", "offered", "hired")
COLUMNS = (
    "'family ' || hash(i, 'f') % 4 AS family",
    "['F', 'M'][1 + (hash(i // 2, 's') % 2)::INT] AS sex",
    "'race ' || least(hash(i // 2, 'r') % 12, 6) AS race",
    "['yes', 'no'][1 + (hash(i // 2, 'v') % 9 > 0)::INT] AS veteran",
    "strftime(DATE '1960-01-01' + (hash(i // 2, 'b') % 16000)::INT, '%m/%d/%Y') AS born",
    "strftime(DATE '2026-01-01' + (hash(i, 'a') % 365)::INT, '%m/%d/%Y') AS applied",
    "'P' || i // 2 AS who",
    "hash(i, 'score') % 1000 / 10 AS score",
    *(
        f"['N', 'Y'][1 + (hash(i, 'p') % 100 < {size})::INT] AS {name}"
        for name, size in zip(STAGES, (50, 25, 10, 8), strict=True)
    ),
)
CASES = (
    ("Three attributes", "veteran", "--protected veteran"),
    ("One of them an age from two dates", "born, applied", "--protected born:40 --age-on applied"),
    ("Everyone applies twice", "veteran, who", "--protected veteran --person who"),
)


def rows() -> Iterator[tuple[object, ...]]:
    WORK.mkdir(exist_ok=True)
    if not (path := WORK / "applications.csv").exists():
        duckdb.connect().execute(f"COPY (SELECT {', '.join(COLUMNS)} FROM range(1000000) r(i)) TO ?", [str(path)])
    options = "--protected sex --protected race --within family --favourable Y" + "".join(
        f" --stage {s}" for s in STAGES
    )
    for title, columns, more in CASES:
        ours = process([*AUDIT_TUI, "run", path, *f"{options} {more}".split(), "--format", "json"], 3)
        count = (
            f"SELECT family, sex, race, {columns}, {', '.join(STAGES)}, count(*) FROM read_csv(?, all_varchar = true)"
        )
        bare = process([sys.executable, "-c", BARE, f"CREATE TABLE counted AS {count} GROUP BY ALL", path], 3)
        yield title, f"{ours.seconds:.2f}", f"{ours.seconds / bare.seconds:.1f}x", f"{ours.megabytes:,.0f}"


if __name__ == "__main__":
    print_table(("Input", "Seconds", "Time against a bare count", "Peak MB"), rows())
