"""A whole audit against the group rates of other tools, each as a process from start to exit.

python benchmarks/peers.py [--sizes 100k,1M,10M,10M-parquet,100M-parquet] [--tools dalex,duckdb] [--repeats N]
"""

import argparse
import json
import os
import runpy
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import duckdb
from harness import AUDIT_TUI, WORK, print_table, process

SCRIPT = Path(__file__).with_name("peers") / "rates.py"
PROTECTED, LABEL, DECISION, METRICS = map(
    runpy.run_path(str(SCRIPT)).get, ("PROTECTED", "LABEL", "DECISION", "METRICS")
)
OURS, BARE = "audit-tui", "duckdb"
PATIENCE = 5
"""Seconds past which a run is not repeated."""


class Tool(NamedTuple):
    title: str
    most_rows: int
    """Past this it needs many minutes or tens of gigabytes, and runs only if --tools names it."""
    tolerance: float = 1e-9


TOOLS = {
    BARE: Tool("a bare DuckDB count", 10**9),
    "fairbench": Tool("FairBench", 10**7),
    # It rounds its rates to three places.
    "dalex": Tool("dalex", 10**7, 5.1e-4),
    "aequitas": Tool("Aequitas", 10**7),
    "aif360": Tool("AIF360", 10**6),
    "fairlearn": Tool("Fairlearn", 10**6),
}
SIZES = {
    "100k": (10**5, "csv"),
    "1M": (10**6, "csv"),
    "10M": (10**7, "csv"),
    "1M-parquet": (10**6, "parquet"),
    "10M-parquet": (10**7, "parquet"),
    "100M-parquet": (10**8, "parquet"),
}


def synthetic(rows: int, kind: str) -> Path:
    """Loan decisions in 12 columns. Each value is a hash of its row's number, so any machine makes the same file."""
    path = WORK / f"loans-{rows}.{kind}"
    if path.exists():
        return path
    print(f"Making {path.name}", file=sys.stderr)
    draws = ", ".join(f"hash(hash(i) // 2 + {at}) % 1000000 / 1e6 AS u{at}" for at in range(11))
    select = f"""
        SELECT i + 1 AS id, DATE '2025-01-01' + (u0 * 364)::INT AS applied,
            CASE WHEN u1 < 0.48 THEN 'Female' ELSE 'Male' END AS sex,
            ['White', 'Black', 'Hispanic', 'Asian', 'Other'][1 + floor(5 * u2 * u2)::INT] AS race,
            ['under 25', '25-44', '45-64', 'over 64'][1 + floor(4 * u3)::INT] AS age_band,
            ['north', 'south', 'east', 'west'][1 + floor(4 * u4)::INT] AS region,
            (15000 + 90000 * u5 * u5)::INT AS income, (500 + 30000 * u6)::INT AS amount, (6 + 54 * u7)::INT AS months,
            round(0.6 * u8 + 0.3 * u5 + 0.06 * u3 + 0.04 * u1, 3) AS score,
            (score + 0.2 * u9 > 0.55)::INT AS {DECISION}, (u8 + u10 > 0.8)::INT AS {LABEL}
        FROM (SELECT i, {draws} FROM range({rows}) rows(i))"""
    unfinished = WORK / f"unfinished.{kind}"
    with duckdb.connect() as db:
        db.execute("SET enable_progress_bar = false")
        db.execute(f"COPY ({select}) TO ?", [str(unfinished)])
    return unfinished.rename(path)


def interpreter(tool: str) -> Path:
    """A peer's own Python, since they disagree on the versions of what they need."""
    if tool == BARE:
        return Path(sys.executable)
    folder = WORK / f"env-{tool}"
    python, ready = folder / "bin" / "python", folder / "ready"
    if not ready.exists():
        print(f"Installing {tool}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        subprocess.run([python, "-m", "pip", "install", "-q", tool, "pandas", "pyarrow"], check=True, stdout=sys.stderr)
        ready.touch()
    return python


def version(tool: str) -> str:
    asking = f"from importlib.metadata import version; print(version({tool!r}))"
    return subprocess.check_output([interpreter(tool), "-c", asking], encoding="utf-8").strip()


def command(tool: str, path: Path) -> list[object]:
    if tool != OURS:
        return [interpreter(tool), SCRIPT, tool, path]
    protected = [word for name in PROTECTED for word in ("--protected", name)]
    outcomes = ["--label", LABEL, "--prediction", DECISION, "--favourable", "1"]
    return [*AUDIT_TUI, "run", path, *protected, *outcomes, "--format", "json"]


def check(tool: str, output: str, audit: str) -> None:
    ours = {
        (m["attribute"], m["group"], m["metric"]): m["value"]
        for m in json.loads(audit)["measurements"]
        if m["attribute"] in PROTECTED and m["group"] and m["metric"] in METRICS
    }
    theirs = {
        (attribute, group, metric): value
        for attribute, group, *values in json.loads(output)
        for metric, value in zip(METRICS, values, strict=True)
    }
    if not ours or ours.keys() != theirs.keys():
        sys.exit(f"{tool} has other groups: {sorted(ours.keys() ^ theirs.keys())}")
    for key, value in ours.items():
        if not abs(value - theirs[key]) <= TOOLS[tool].tolerance:
            sys.exit(f"{tool} disagrees on {key}: {theirs[key]}, against {value}")


def measure(size: str, named: list[str], repeats: int):
    rows, kind = SIZES[size]
    path = synthetic(rows, kind)
    tools = named or [name for name, tool in TOOLS.items() if rows <= tool.most_rows]
    runs = {tool: [] for tool in (OURS, *tools)}
    # Taking turns spreads a busy moment of the machine over all the tools.
    for _ in range(repeats):
        for tool, done in runs.items():
            if not done or done[0].seconds < PATIENCE:
                done.append(process(command(tool, path)))
    medians = {tool: sorted(done)[len(done) // 2] for tool, done in runs.items()}
    ours = medians[OURS]
    for tool, run in sorted(medians.items(), key=lambda each: (each[0] != OURS, each[0] != BARE, each[1])):
        if tool != OURS:
            check(tool, run.output, ours.output)
        yield (
            f"{rows:,} rows, {'CSV' if kind == 'csv' else 'Parquet'}, {path.stat().st_size / 1e6:,.0f} MB",
            OURS if tool == OURS else f"{TOOLS[tool].title} {version(tool)}",
            f"{run.seconds:.2f}",
            f"{run.seconds / ours.seconds:.2f}x",
            f"{run.megabytes:,.0f}",
            f"{run.megabytes / ours.megabytes:.1f}x",
        )


def main() -> None:
    def among(known):
        def chosen(typed: str) -> list[str]:
            if unknown := set(typed.split(",")) - set(known):
                raise argparse.ArgumentTypeError(f"'{min(unknown)}' is not one of {', '.join(known)}")
            return typed.split(",")

        return chosen

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--sizes", type=among(SIZES), default=[size for size in SIZES if size != "1M-parquet"])
    parser.add_argument("--tools", type=among(TOOLS), default=[], help=f"Some of: {', '.join(TOOLS)}.")
    parser.add_argument("--repeats", type=int, default=5, help="The median of this many runs, if they are short.")
    options = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    # A first run on a small file compiles each tool's modules and brings them into the page cache.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for tool in (OURS, *(options.tools or TOOLS)):
        process(command(tool, synthetic(2_000, "csv")))
    print_table(
        ("Input", "Tool", "Seconds", "Time against ours", "Peak MB", "Memory against ours"),
        (row for size in options.sizes for row in measure(size, options.tools, max(options.repeats, 1))),
    )
    print("Every tool agrees with audit-tui on each group's selection rate, TPR and FPR.")


if __name__ == "__main__":
    main()
