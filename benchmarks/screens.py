"""How long the app takes to answer: its first screen on a real terminal, then each step from key to screen.

python benchmarks/screens.py [start] [steps] [again]
"""

import asyncio
import os
import pty
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import duckdb
from harness import AUDIT_TUI, ROOT, print_table

from audit_core.runner import run
from audit_core.settings import Settings
from audit_tui.garbage import collect_seldom
from audit_tui.jobs.child_process import end_waiting_child
from audit_tui.textual_internals import screen_strips

sys.path.insert(0, str(ROOT / "tests"))

from driving import drive

BARE_APP = (
    "from textual.app import App; from textual.widgets import Static\n"
    "class Bare(App):\n  def compose(self): yield Static('Which data')\nBare().run()"
)
# Rows, further columns, and groups of the second attribute.
SHAPES = {
    "5,000 rows": (5_000, 6, 5),
    "1M rows": (1_000_000, 6, 5),
    "500 columns": (20_000, 494, 5),
    "200 groups": (200_000, 6, 200),
}
STEPS = ("preview", "profile", "first audit", "  and saved", "change a band", "  and saved", "change a reference")
STEPS += ("  and saved", "open Fairness")
STEPS += ("open the explorer", "move the cut", "answer a question", "resume, whole process")
# Each on 1M rows.
FURTHER = {
    "proxies": {"checks": "proxies"},
    "a forest": {"model": "forest", "model_rows": 20_000},
    "a tree, explained and attacked": {"model": "tree", "checks": "explanations,robustness"},
}
CHANGES = {"another impact band": {"impact_band": 0.9}, "other age bands": {"protected": ("age:25,45", "sex")}}


def until_painted(words: list[str], text: bytes, folder: Path, repeats: int = 5) -> float:
    """The median seconds from starting a process to its writing this text to the terminal."""
    seconds = []
    for _ in range(repeats):
        ours, theirs = pty.openpty()
        start, output = time.perf_counter(), b""
        with subprocess.Popen(words, stdin=theirs, stdout=theirs, stderr=theirs, cwd=folder) as process:
            os.close(theirs)
            while text not in output:
                output += os.read(ours, 65536)
            seconds.append(time.perf_counter() - start)
            process.kill()
        os.close(ours)
    return statistics.median(seconds)


def write_data(path: Path, rows: int, columns: int, groups: int) -> Settings:
    """Synthetic decisions in which the young are approved less often."""
    others = ", ".join(f"hash(i, {n}) % 1000 AS x{n}" for n in range(columns))
    duckdb.execute(
        f"COPY (SELECT 18 + hash(i, 'a') % 60 AS age, 'g' || hash(i, 'g') % {groups} AS ethnicity, "
        "['F', 'M'][1 + (hash(i, 's') % 2)::INT] AS sex, hash(i, 'r') % 800 / 1000 + 0.2 * (age >= 25)::INT AS score, "
        f"(score > 0.5)::INT AS approved, (score > hash(i, 'y') % 1000 / 1000)::INT AS repaid, {others} "
        f"FROM range({rows}) rows(i)) TO '{path}'"
    )
    roles = {"prediction": "approved", "label": "repaid", "score": "score", "favourable": ("1",)}
    return Settings(data=(str(path),), protected=("age:25", "ethnicity", "sex"), **roles)


def body(strips: list) -> list[str]:
    """A screen without its tabs, keys and scroll bar, which may follow a frame later."""
    return [strip.text[:-1] for strip in strips[2:-3]]


def time_steps(settings: Settings, history: Path) -> list[float]:
    seconds = []

    async def scenario(user):
        app = user.app

        async def step(*keys, text=""):
            start = time.perf_counter()
            await user.press(*keys)
            assert text in user.sees(), user.sees()
            seconds.append(time.perf_counter() - start)

        async def audit(*keys):
            """Results are drawn and then saved, so the last frame that says "saving" is the one that counts."""
            start, frames = time.perf_counter(), []

            def painted():
                if app.session.saving:
                    frames.append((time.perf_counter() - start, screen_strips(app, settled=True)))

            app.post_display_hook = painted
            await user.press(*keys)
            del app.post_display_hook
            saved = time.perf_counter() - start
            # A quick save can end before any frame is painted.
            shown, strips = frames[-1] if frames else (saved, screen_strips(app))
            seconds.extend((shown, saved))
            assert "FLAGGED" in user.sees() and not app.session.at_risk, user.sees()
            assert body(strips) == body(screen_strips(app)), "the results were not whole in that frame"

        start = time.perf_counter()
        app.opener.open(settings)
        for ready in (lambda: "\n       1  " in user.sees(), lambda: app.session.profile):
            while not ready():
                await asyncio.sleep(0.02)
            seconds.append(time.perf_counter() - start)
        await user.settle()
        await audit("2", "r")
        for change in ({"protected": ("age:25,45", "ethnicity", "sex")}, {"reference": ("sex=F",)}):
            app.change(**change)
            await user.settle()
            await audit("r")
        await user.press("right", "right")
        await step("right", text="Decisions by")
        await step("t", text="lowest impact ratio")
        await step("right")
        await user.press("escape", "4")
        await step("y", text="1/13")
        await user.press("3", "left", "left", "left")
        return app.session.settings, app.session.audit

    final, audit = drive(scenario, history, every_frame=True)
    assert set(run(final).measurements) <= set(audit.measurements), "the app and `run` disagree"
    return [*seconds, until_painted([*AUDIT_TUI, "--resume", str(history)], b"FLAGGED", history.parent, 3)]


def time_again(settings: Settings, history: Path) -> list[float]:
    """The first run, a run after each change, and the last of those once more with nothing kept."""

    async def scenario(user):
        seconds, app = [], user.app

        async def timed_run():
            start = time.perf_counter()
            await user.press("2", "r")
            assert app.place() == "results/overview", user.sees()
            seconds.append(time.perf_counter() - start)

        end_waiting_child()
        for change in ({}, *CHANGES.values()):
            app.change(**change)
            await timed_run()
        reused = app.session.audit
        end_waiting_child()
        await timed_run()
        assert reused.measurements == app.session.audit.measurements, "a fresh run gave other results"
        return seconds

    return drive(scenario, history, settings, every_frame=True)


def first_screen(folder: Path) -> None:
    bare = until_painted([sys.executable, "-c", BARE_APP], b"Which data", folder)
    ours = until_painted(AUDIT_TUI, b"Which data", folder)
    rows = [("a bare Textual app", f"{bare:.2f}", "1.0x"), ("audit-tui", f"{ours:.2f}", f"{ours / bare:.1f}x")]
    print_table(("First screen", "Seconds", "Against the bare app"), rows)


def steps(folder: Path) -> None:
    found = [
        time_steps(write_data(folder / f"{n}.csv", *shape), folder / f"history-{n}.csv")
        for n, shape in enumerate(SHAPES.values())
    ]
    rows = [(step, *(f"{each:.2f}" for each in times)) for step, *times in zip(STEPS, *found, strict=True)]
    print_table(("Seconds until the screen shows it", *SHAPES), rows)


def again(folder: Path) -> None:
    plain = write_data(folder / "again.csv", *SHAPES["1M rows"]).updated({"protected": ("age:25", "sex")})
    rows = (
        (name, *(f"{each:.2f}" for each in time_again(plain.updated(further), folder / f"{name}.csv")))
        for name, further in FURTHER.items()
    )
    print_table(("Seconds on 1M rows, with", "first run", *CHANGES, "the same with nothing kept"), rows)


def main() -> None:
    collect_seldom()
    tables = {"start": first_screen, "steps": steps, "again": again}
    with tempfile.TemporaryDirectory() as name:
        os.environ |= {"XDG_STATE_HOME": name, "TERM": "xterm", "COLUMNS": "80", "LINES": "24"}
        for table in [tables[each] for each in sys.argv[1:] or tables]:
            table(Path(name))


if __name__ == "__main__":
    main()
