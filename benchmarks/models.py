"""Model audits against the same Fairlearn and shap calls made plainly, and their time and memory as a whole.

The plain calls get the same classifier and the libraries' defaults; Fairlearn's rows are already encoded.
Its calls are timed in a process of their own, which nothing of ours has tuned.

Usage: models.py [wide] [libraries] [whole]. `wide` is a tree on 10,000 synthetic rows of 200 columns.
"""

import json
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from unittest.mock import patch

import numpy as np
import pandas as pd
import shap
from fairlearn.postprocessing import ThresholdOptimizer
from fairlearn.reductions import ExponentiatedGradient
from harness import AUDIT_TUI, PUBLIC, ROOT, WORK, print_table, process, timed
from sklearn.base import clone

from audit_core import open_models
from audit_core.models.explanations.shapley import Shapley
from audit_core.models.mitigation import results, thresholds
from audit_core.models.mitigation.methods import MOMENTS, reweigh
from audit_core.models.mitigation.thresholds import CONSTRAINTS
from audit_core.models.threads import alone
from audit_core.progress import quiet

CREDIT = PUBLIC / "UCI_Credit_Card.csv"
OPTIONS = {"protected": "SEX", "label": "default.payment.next.month", "favourable": "0"}


def plain_table(classifier, rows, label, groups, split, constraint):
    """Each variant's chances on the test rows."""
    training, _, test = split
    known = (rows[training], label[training])
    chances = {}
    for name, moment in MOMENTS.items():
        reduction = ExponentiatedGradient(clone(classifier), moment())
        chances[name] = reduction.fit(*known, sensitive_features=groups[training])._pmf_predict(rows[test])[:, 1]
    for each in CONSTRAINTS:
        optimizer = ThresholdOptimizer(estimator=classifier, constraints=each, prefit=True)
        optimizer.fit(*known, sensitive_features=groups[training])
        if each == constraint:
            chances["threshold_optimizer"] = optimizer._pmf_predict(rows[test], sensitive_features=groups[test])[:, 1]
    weights = reweigh(label[training], groups[training])
    chances["reweighing"] = clone(classifier).fit(*known, sample_weight=weights).predict(rows[test])
    return chances


def processor_timed(function):
    started = time.process_time()
    result = function()
    return time.process_time() - started, result


def timed_plain_table(*arguments):
    warnings.filterwarnings("ignore", module="fairlearn")
    return processor_timed(lambda: plain_table(*arguments))


def mitigation(title, model, apart):
    def ours():
        variants, test = results.fit_variants(model, quiet)["SEX"], model.split.test
        chances = {
            name: each.outputs(model.rows[test], model.groups("SEX")[test]).chance for name, each in variants.items()
        }
        return chances, variants["threshold_optimizer"].classifier.constraint

    seconds, (chances, constraint) = processor_timed(ours)
    data = model.encode(model.rows), model.label.astype(int), model.groups("SEX"), model.split
    plainly, expected = apart.submit(timed_plain_table, model.classifier, *data, constraint).result()
    gap = max(np.abs(chances[name] - expected[name]).max() for name in expected)
    return compared(f"Mitigation, {title}, in processor time", seconds, plainly, gap)


def every_cut(scores, _):
    distinct, place = np.unique(scores, return_inverse=True)
    return (distinct[:-1] + distinct[1:]) / 2, place


def convex_hull(model):
    """The threshold optimizer alone, given the cuts on the ROC curve's hull and then every cut."""

    def chances():
        best, test = thresholds.best_thresholds(model, "SEX"), model.split.test
        return best.outputs(model.rows[test], model.groups("SEX")[test]).chance

    seconds, found = alone(lambda: timed(chances, 5), "", quiet)
    with patch.object(thresholds, "_hull_bands", every_cut):
        plainly, expected = alone(lambda: timed(chances, 5), "", quiet)
    title = f"Threshold optimizer, {model.name}, with and without the convex hull"
    return compared(title, seconds, plainly, np.abs(found - expected).max())


def explanations(model):
    rows = model.rows[model.unseen[:500]]

    frame, background = map(model.space.frame, (rows, model.rows[model.split.training[:1000]]))
    repeats = 1 if model.name == "forest" else 15

    def plain():
        encoded = model.read(frame)
        if model.name == "logistic":
            typical = model.read(background)
            masker = shap.maskers.Independent(typical, max_samples=len(typical))
            return shap.LinearExplainer(model.classifier, masker).shap_values(encoded)
        return shap.TreeExplainer(model.classifier).shap_values(encoded)[:, :, 1]

    seconds, found = alone(lambda: timed(lambda: Shapley(model, True).explain(rows), repeats), "", quiet)
    plainly, expected = timed(plain, repeats)
    # Every column of this data is a number, so each encoded column is one feature.
    gap = np.abs(found.values[:, model.encode.owners] - expected).max()
    return compared(f"Shapley values of 500 rows, {model.name}", seconds, plainly, gap)


def compared(title, seconds, plainly, gap):
    if gap > 1e-6:
        raise SystemExit(f"{title}: the answers differ by {gap}")
    return title, f"{seconds:.3g} s", f"{plainly:.3g} s", f"{plainly / seconds:.2f}x", f"{gap:.0e}"


def wide():
    random, size = np.random.default_rng(0), 10_000
    sex = random.choice(["F", "M"], size)
    frame = pd.DataFrame(random.normal(size=(size, 200)).round(3)).add_prefix("x")
    merit = 0.6 * frame.iloc[:, :5].sum(axis=1) + random.logistic(size=size) + 0.8 * (sex == "M")
    frame = pd.concat([frame, pd.DataFrame({"SEX": sex, "repaid": (merit > 0) * 1})], axis=1)
    with (
        open_models(frame, protected="SEX", label="repaid", favourable=1, model="tree") as bench,
        ProcessPoolExecutor(1, get_context("spawn")) as apart,
    ):
        yield mitigation("tree", bench.model(), apart)


def against_the_libraries():
    with (
        open_models(CREDIT, **OPTIONS, model=["tree", "logistic", "forest"]) as bench,
        ProcessPoolExecutor(1, get_context("spawn")) as apart,
    ):
        tree, logistic, _ = bench.models.values()
        yield mitigation("tree", tree, apart)
        penalty = "L1" if logistic.classifier.l1_ratio else "L2"
        yield mitigation(f"logistic as chosen on the validation rows ({penalty})", logistic, apart)
        yield convex_hull(logistic)
        yield from map(explanations, bench.models.values())


def whole_runs():
    spec = ["--spec", ROOT / "examples" / "german-credit-study.yaml", PUBLIC / "german.data"]
    million = WORK / "credit-1m.csv"
    if not million.exists():
        WORK.mkdir(exist_ok=True)
        rows = pd.read_csv(CREDIT).drop(columns="ID").sample(1_000_000, replace=True, random_state=0)
        rows.to_csv(million, index=False)
    options = [word for name, value in OPTIONS.items() for word in (f"--{name}", value)]
    for title, words in (
        ("German Credit, tree, --with all", [*spec, "--model", "tree", "--with", "all"]),
        ("German Credit, the whole study with five models", spec),
        ("1M resampled credit default rows, tree, --with all", [million, *options, "--with", "all"]),
    ):
        run = process([*AUDIT_TUI, "run", *words, "--format", "json"])
        rows_used = json.loads(run.output)["run"]["rows:tree"].partition(":")[0]
        yield title, f"{run.seconds:.1f} s", f"{run.megabytes:,.0f} MB", rows_used


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="fairlearn")
    wanted = sys.argv[1:] or ("wide", "libraries", "whole")
    columns = ("audit-tui", "plain calls", "speed-up", "largest difference")
    if "wide" in wanted:
        print_table(("10,000 synthetic rows of 200 columns", *columns), wide())
    if "libraries" in wanted:
        print_table(("Credit default data", *columns), against_the_libraries())
    if "whole" in wanted:
        print_table(("Run", "time", "peak memory", "the models' rows"), whole_runs())
