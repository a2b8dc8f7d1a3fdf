"""Stata, SPSS and SAS files: missing codes, value labels, encodings and files cut short."""

import datetime

import duckdb
import numpy as np
import pandas as pd
import pyreadstat
import pytest

from audit_core import InputError, audit
from audit_core.readers.files import statistics

TICKED = {"protected": "g", "prediction": "p", "favourable": 1, "other": "blank"}
SCORED = {"protected": "g", "score": "s", "favourable": "high"}
WRITERS = {
    "a.sav": pyreadstat.write_sav,
    "a.zsav": lambda frame, path: pyreadstat.write_sav(frame, path, compress=True),
    "a.dta": pyreadstat.write_dta,
    "a.por": pyreadstat.write_por,
    "a.xpt": pyreadstat.write_xport,
}


def replaced(path, old, new):
    assert old in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(old, new))


def found(result, code):
    return [finding for finding in result.findings if finding.code == code]


@pytest.mark.parametrize("name", ["a.sav", "a.dta", "a.xpt", "a.por"])
def test_a_user_missing_code_is_no_blank(tmp_path, name):
    frame, path = pd.DataFrame({"g": "A", "p": [1, None, 9, 9, 9]}), tmp_path / name
    if name == "a.sav":
        labels = {"p": {9: "Withdrew"}}
        pyreadstat.write_sav(frame, path, missing_ranges={"p": [{"lo": 8, "hi": 9}]}, variable_value_labels=labels)
    elif name == "a.dta":
        pyreadstat.write_dta(frame.assign(p=[1, None, "a", "a", "z"]), path, missing_user_values={"p": ["a", "z"]})
    elif name == "a.xpt":
        pyreadstat.write_xport(frame, path)
        replaced(path, b"\x41\x90" + bytes(6), b"W" + bytes(7))
    else:
        pyreadstat.write_por(frame, path)
        # A missing value's record goes before the one that opens the data, and lines are 80 wide.
        text = path.read_bytes().replace(b"\r\n", b"").replace(b"F1/A", b"89/F1/A", 1)
        path.write_bytes(b"".join(text[at : at + 80].ljust(80, b"Z") + b"\r\n" for at in range(0, len(text), 80)))
    result = audit(path, **TICKED)
    assert (
        result.get("selection_rate", attribute="g", group="A").value,
        result.get("rows_excluded", item="").value,
    ) == (0.5, 3)
    assert "not known, in p (3)" in result.facts["reading"].lower()


def test_user_missing_groups_and_dates(tmp_path):
    days = [datetime.date(2024, 1, 5), datetime.date(2024, 2, 5), datetime.date(1900, 1, 1)]
    never = (days[2] - datetime.date(1582, 10, 14)).days * 86400
    frame = pd.DataFrame({"g": ["A", "X", "A"], "d": days, "p": [1, 0, 1]})
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges={"g": ["X"], "d": [never]})
    result = audit(tmp_path / "a.sav", period="d", **TICKED)
    assert (
        result.get("count", attribute="g", group="(missing)").value
        == result.get("rows_excluded", item="no date").value
        == 1
    )


@pytest.mark.parametrize("form", ["dta", "parquet", "float32", "Float32", "category", "object"])
def test_32_bit_numbers_are_those_that_were_typed(tmp_path, form):
    data = frame = pd.DataFrame({"g": "A", "s": np.float32([0.7, 0.1, 999999.4])})
    if form == "dta":
        frame.to_stata(data := tmp_path / "a.dta")
    elif form == "parquet":
        duckdb.from_df(frame).write_parquet(str(data := tmp_path / "a.parquet"))
    else:
        data = frame.assign(
            s=pd.Series(list(frame.s.to_numpy()), dtype=form) if form == "object" else frame.s.astype(form)
        )
    result = audit(data, threshold=0.7, missing="999999.4", **SCORED)
    assert (result.get("selection_rate", attribute="g", group="A").value, found(result, "missing_unused")) == (0.5, [])


@pytest.mark.parametrize("write, name", [(pyreadstat.write_sav, "a.sav"), (pyreadstat.write_dta, "a.dta")])
def test_partly_labelled_numbers(tmp_path, write, name):
    frame = pd.DataFrame({"g": [1, 1, 1, 2, 2, 2], "s": [1, 4, 10, 4, 98, 99], "age": [20, 90, 90, 30, 50, 90]})
    labels = {"g": {1: "F", 2: "M"}, "s": {1: "Low", 10: "High", 98: "Don't know", 99: "Left"}, "age": {90: "90+"}}
    write(frame, path := tmp_path / name, variable_value_labels=labels)
    assert audit(path, protected="age:40").get("count", attribute="age", group=">=40").value == 4
    assert audit(path, protected="age").get("count", attribute="age", group="90+").value == 3
    assert "99 ('Left')" in found(audit(path, **SCORED), "labelled_numbers")[0].message
    for code in ("Left", "99"):
        result = audit(path, missing=code, **SCORED)
        assert result.get("rows_excluded", item="no score").value == 2
        assert not found(result, "missing_unused") and "Left" not in found(result, "labelled_numbers")[0].message
    cut = audit(path, threshold=5, missing=99, **SCORED)
    assert [cut.get("selection_rate", attribute="g", group=group).value for group in "FM"] == [pytest.approx(1 / 3), 0]
    with pytest.raises(InputError, match="should hold numbers"):
        audit(path, protected="g:2")


@pytest.mark.parametrize("name", ["a.sav", "a.dta", "a.xpt"])
def test_a_named_encoding_is_heeded(tmp_path, name):
    WRITERS[name](pd.DataFrame({"g": ["Zxna"]}), path := tmp_path / name)
    replaced(path, b"Zxna", "Žěna".encode("cp1250"))
    assert audit(path, protected="g", encoding="windows-1250").get("count", attribute="g", group="Žěna").value == 1
    with pytest.raises(InputError, match=r"read as .*--encoding"):
        audit(path, protected="g")


def test_an_assumed_encoding_is_said(tmp_path):
    pd.DataFrame({"g": ["Männer"]}).to_stata(path := tmp_path / "a.dta", version=114)
    result = audit(path, protected="g")
    assert result.get("count", attribute="g", group="Männer").value == 1
    assert (
        "Windows-1252 was assumed; if letters look wrong, name the encoding (`--encoding`)" in result.facts["reading"]
    )


@pytest.mark.parametrize("rows", [500, 497])
@pytest.mark.parametrize("name", WRITERS)
def test_every_block_is_read_and_a_cut_file_is_refused(tmp_path, monkeypatch, name, rows):
    WRITERS[name](pd.DataFrame({"g": [f"g{n // 70}x" for n in range(rows)], "n": range(rows)}), path := tmp_path / name)
    width = sum(
        statistics._parse(path, statistics.STATISTICS[path.suffix].parser, "")[1].variable_storage_width.values()
    )
    monkeypatch.setattr(statistics, "BLOCK_BYTES", 100 * (width + 241))
    assert [each.value for each in audit(path, protected="g").select(metric="count")] == [70] * 7 + [rows - 490]
    whole = path.read_bytes()
    for size in (len(whole) * 3 // 4, len(whole) * 3 // 4 + 1, len(whole) - 403):
        path.write_bytes(whole[:size])
        with pytest.raises(InputError, match="copy is complete"):
            audit(path, protected="g")
