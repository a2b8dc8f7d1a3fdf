"""An audit that reuses earlier work gives exactly what a fresh one does, and redoes only what has changed.

AUDIT_TUI_SERIES_SEEDS=1-20 tries other series of changes than the usual ones.
"""

import os
import random
import sys

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.tree import DecisionTreeClassifier

from audit_core import open_models
from audit_core.errors import InputError
from audit_core.readers.workspace import Workspace
from audit_core.reuse import KeptWork, reusable
from audit_core.runner import run
from audit_core.settings import Settings
from audit_tui.jobs.auditing import AuditSeries

FIRST, LAST = map(int, os.environ.get("AUDIT_TUI_SERIES_SEEDS", "0-0").split("-"))
ROW_CHECKS = ("proxies", "consistency", "slices")


def write_people(path, seed):
    """Synthetic, with fewer approvals for women and the young."""
    chance = np.random.default_rng(seed)
    age, sex, income = chance.integers(18, 70, 600), chance.choice(["F", "M"], 600), chance.normal(size=600).round(1)
    repaid = income + (age > 30) + (sex == "M") + chance.normal(size=600) > 1
    approved = income + (age > 30) + (sex == "M") > 1
    job = np.where(chance.random(600) < 0.6, np.where(sex == "F", "care", "trade"), "office")
    columns = {"age": age, "sex": sex, "income": income, "job": job, "repaid": repaid * 1, "approved": approved * 1}
    pd.DataFrame(columns).to_csv(path, index=False)


def write_model(folder, depth):
    rows = pd.read_csv(folder / "people.csv")
    tree = DecisionTreeClassifier(max_depth=depth, random_state=0).fit(rows[["age", "income"]], rows.repaid)
    skops.io.dump(tree, folder / "own.skops")


@pytest.fixture
def settings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_people(tmp_path / "people.csv", 0)
    write_people(tmp_path / "earlier.csv", 1)
    write_model(tmp_path, 2)
    roles = {"protected": ("age:30", "sex"), "label": "repaid", "prediction": "approved", "favourable": "1"}
    return Settings(data=("people.csv",), model=("tree",), attack_queries=50, other_decisions=True, **roles)


@pytest.fixture
def again(tmp_path):
    series = AuditSeries(KeptWork())
    yield lambda settings: series.run(settings, False, tmp_path / "last.csv")
    series.close()


def outcome(audit, settings):
    try:
        found = audit(settings)
    except InputError as error:
        return str(error)
    return repr([found.settings, found.measurements, found.findings, found.facts, found.attributes])


CHOICES = {
    "protected": [("age:30", "sex"), ("age:40", "sex"), ("sex",), ("job", "age:30,50")],
    "impact_band": [0.8, 0.5],
    "error_band": [0.8, 0.4],
    "confidence": [0.95, 0.8],
    "reference": [(), "sex=F"],
    "seed": [0, 1],
    "exclude": [(), "income"],
    "missing": [(), "office", "age=20"],
    "where": [(), "income>-1"],
    "favourable": ["1", "0"],
    "adverse": ["1", "0"],
    "column_name": [(), "sex=gender", "income=pay"],
    "outcome_name": ["", "accepted"],
    "model_rows": [50_000, 400],
    "tree_depth": [5, 2],
    "fixed": [(), "income"],
    "attack_distance": [0.5, 2],
    "train": ["", "earlier.csv"],
    "model_threshold": ["", "0.3"],
}


@pytest.mark.parametrize(
    ("model", "checks", "steps"),
    [
        ("tree", ROW_CHECKS, 10),
        ("own.skops", ("flips", "explanations", "alternatives"), 6),
        ("tree", ("robustness",), 3),
    ],
)
@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
def test_any_series_of_changes_gives_what_a_fresh_run_gives(settings, again, tmp_path, model, checks, steps, seed):
    chance, settings = random.Random(f"{checks} {seed}"), settings.updated({"model": model, "checks": checks})
    names = [name for name in CHOICES if model != "tree" or name not in ("train", "model_threshold")]
    seen = {outcome(again, settings)}
    for name in chance.sample([*names, "the data", "the model's files"], steps):
        if name == "the data":
            write_people(tmp_path / "people.csv", 2)
        elif name == "the model's files":
            write_model(tmp_path, 3), write_people(tmp_path / "earlier.csv", 3)
        else:
            others = [each for each in CHOICES[name] if settings.updated({name: each}) != settings]
            settings = settings.updated({name: chance.choice(others)})
        seen.add(found := outcome(again, settings))
        assert found == outcome(run, settings), name
    assert len([each for each in seen if "Measurement" in each]) > steps / 2


@pytest.mark.parametrize("changed", ["people.csv", "own.skops", "earlier.csv"])
def test_a_changed_file_is_never_answered_from_the_old_one(settings, again, tmp_path, changed):
    options = {"model": "own.skops", "train": "earlier.csv", "checks": "proxies,alternatives", "protected": "sex"}
    before = outcome(again, settings := settings.updated(options))
    write_model(tmp_path, 4) if changed == "own.skops" else write_people(tmp_path / changed, 5)
    assert before != outcome(again, settings) == outcome(run, settings)


@reusable
def approvals(model):
    return model.decisions().sum()


def test_a_scoring_command_is_asked_again(settings, tmp_path):
    def approved_over(income):
        lines = f"import csv, sys\nfor row in csv.DictReader(sys.stdin): print(int(float(row['income']) > {income}))"
        (tmp_path / "score.py").write_text(lines, encoding="utf-8")
        with open_models(**settings.options() | {"model": (), "model_command": command}) as opened:
            return approvals(opened.model())

    command = f"{sys.executable} -SI score.py"
    with KeptWork().in_use():
        assert approved_over(0) > approved_over(1)


@pytest.fixture
def work(monkeypatch):
    """The costly steps that are really taken, by name, and each query of the file."""
    done, keep, rows = [], KeptWork.result, Workspace.rows

    def noting(self, function, arguments):
        def noted(**given):
            done.append(f"{function.__module__.rpartition('.')[2]}.{function.__name__}")
            return function(**given)

        noted.__module__, noted.__qualname__ = function.__module__, function.__qualname__
        return keep(self, noted, arguments)

    def querying(self, sql, *more):
        done.extend(["read"] * ("read_csv" in sql))
        return rows(self, sql, *more)

    monkeypatch.setattr(KeptWork, "result", noting)
    monkeypatch.setattr(Workspace, "rows", querying)
    return done


def test_only_what_has_changed_is_done_again(settings, again, work):
    def redone(**change):
        nonlocal settings
        work.clear()
        again(settings := settings.updated(change))
        return sorted(work)

    first = redone(protected="sex", checks=(*ROW_CHECKS, "explanations", "robustness", "mitigation", "alternatives"))
    assert {"read", "train._fitted", "search.search", "results.fit_variants", "tradeoffs.check"} < set(first)
    assert redone() == []
    assert redone(impact_band=0.6) == ["check._slices"]
    assert outcome(again, settings) == outcome(run, settings)
    redone(protected=("age:30", "sex"), checks=("proxies", "consistency"))
    assert redone(protected=("age:40", "sex")) == ["classifier.cross_validated"]
    assert redone(tree_depth=3) == ["train._fitted"]
