"""What an applicant export is taken to hold."""

import pytest

from audit_core.counting import hiring_suggestions as suggest
from audit_core.counting.kind_suggestions import suggested_kind
from audit_core.counting.profile import profile
from audit_core.counting.suggestions import with_likely_attributes
from audit_core.readers import open_table
from audit_core.settings import Settings
from audit_core.text import csv_text


@pytest.fixture
def profiled(tmp_path):
    def of(**columns):
        (tmp_path / "d.csv").write_text(csv_text([columns, *zip(*columns.values(), strict=True)]), encoding="utf-8")
        with open_table(Settings(data=(tmp_path / "d.csv",))) as table:
            return profile(table)

    return of


def first(size, yes="Y", no="N"):
    return [yes] * size + [no] * (100 - size)


def test_a_funnel_is_ordered_by_nesting_whatever_the_words_and_despite_a_slip(profiled):
    slipped = [*first(30, "1", "0")[:-1], "1"]
    columns = profiled(offer=first(9, "Pass", ""), remote=first(50)[::-1], interview=slipped, screen=first(60))
    assert suggest.funnel(columns) == ["screen", "interview", "offer"]
    assert suggest.passing_values(columns, suggest.funnel(columns)) == ["Y", "1", "Pass"]
    assert suggested_kind(columns).name == "hiring"


@pytest.mark.parametrize(
    "columns",
    [
        {"approved": first(60), "repaid": first(40)},
        {"salary": range(100), "promoted": first(10)},
        {"rank": range(100), "admit": first(10, "1", "0")},
        {"applicants": range(100), "hired": first(10, "1", "0")},
        {"result": first(10, "Hired", "Not hired")},
    ],
)
def test_a_plain_decision_is_not_taken_for_another_kind(profiled, columns):
    assert suggested_kind(profiled(sex=first(50, "F", "M"), **columns)).name == "decision"


@pytest.mark.parametrize(
    ("status", "passed"),
    [
        ("Hired", 4),
        ("Offer declined", 3),
        ("Rejected - interview", 2),
        ("Withdrew before interview", 1),
        ("Withdrew after screen", 1),
        ("Rejected after screening", 0),
        ("Not hired", None),
        ("Interviewed, no offer", None),
        ("Interview scheduled", None),
        ("Rejected", None),
    ],
)
def test_a_status_is_placed_only_where_its_words_say_how_far_it_got(status, passed):
    assert suggest.how_far(status) == passed


def test_a_refusal_and_a_declined_question_are_no_withdrawals():
    values = ["Withdrawn", "Offer declined", "Declined", "Decline to answer", "Declined by employer", "Hired"]
    assert suggest.withdrawals("status", values) == ["Withdrawn", "Offer declined"]
    assert suggest.withdrawals("withdrew", ["N", "Y"]) == ["Y"]


def test_a_date_of_birth_is_ticked_only_as_an_age_with_a_day(profiled):
    def ticked(**columns):
        return with_likely_attributes(Settings(), profiled(**columns)).options()

    born, days = ([f"{year + n % 9}-03-14" for n in range(100)] for year in (1970, 2020))
    assert ticked(dob=born, date_applied=days) == {"protected": ["dob:40"], "age-on": "date_applied"}
    assert ticked(dob=born, closed=days) == {}
    assert ticked(age=range(100), dob=born, date_applied=days) == {"protected": ["age"]}
