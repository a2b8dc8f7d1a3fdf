"""Consistency against scikit-learn and AIF360, intervals against Fairlearn, and proxies and slices on a million rows.

Usage: rows.py [consistency] [aif360] [intervals] [million] [DRAWS]. AIF360 is installed into an environment of its own
on the first run. Fairlearn is timed on 5 bootstrap draws, or DRAWS, and scaled to 100.
"""

import json
import subprocess
import sys
import time
import venv
from itertools import chain

import numpy as np
import pandas as pd
from fairlearn import metrics as fairlearn
from harness import AUDIT_TUI, PUBLIC, WORK, print_table, process, timed
from sklearn.metrics import accuracy_score, precision_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler
from slices import OPTIONS, applicants

from audit_core import audit
from audit_core.checks import consistency

CREDIT, LABEL = PUBLIC / "UCI_Credit_Card.csv", "default.payment.next.month"
AIF360 = f"""
import json, logging, sys, time
logging.disable(logging.WARNING)
import pandas as pd
from aif360.datasets import BinaryLabelDataset
from aif360.metrics import BinaryLabelDatasetMetric
frame = pd.read_csv(sys.argv[1]).drop(columns="ID")
data = BinaryLabelDataset(df=frame, label_names=["{LABEL}"], protected_attribute_names=["SEX"])
metric = BinaryLabelDatasetMetric(data)
start = time.perf_counter()
value = float(metric.consistency()[0])
print(json.dumps([time.perf_counter() - start, value]))
"""
RATES = {
    "selection_rate": fairlearn.selection_rate,
    "tpr": fairlearn.true_positive_rate,
    "fpr": fairlearn.false_positive_rate,
    "fnr": fairlearn.false_negative_rate,
    "accuracy": accuracy_score,
    "precision": precision_score,
}


def compared(task, peer, theirs, ours):
    return task, peer, f"{theirs:.2f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}x"


def aif360_python():
    python = WORK / "aif360" / "bin" / "python"
    if not python.exists():
        venv.create(WORK / "aif360", with_pip=True)
    subprocess.run([python, "-m", "pip", "install", "--quiet", "aif360==0.6.1"], check=True, stdout=sys.stderr)
    return python


def against_aif360():
    peer = process([aif360_python(), "-c", AIF360, CREDIT])
    theirs, expected = json.loads(peer.output)
    frame = pd.read_csv(CREDIT).drop(columns="ID")
    label, points = frame.pop(LABEL).to_numpy(float), np.ascontiguousarray(frame.to_numpy(float))
    ours, value = timed(lambda: consistency.unscaled(points, label), 3)
    assert abs(value - expected) < 1e-12, (value, expected)
    yield compared("Consistency of 30,000 rows, the call alone", "AIF360", theirs, ours)
    options = ["--protected", "SEX", "--label", LABEL, "--adverse", "1", "--with", "consistency", "--format", "json"]
    run = process([*AUDIT_TUI, "run", CREDIT, *options])
    [figure] = [m for m in json.loads(run.output)["measurements"] if m["variant"] == "unscaled"]
    assert abs(figure["value"] - expected) < 1e-12, (figure, expected)
    yield compared("The same as a process; ours adds the standardised value", "AIF360", peer.seconds, run.seconds)


def against_fairlearn(draws):
    frame = applicants(100_000, 0)

    def theirs(**bootstrap):
        columns = {"y_true": frame.repaid, "y_pred": frame.approved, "sensitive_features": frame[["sex", "origin"]]}
        return fairlearn.MetricFrame(metrics=RATES, **columns, **bootstrap)

    plain, _ = timed(theirs)
    seconds, peer = timed(lambda: theirs(n_boot=draws, ci_quantiles=[0.025, 0.975], random_state=0))
    ours, result = timed(lambda: audit(frame, **OPTIONS), 3)
    for (sex, origin), rates in peer.by_group.iterrows():
        for metric, expected in rates.items():
            figure = result.get(metric, dimension="fairness", attribute="sex & origin", group=f"{sex} & {origin}")
            assert abs(figure.value - expected) < 1e-12 and figure.low < expected < figure.high, figure
    name = f"Fairlearn, {len(RATES)} metrics, 100 draws" + f" (scaled from {draws})" * (draws != 100)
    yield compared("All metrics with intervals, 100,000 rows", name, plain + (seconds - plain) * 100 / draws, ours)


def million_rows():
    path = WORK / "synthetic-applicants-1m.csv"
    if not path.exists():
        frame, chance = applicants(1_000_000, 0), np.random.default_rng(1)
        frame["job"] = chance.integers(0, 6, len(frame)) + 3 * (frame.sex == "F")
        frame = frame.assign(**{f"x{number}": chance.normal(size=len(frame)).round(3) for number in range(12)})
        inside = (frame.sex == "F") & (frame.region == "north") & (frame.channel == "web")
        frame.loc[inside & (chance.random(len(frame)) < 0.5), "approved"] = 0
        frame.to_csv(path, index=False, encoding="utf-8")
    options = ["--protected", "sex", "--protected", "origin", "--label", "repaid", "--prediction", "approved"]
    planted = {
        "proxies": "'job' can stand in for sex",
        "slices": "sex is 'F' and region is 'north' and channel is 'web'",
    }
    for check, expected in planted.items():
        run = process([*AUDIT_TUI, "run", path, *options, "--favourable", "1", "--with", check, "--format", "json"])
        assert expected in run.output, f"{check} missed what was planted"
        sample = json.loads(run.output)["run"][f"sample:{check}"].partition("random sample of ")[2].split()[0]
        yield f"run --with {check}", sample, f"{run.seconds:.1f} s", f"{run.megabytes:,.0f} MB"


def against_scikit_learn():
    """The whole audit of 100,000 rows, against a search of as many rows as it samples, standardised and not."""
    for numbers, categories in ((4, 0), (10, 0), (6, 6), (50, 0)):
        chance = np.random.default_rng(0)
        frame = pd.DataFrame(chance.normal(size=(100_000, numbers)).round(3)).add_prefix("x")
        frame = frame.assign(**{f"c{at}": chance.choice([*"abcde"], len(frame)) for at in range(categories)})
        frame["sex"] = chance.integers(2, size=len(frame))
        label = (frame.x0 + frame.x1 + chance.logistic(size=len(frame)) > 0).to_numpy(int)
        started = time.process_time()
        result = audit(frame.assign(y=label), protected="sex", label="y", favourable=1, checks="consistency")
        ours, started = time.process_time() - started, time.process_time()
        points, known = pd.get_dummies(frame).to_numpy(float)[: consistency.SAMPLE], label[: consistency.SAMPLE]
        for variant, each in (("", StandardScaler().fit_transform(points)), ("unscaled", points)):
            near = NearestNeighbors(n_neighbors=5).fit(each).kneighbors(each, return_distance=False)
            # The two draw different samples.
            expected = 1 - np.abs(known - known[near].mean(axis=1)).mean()
            assert abs(result.get("consistency", variant=variant).value - expected) < 0.01
        task = f"Consistency, 100,000 rows of {numbers} numbers and {categories} categories, in processor time"
        yield compared(task, "scikit-learn's NearestNeighbors", time.process_time() - started, ours)


if __name__ == "__main__":
    WORK.mkdir(exist_ok=True)
    draws = next((int(word) for word in sys.argv[1:] if word.isdecimal()), 5)
    cases = {"consistency": against_scikit_learn(), "aif360": against_aif360(), "intervals": against_fairlearn(draws)}
    wanted = [word for word in sys.argv[1:] if not word.isdecimal()] or [*cases, "million"]
    if chosen := [rows for name, rows in cases.items() if name in wanted]:
        print_table(("Task", "Peer", "Peer's time", "Ours", "Speed-up"), chain(*chosen))
    if "million" in wanted:
        columns = ("1,000,000 synthetic rows of 22 columns", "People sampled", "Time", "Peak memory")
        print_table(columns, million_rows())
