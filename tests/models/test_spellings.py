"""A loaded model must be handed the file's own cells, or the decisions audited are not its own."""

import pandas as pd
import skops.io
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

from audit_core import audit


def test_spellings_and_missing_words_that_the_model_tells_apart_reach_it(tmp_path):
    frame = pd.DataFrame({"owns": ["Yes", "yes", "no", "no ", "unknown"] * 20, "y": [1, 0, 1, 0, 1] * 20})
    model = make_pipeline(OneHotEncoder(), DecisionTreeClassifier()).fit(frame[["owns"]], frame.y)
    skops.io.dump(model, tmp_path / "m.skops")
    options = {"protected": "g", "label": "y", "favourable": 1, "missing": "unknown", "trust_model": True}
    result = audit(frame.assign(g=["A", "B"] * 50), model=tmp_path / "m.skops", **options)
    assert result.get("accuracy", dimension="fairness", model="m.skops").value == 1
