"""Workbooks: numbers, names and sheets."""

import io
import re

import openpyxl
import pytest
from office_files import AWKWARD, every_block, hiring, made, written

from audit_core.result import Measurement
from audit_core.views.types import (
    HeatMap,
    Lines,
    Note,
    Row,
    Series,
    Table,
)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return hiring(tmp_path_factory.mktemp("office"), {"F": (370, 1200), "M": (48, 80)}, ll144=True)


def book(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def table_of(sheet):
    return [list(row) for row in sheet.iter_rows(min_row=4, values_only=True)]


def sheet_named(content, title):
    return next(sheet for sheet in reversed(book(content).worksheets) if sheet["A1"].value == title)


def test_excel_names_the_column_of_the_group_that_fares_worst(history):
    sheet = sheet_named(written(history, "r.xlsx"), "Scores, measured")
    assert "group" in [cell.value for cell in sheet[4]]


def test_excel_figures_are_numbers_as_printed(history):
    sheet = sheet_named(written(history, "r.xlsx"), "Decisions by sex")
    header, women, men, *_ = table_of(sheet)
    # 370 of 1,200 is 0.30833, and its ratio to 0.6 is 0.5139.
    assert (women[:4], men[:4]) == (["F", 1200, 0.308, 0.51], ["M", 80, 0.6, "reference"])
    assert header[4:6] == ["95% interval: from", "95% interval: to"]
    assert women[4] < women[3] < women[5]
    assert [cell.number_format for cell in sheet[5][1:4]] == ["#,##0", "#,##0.0%", "#,##0.00"]
    assert sheet.freeze_panes == "B5"


def test_excel_names_stay_text_in_any_column():
    names = ("007", "1-2", "=x", "12", "0.50", "1e3")
    figures = [Measurement(group=name, metric="impact_ratio", value=0.5, n=12) for name in names]
    rows = tuple(Row((each.group, each.group, "12", "0.50", "-0.25 (-0.30 to -0.20)"), (each,)) for each in figures)
    notes = Table("Notes", ("question", "note"), (Row(("a", "12")),))
    content = made("xlsx", Table("T", ("group", "against", "people", "ratio", "change"), rows), notes)
    assert table_of(sheet_named(content, "T"))[1:] == [[name, name, 12, 0.5, -0.25, -0.3, -0.2] for name in names]
    assert table_of(sheet_named(content, "Notes"))[1] == ["a", "12"]


def test_excel_charts_are_their_figures():
    years = Lines("years", (Series("s", (0.2, 0.4)),), "tpr", x_labels=("2025", "2026"), joined=False)
    hidden = HeatMap("hidden", ("1",), ("a", "b"), ((None, 0.5),), "tpr", withheld=frozenset({("1", "a")}))
    content = made("xlsx", *every_block(str), years, hidden)
    expected = {
        "radar": ["a", 0.2],
        "lines": [0, 0.2],
        "years": ["s", "2025", 0.2],
        "hidden": ["1", "withheld", 0.5],
        "boxes": ["box", 0, 1, 2, 3, 4],
        "board": ["name", 0.5, "whose", "flagged"],
    }
    assert {title: table_of(sheet_named(content, title))[1][: len(row)] for title, row in expected.items()} == expected


def test_excel_sheets_have_valid_names_and_are_linked():
    titles = (*AWKWARD, "History", "history", "", "'", "x" * 40, "x" * 41)
    read = book(made("xlsx", *(Table(title, ("a",), (Row(("b",)),)) for title in titles)))
    assert len({name.lower() for name in read.sheetnames}) == len(titles) + 2
    for name in read.sheetnames:
        assert len(name.encode("utf-16-le")) <= 62
        assert not re.search(r"[\[\]:*?/\\']|_x", name)
    links = [cell.hyperlink.location for cell in read["Contents"]["B"] if cell.hyperlink]
    assert links == [f"'{name}'!A1" for name in read.sheetnames[1:]]


def test_excel_rows_are_high_enough_for_their_text():
    sheet = book(made("xlsx", Note("word " * 100)))["Report text"]
    assert sheet.row_dimensions[sheet.max_row].height >= 15 * 500 / sheet.column_dimensions["B"].width


def test_excel_opens_on_what_the_reader_must_not_miss(history):
    first = book(written(history, "r.xlsx", template="ll144")).active
    assert "Not ready to publish." in [cell.value for cell in first["A"]]
