"""A spreadsheet's errors are not known in any role, and a `--missing` that matches nothing is reported."""

import pandas as pd
import pytest

from audit_core import audit

ROWS = {"g": "A", "p": ["yes", "", "yes"], "s": "1", "w": "2", "d": "2024-01-05", "k": "x", "age": "30"}
OPTIONS = {"protected": ["g", "age:40"], "prediction": "p", "favourable": "yes", "other": "blank"}


def steps(*bounds):
    return " ".join(map(str, range(*bounds)))


ADULTS = steps(20, 50)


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


@pytest.mark.parametrize(
    ("column", "ages", "options", "expected"),
    [
        ("Age", "20 50 999 -99", {"protected": "Age:40"}, {"<40": 9, ">=40": 9, "(missing)": 18}),
        ("Age", "20 50 999.0", {"protected": "Age:40", "known": 999}, {"<40": 9, ">=40": 18}),
        ("Age", "20 450 999", {"protected": "Age:40"}, {"<40": 9, ">=40": 9, "(missing)": 9}),
        ("applicant_age", "<25 25-34 8888", {}, {"<25": 9, "25-34": 9, "(missing)": 9}),
        ("age_days", "20 999", {"protected": "age_days:40"}, {"<40": 9, ">=40": 9}),
        ("account_age", "20 999", {"protected": "account_age:40"}, {"<40": 9, ">=40": 9}),
        ("age", "20 999", {"group": "age:oldest=999"}, {"20": 9, "oldest": 9}),
        ("age", "20 50 -1 -8.0", {"protected": "age:40"}, {"<40": 9, ">=40": 9, "(missing)": 18}),
        ("age", f"0 {ADULTS}", {"protected": "age:40"}, {"<40": 180, ">=40": 90, "(missing)": 9}),
        ("age", f"0 {ADULTS}", {"protected": "age:40", "known": 0}, {"<40": 189, ">=40": 90}),
        ("age", f"0 3 {ADULTS}", {"protected": "age:40"}, {"<40": 198, ">=40": 90}),
        ("age", "0 18 40 65", {"protected": "age:40"}, {"<40": 18, ">=40": 18}),
        ("age", f"-1 -1 -0.3 {ADULTS}", {"protected": "age:40"}, {"<40": 180, ">=40": 90, "(missing)": 27}),
        ("age", f"-1 -0.3 {ADULTS}", {"protected": "age:40", "known": -1}, {"<40": 189, ">=40": 90, "(missing)": 9}),
        ("age", f"-1 -0.3 {ADULTS}", {"protected": "age:40", "known": "age=<0"}, {"<40": 198, ">=40": 90}),
        ("age", f"{steps(-15, 0)} {ADULTS}", {"protected": "age:40"}, {"<40": 180, ">=40": 90, "(missing)": 135}),
        ("age", f"-1 -2 -8 -9 {steps(0, 50)}", {"protected": "age:40"}, {"<40": 360, ">=40": 90, "(missing)": 36}),
        ("age", f"0 0 3 {ADULTS} {ADULTS}", {"protected": "age:40"}, {"<40": 369, ">=40": 180, "(missing)": 18}),
        ("age", f"0 0 0 0 0 {steps(0, 50)}", {"protected": "age:40"}, {"<40": 405, ">=40": 90}),
        ("age", steps(-20, 40, 5), {"protected": "age:0"}, {"<0": 36, ">=0": 72}),
        ("age", f"-1 -2 -9 {steps(0, 50, 5)}", {"protected": "age:40"}, {"<40": 72, ">=40": 18, "(missing)": 27}),
        ("age", f"250 1985 {steps(1, 99)}", {"protected": "age:40"}, {"<40": 351, ">=40": 531, "(missing)": 18}),
        ("age", f"300 {ADULTS}", {"protected": "age:40", "known": 300}, {"<40": 180, ">=40": 99}),
        ("age", steps(60, 200, 2), {"protected": "age:120"}, {"<120": 270, ">=120": 360}),
        ("age", f"{steps(1980, 1990)} {ADULTS}", {"protected": "age:40"}, {"<40": 180, ">=40": 90, "(missing)": 90}),
        ("age", steps(24, 144), {"protected": "age:120"}, {"<120": 864, ">=120": 216}),
        ("age", f"1 1 0 98 98 99 99 {ADULTS}", {"protected": "age:40"}, {"<40": 180, ">=40": 90, "(missing)": 63}),
        ("age", f"99 99 {ADULTS}", {"protected": "age:40", "known": 99}, {"<40": 180, ">=40": 108}),
        ("age", f"1 1 5 99 99 93 {ADULTS}", {"protected": "age:40"}, {"<40": 207, ">=40": 117}),
        ("age", f"99 {ADULTS}", {"protected": "age:40"}, {"<40": 180, ">=40": 99}),
        *(
            (name, f"-1 0 999 {ADULTS}", {"protected": f"{name}:40"}, {"<40": 180, ">=40": 90, "(missing)": 27})
            for name in ("APPL_AGE_YRS", "primary_applicant_age", "CUSTAGE", "borrowerage", "driver age", "ageyrs")
        ),
        ("mileage", f"0 999 {ADULTS}", {"protected": "mileage:40"}, {"<40": 189, ">=40": 99}),
        ("loan_age", f"999 {steps(0, 50)}", {"protected": "loan_age:40"}, {"<40": 360, ">=40": 99}),
        ("age_days", steps(900, 1100), {"protected": "age_days:1000"}, {"<1000": 900, ">=1000": 900}),
        ("age", "-1 0 1", {}, {"-1": 9, "0": 9, "1": 9}),
        ("age", steps(-20, 20), {"protected": "age:0"}, {"<0": 180, ">=0": 180}),
        ("age", "-1 -0.5 0.4 1.1", {"protected": "age:0"}, {"<0": 18, ">=0": 18}),
    ],
)
def test_a_code_that_is_nobodys_age_is_not_known(saved, column, ages, options, expected):
    result = audit(
        saved(f"{column},p\n" + "".join(f"{age},1\n" for age in ages.split()) * 9), **{"protected": column} | options
    )
    assert {each.group: each.value for each in result.select(metric="count")} == expected
    codes = [each.code for each in result.findings]
    assert ("age_code" in codes, "known_unused" in codes) == ("(missing)" in expected, False)


@pytest.mark.parametrize(
    ("name", "code"), [*(("age", code) for code in (999, -1, 0, -0.5, 777, 99)), ("app_age", 999), ("app_age", 99)]
)
@pytest.mark.parametrize("first", [0, 200])
@pytest.mark.parametrize(
    "more",
    [{"where": "age<1000"}, {"control": "age"}, {"control": "age", "where": "sex=F,M"}, {"within": "age:40"}],
)
def test_it_is_not_known_in_any_role(saved, monkeypatch, more, first, name, code):
    """The `first` row with a code may come after those that show how to read a control."""
    monkeypatch.setattr("audit_core.counting.fetching.HEAD", 100)
    rows = (
        f"{'FM'[at % 2]},{code if at % 8 == 0 and at >= first else 20 + at % 47},{at % 5 % 2}\n" for at in range(800)
    )
    path = saved(f"sex,{name},p\n" + "".join(rows))
    more = {option: value.replace("age", name) for option, value in more.items()}
    options = {"protected": "sex", "prediction": "p", "favourable": 1} | more
    ways = ({}, {"missing": f"{name}={code}"}, {"known": code})
    found, declared, kept = (audit(path, **options, **each).measurements for each in ways)
    assert found == declared != kept
