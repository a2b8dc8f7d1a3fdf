"""pandas with scikit-learn, on a column whose values all differ: `scores.py score|income usual|lean FILE`."""

import json
import sys

import pandas as pd
from sklearn.metrics import confusion_matrix, roc_auc_score

task, style, path = sys.argv[1:]
used = ["sex", "a1", "y", "s"] if task == "score" else ["sex", "income", "y", "p"]
rows = pd.read_csv(path, usecols=used, engine="pyarrow") if style == "lean" else pd.read_csv(path)
found = []
if task == "score":
    for attribute in ("sex", "a1"):
        for _, own in rows.groupby(attribute):
            own.s.std(), own.s.quantile([0.05, 0.25, 0.5, 0.75, 0.95]), own.y.groupby((own.s * 10).astype(int)).mean()
            found += [["auc", attribute, roc_auc_score(own.y, own.s)], ["mean_score", attribute, own.s.mean()]]
else:
    rows["income"] = pd.qcut(rows.income, 4)
    for attribute in ("sex", "income"):
        for _, own in rows.groupby(attribute):
            (_, false_yes), (missed, true_yes) = confusion_matrix(own.y, own.p)
            found += [["selection_rate", attribute, (false_yes + true_yes) / len(own)]]
            found += [["tpr", attribute, true_yes / (true_yes + missed)]]
print(json.dumps(found))
