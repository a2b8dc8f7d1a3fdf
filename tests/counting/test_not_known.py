"""A spreadsheet's errors are not known in any role, and a `--missing` that matches nothing is reported."""

import pandas as pd
import pytest

from audit_core import audit

ROWS = {"g": "A", "p": ["yes", "", "yes"], "s": "1", "w": "2", "d": "2024-01-05", "k": "x", "age": "30"}
OPTIONS = {"protected": ["g", "age:40"], "prediction": "p", "favourable": "yes", "other": "blank"}


def with_one(column, value):
    frame = pd.DataFrame(ROWS)
    frame.loc[2, column] = value
    return frame


@pytest.mark.parametrize("error", ["#REF!", "#div/0!", "Err:502", "#¡VALOR!", "#ЗНАЧ!", "#ÜBERLAUF!"])
def test_an_error_in_each_role(error):
    assert audit(with_one("p", error), **OPTIONS).get("selection_rate", attribute="g", group="A").value == 0.5
    for column, role, lack in (("s", "score", "score"), ("w", "weight", "weight"), ("d", "period", "date")):
        result = audit(with_one(column, error), **OPTIONS, **{role: column})
        assert result.get("rows_excluded", item=f"no {lack}").value == 1
    for column in ("g", "age"):
        assert audit(with_one(column, error), **OPTIONS).get("count", attribute=column, group="(missing)").value == 1
    blank, broken = (audit(with_one("k", value), within="k", **OPTIONS).measurements for value in ("", error))
    assert blank == broken


def test_other_words_with_a_hash_and_known_values_stay_groups():
    assert audit(with_one("g", "#1!"), protected="g").get("count", attribute="g", group="#1!").value == 1
    assert audit(with_one("g", "#NV"), protected="g", known="#NV").get("count", attribute="g", group="#NV").value == 1


@pytest.mark.parametrize(
    "missing, verdicts",
    [
        ("-9999", []),
        ("s=-9999.0", []),
        ("p=blank", []),
        ("a", []),
        ("-999", ["warning"]),
        ("g=-9999", ["warning"]),
        ("Refused", ["warning"]),
        ("k=x", [""]),
    ],
)
def test_a_missing_value_that_matches_nothing(missing, verdicts):
    result = audit(with_one("s", "-9,999.00"), score="s", missing=missing, **OPTIONS)
    assert [each.verdict for each in result.findings if each.code == "missing_unused"] == verdicts
