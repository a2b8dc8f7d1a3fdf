"""A history of 500 audits: opening, saving and comparing; then a saving process killed 200 times.

Arguments choose among speed and kills.
"""

import csv
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from harness import AUDIT_TUI, print_table, timed
from reports import command_seconds
from screens import until_painted

from audit_core import checklists
from audit_core.comparison.backlog import past
from audit_core.demo import write_demo
from audit_core.history import History, SavedAudit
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


def month(template: Audit, number: int) -> Audit:
    """With a date, a file name and a hash of its own, so that it is no trial run of another."""
    facts = (fact._replace(text=f"{number:064x}") if fact.key == "sha256" else fact for fact in template.provenance)
    created = f"{1980 + number // 12}-{number % 12 + 1:02}-01T00:00:00Z"
    settings = replace(template.settings, data=(f"month-{number}.csv",))
    return replace(template, id=f"a{number:010}", created=created, provenance=tuple(facts), settings=settings)


def speed(folder: Path, templates: list[Audit]) -> Iterator[tuple[str, str, str]]:
    path = folder / "history.csv"
    history = History(path)
    for number in range(AUDITS - 1):
        history.save(month(templates[number % 3], number))
    history.save(audit := templates[0])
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

    def afresh(work: Callable[[list[SavedAudit]], object]) -> float:
        """On a listing of which nothing has been parsed."""
        return statistics.median(timed(partial(work, History(path).listing()))[0] for _ in range(3))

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
    yield row("Compare two audits", afresh(lambda listing: views(listing[-2].audit, listing[-1].audit)))
    yield row("Find the baseline, and carry open problems", afresh(lambda listing: past(listing, audit)))
    yield row("Trends over all audits", afresh(trend_views))
    resumed = until_painted([*AUDIT_TUI, "--resume", str(path)], b"FLAGGED", folder, 3)
    yield row("`--resume`, up to the first problem on screen", resumed)
    (answers := folder / "answers.csv").write_text("id,answer\norigin,yes\n", encoding="utf-8")
    run_again = templates[0].settings.command().split()[1:]
    for name, words in {
        "`history`": ["history", path],
        "`compare`": ["compare", path],
        "`compare --trends`": ["compare", path, "--trends"],
        "`verify`": ["verify", path],
        "`report`": ["report", path, "--output", folder / "report.html"],
        "`checklist --history`": ["checklist", "dataset", "--answers", answers, "--history", path],
        "`run`": run_again,
        "`run --history`": [*run_again, "--history", path],
    }.items():
        yield row(f"{name}, whole process", command_seconds(*words, repeats=3))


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
        if "speed" in (chosen := sys.argv[1:] or ["speed", "kills"]):
            print_table(("Step", "Seconds", "Ratio"), list(speed(Path(scratch), templates)))
        if "kills" in chosen:
            confirmed, lost, torn = kills(Path(scratch), templates[0])
            print(f"{KILLS} kills, {torn} of them inside a write: {lost} of {confirmed:,} confirmed saves lost.")
            sys.exit(bool(lost))
