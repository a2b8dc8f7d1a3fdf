"""Values that say unknown, numbers that are codes, and crossed factors."""

from dataclasses import replace

import pandas as pd
import pytest

from audit_core import audit
from audit_core.comparison.as_recorded import settings_as_recorded
from audit_core.counting.unknown import says_unknown
from audit_core.errors import InputError
from audit_core.history import History
from audit_core.metrics.metric import STRATA
from audit_core.runner import run
from audit_core.settings import Settings
from support import codes, rates_csv

DECIDED = {"prediction": "p", "favourable": 1}
UNKNOWN = (
    "Unknown|UNK|Decline to answer|Declined to State|Prefer not to say|I don't wish to answer|Not provided|?|"
    "Race Not Available|Undisclosed|not_specified|Unknown/Not Reported|I do not wish to self-identify|Don't know|"
    "Information not provided by applicant in mail, Internet, or telephone application|Refused|Keine Angabe"
)
REAL = "NA|None|Other|Not Hispanic or Latino|Asian, not specified|Prefer to self-describe|No religion|Unmarried|9|No"


def test_what_plainly_says_unknown():
    assert [value for value in UNKNOWN.split("|") if not says_unknown(value)] == []
    assert list(filter(says_unknown, REAL.split("|"))) == []


def test_an_unknown_group_keeps_its_row_and_is_no_reference(saved):
    rows = pd.read_csv(saved(rates_csv(A=(40, 100), B=(45, 100), Undisclosed=(90, 100)))).assign(h="x")
    options = {"protected": ["g", "h"], "count": "n", **DECIDED}
    result, undone = audit(rows, **options), audit(rows, known="undisclosed", **options)
    assert [each.group for each in result.select(metric="reference")] == ["B", "x", "B & x"]
    assert result.get("count", attribute="g", group="Undisclosed").value == 100
    assert (result.unknown_parts("g & h", "Undisclosed & x"), undone.unknown_parts("g", "Undisclosed")) == (1, 0)
    assert "unknown_group" in set(codes(result)) - set(codes(undone))
    assert undone.select(metric="reference")[0].group == "Undisclosed"
    assert "known_unused" in set(codes(audit(rows, known="h=Undisclosed", **options))) - set(codes(undone))


@pytest.mark.parametrize(
    ("typed", "values", "groups"),
    [
        ("applicant_race-1", range(17), 17),
        ("nationality", range(80), 80),
        ("branch", range(80), 80),
        ("x", range(50), 50),
        ("x", range(51), 4),
        ("x", [at / 4 for at in range(20)], 4),
        ("Age", range(20), 4),
        ("year_of_birth", range(1940, 2000), 4),
        ("age:codes", range(20), 20),
        ("race:quartiles", range(8), 4),
    ],
)
def test_only_a_quantity_is_cut_unasked(typed, values, groups):
    rows = pd.DataFrame({typed.partition(":")[0]: [*values] * 2, "g": "a", "p": 1})
    assert len(set(audit(rows, protected=typed).attributes[0].groups) - {"(missing)"}) == groups
    assert len(audit(rows, protected="g", within=typed, **DECIDED).levels(STRATA)) == groups


def test_factors_are_crossed_and_saved(saved, tmp_path):
    path = saved("g,dept,years,p\nA,eng,1,1\nB,eng,2,0\nA,eng,9,0\nB,ops,8,1\nA,,8,1\nB,eng,1,1\n")
    spec = saved("within: [dept, years:5,20]\n", "spec.yaml")
    result = audit(path, protected="g", spec=spec, **DECIDED)
    assert result.settings.factor == "dept & years"
    assert result.levels(STRATA) == ("eng & <5", "eng & 5 to <20", "ops & 5 to <20", "(missing) & 5 to <20")
    assert result.get("selection_rate", attribute="g", group="B", item="eng & <5").rate == (1, 2, 2)
    History(tmp_path / "history.csv").save(result)
    assert History(tmp_path / "history.csv").audits()[0].settings == result.settings
    with pytest.raises(InputError, match="two roles"):
        audit(path, protected="g", within=["dept", "dept"], **DECIDED)


@pytest.mark.parametrize(("named", "opposite"), [("favourable", "adverse"), ("adverse", "favourable")])
def test_advice_on_an_outcome_that_nobody_had_does_not_reverse_it(saved, named, opposite):
    with pytest.raises(InputError) as refusal:
        audit(saved("g,p\nA,0\nB,0\n"), protected="g", prediction="p", **{named: 1})
    assert f"instead (`--{opposite} V`)" in refusal.value.remedy


def test_an_audit_of_the_first_release_is_repeated_without_the_new_defaults(saved):
    rows = "".join(
        f"{at % 20},{at % 20},{'Unknown' if at % 2 else 'F'},{at % 30 / 2},{at % 3 % 2},2\n" for at in range(90)
    )
    typed = {"data": saved(f"id,race,sex,grade,p,weight\n{rows}"), "protected": ["race", "sex"], "within": "grade"}
    old = Settings().updated({**typed, **DECIDED, "count": "weight"})
    then = {"protected": ["race:quartiles", "sex"], "within": "grade:codes", "count": "weight:people"}
    result = run(old.updated({**then, "person": "none", "known": "Unknown"}))
    again = run(settings_as_recorded(replace(result, settings=old, version="0.1.0")))
    assert [figure for figure in again.measurements if figure.rate] == [f for f in result.measurements if f.rate]
    assert settings_as_recorded(result) == result.settings
