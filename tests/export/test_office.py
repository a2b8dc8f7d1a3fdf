"""What Word and Excel files both must hold, and must not."""

import getpass
import io
import re
import socket
import tempfile
import zipfile
from html import unescape
from typing import get_args

import openpyxl
import pytest
from driving import drive
from office_files import AWKWARD, OFFICE, W, body, every_block, hiring, made, parts, words, written
from python_calamine import CalamineWorkbook

from audit_core import InputError, Settings
from audit_core.errors import Cancelled
from audit_core.export.blocks import (
    Block,
)
from audit_core.export.reports import TEMPLATES
from audit_core.progress import watched
from audit_core.views.types import (
    Row,
    Table,
)
from support import command, python


@pytest.fixture(scope="module")
def history(tmp_path_factory):
    return hiring(tmp_path_factory.mktemp("office"), {"F": (370, 1200), "M": (48, 80)}, ll144=True)


def everything(content):
    elements = (element for root in parts(content).values() for element in root.iter())
    return "\n".join(text for each in elements for text in (each.text or "", *each.attrib.values()))


def text_of(name, content):
    if name == "docx":
        return "\n".join(map(words, body(content).iter(f"{W}p")))
    # Unlike openpyxl, Calamine undoes Excel's escapes as Excel does.
    read = CalamineWorkbook.from_filelike(io.BytesIO(content))
    sheets = (read.get_sheet_by_name(each, load_merged_cells=False).to_python() for each in read.sheet_names)
    return "\n".join(str(cell) for rows in sheets for row in rows for cell in row)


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
    assert "&lt;span" not in page
    for marked in re.findall(r'<dd>(audit-tui run [^<]*<span class="option">.*?)</dd>', page):
        sentences.append(unescape(re.sub("</?span[^>]*>", "", marked)))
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
