"""Each group's rates by another tool, as JSON: `python rates.py TOOL FILE`, in that tool's own environment.

Every tool does it the quickest way that its interface offers, and is asked for no interval, test or intersection.
"""

import json
import sys

PROTECTED = ["sex", "race", "age_band"]
LABEL, DECISION = "repaid", "approved"
METRICS = ("selection_rate", "tpr", "fpr")


def load(path):
    import pandas as pd

    columns = [*PROTECTED, LABEL, DECISION]
    if path.endswith(".parquet"):
        return pd.read_parquet(path, engine="pyarrow", columns=columns)
    return pd.read_csv(path, engine="pyarrow", usecols=columns)


def duckdb(path):
    import duckdb

    keys = ", ".join([*PROTECTED, LABEL, DECISION])
    reader = duckdb.read_parquet if path.endswith(".parquet") else duckdb.read_csv
    cells = reader(path).aggregate(f"{keys}, count(*)", keys).fetchall()
    for at, attribute in enumerate(PROTECTED):
        for group in {cell[at] for cell in cells}:
            n = {(label, decision): 0 for label in (0, 1) for decision in (0, 1)}
            for *groups, label, decision, rows in cells:
                n[label, decision] += rows * (groups[at] == group)
            selected = (n[1, 1] + n[0, 1]) / sum(n.values())
            yield attribute, group, selected, n[1, 1] / (n[1, 1] + n[1, 0]), n[0, 1] / (n[0, 1] + n[0, 0])


def fairbench(path):
    import fairbench as fb

    rows = load(path)
    labels, decisions = rows[LABEL].to_numpy(), rows[DECISION].to_numpy()
    for attribute in PROTECTED:
        # Masks, since `fb.categories` walks the rows in Python.
        masks = {group: (rows[attribute] == group).to_numpy() for group in rows[attribute].unique()}
        measures = [fb.measures.pr, fb.measures.tpr, fb.measures.tnr]
        found = fb.Sensitive(masks).assessment(measures, predictions=decisions, labels=labels)
        for group in masks:
            selected, tpr, tnr = (float(found[group][name]) for name in ("pr", "tpr", "tnr"))
            yield attribute, group, selected, tpr, 1 - tnr


def dalex(path):
    from dalex.fairness import GroupFairnessClassification

    rows = load(path)
    labels, decisions = rows[LABEL].to_numpy(), rows[DECISION].to_numpy()
    for attribute in PROTECTED:
        # Without an Explainer, which would want a model and every feature.
        groups = rows[attribute].to_numpy(str)
        found = GroupFairnessClassification(labels, decisions, groups, groups[0], "audit")
        for group, rates in found._subgroup_confusion_matrix_metrics_object.subgroup_confusion_matrix_metrics.items():
            yield attribute, group, rates["STP"], rates["TPR"], rates["FPR"]


def aequitas(path):
    from aequitas.group import Group

    rows = load(path).astype(dict.fromkeys(PROTECTED, object))
    found, _ = Group().get_crosstabs(rows, attr_cols=PROTECTED, score_col=DECISION, label_col=LABEL)
    yield from found[["attribute_name", "attribute_value", "pprev", "tpr", "fpr"]].itertuples(index=False)


def fairlearn(path):
    from fairlearn.metrics import MetricFrame, false_positive_rate, selection_rate, true_positive_rate

    rows = load(path)
    metrics = dict(zip(METRICS, (selection_rate, true_positive_rate, false_positive_rate), strict=True))
    for attribute in PROTECTED:
        found = MetricFrame(
            metrics=metrics, y_true=rows[LABEL], y_pred=rows[DECISION], sensitive_features=rows[attribute]
        )
        yield from ((attribute, *rates) for rates in found.by_group.itertuples())


def aif360(path):
    import logging

    # It logs each of its optional parts that is not installed.
    logging.disable(logging.WARNING)
    from aif360.datasets import BinaryLabelDataset
    from aif360.metrics import ClassificationMetric

    rows = load(path)
    groups = {}
    for attribute in PROTECTED:
        rows[attribute], groups[attribute] = rows[attribute].factorize()
    truth = BinaryLabelDataset(df=rows[[*PROTECTED, LABEL]], label_names=[LABEL], protected_attribute_names=PROTECTED)
    decided = truth.copy()
    decided.labels = rows[[DECISION]].to_numpy(float)
    for attribute, names in groups.items():
        for code, group in enumerate(names):
            found = ClassificationMetric(truth, decided, privileged_groups=[{attribute: code}])
            yield attribute, group, found.selection_rate(True), found.recall(True), found.false_positive_rate(True)


if __name__ == "__main__":
    tool, file = sys.argv[1:]
    print(json.dumps([list(rates) for rates in globals()[tool](file)]))
