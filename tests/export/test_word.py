"""Word files: styles, pages, tables and pictures."""

import io
import re
import shutil
import struct
import subprocess
import zipfile
import zlib

import pytest
from office_files import W, body, every_block, hiring, made, parts, word_rows, words, written

from audit_core import History
from audit_core.export import palette, svg
from audit_core.export.blocks import (
    Chapter,
    Document,
)
from audit_core.export.formats import FORMATS
from audit_core.export.word.pictures import png
from audit_core.result import Measurement
from audit_core.views.types import (
    HeatMap,
    ProblemList,
    ProblemRow,
    Radar,
    Row,
    Scale,
    Series,
    Table,
)


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return hiring(tmp_path_factory.mktemp("office"), {"F": (370, 1200), "M": (48, 80)}, ll144=True)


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
    subprocess.run(["soffice", *words, "audit.docx", "summary.docx"], cwd=tmp_path, timeout=120, check=True)
    for template in ("audit", "summary"):
        text = subprocess.check_output(["pdftotext", f"{template}.pdf", "-"], cwd=tmp_path, text=True)
        pages[template] = text.split("\f")[:-1]
    assert pages["audit"][1].startswith("Contents")
    assert len(pages["summary"]) == 2
