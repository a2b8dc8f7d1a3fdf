"""The full study on the credit default data, in the paper's order, against a plain loop of SMOTE and scikit-learn.

By default the plain loop makes 2 of the 100 seeds of every permutation, and its time is scaled up.
With --all it makes all 2,500 runs, which takes many minutes.
"""

import argparse
import json
from itertools import combinations

import numpy as np
import pandas as pd
from harness import AUDIT_TUI, PUBLIC, print_table, process, timed
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from audit_core.study.shapes import GAPS, SHAPES, plan, sizes

DATA = PUBLIC / "UCI_Credit_Card.csv"
LABEL = "default.payment.next.month"
OPTIONS = ["--protected", "EDUCATION", "--group", "EDUCATION:unknown=5,6", "--group", "EDUCATION:NA=0"]
CLASSES = (1, 2, 3, 4, 0, 5)
"""The codes in the order in which the study deals shapes to their groups: by name."""
SEEDS = 100


def smote(rows, size, random):
    """One class at a new size. The label is the last column."""
    if size <= len(rows):
        return random.permutation(rows)[:size]
    near = NearestNeighbors(n_neighbors=5).fit(rows[:, :-1]).kneighbors(return_distance=False)
    first = random.integers(len(rows), size=size - len(rows))
    one, other = rows[first], rows[near[first, random.integers(5, size=len(first))]]
    made = one + random.random((len(first), 1)) * (other - one)
    made[:, -1] = np.where(random.random(len(first)) < 0.5, one[:, -1], other[:, -1])
    return np.vstack([rows, made])


def plain_run(classes, arrangement, seed):
    random = np.random.default_rng([seed, *arrangement.weights])
    wanted = sizes(arrangement.weights, sum(map(len, classes)))
    rows = np.vstack([smote(each, size, random) for each, size in zip(classes, wanted, strict=True)])
    group = np.repeat(range(len(classes)), wanted)
    features = np.hstack([rows[:, :-1], np.eye(len(classes))[group]])
    x, x_test, y, y_test, _, group = train_test_split(features, rows[:, -1], group, test_size=0.3, random_state=seed)
    decision = pd.Series(LogisticRegression().fit(x, y).predict(x_test))
    among = (y_test >= 0, y_test == 1, y_test == 0)
    rates = (decision[chosen].groupby(group[chosen]).mean() for chosen in among)
    return [np.mean([abs(a - b) for a, b in combinations(each, 2)]) for each in rates]


def plain_loop(seeds):
    """The gaps: arrangements by seeds by gaps."""
    frame = pd.read_csv(DATA)
    codes, label = frame.pop("EDUCATION").replace(6, 5), frame.pop(LABEL)
    rows = np.column_stack([StandardScaler().fit_transform(frame.drop(columns="ID")), label])
    classes = [rows[codes == code] for code in CLASSES]
    return np.array([[plain_run(classes, each, seed) for seed in range(seeds)] for each in plan(6, 6, SEEDS, 0)])


def check_agreement(plain, measurements):
    """The two draw different random numbers, so each shape's means must agree within four standard errors."""
    means = {(m["variant"], m["metric"]): m["value"] for m in measurements if m["item"] == "mean"}
    shapes = np.array([each.shape for each in plan(6, 6, SEEDS, 0)])
    noise = np.sqrt(plain.var(axis=1, ddof=1).mean(axis=0))
    for shape in SHAPES:
        own = plain[shapes == shape].reshape(-1, len(GAPS))
        errors = noise * np.sqrt((1 + plain.shape[1] / SEEDS) / len(own))
        for gap, mean, error in zip(GAPS, own.mean(axis=0), errors, strict=True):
            assert abs(means[shape, gap] - mean) < 4 * error, (shape, gap, means[shape, gap], mean)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="make all 2,500 runs of the plain loop")
    seeds = SEEDS if parser.parse_args().all else 2
    ours = process(
        [*AUDIT_TUI, "study", DATA, *OPTIONS, "--label", LABEL, "--adverse", 1, "--resample-first", "--format", "json"]
    )
    seconds, plain = timed(lambda: plain_loop(seeds))
    check_agreement(plain, json.loads(ours.output)["measurements"])
    whole = seconds * SEEDS / seeds
    how = "" if seeds == SEEDS else f", scaled up from {len(plain) * seeds} evenly spread runs in {seconds:.1f} s"
    print_table(
        ("2,500 runs on 30,000 rows", "seconds", "times as fast", "peak MB"),
        [
            (f"plain loop of SMOTE and scikit-learn{how}", f"{whole:.0f}", 1, ""),
            (
                "audit-tui study, whole command",
                f"{ours.seconds:.1f}",
                f"{whole / ours.seconds:.1f}",
                f"{ours.megabytes:.0f}",
            ),
        ],
    )
    print("The mean gaps of every shape agree within four standard errors.")


if __name__ == "__main__":
    main()
