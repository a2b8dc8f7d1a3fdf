"""Unrounded scores and a continuous attribute, against pandas with scikit-learn: `scores.py [1M] [10M]`."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import AUDIT_TUI, in_turns, print_table
from shapes import BARE, OUTCOMES, table

PEER = Path(__file__).with_name("peers") / "scores.py"
TASKS = {
    "score": ("Scores that all differ", "--protected a1 --score s", 1e-9),
    # pandas puts whoever is at a quartile into the band below.
    "income": ("A continuous attribute", "--protected income", 1e-4),
}


def check(theirs: str, audit: str, tolerance: float) -> None:
    ours = [(m["metric"], m["attribute"], m["value"]) for m in json.loads(audit)["measurements"] if m["group"]]
    for metric, attribute, value in json.loads(theirs):
        if not any((metric, attribute) == each[:2] and abs(each[2] - value) <= tolerance for each in ours):
            sys.exit(f"No group of {attribute} has the peer's {metric} of {value}")


def rows() -> Iterator[tuple[object, ...]]:
    for size in sys.argv[1:] or ("1M", "10M"):
        path = table(size, int(size.removesuffix("M")) * 10**6)
        for task, (title, more, tolerance) in TASKS.items():
            ours, usual, lean, bare = in_turns(
                [*AUDIT_TUI, "run", path, *f"--protected sex {more} {OUTCOMES} --format json".split()],
                *([sys.executable, PEER, task, style, path] for style in ("usual", "lean")),
                [sys.executable, "-c", BARE, "SELECT sex, a1, y, p, count(*) FROM read_csv(?) GROUP BY ALL", path],
                repeats=5 if size == "1M" else 3,
            )
            for peer in (usual, lean):
                check(peer.output, ours.output, tolerance)
            ratios = (usual.seconds / ours.seconds, lean.seconds / ours.seconds, ours.seconds / bare.seconds)
            memory = f"{ours.megabytes:,.0f} ({lean.megabytes:,.0f})"
            yield f"{title}, {size} rows", f"{ours.seconds:.2f}", *(f"{each:.1f}x" for each in ratios), memory


if __name__ == "__main__":
    peers = ("As fast as the usual script", "As fast as the lean one")
    print_table(("Input", "Seconds", *peers, "Against a bare count", "Peak MB (lean script)"), rows())
