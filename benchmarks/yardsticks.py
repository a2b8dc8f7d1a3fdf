"""Each check of models, rows and text against the plainest code that does its core work, in seconds of processor time.

Usage: yardsticks.py [small | large] [CASE ...]. The data is synthetic: 12 numbers, 6 categories, a group and a label.
All read the same CSV. Python and the yardstick have their libraries loaded; the command is a whole process.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import cache, partial
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import catboost
import joblib
import lightgbm
import numpy as np
import pandas as pd
import xgboost
from harness import AUDIT_TUI, print_table
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.model_selection import cross_val_score
from threadpoolctl import threadpool_limits

import audit_core

SIZES = {"small": 2_000, "large": 50_000}
ROLES = {"protected": "origin", "label": "repaid", "favourable": "1"}
NUMBERS = [f"x{at}" for at in range(12)]
SCRIPT = """
import csv, sys
for row in csv.DictReader(sys.stdin):
    print(int(float(row["x0"]) + float(row["x1"]) - 0.3 * (row["origin"] == "C") > 0))
"""


class Case(NamedTuple):
    options: dict[str, Any]
    yardstick: str
    plain: Callable[[], Any]
    command: str = "run"


def applicants(size):
    random = np.random.default_rng(size)
    frame = pd.DataFrame(random.standard_t(5, (size, len(NUMBERS))).round(3), columns=NUMBERS)
    for at, levels in enumerate((2, 3, 5, 8, 12, 20)):
        frame[f"c{at}"] = random.choice([f"v{each}" for each in range(levels)], size)
    frame["origin"] = random.choice([*"ABCD"], size, p=[0.5, 0.25, 0.15, 0.1])
    frame["x2"] += (behind := frame.origin == "C") * 2
    merit = frame.x0 + frame.x1 * (frame.c1 != "v0") - 0.7 * behind + random.logistic(size=size)
    return frame.assign(repaid=(merit > 0) * 1)


def articles(size):
    random = np.random.default_rng(size)
    words = np.array(["".join(each) for each in random.choice([*"abcdefghijklmnop"], (20_000, 6))])
    events = random.integers(30, size=size)
    common, topical = random.zipf(1.3, (size, 90)) % 15_000, 15_000 + 100 * events[:, None]
    drawn = np.hstack([common, topical + random.integers(100, size=(size, 30))])
    texts = [". ".join(map(" ".join, each.reshape(-1, 15))) for each in words[random.permuted(drawn, axis=1)]]
    return pd.DataFrame(
        {"outlet": random.choice([f"paper {n}" for n in range(12)], size), "event": events, "text": texts}
    )


def cases(folder, size):
    data = folder / "applicants.csv"
    applicants(size).to_csv(data, index=False)

    def read():
        frame = pd.read_csv(data)
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("str"), "category"))
        return frame, frame.pop("repaid")

    rows, label = (each[:5000] for each in read())
    texts = list(rows.select_dtypes("category"))

    @cache
    def saved(name):
        path = folder / name
        if name == "lightgbm.txt":
            lightgbm.LGBMClassifier(n_jobs=1, verbose=-1).fit(rows, label).booster_.save_model(path)
        elif name == "xgboost.json":
            xgboost.XGBClassifier(n_jobs=1, enable_categorical=True).fit(rows, label).save_model(path)
        elif name == "catboost.cbm":
            model = catboost.CatBoostClassifier(100, verbose=0, thread_count=1, allow_writing_files=False)
            model.fit(rows, label, cat_features=texts).save_model(path)
        else:
            joblib.dump(HistGradientBoostingRegressor(early_stopping=False).fit(rows[NUMBERS], label), path)
        return path

    def scorer(name):
        if name == "lightgbm.txt":
            return partial(lightgbm.Booster(model_file=saved(name)).predict, num_threads=1)
        if name == "regressor.joblib":
            model = joblib.load(saved(name))
            return lambda frame: model.predict(frame[NUMBERS])
        model = xgboost.XGBClassifier(n_jobs=1) if name == "xgboost.json" else catboost.CatBoostClassifier()
        model.load_model(saved(name))
        return model.predict

    def rates(name, changed=()):
        frame, predict = read()[0], scorer(name)
        versions = (frame, *(frame.assign(origin=pd.Series(each, frame.index, frame.origin.dtype)) for each in changed))
        return [pd.Series(predict(each) > 0.5).groupby(frame.origin).mean() for each in versions]

    def own(name, yardstick="predict, and a mean by group", plain=None, **more):
        return Case({"data": data, **ROLES, "model": saved(name), **more}, yardstick, plain or partial(rates, name))

    def command():
        (script := folder / "score.py").write_text(SCRIPT, encoding="utf-8")

        def plain():
            given = read()[0].to_csv(index=False)
            subprocess.run([sys.executable, script], input=given, text=True, capture_output=True, check=True)

        return Case({"data": data, **ROLES, "model_command": f"{sys.executable} {script}"}, "the script, once", plain)

    def refits():
        frame, target = (each[: size * 7 // 10] for each in read())
        for name in NUMBERS[:5]:
            lightgbm.LGBMClassifier(n_jobs=1, verbose=-1).fit(frame.drop(columns=name), target)

    def guesses():
        frame = read()[0]
        groups = frame.pop("origin")
        for group in groups.cat.categories:
            cross_val_score(
                HistGradientBoostingClassifier(max_iter=30), frame, groups == group, cv=3, scoring="roc_auc"
            )

    def pairs():
        frame, target = read()
        frame = frame.assign(**{name: pd.qcut(frame[name], 10) for name in NUMBERS})
        for names in combinations(frame.columns.drop("origin"), 2):
            target.groupby([frame[name] for name in (*names, "origin")]).mean()

    def fits():
        frame, target = read()
        encoded = pd.get_dummies(frame).to_numpy(float)
        for seed in range(20):
            drawn = np.random.default_rng(seed).integers(size, size=size * 7 // 10)
            LogisticRegression().fit(encoded[drawn], target.to_numpy()[drawn]).predict(encoded[: size * 3 // 10])

    def sources():
        articles(size // 5).to_csv(path := folder / "articles.csv", index=False)

        def plain():
            frame = pd.read_csv(path)
            vectors = TfidfVectorizer().fit_transform(frame.text)
            for _, event in frame.groupby("event"):
                cosine_similarity(np.vstack([vectors[own.index].mean(axis=0).A for _, own in event.groupby("outlet")]))

        options = {"data": path, "outlet": "outlet", "event": "event", "text": "text"}
        return Case(options, "TF-IDF and cosines, with no test; a fifth of the rows", plain, "sources")

    def contributions():
        return scorer("lightgbm.txt")(read()[0][:500], pred_contrib=True)

    booster, roles = "lightgbm.txt", {"data": data, **ROLES}
    return {
        "lightgbm": partial(own, booster),
        "xgboost": partial(own, "xgboost.json"),
        "catboost": partial(own, "catboost.cbm"),
        "regressor": partial(own, "regressor.joblib", trust_model=True, model_threshold="0.5"),
        "command": command,
        "flips": partial(own, booster, "predict for each group", partial(rates, booster, "ABCD"), checks="flips"),
        "treeshap": partial(own, booster, "pred_contrib of 500 rows", contributions, checks="explanations"),
        "alternatives": partial(own, booster, "5 fits, where it tries 50", refits, checks="alternatives"),
        "proxies": partial(Case, roles | {"checks": "proxies"}, "cross-validated boosting, 30 rounds", guesses),
        "slices": partial(Case, roles | {"checks": "slices"}, "a mean by group and each pair of columns", pairs),
        "study": partial(Case, roles | {"seeds": 2, "permutations": "2"}, "20 fits on resampled rows", fits, "study"),
        "sources": sources,
    }


def processor_seconds(work):
    def used():
        return time.process_time() + sum(os.times()[2:4])

    started = used()
    work()
    return used() - started


def in_python(case):
    function = {"run": audit_core.audit, "study": audit_core.audit_study, "sources": audit_core.audit_sources}
    options = dict(case.options)
    function[case.command](options.pop("data"), **options)


def words_of(case):
    options = dict(case.options)
    words = [case.command, options.pop("data"), "--format", "json"]
    for name, value in options.items():
        words += ["--with" if name == "checks" else f"--{name.replace('_', '-')}", *([] if value is True else [value])]
    return list(map(str, words))


def measured(sizes, names):
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for name, make in cases(Path(folder), size).items():
                if names and name not in names:
                    continue
                with threadpool_limits(1):
                    case = make()
                    plain = processor_seconds(case.plain)
                if size == sizes[0]:
                    in_python(case)  # Loads what it needs.
                ours = processor_seconds(partial(in_python, case))
                run = partial(subprocess.run, [*AUDIT_TUI, *words_of(case)], stdout=subprocess.DEVNULL, check=True)
                times = (f"{each:.2f}" for each in (processor_seconds(run), ours, plain))
                yield name, f"{size:,}", *times, f"{ours / plain:.1f}x", case.yardstick


if __name__ == "__main__":
    given = set(sys.argv[1:])
    chosen = [size for name, size in SIZES.items() if name in given] or list(SIZES.values())
    columns = ("Case", "Rows", "Command", "Python", "Yardstick", "Python takes", "The yardstick reads the file, then")
    print_table(columns, measured(chosen, given - set(SIZES)))
