"""Every other way in: frames, Parquet, workbooks, statistics files, folders, pipes and joins."""

import hashlib
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

from audit_core import InputError, Settings, audit
from audit_core.counting.profile import profile, values
from audit_core.counting.sample import sample
from audit_core.readers import is_sqlite, open_table
from audit_core.runner import run
from support import printed

OPTIONS = {"protected": ["sex", "age:30"], "prediction": "hired", "favourable": 1}
FRAME = pd.DataFrame(
    {"id": range(6), "sex": ["F", "M", "F", "M", None, "F"], "age": [22, 45, 31.5, 28, 60, None], "hired": [1, 0] * 3}
)


@pytest.fixture(scope="module")
def expected():
    return audit(FRAME, **OPTIONS).measurements


WRITERS = {
    "data.csv": lambda path: FRAME.to_csv(path),
    "data.parquet": lambda path: duckdb.from_df(FRAME).write_parquet(str(path)),
    "data.XLSX": lambda path: FRAME.to_excel(path, engine="openpyxl", startrow=2, startcol=1, index=False),
    "data.ods": lambda path: FRAME.to_excel(path, engine="odf", index=False),
    "data.jsonl": lambda path: FRAME.to_json(path, orient="records", lines=True),
    "data.json": lambda path: FRAME.to_json(path, orient="records", indent=1),
    "data.dta": lambda path: FRAME.astype({"sex": "category"}).to_stata(path, write_index=False),
    "data.sav": lambda path: pyreadstat.write_sav(
        FRAME.assign(sex=FRAME.sex.map({"F": 1, "M": 2})), path, variable_value_labels={"sex": {1: "F", 2: "M"}}
    ),
    "data.xpt": lambda path: pyreadstat.write_xport(FRAME, path),
}


@pytest.mark.parametrize("name", WRITERS)
def test_formats_agree(tmp_path, expected, name):
    WRITERS[name](tmp_path / name)
    result = audit(tmp_path / name, **OPTIONS)
    assert result.measurements == expected
    assert result.facts["sha256"] == hashlib.sha256((tmp_path / name).read_bytes()).hexdigest()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_json_lines_as_windows_saves_them(saved, expected, encoding):
    text = FRAME.to_json(orient="records", lines=True).replace("\n", "\r\n")
    assert audit(saved(text, "data.jsonl", encoding), **OPTIONS).measurements == expected


def test_frames_of_any_type(expected):
    odd = FRAME.astype({"sex": "category", "age": object, "hired": bool}).set_index("sex")
    assert audit(odd, **{**OPTIONS, "favourable": True}).measurements == expected
    mixed = pd.DataFrame({"g": [1] * 5000 + [0.6, "x", None, np.nan], "band": pd.cut(range(5004), 2)})
    found = audit(mixed, protected=["g", "band"]).select(metric="count", attribute="g")
    assert {f.group: f.value for f in found} == {"0.6": 1, "1": 5000, "x": 1, "(missing)": 2}


def test_the_sheet_is_chosen_or_asked_for(tmp_path, expected):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"About": ["Notes"] * 40}).to_excel(book, sheet_name="Cover")
        FRAME.to_excel(book, sheet_name="2023")
    result = audit(path, **OPTIONS)
    assert (result.measurements, result.settings.sheet) == (expected, "2023")
    with pd.ExcelWriter(path, engine="openpyxl", mode="a") as book:
        FRAME[:4].to_excel(book, sheet_name="2024")
    with pytest.raises(InputError, match="2023 and 2024"):
        audit(path, **OPTIONS)
    assert audit(path, sheet="2024", **OPTIONS).get("rows_read").value == 4


def test_merged_cells_fill_their_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in (["g", "p"], ["A", 1], [None, 0], ["B", 1]):
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.save(tmp_path / "book.xlsx")
    assert [f.value for f in audit(tmp_path / "book.xlsx", protected="g").select(metric="count")] == [2, 1]


def test_a_folder_or_a_list_of_files(saved, tmp_path, expected):
    first = saved(FRAME[:2].to_csv(index=False), "in/a.csv")
    second = saved(FRAME[2:].iloc[:, ::-1].rename(columns=str.upper).to_csv(index=False, sep=";"), "in/more/b.csv")
    assert audit(tmp_path / "in", **OPTIONS).measurements == expected
    assert audit([first, second], **OPTIONS).measurements == expected
    with pytest.raises(InputError, match="differ in their columns"):
        audit([first, saved("sex,age\nF,1\n")], **OPTIONS)
    with pytest.raises(InputError, match="twice"):
        audit([first, tmp_path / "in"], **OPTIONS)


def test_a_partitioned_folder(tmp_path, expected):
    duckdb.from_df(FRAME).write_parquet(str(tmp_path / "out"), partition_by=["sex"])
    assert audit(tmp_path / "out", **OPTIONS).measurements == expected


def test_standard_input():
    found = printed("run", "-", "--protected", "sex", input=FRAME.to_csv())
    assert [m["value"] for m in found["measurements"] if m["metric"] == "count"] == [3, 2, 1]


def test_predictions_in_a_second_file(saved, expected):
    people = saved(FRAME.drop(columns="hired").to_csv(index=False))
    decisions = FRAME[["hired", "id"]][::-1]
    joined = audit(people, join=saved(decisions.to_csv(index=False), "p.csv"), key="ID", **OPTIONS)
    assert joined.measurements == expected
    faulty = saved(decisions.assign(id=[5, 4, 3, 3, 9, 8]).to_csv(index=False), "p.csv")
    with pytest.raises(InputError, match=r"1 key repeated in .*p.csv; 3 keys only in .*data.csv; 2 keys only in"):
        audit(people, join=faulty, key="id", **OPTIONS)


def test_other_bands_or_outcomes_do_not_read_the_file_again(saved, monkeypatch):
    settings = Settings().updated({"data": saved(FRAME.to_csv()), **OPTIONS})
    with open_table(settings) as table:
        run(settings, table)
        monkeypatch.setattr(table, "store", None)
        changed = settings.updated({"protected": ["age:40", "sex"], "adverse": 1, "reference": "sex=M"})
        assert run(changed, table).get("count", attribute="age", group=">=40").value == 2
        assert values(table, "sex") == [("F", 3), ("M", 2), ("", 1)]


def test_a_file_that_changes_while_open_is_refused(saved):
    settings = Settings().updated({"data": saved(FRAME.to_csv()), **OPTIONS})
    with open_table(settings) as table, pytest.raises(InputError, match="has changed"):
        saved(FRAME[:3].to_csv())
        run(settings, table)


def test_profile():
    with open_table(Settings(), FRAME) as table:
        assert [each[:4] for each in profile(table)[1:3]] == [("sex", "text", 2, 1), ("age", "number", 5, 1)]


def test_samples_are_seeded_and_drawn_across_a_sorted_file():
    frame = pd.DataFrame({"id": range(4000), "g": ["A"] * 3000 + ["B"] * 1000, "y": [0, 1] * 2000})
    settings = Settings().updated({"protected": "g", "label": "y", "favourable": 1})
    with open_table(settings, frame) as table:
        first, again, other = (sample(table, settings.updated({"seed": seed}), 400) for seed in (0, 0, 1))
    assert 70 < (first.groups.g == "B").sum() < 130
    assert list(first.positions) == list(again.positions) != list(other.positions)
    assert (list(first.features), first.identifiers, first.population) == (["id", "g"], ("id",), 4000)
    assert (first.label == frame.y[first.positions - 1]).all()


@pytest.mark.parametrize(
    "dates",
    [
        ("2024-01-31 10:00:00", "2024-04-02T09:30"),
        ("31/01/2024", "02/04/2024"),
        ("1/31/24", "4/2/24"),
        ("31 Jan 2024", "April 2, 2024"),
        ("45322", "45384"),
    ],
)
def test_date_spellings(dates):
    result = audit(
        pd.DataFrame({"d": dates, "g": "A", "p": [1, 0]}),
        protected="g",
        prediction="p",
        favourable=1,
        period="d:quarter",
    )
    assert {figure.item for figure in result.select("periods")} - {""} == {"2024-Q1", "2024-Q2"}


def test_an_open_order_of_day_and_month_is_asked_for():
    frame = pd.DataFrame({"d": ["01/02/2024", "03/04/2024"], "g": "A", "p": [1, 0]})
    options = {"protected": "g", "prediction": "p", "favourable": 1, "period": "d"}
    with pytest.raises(InputError, match="--date-order"):
        audit(frame, **options)
    assert "2024-04" in {figure.item for figure in audit(frame, date_order="dmy", **options).select("periods")}


def test_a_sqlite_file_is_known_by_its_content(tmp_path, saved):
    with closing(sqlite3.connect(path := tmp_path / "loans.csv")) as database:
        database.execute("CREATE TABLE loans (sex)")
    os.mkfifo(tmp_path / "pipe")
    assert is_sqlite(str(path))
    assert not any(map(is_sqlite, (saved("sex\nF\n", "a.db"), tmp_path, tmp_path / "pipe", tmp_path / "gone", "\0")))
    with pytest.raises(InputError, match="is a SQLite database"):
        audit(path, protected="sex")


def test_asking_about_sqlite_does_not_load_duckdb():
    script = "import sys; from audit_core.readers import is_sqlite; is_sqlite('a'); print('duckdb' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"
