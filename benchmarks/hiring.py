"""A million synthetic applications with four stages, against a bare count of the same columns."""

import sys
from collections.abc import Iterator
from statistics import median, median_low

import duckdb
from harness import AUDIT_TUI, WORK, print_table, process
from shapes import BARE

TURNS = 7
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
        ours = [*AUDIT_TUI, "run", path, *f"{options} {more}".split(), "--format", "json"]
        count = (
            f"SELECT family, sex, race, {columns}, {', '.join(STAGES)}, count(*) FROM read_csv(?, all_varchar = true)"
        )
        bare = [sys.executable, "-c", BARE, f"CREATE TABLE counted AS {count} GROUP BY ALL", path]
        # In turns, so that a slow spell of the machine falls on both.
        turns = [(process(ours), process(bare)) for _ in range(TURNS)]
        ratio, usual = median(a.seconds / b.seconds for a, b in turns), median_low(run for run, _ in turns)
        yield title, f"{usual.seconds:.2f}", f"{ratio:.1f}x", f"{usual.megabytes:,.0f}"


if __name__ == "__main__":
    print_table(("Input", "Seconds", "Time against a bare count", "Peak MB"), rows())
