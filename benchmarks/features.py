"""Each feature on synthetic applications, beside the plain audit of the same file: features.py [ROWS] [FEATURE ...]"""

import sys
from collections.abc import Iterator
from pathlib import Path

import duckdb
from harness import AUDIT_TUI, WORK, print_table, process, timed

from audit_core import audit, matched_files

SIZES = (5_000, 500_000)
PLAIN = {"protected": ["race", "sex", "age:40"], "prediction": "hired", "favourable": 1}
STAGES = {"prediction": (), "stage": ["screened", "interviewed", "hired"], "withdrew": "withdrew=1"}
CONTROLS = {"control": ["test", "years", "job", "site"]}
FEATURES = {
    "plain": {},
    "stages": STAGES | {"within": "job"},
    "pools": {"within": "requisition"},
    "pools, stages": STAGES | {"within": "requisition"},
    "pools, stages, people": STAGES | {"within": "requisition", "person": "who"},
    "strata, people": {"within": "job", "person": "who"},
    "population": {"population": WORK / "market.csv"},
    "controls": CONTROLS,
    "prices": CONTROLS | {"price": "fee"},
    "pay": CONTROLS | {"pay": "salary", "variable_pay": "bonus", "within": "job"},
    "probabilities": CONTROLS | {"protected": "sex", "probabilities": "guess=pa,pb,pc", "price": "fee"},
    "periods": {"period": "applied:month", "label": "stayed", "protected": ["race", "site"]},
    "problems": {"protected": ["site", "race", "sex"], "label": "stayed", "within": "job"},
    "matched files": CONTROLS,
}


def applications(rows: int) -> Path:
    """A requisition has ten of them, and a person two."""

    def chance(name: str, of: str = "i") -> str:
        return f"((hash({of}, '{name}') % 100000 + 0.5) / 100000)"

    columns = (
        f"hash(i, 'who') % {rows // 2} AS who, hash(i, 'req') % {rows // 10} AS requisition",
        f"['White', 'Black', 'Hispanic', 'Asian', 'Native'][1 + floor(5 * {chance('r', 'who')} ^ 2)::INT] AS race",
        "['F', 'M'][1 + (hash(who, 's') % 2)::INT] AS sex, 18 + hash(who, 'a') % 45 AS age",
        "'job ' || requisition % 40 AS job, 'site ' || hash(who, 'site') % 50 AS site",
        "DATE '2024-01-01' + (hash(i, 'day') % 1090)::INT AS applied, hash(i, 'y') % 30 AS years",
        f"round(100 * {chance('t')} - 5 * (race = 'Black')::INT, 1) AS test",
        f"(test / 100 + {chance('1')} > 0.6 + 0.04 * (hash(site) % 10))::INT AS screened",
        f"screened * ({chance('2')} < 0.7)::INT AS interviewed",
        f"(screened > interviewed AND {chance('w')} < 0.2)::INT AS withdrew",
        f"interviewed * ({chance('3')} < 0.6 - 0.1 * (sex = 'F')::INT)::INT AS hired",
        f"({chance('l')} < 0.4 + test / 300)::INT AS stayed, round(5 + {chance('f')} - test / 90, 2) AS fee",
        f"round(30000 * exp(years / 40 + {chance('p')} / 2 - 0.04 * (sex = 'F')::INT)) AS salary",
        f"round(greatest(0, 9000 * {chance('b')} - 3000)) AS bonus",
        f"round({chance('pa')}, 3) AS pa, round((1 - pa) * {chance('pb')}, 3) AS pb, round(abs(1 - pa - pb), 3) AS pc",
    )
    if not (path := WORK / f"applications-{rows}.csv").exists():
        duckdb.execute(f"COPY (SELECT {', '.join(columns)} FROM range({rows}) r(i)) TO ?", [str(path)])
    return path


def seconds(name: str, path: Path) -> Iterator[float]:
    """Of the whole command, and of a call from Python once everything is imported."""
    options = {"person": "none"} | PLAIN | FEATURES[name]
    is_list = name == "matched files"
    options |= {"of": "race=Black"} if is_list else {}
    words = [*AUDIT_TUI, "matched" if is_list else "run", path]
    for key, values in options.items():
        for value in values if isinstance(values, list | tuple) else [values]:
            words += [f"--{key.replace('_', '-')}", value]
    yield process(words).seconds
    call = matched_files if is_list else lambda data, **options: audit(data, **options).problems
    call(applications(SIZES[0]), **options)
    yield timed(lambda: call(path, **options))[0]


def main(sizes: list[int], names: list[str]) -> None:
    WORK.mkdir(exist_ok=True)
    (WORK / "market.csv").write_text("attribute,group,people\nsex,F,52\nsex,M,48\nage,under 40,1\nage,40+,1\n")
    rows = (
        (name, f"{size:,}", *(f"{each:.2f}" for each in seconds(name, applications(size))))
        for size in sizes
        for name in names
    )
    print_table(("Feature", "Rows", "Seconds, command", "Seconds, Python"), rows)


if __name__ == "__main__":
    given = sys.argv[1:]
    main(
        [int(each) for each in given if each.isdecimal()] or list(SIZES),
        [e for e in given if e in FEATURES] or [*FEATURES],
    )
