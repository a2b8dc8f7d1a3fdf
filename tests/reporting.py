"""Small audits to report on."""

import csv
import pickle
from dataclasses import replace

import support
from audit_core import audit
from audit_core.checklists import load, with_answers
from audit_core.export import pages
from audit_core.export.documents import document
from audit_core.export.selection import Selection
from audit_core.result import Answer, Audit


def once(make):
    """`make` writes a file at a path and audits it. Asked the same again, this gives the file and a fresh copy."""
    done = {}

    def made_once(path, *arguments, **options):
        if (key := pickle.dumps((path.name, arguments, options))) not in done:
            done[key] = make(path, *arguments, **options), path.read_bytes()
        (result, content), fresh = done[key], Audit()
        path.write_bytes(content)
        return replace(result, id=fresh.id, created=fresh.created, settings=replace(result.settings, data=[path]))

    return made_once


counted_audit = once(support.counted_audit)


@once
def audited(path, header, rows, **options):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])
    return audit(path, **options)


def loans(folder, name="loans", column="region", **groups):
    """Each group is given as (approved, people)."""
    rows = [(group, "yes" if at < yes else "no") for group, (yes, people) in groups.items() for at in range(people)]
    options = {"protected": [column], "prediction": "approved", "favourable": "yes"}
    return audited(folder / f"{name}.csv", (column, "approved"), rows, **options)


def risk(folder, **options):
    """A score that is about as precise for both groups, whose base rates are 60% and 30%."""
    cells = {"East": (480, 120, 160, 240), "West": (150, 150, 70, 630)}
    outcomes = ((1, 1), (1, 0), (0, 1), (0, 0))
    rows = [(g, *each) for g, own in cells.items() for each, n in zip(outcomes, own, strict=True) for _ in range(n)]
    settings = {"protected": ["side"], "label": "again", "prediction": "high", "adverse": "1"}
    return audited(folder / "risk.csv", ("side", "again", "high"), rows, **settings | options)


def answered(result):
    for name in ("dataset", "system", "agqc"):
        asked = load(name)
        answers = [Answer(name, each.id, "no" if at % 4 == 3 else "yes") for at, each in enumerate(asked.questions)]
        result = with_answers(result, asked, answers)
    return result


def problem_of(result, group):
    return next(problem for problem in result.problems if problem.group == group)


def made(result, template="audit", earlier=None, smallest=5):
    return document(Selection(result, earlier=earlier), template, smallest)


def chapters(report):
    """The Markdown of each chapter, by its title."""
    parts = pages.markdown(report).split("\n## ")[1:]
    return dict(part.split("\n", 1) for part in parts)
