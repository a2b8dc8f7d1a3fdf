"""Word and Excel files, read back without the libraries that wrote them."""

import csv
import getpass
import io
import re
import shutil
import socket
import struct
import subprocess
import tempfile
import zipfile
import zlib
from html import unescape
from typing import get_args
from xml.etree import ElementTree

import openpyxl
import pytest
from driving import drive
from python_calamine import CalamineWorkbook

from audit_core import History, InputError, Settings, audit, write_report
from audit_core.errors import Cancelled
from audit_core.export import palette, svg
from audit_core.export.blocks import (
    Block,
    Chapter,
    Details,
    Document,
    Evidence,
    Findings,
    Notice,
    Points,
    Requirement,
    Requirements,
    Signature,
    Totals,
)
from audit_core.export.formats import FORMATS
from audit_core.export.reports import TEMPLATES
from audit_core.export.word.pictures import png
from audit_core.progress import watched
from audit_core.result import Finding, Measurement, Review
from audit_core.views.types import (
    Boxes,
    HeatMap,
    Lines,
    Note,
    ProblemList,
    ProblemRow,
    Radar,
    Row,
    Scale,
    Score,
    Scoreboard,
    ScoreRow,
    Series,
    Table,
)
from support import command, python

OFFICE = ("docx", "xlsx")
W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
AWKWARD = ("=1+1", "https://example.org/a", "<r><t>x</t></r>", "_x0041_ &amp; {=A1}", "a'b[c]:d/e\\f?*", "女性😀" * 20)


def hiring(folder, groups, **options):
    """For each group, how many were hired and of how many."""
    with (folder / "hiring.csv").open("w", encoding="utf-8", newline="") as file:
        rows = ((name, "yes" if at < hired else "no") for name, (hired, of) in groups.items() for at in range(of))
        csv.writer(file).writerows([("sex", "hired"), *rows])
    History(folder / "history.csv").add(
        audit(folder / "hiring.csv", protected="sex", prediction="hired", favourable="yes", **options)
    )
    return folder / "history.csv"


def written(history, name, **options):
    return write_report(history, history.parent / name, tell=lambda _: None, **options).read_bytes()


def made(name, *blocks, title="Title"):
    return FORMATS[name].render(Document("Report", title, "Today", (Chapter("first", "First", blocks),)))


def parts(content):
    """Parsing them also shows that they are well formed."""
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        names = (name for name in package.namelist() if not name.endswith(".png"))
        return {name: ElementTree.fromstring(package.read(name)) for name in names}


def everything(content):
    elements = (element for root in parts(content).values() for element in root.iter())
    return "\n".join(text for each in elements for text in (each.text or "", *each.attrib.values()))


def words(element):
    return "".join(each.text or "" for each in element.iter(f"{W}t"))


def body(content):
    return parts(content)["word/document.xml"][0]


def word_rows(content):
    return [[words(cell) for cell in row.iter(f"{W}tc")] for row in body(content).iter(f"{W}tr")]


def book(content):
    return openpyxl.load_workbook(io.BytesIO(content))


def text_of(name, content):
    if name == "docx":
        return "\n".join(map(words, body(content).iter(f"{W}p")))
    # Unlike openpyxl, Calamine undoes Excel's escapes as Excel does.
    read = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = (read.get_sheet_by_name(each, load_merged_cells=False).to_python() for each in read.sheet_names)
    return "\n".join(str(cell) for rows in sheets for row in rows for cell in row)


def table_of(sheet):
    return [list(row) for row in sheet.iter_rows(min_row=4, values_only=True)]


def sheet_named(content, title):
    return next(sheet for sheet in reversed(book(content).worksheets) if sheet["A1"].value == title)


def every_block(say):
    """One of each kind. `say` makes every text in them."""
    finding = Finding("code", "flagged", say("finding"))
    figure = Measurement(metric="impact_ratio", value=0.5, low=0.4, high=0.6)
    series = (Series(say("series"), (0.2, 0.9, None)),)
    row = Row((say("row"), "0.50"), (figure,), "flagged", figure, (0.1, 0.5))
    score = Score("0.50", 0.5, say("whose"), "flagged", "flagged")
    problem = ProblemRow("flagged", say("headline"), (say("detail"),), None, "worse", "accepted", say("remark"))
    item = Requirement(say("item"), say("topic"), "attested", (Evidence(say("label"), say("evidence")),))
    return (
        Note(say("note")),
        Note(say("found"), finding),
        Table(say("table"), (say("column"), "ratio"), (row,), Scale(0, 1, (0.8,)), say("under the table")),
        Radar(say("radar"), ("a", "b", "c"), series, say("under the radar")),
        Lines(say("lines"), series, "tpr", note=say("under the lines")),
        HeatMap(say("heat"), (say("across"),), (say("down"), "b"), ((0.1, 0.9),), "tpr", say("under the heat")),
        Boxes(say("boxes"), ((say("box"), (0, 1, 2, 3, 4)),), "z", say("under the boxes")),
        Scoreboard((say("who"), say("score")), (ScoreRow(say("name"), (score,)),), say("key"), say("board")),
        ProblemList(say("problems"), (problem,), say("the rest")),
        Notice(say("notice"), say("caveat")),
        Details(say("details"), ((say("term"), say("meaning")),)),
        Totals(((3, "warning", say("total")),)),
        Findings(say("findings"), ((finding, Review(finding.key, "accepted", say("review"))),)),
        Points(say("points"), (say("point"),)),
        Requirements(say("requirements"), (item,)),
        Signature(say("auditor")),
    )


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return hiring(tmp_path_factory.mktemp("office"), {"F": (370, 1200), "M": (48, 80)}, ll144=True)


@pytest.mark.parametrize("name", OFFICE)
@pytest.mark.parametrize("awkward", AWKWARD)
def test_every_text_of_every_block_is_there_as_text(name, awkward):
    said = []
    blocks = every_block(lambda text: said.append(f"{awkward} {text} {awkward}") or said[-1])
    assert set(map(type, blocks)) == set(get_args(Block))
    content = made(name, *blocks, title=awkward)
    text = text_of(name, content)
    assert [each for each in said if each not in text] == []
    elements = [element for root in parts(content).values() for element in root.iter()]
    assert not [each for each in elements if each.tag.endswith("}f") or each.get("TargetMode") == "External"]


@pytest.mark.parametrize("name", OFFICE)
def test_characters_that_xml_forbids_are_marked(name):
    bad = "a\x00b\x1b\ud800\uffff\ufffe\u202ec"
    content = made(name, *every_block(lambda _: bad), title=bad)
    assert "a?b?????c" in text_of(name, content)
    assert "\u202e" not in everything(content)


@pytest.mark.parametrize("name", OFFICE)
def test_a_very_long_cell_is_whole(name):
    long = "😀" * 20_000 + " ".join(map(str, range(9_000)))
    content = made(name, Table("T", ("name", "note"), (Row(("", long)),)), title="t" * 300)
    assert long in text_of(name, content).replace("\n", "")
    if name == "docx":
        assert [row.find(f"*/{W}cantSplit") is None for row in body(content).iter(f"{W}tr")] == [False, True]


@pytest.mark.parametrize("name", OFFICE)
@pytest.mark.parametrize("template", TEMPLATES)
def test_every_template_has_the_sentences_of_the_html(history, name, template):
    page = written(history, "r.html", template=template).decode()
    sentences = [unescape(each) for each in re.findall(r"<(?:p|li|dd)(?: [^>]*)?>([^<]{30,})</", page)]
    text = text_of(name, written(history, f"r.{name}", template=template))
    assert len(sentences) > 4
    assert [each for each in sentences if each not in text] == []


@pytest.mark.parametrize("name", OFFICE)
def test_a_withheld_figure_is_nowhere_in_the_file(tmp_path, name):
    history = hiring(tmp_path, {"F": (30, 100), "M": (120, 200), "X": (5, 17), "Y": (11, 19)})
    rates = re.compile(r"29\.4%|0\.294|57\.9%|0\.57[89]")
    assert rates.search(everything(written(history, f"all.{name}", smallest_group=0)))
    content = written(history, f"r.{name}", smallest_group=20)
    assert "withheld" in text_of(name, content)
    assert not rates.search(everything(content))


@pytest.mark.parametrize("name", OFFICE)
def test_a_withheld_figure_changes_no_byte_of_any_picture_or_sheet(tmp_path, name):
    def unpacked(x, y):
        (folder := tmp_path / str(x)).mkdir()
        history = hiring(folder, {"F": (30, 100), "M": (120, 200), "X": (x, 4), "Y": (y, 4)})
        with zipfile.ZipFile(io.BytesIO(written(history, f"r.{name}"))) as package:
            return [package.read(each) for each in package.namelist() if re.search("media/|worksheets/", each)]

    assert unpacked(1, 3) == unpacked(3, 1) != []


@pytest.mark.parametrize("name", OFFICE)
def test_the_command_writes_a_private_file_that_names_only_the_auditor(tmp_path, name):
    history, target = hiring(tmp_path, {"F": (12, 40), "M": (48, 80)}), tmp_path / f"r.{name}"
    assert command("report", history, "--output", target, "--auditor", "Internal Audit").returncode == 0
    assert target.stat().st_mode & 0o777 == 0o600
    found = parts(target.read_bytes())
    assert found["docProps/core.xml"].findtext("{*}creator") == "Internal Audit"
    stated = {each.text for part, root in found.items() if part.startswith("docProps") for each in root.iter()}
    assert not stated & {getpass.getuser(), socket.gethostname(), "python-docx"}


@pytest.mark.parametrize("name", OFFICE)
def test_only_a_report_that_nobody_has_edited_is_replaced(history, name):
    first, target = written(history, f"again.{name}"), history.parent / f"again.{name}"
    written(history, target.name)
    edited = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(first)) as old, zipfile.ZipFile(edited, "w") as new:
        for part in old.namelist():
            new.writestr(part, re.sub(rb"(<dcterms:modified[^>]*>)\d{4}", rb"\g<1>2099", old.read(part)))
    converted, data = io.BytesIO(), io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(first)) as old, zipfile.ZipFile(converted, "w") as new:
        new.writestr("docProps/core.xml", old.read("docProps/core.xml"))
        new.writestr("docProps/app.xml", "<Properties><AppVersion>15.0000</AppVersion></Properties>")
    openpyxl.Workbook().save(data)
    for content in (edited.getvalue(), converted.getvalue(), data.getvalue(), b"notes"):
        target.write_bytes(content)
        with pytest.raises(InputError, match="has been edited or is not an earlier report"):
            written(history, target.name)
        assert target.read_bytes() == content


@pytest.mark.parametrize("name", OFFICE)
def test_no_temporary_folder_is_needed(name, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert "caveat" in text_of(name, made(name, *every_block(str)))


@pytest.mark.parametrize("name", OFFICE)
def test_a_long_table_can_be_stopped(name, monkeypatch):
    monkeypatch.setattr("audit_core.progress.INTERVAL", -1)
    chances = []

    def progress(*_):
        chances.append(None)
        if len(chances) == 50:
            raise Cancelled

    with watched(progress), pytest.raises(Cancelled):
        made(name, Table("T", ("a",), (Row(("x",)),) * 100))


def test_other_formats_load_no_office_library(history):
    script = "import sys, audit_core; audit_core.write_report(*sys.argv[1:]); print(*sys.modules)"
    loaded = set(python(script, history, history.parent / "light.html").split())
    assert "jinja2" in loaded
    assert not loaded & {"docx", "lxml", "resvg_py", "xlsxwriter"}


def test_the_app_offers_both(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    history = hiring(tmp_path, {"F": (12, 40), "M": (48, 80)})

    async def scenario(user):
        for steps in (2, 3):
            await user.press("e", "down", "down", "enter", *["down"] * steps, "enter", "up", "up", "enter")

    drive(scenario, history, Settings(), resume=True)
    for name in OFFICE:
        assert "Decisions by sex" in text_of(name, (tmp_path / f"audit-report.{name}").read_bytes())


def test_word_has_real_styles_headers_and_pages(history):
    content = written(history, "r.docx")
    found, document = parts(content), body(content)
    assert ["F", "1,200", "30.8%", "0.51"] in [row[:4] for row in word_rows(content)]
    styles = {each.get(f"{W}styleId"): each[0].get(f"{W}val") for each in found["word/styles.xml"].iter(f"{W}style")}
    used = {each.get(f"{W}val") for root in found.values() for each in root.iter() if each.tag.endswith("Style")}
    assert {"Title", "heading 1", "heading 2", "Report Table"} <= {styles[each] for each in used - {None}}
    assert all(row.find(f"*/{W}cantSplit") is not None for row in document.iter(f"{W}tr"))
    ruled = [each for each in document.iter(f"{W}tbl") if each[0][0].get(f"{W}val") == "ReportTable"]
    assert {each.find(f"{W}tr").find(f"*/{W}tblHeader") is None for each in ruled} == {False}
    size = document.find(f"{W}sectPr/{W}pgSz")
    assert [round(int(size.get(W + side)) / 1440 * 25.4) for side in "wh"] == [210, 297]
    assert "PAGE" in [each.get(f"{W}instr") for each in found["word/footer1.xml"].iter()]
    on_new_pages = [each[0][0].get(f"{W}val") for each in document if each.find(f"*/{W}pageBreakBefore") is not None]
    assert on_new_pages == ["TocHeading", "AppendixHeading"]
    places = {each.get(f"{W}name") for each in document.iter(f"{W}bookmarkStart")}
    assert {each.get(f"{W}anchor") for each in document.iter(f"{W}hyperlink")} == places


@pytest.mark.parametrize("awkward", ["", "W" * 70, "word " * 60])
def test_word_tables_fit_the_page_and_are_never_joined(awkward):
    wide = HeatMap("", (awkward,), tuple(f"{awkward}{at}" for at in range(20)), ((0.5,) * 20,), "tpr")
    document = body(made("docx", wide, *every_block(lambda text: text + awkward)))
    assert "tbl tbl" not in " ".join(each.tag.removeprefix(W) for each in document)
    for grid in document.iter(f"{W}tblGrid"):
        widths = [int(each.get(f"{W}w")) / 1440 * 25.4 for each in grid]
        assert min(widths) > 3
        assert sum(widths) < 178.2


def test_word_charts_are_pictures_with_alternative_text():
    content = made("docx", *every_block(str))
    described = [each.get("descr") for each in body(content).iterfind(".//{*}docPr")]
    assert all(described)
    assert {"radar. series; a, 20%; b, 90%; c, -", "Drawn to scale: row, 0.50", "A bar at 0.50"} <= set(described)
    links = {each.get("Id"): each.get("Target") for each in parts(content)["word/_rels/document.xml.rels"]}
    with zipfile.ZipFile(io.BytesIO(content)) as package:
        drawn = [
            package.read("word/" + links[name])
            for e in body(content).iterfind(".//{*}blip")
            for name in e.attrib.values()
        ]
    assert len(drawn) == len(described)
    assert all(each.startswith(b"\x89PNG") for each in drawn)


def middle_row(picture):
    """The colours along the middle of a PNG picture, by its specification."""
    width, height = struct.unpack(">II", picture[16:24])
    data, at = b"", 8
    while at < len(picture):
        length, kind = struct.unpack(">I4s", picture[at : at + 8])
        data, at = data + picture[at + 8 : at + 8 + length] * (kind == b"IDAT"), at + length + 12
    lines, above = io.BytesIO(zlib.decompress(data)), bytes(4 * width + 4)
    for _ in range(height // 2):
        method, row = lines.read(1)[0], bytearray(4)
        for at, byte in enumerate(lines.read(4 * width)):
            a, b, c = row[at], above[at + 4], above[at]
            paeth = min((a, b, c), key=lambda each: abs(a + b - c - each))
            row.append((byte + (0, a, b, (a + b) // 2, paeth)[method]) % 256)
        above = row
    return [above[at : at + 3].hex().upper() for at in range(4, len(above), 4)]


def test_a_bar_has_its_length_and_its_verdicts_colour():
    colours = middle_row(
        png(svg.bar(Row((), verdict="flagged", bar=Measurement(value=0.25)), Scale(0, 1, filled=True)))
    )
    share = colours.count(palette.badge("flagged").ground) / len(colours)
    assert share == pytest.approx(0.25 * (svg.STRIP - 2 * svg.INSET) / svg.STRIP, abs=0.005)


def test_labels_are_drawn_in_our_own_font_or_else_the_chart_is_a_table():
    assert len(set(middle_row(png(svg.strip_ticks(svg.Axis(0, 1, (0, 1)), "tpr"))))) > 2
    radars = (Radar("R", (name, "b", "c"), (Series("now", (0.2, 0.4, 0.6)),)) for name in ("Żółć Ωμέγα Ёж", "女性"))
    latin, other = (word_rows(made("docx", each)) for each in radars)
    assert (latin, other[1][:2]) == ([[" now"]], ["女性", "20%"])


def test_word_keeps_a_problem_with_its_figures():
    row = ProblemRow("flagged", "Head", ("Detail",), None, note="Mine")
    blocks = (ProblemList("", (row,)), Table("", ("gap", "ratio"), (Row(("a", "b")),)))
    document = Document("Kind", "Title", "", (Chapter("problems", "Problems", blocks),))
    own = [each for each in body(FORMATS["docx"].render(document)) if re.search("Detail|Mine", words(each))]
    assert len(own) == 2 and all(any(part.tag.endswith("keepNext") for part in each.iter()) for each in own)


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


@pytest.mark.skipif(not (shutil.which("soffice") and shutil.which("pdftotext")), reason="no LibreOffice is on PATH")
def test_in_libreoffice_page_one_and_the_summary_keep_their_length(tmp_path):
    groups = {f"A group with a long name, number {at}": (20 + 15 * at, 200) for at in range(10)}
    history = hiring(tmp_path, groups)
    result = History(history).latest()
    for problem in result.problems:
        result = result.reviewed(problem, recommendation="Look into it. " * 30, response="We will. " * 40)
    History(history).save(result)
    pages = {}
    for template in ("audit", "summary"):
        written(history, f"{template}.docx", template=template, conclusion="The gaps are wide. " * 25)
        words = [f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}", "--headless", "--convert-to", "pdf"]
        subprocess.run(["soffice", *words, f"{template}.docx"], cwd=tmp_path, timeout=120, check=True)
        text = subprocess.check_output(["pdftotext", f"{template}.pdf", "-"], cwd=tmp_path, text=True)
        pages[template] = text.split("\f")[:-1]
    assert pages["audit"][1].startswith("Contents")
    assert len(pages["summary"]) == 2
