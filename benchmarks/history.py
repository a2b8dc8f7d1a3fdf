"""A history of 500 audits: opening, saving and comparing; then a saving process killed 200 times."""

import csv
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from harness import AUDIT_TUI, print_table, process, timed

from audit_core import checklists
from audit_core.demo import write_demo
from audit_core.history import History
from audit_core.result import Audit
from audit_core.runner import run
from audit_core.views.comparison import trend_views, views

AUDITS, KILLS = 500, 200

SAVER = """
import sys
from dataclasses import replace
from audit_core.history import History
from audit_core.result import Answer, Audit
history, template = History(sys.argv[1]), History(sys.argv[2]).latest()
while True:
    audit = replace(template, id=Audit().id, answers=())
    for answers in range(3):
        history.save(replace(audit, answers=tuple(Answer("own", str(n), "yes") for n in range(answers))))
        print(audit.id, answers, flush=True)
"""


def quarters(folder: Path) -> list[Audit]:
    """Three audits of synthetic data, each with all 73 answers."""
    audits = []
    for ago in range(3):
        audit = run(replace(write_demo(folder, ago), checks=(), score=""))
        for name in checklists.BUILT_IN:
            answers = {question.id: "partly" for question in checklists.load(name).questions}
            audit = checklists.assess(name, answers, audit)
        audits.append(audit)
    return audits


def speed(folder: Path, templates: list[Audit]) -> Iterator[tuple[str, str, str]]:
    path = folder / "history.csv"
    history = History(path)
    for number in range(AUDITS):
        history.save(audit := replace(templates[number % 3], id=f"a{number:010}"))
    del history
    print(f"{AUDITS} audits of {len(audit.measurements):,} measurements, {path.stat().st_size / 1e6:.0f} MB")

    def scan_rows() -> int:
        with path.open(encoding="utf-8", newline="") as file:
            return sum(1 for _ in csv.reader(file))

    def open_and_list() -> History:
        opened = History(path)
        assert len([saved.summary for saved in opened.listing()]) == AUDITS
        opened.last_saved()
        return opened

    plain, _ = timed(scan_rows, 3)
    yield "One pass with Python's csv module", f"{plain:.3f}", "1"

    def row(step: str, seconds: float) -> tuple[str, str, str]:
        return step, f"{seconds:.3f}", f"{seconds / plain:.3f}"

    seconds, history = timed(open_and_list, 5)
    assert history.last_saved() == audit
    yield row("Open, list, and load the last audit", seconds)
    waits = []
    for question in checklists.load("agqc").questions:
        start = time.perf_counter()
        history.save(audit := checklists.assess("agqc", {question.id: "yes"}, audit))
        waits.append(time.perf_counter() - start)
    assert History(path).last_saved() == audit
    yield row("Score and save an answer, slowest of 36", max(waits))
    listing = History(path).listing()
    yield row("Compare two audits", timed(lambda: views(listing[-2].audit, listing[-1].audit))[0])
    yield row("Trends over all audits", timed(lambda: trend_views([saved.audit for saved in listing]))[0])
    words = [*AUDIT_TUI, *templates[0].settings.command().split()[1:], "--format", "csv"]
    yield row("`run`, whole process", process(words, 3).seconds)
    yield row("`run --history`, whole process", process([*words, "--history", path], 3).seconds)
    yield row("`compare`, whole process", process([*AUDIT_TUI, "compare", path], 3).seconds)


def kills(folder: Path, template: Audit) -> tuple[int, int, int]:
    """How many saves were confirmed, how many of those are lost, and how many kills tore a save."""
    History(source := folder / "template.csv").save(template)
    chance, confirmed, lost, torn = random.Random(0), 0, 0, 0
    for batch in range(KILLS // 20):
        path, promised = folder / f"killed-{batch}.csv", {}
        for _ in range(20):
            saver = subprocess.Popen([sys.executable, "-c", SAVER, path, source], stdout=subprocess.PIPE, text=True)
            assert saver.stdout
            first = saver.stdout.readline()
            # Half of the kills come at the moment when the file grows, to land inside a write.
            if chance.random() < 0.5:
                time.sleep(chance.uniform(0, 0.03))
            else:
                size = path.stat().st_size
                while path.stat().st_size < size + 5_000:
                    pass
            saver.kill()
            lines = [line.split() for line in [first, *saver.stdout] if line.endswith("\n")]
            saver.wait()
            confirmed += len(lines)
            promised |= {audit_id: int(answers) for audit_id, answers in lines}
            (history := History(path)).listing()
            torn += bool(history.notes)
        found = {audit.id: audit for audit in History(path).audits()}
        assert all(audit.measurements == template.measurements for audit in found.values())
        lost += sum(key not in found or len(found[key].answers) < answers for key, answers in promised.items())
    return confirmed, lost, torn


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        templates = quarters(Path(scratch))
        print_table(("Step", "Seconds", "Ratio"), list(speed(Path(scratch), templates)))
        confirmed, lost, torn = kills(Path(scratch), templates[0])
        print(f"{KILLS} kills, {torn} of them inside a write: {lost} of {confirmed:,} confirmed saves lost.")
        sys.exit(bool(lost))
