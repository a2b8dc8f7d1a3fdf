"""Each feature through the app, from key to screen, beside the same in Python: screens_features.py [ROWS ...]"""

import os
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import lightgbm
import pandas as pd
from features import FEATURES, PLAIN, applications
from harness import ROOT, WORK, print_table, timed

from audit_core import assess, audit, audit_study, verify, write_report
from audit_core.checklists import load
from audit_core.settings import Settings
from audit_tui.garbage import collect_seldom
from audit_tui.jobs.child_process import end_waiting_child

sys.path.insert(0, str(ROOT / "tests"))

from driving import drive

SIZES = (5_000, 500_000)
STUDY = {"protected": "sex", "label": "stayed", "favourable": 1, "seeds": 2, "permutations": 1, "model_rows": 5_000}
RUN = ("2", "r")


def in_the_app(options: dict[str, Any], *steps: tuple[tuple[str, ...], str]) -> list[float]:
    """Seconds for each series of keys, after which the screen must show the text."""

    async def scenario(user):
        seconds = []
        for keys, text in steps:
            start = time.perf_counter()
            await user.press(*keys)
            assert text in user.reads(), user.sees()
            seconds.append(time.perf_counter() - start)
        return seconds

    end_waiting_child()
    Path("last.csv").unlink(missing_ok=True)
    return drive(scenario, Path("last.csv"), Settings().updated(options), every_frame=True)


def in_python(work: Callable[[], object]) -> float:
    return timed(work)[0]


def booster(data: Path) -> dict[str, Any]:
    rows = pd.read_csv(data, nrows=5_000, usecols=["test", "years", "stayed"])
    model = lightgbm.LGBMClassifier(verbose=-1).fit(rows[["test", "years"]], rows.stayed)
    model.booster_.save_model("model.txt")
    return {"model": "model.txt", "label": "stayed", "other_decisions": True}


def compared(data: Path) -> Iterator[tuple[str, float, float]]:
    plain = PLAIN | {"data": data}
    for name, further in (
        ("stages", FEATURES["stages"]),
        ("controls", FEATURES["controls"]),
        ("a booster", booster(data)),
    ):
        [seconds] = in_the_app(plain | further, (RUN, "Overview Balance"))
        yield name, seconds, in_python(partial(audit, **plain | further))
    questions = load("dataset").questions
    _, answering, writing, verifying = in_the_app(
        plain,
        (RUN, "Overview Balance"),
        (("4", *"y" * len(questions)), "This checklist is complete"),
        (("e", "enter"), "Wrote"),
        (("6", "enter", "end", "enter"), "Verification"),
    )
    yield f"{len(questions)} answers", answering, in_python(lambda: assess("dataset", {q.id: "yes" for q in questions}))
    yield "a report", writing, in_python(lambda: write_report("last.csv", "report.html"))
    yield "verify", verifying, in_python(partial(verify, audit(**plain)))
    study = STUDY | {"data": data}
    _, studying = in_the_app(study, (("5", "right", "end", "enter"), "Model to train"), (("enter",), "UTC"))
    yield "a short study", studying, in_python(lambda: audit_study(**study))


def main() -> None:
    collect_seldom()
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_STATE_HOME"] = folder
        os.chdir(folder)
        rows = (
            (name, f"{size:,}", f"{app:.2f}", f"{python:.2f}")
            for size in map(int, sys.argv[1:] or SIZES)
            for name, app, python in compared(applications(size))
        )
        print_table(("Seconds for", "Rows", "In the app", "In Python, with its libraries loaded"), rows)


if __name__ == "__main__":
    main()
