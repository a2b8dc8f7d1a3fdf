"""Unrounded scores and a continuous attribute, against pandas with scikit-learn: `scores.py [1M] [10M] [40M]`."""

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
            ours, peer, bare = in_turns(
                [*AUDIT_TUI, "run", path, *f"--protected sex {more} {OUTCOMES} --format json".split()],
                [sys.executable, PEER, task, path],
                [sys.executable, "-c", BARE, "SELECT sex, a1, y, p, count(*) FROM read_csv(?) GROUP BY ALL", path],
                repeats=5 if size == "1M" else 3,
            )
            check(peer.output, ours.output, tolerance)
            ratios = (f"{peer.seconds / ours.seconds:.1f}x", f"{ours.seconds / bare.seconds:.1f}x")
            yield (
                f"{title}, {size} rows",
                f"{ours.seconds:.2f}",
                *ratios,
                f"{ours.megabytes:,.0f} ({peer.megabytes:,.0f})",
            )


if __name__ == "__main__":
    print_table(("Input", "Seconds", "As fast as the peer", "Against a bare count", "Peak MB (the peer's)"), rows())
