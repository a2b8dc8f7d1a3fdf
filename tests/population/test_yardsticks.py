"""A population's file as people write it. All data here is synthetic."""

import pandas as pd
import pytest

from audit_core import audit
from audit_core.errors import InputError
from support import population_audit

SIZES = {"Female": 300, "Male": 700}
AGES = {"20": 100, "30": 200, "50": 700}
JOINED = {"group": ["g:Rest=B,C"], "group_name": ["g:A=First"], "column_name": ["g=Kind"]}


def shares(result):
    return {each.group: pytest.approx(each.value) for each in result.select(metric="population_share")}


@pytest.mark.parametrize(
    "text",
    [
        "Labour market\n\nGROUP;Attribute;People;Source\nfemale ;G;1.200;x\nMALE;G;2.800;x\n",
        'attribute,group,people\ng,Female,"1,200"\n,Male,"2,800"\n,Total,"4,000"\n',
        "attribute\tgroup\tcount\ng\tAll persons\t4 100\ng\tFemale\t1 200\ng\tMale\t2 800\ng\tNot stated\t100\n",
        "attribute,group,share\ng,Female,0.3\ng,Male,0.7\n",
        "attribute;group;percent\ng;Female;30,0\ng;Male;70,0\n",
        "attribute,group,people\ng,Female,30.000%\ng,Male,70%\n",
        "attribute,group,people\ng,,\n,Female,3\n,Male,7\nTotal,,10\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_same_shares(tmp_path, text):
    (path := tmp_path / "market.txt").write_text(text, encoding="utf-16")
    assert shares(population_audit(tmp_path, SIZES, population=path)) == {"Female": 0.3, "Male": 0.7}


def test_a_workbook_is_read(tmp_path):
    rows = pd.DataFrame({"attribute": "g", "group": ["Female", "Male"], "people": [3, 7]})
    rows.to_excel(path := tmp_path / "market.xlsx", index=False)
    assert shares(population_audit(tmp_path, SIZES, population=path)) == {"Female": 0.3, "Male": 0.7}


@pytest.mark.parametrize(
    "bands",
    [
        {"<40": 6, ">=40": 4},
        {"Under 40": 6, "40 and over": 4},
        {"39 or younger": 6, "40+": 4},
        {"16 to 24 years": 2, "25–39": 4, "40 to under 65": 3, "65 years and over": 1},
        {"38": 2, "39": 4, "40": 1, "over 40": 3},
    ],
)
def test_bands_are_added_up_into_the_datas(tmp_path, bands):
    rows = "\n".join(f"g,{band},{size}" for band, size in bands.items())
    assert shares(population_audit(tmp_path, AGES, rows, protected="g:40")) == {"<40": 0.6, ">=40": 0.4}


@pytest.mark.parametrize("rows", ["g,A,6\ng,Rest,4", "g,A,6\ng,B,1\ng,c,3", "Kind,first,6\nKind,Rest,4"])
def test_joined_groups_and_the_auditors_names_are_understood(tmp_path, rows):
    result = population_audit(tmp_path, {"A": 60, "B": 20, "C": 20}, rows, **JOINED)
    assert shares(result) == {"A": 0.6, "Rest": 0.4}


def test_a_part_of_a_pair_can_have_an_ampersand(tmp_path):
    rows = "g&h,F & R & D,1\ng&h,F & Sales,2\ng&h,M & R & D,3\ng&h,M & Sales,4"
    result = population_audit(tmp_path, {f"{g},{h}": 50 for g in "FM" for h in ("R & D", "Sales")}, rows, "g,h")
    assert shares(result) == {'F & "R & D"': 0.1, "F & Sales": 0.2, 'M & "R & D"': 0.3, "M & Sales": 0.4}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("g,Femal,3\ng,Male,7", "has 'Femal', which the data lacks.*The data has 'Female' and 'Male'"),
        ("sex,Female,3\nsex,Male,7", "attribute 'sex', but the audit is of g"),
        ("g,Female,3\ngender,Male,7", "attribute 'gender'"),
        ("g,Female,3\ng,female,3\ng,Male,7", "twice, in 'Female' and 'female'"),
        ("g,Female,-3\ng,Male,7", "'Female' has '-3'"),
        ("g,Female,\ng,Male,7", "'Female' has nothing"),
        ("g,Female,many\ng,Male,7", "should hold numbers, but has 'many'"),
        ("g,Female,0\ng,Male,0", "fewer than two groups"),
        ("g,Female,30%\ng,Male,50%", "add up to 80"),
        ("g,Female,30\ng,Male,70\ng,Total,150", "add up to 100, but their total is given as 150"),
        ("g,Female,30\ng,Male,70\ng,Together,100", "'Together' is no group of g, and is as large"),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        population_audit(tmp_path, SIZES, rows)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("g,16-34,5\ng,35-44,3\ng,45+,2", "'35-44' does not lie within one group"),
        ("g,under 40,5\ng,25-39,3\ng,40+,2", "twice, in 'under 40' and '25-39'"),
        ("g,16-24,5\ng,25 too 39,3\ng,40+,2", "'25 too 39' is no band of g, which has '<40' and '>=40'"),
        ("g,16-24,5\nyears,25-39,3\ng,40+,2", "attribute 'years'"),
    ],
)
def test_bands_that_do_not_fit_are_refused(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        population_audit(tmp_path, AGES, rows, protected="g:40")


@pytest.mark.parametrize(("rows", "cause"), [("g,Rest,4\ng,B,1", "twice"), ("g,B,1\ng,Cc,3", "lacks 'c'")])
def test_a_joined_group_is_counted_once_and_whole(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        population_audit(tmp_path, {"A": 60, "B": 20, "C": 20}, f"g,A,6\n{rows}", **JOINED)


@pytest.mark.parametrize(("name", "cause"), [("lost.csv", "population cannot be read"), ("-", "must be a file")])
def test_only_a_file_that_is_there_is_read(name, cause):
    with pytest.raises(InputError, match=cause):
        audit(pd.DataFrame({"g": ["A", "B"] * 20}), protected="g", population=name)
