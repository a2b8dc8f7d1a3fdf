"""Conditions, ages, joined bands and several ticks, against pandas."""

import sqlite3
from datetime import date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from audit_core import audit
from audit_core.counting.dates import day_of
from audit_core.counting.sample import sample
from audit_core.errors import InputError
from audit_core.readers import open_table
from audit_core.settings import Settings
from audit_core.views.scoreboard import attribute_scores
from support import codes


@pytest.fixture(scope="module")
def frame():
    rng, size = np.random.default_rng(3), 2000
    found = pd.DataFrame(
        {
            "g": rng.choice(["A", "B"], size),
            "job": rng.choice(["Sales", "sales ", "Stores, north", "Tech", ""], size),
            "pay": rng.integers(0, 100, size).astype(float),
            "born": pd.Timestamp("1950-01-01") + pd.to_timedelta(rng.integers(0, 20_000, size), "D"),
            "applied": pd.Timestamp("2026-01-01") + pd.to_timedelta(rng.integers(0, 365, size), "D"),
            "p": rng.integers(0, 2, size),
        }
    )
    found.loc[:49, "pay"] = np.nan
    return found


def sizes(result, attribute="g"):
    return {
        each.group: each.value for each in result.select("balance", variant="", attribute=attribute, metric="count")
    }


CONDITIONS = {
    "job=SALES,Tech": lambda f: f.job.isin(["Sales", "sales ", "Tech"]),
    "job=Stores, north,Tech": lambda f: f.job.isin(["Stores, north", "Tech"]),
    "job != Tech": lambda f: f.job != "Tech",
    "job!=blank": lambda f: f.job != "",
    "pay>=50": lambda f: f.pay >= 50,
    "pay<50": lambda f: f.pay < 50,
    "pay=7,8": lambda f: f.pay.isin([7, 8]),
    "applied<=2026-03-31": lambda f: f.applied <= "2026-03-31",
    "applied>15 Nov 2026": lambda f: f.applied > "2026-11-15",
    "applied=02/13/2026": lambda f: f.applied == "2026-02-13",
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_keeps_what_pandas_keeps(frame, condition):
    kept, result = frame[CONDITIONS[condition](frame)], audit(frame, protected="g", where=condition)
    assert sizes(result) == kept.g.value_counts().to_dict()
    assert (result.get("rows_read").value, result.get("rows_used").value) == (len(frame), len(kept))
    assert "rows_excluded" not in codes(result)


def test_each_row_is_left_out_by_its_first_condition_in_a_database_too(frame, tmp_path):
    with sqlite3.connect(tmp_path / "a.db") as connection:
        frame.to_sql("t", connection, index=False)
    rest = frame[frame.job != "Tech"]
    for data, more in ((frame, {}), (f"sqlite:///{tmp_path}/a.db", {"table": "t"})):
        result = audit(data, protected="g", where=["job!=Tech", "pay>=50"], **more)
        assert {each.item: each.value for each in result.select("data", metric="rows_excluded") if each.item} == {
            "outside the scope “job is not Tech”": len(frame) - len(rest),
            "outside the scope “pay is at least 50”": (rest.pay < 50).sum(),
            "outside the scope, with no pay": rest.pay.isna().sum(),
        }


def test_a_sample_is_drawn_from_the_scope_alone(frame):
    settings = Settings().updated({"protected": ["g", "born:40"], "age_on": "applied", "where": "job=Tech"})
    with open_table(settings, frame) as table:
        some, every = sample(table, settings, 100), sample(table, settings, 10_000)
    assert (len(some), set(some.features.job)) == (100, {"Tech"})
    assert every.groups.born.value_counts().to_dict() == sizes(audit(frame, **settings.options()), "born")


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("job=Teck", "No row of 'job' has 'Teck'. It has 'Sales'.*'Tech'"),
        ("jobb=Tech", "Did you mean 'job'"),
        ("job", "is no condition"),
        ("pay>high", "cannot be compared"),
        ("applied>2026", "give a whole date"),
        ("applied<2026-03", "cannot be compared"),
        ("applied<03/04/2026", "day or the month first"),
        ("pay>1000", "No row is left"),
    ],
)
def test_slips_get_their_cause(frame, where, words):
    with pytest.raises(InputError, match=words):
        audit(frame, protected="g", where=where)


def years(born, on):
    return on.dt.year - born.dt.year - (on.dt.strftime("%m%d") < born.dt.strftime("%m%d"))


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%m/%d/%Y", "%d.%m.%Y", "%d-%b-%y", "%m/%d/%y", "%Y%m%d", "%B %d, %Y"]
)
def test_age_is_whole_years_on_the_day_however_dates_are_spelled(frame, spelling):
    written = frame.assign(born=frame.born.dt.strftime(spelling))
    for on, day in (("applied", frame.applied), ("2026-06-30", pd.Series(pd.Timestamp("2026-06-30"), frame.index))):
        age = years(frame.born, day)
        result = audit(written, protected="born:40,60", age_on=on)
        assert list(sizes(result, "born").values()) == [(age < 40).sum(), age.between(40, 59).sum(), (age >= 60).sum()]


def test_birthdays_leap_days_and_placeholders():
    rows = [("1986-03-01", "2026-03-01"), ("1986-03-02", "2026-03-01"), ("1984-02-29", "2024-02-28")]
    rows += [("1900-01-01", "2026-01-01"), ("2030-01-01", "2026-01-01"), ("1980-01-01", ""), ("", "2026-01-01")]
    result = audit(pd.DataFrame(rows, columns=["dob", "on"]), protected="dob:40", age_on="on")
    assert sizes(result, "dob") == {"<40": 2, ">=40": 1, "(missing)": 4}
    [message] = (each.message for each in result.findings if each.code == "no_age")
    assert "2 rows with an age under 0 or over 120 and 1 row with no day" in message
    assert result.words.people("dob", ">=40") == "age 40 and over"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"protected": "born:40"}, "need a day"),
        ({"protected": "pay:40", "age_on": "applied"}, "no column of dates has cuts"),
        ({"protected": "born:40", "age_on": "aplied"}, "Did you mean 'applied'"),
    ],
)
def test_an_age_is_never_guessed(frame, options, words):
    with pytest.raises(InputError, match=words):
        audit(frame, **options)


@pytest.mark.parametrize(
    "spelling", ["%d %b %Y", "%d%b%Y", "%b %d, %Y", "%Y/%m/%d", "%d/%m/%Y", "%d-%m-%y", "%d %B %Y"]
)
def test_dates_read_as_strptime_reads_them(spelling):
    for text in ((date(1969, 1, 1) + timedelta(days)).strftime(spelling) for days in range(0, 30_000, 97)):
        assert day_of(text, "dmy") == datetime.strptime(text, spelling).date()
    assert [day_of(text, "dmy") for text in ("31/02/2020", "Mar 2020", "12", "1.5", "abc def 2020")] == [None] * 5


def test_bands_can_be_joined(frame):
    result = audit(frame, protected="pay:25,75", group="pay:outer=<25,>= 75")
    middle = frame.pay.between(25, 74).sum()
    assert sizes(result, "pay") == {"outer": frame.pay.count() - middle, "25 to <75": middle, "(missing)": 50}
    with pytest.raises(InputError, match=r"no band '<30'\. It has <25, 25 to <75 and >=75"):
        audit(frame, protected="pay:25,75", group="pay:low=<30")


def test_several_ticks_are_one_group_in_any_order():
    values = [
        "White",
        "Black",
        "White;Black",
        "black; White",
        "Black, White",
        "Asian|White",
        "Other, not listed",
        "1,2",
        "2,1",
    ]
    frame = pd.DataFrame({"race": values * 10})
    apart = {"Black": 10, "White": 10, "Other, not listed": 10, "1,2": 10, "2,1": 10}
    assert sizes(audit(frame, protected="race"), "race") == apart | {"Black;White": 30, "Asian;White": 10}
    assert sizes(audit(frame, protected="race", group="race:Mixed=several"), "race") == apart | {"Mixed": 40}
    named = audit(frame, protected="race", group="race:Both=White;Black")
    assert sizes(named, "race") == apart | {"Both": 30, "Asian;White": 10}


def with_short_years(frame, name="born"):
    written = frame.drop(columns="born").assign(**{name: frame.born.dt.strftime("%m/%d/%y")})
    return written.assign(applied=written.applied.mask(written.index < 200))


@pytest.mark.parametrize("on", ["applied", "2026-06-30"])
@pytest.mark.parametrize(("name", "protected"), [("born", "g"), ("born", ["g", "born:40"]), ("d", ["g", "d:40"])])
def test_a_condition_reads_short_years_of_birth_as_ages_do(frame, name, protected, on):
    first = frame.born.min()
    for test, kept in (
        ("<=1986-01-01", frame.born <= "1986-01-01"),
        (">1960-01-01", frame.born > "1960-01-01"),
        (f"={first:%Y-%m-%d}", frame.born == first),
    ):
        result = audit(with_short_years(frame, name), protected=protected, age_on=on, where=name + test)
        assert sizes(result) == frame[kept].g.value_counts().to_dict()


def test_a_century_of_birth_is_never_guessed(frame):
    with pytest.raises(InputError, match=r"years of birth with two digits.*--age-on"):
        audit(with_short_years(frame), protected="g", where="born<=1986-01-01")
    with pytest.raises(InputError, match="this century or the last"):
        audit(frame, protected="g", where="born<=1/15/60")


def test_a_scope_that_leaves_one_band_says_so(frame):
    result = audit(
        frame, protected=["born:40", "g"], age_on="applied", prediction="p", favourable=1, where="born>=1990-01-01"
    )
    age, other = (row.scores[1] for row in attribute_scores(result).rows)
    assert (age.word, other.word == age.word) == ("only one group", False)
