"""What a sheet shows and its cells do not say: errors, formulas, hidden rows and far cells."""

import re
import resource
import zipfile

import openpyxl
import pytest

from audit_core import InputError, audit
from audit_core.errors import Cancelled
from audit_core.progress import watched
from audit_core.readers.files.capped import capped
from support import command

TICKED = {"protected": "g", "prediction": "p", "favourable": "yes", "other": "blank"}


def xlsx(path, rows, hidden=(), edit=lambda xml: xml):
    book = openpyxl.Workbook()
    book.create_sheet("Notes", 0)
    for row in rows:
        book["Sheet"].append(row)
    for number in hidden:
        book["Sheet"].row_dimensions[number].hidden = True
    book.save(path)
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, xml in members.items():
            archive.writestr(name, edit(xml) if "worksheets/" in name else xml)
    return path


def text(value, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{value}</text:p></table:table-cell>'


def row(*cells, more=""):
    return f"<table:table-row {more}>{''.join(cells)}</table:table-row>"


def ods(path, *rows):
    spaces = " ".join(f'xmlns:{each}="urn:{each}"' for each in ("office", "table", "text", "calcext"))
    table = f'<table:table table:name="S">{row(text("g"), text("p"))}{"".join(rows)}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return path


def outcome(result):
    return result.get("selection_rate", attribute="g", group="A").value, result.get(
        "rows_excluded", item="no decision"
    ).value


@pytest.mark.parametrize("error", ["#REF!", "#DIV/0!", "#N/A", "#SPILL!", "#NEW_KIND!"])
def test_an_error_cell_is_no_blank(tmp_path, error):
    rows = [["g", "p"], ["A", "yes"], ["A", None], ["A", "#NUM!"], ["A", "#NUM!"]]
    path = xlsx(tmp_path / "a.xlsx", rows, edit=lambda xml: xml.replace("#NUM!", error))
    assert outcome(audit(path, **TICKED)) == (0.5, 2)


def test_a_formula_without_a_result_is_no_blank_but_empty_text_is(tmp_path):
    rows = [["g", "p"], ["A", "yes"], ["A", "=1"], ["A", "=2"], ["A", "=3"]]
    path = xlsx(tmp_path / "a.xlsx", rows, edit=lambda xml: xml.replace('<c r="B3"', '<c r="B3" t="str"'))
    result = audit(path, **TICKED)
    assert (outcome(result), "2 formulas with no saved result" in result.facts["reading"]) == ((0.5, 2), True)
    with pytest.raises(InputError, match="formulas"):
        audit(xlsx(path, [rows[0], *rows[2:]]), **TICKED)


@pytest.mark.parametrize("last, unknown", [("0", 2), ("1", 0)])
def test_zeros_that_only_hold_the_place_of_results(tmp_path, last, unknown):
    def with_results(xml):
        return re.sub(r"<f>(\d)</f><v\s*(/>|></v>)", r"<f>\1</f><v>\1</v>", xml)

    path = xlsx(
        tmp_path / "a.xlsx", [["g", "p"], ["A", 1], ["A", 0], ["A", "=0"], ["A", f"={last}"]], edit=with_results
    )
    assert audit(path, protected="g", prediction="p", favourable=1).get("rows_excluded", item="").value == unknown


def test_hidden_rows_are_counted_and_said(tmp_path):
    rows = [["g"], ["A"], ["A"], ["B"]]
    result = audit(xlsx(tmp_path / "a.xlsx", rows, hidden=(2, 4, 90)), protected="g")
    assert (result.get("rows_read").value, "Counted 2 rows that" in result.facts["reading"]) == (3, True)
    assert "Counted" not in audit(xlsx(tmp_path / "a.xlsx", rows), protected="g").facts["reading"]


def test_open_document_errors_formulas_merges_and_filters(tmp_path):
    error = text("Err:502", 'table:formula="of:=SQRT(-1)" office:string-value="" calcext:value-type="error"')
    path = ods(
        tmp_path / "a.ods",
        row(text("A"), error, more='table:number-rows-repeated="3" table:visibility="filter"'),
        row(text("A", 'table:number-rows-spanned="2"'), text("yes")),
        row("<table:covered-table-cell/>", '<table:table-cell table:formula="of:=T(1)"><text:p/></table:table-cell>'),
        row(text("A"), '<table:table-cell table:formula="of:=1"/>'),
        row("<table:table-cell/>", more='table:number-rows-repeated="1048000" table:visibility="collapse"'),
    )
    result = audit(path, **TICKED)
    assert (outcome(result), "Counted 3 rows that" in result.facts["reading"]) == ((0.5, 4), True)


def test_a_stated_size_is_not_believed(tmp_path):
    def stating(size):
        return lambda xml: re.sub(r'dimension ref="[^"]*"', f'dimension ref="{size}"', xml)

    small = xlsx(tmp_path / "small.xlsx", [["g"], ["A"]], edit=stating("A1:XFD1048576"))
    assert audit(small, protected="g").get("rows_read").value == 1
    far = '<row r="1048576"><c r="CQ1048576"><v>1</v></c></row></sheetData>'
    large = xlsx(small, [["g"], ["A"]], edit=lambda xml: stating("A1:A2")(xml).replace("</sheetData>", far))
    many = row(text("A", 'table:number-columns-repeated="90"'), more='table:number-rows-repeated="1000000"')
    for path in (large, ods(tmp_path / "large.ods", many)):
        # Above the reader's own limit, in case that fails.
        done = command(
            "run", path, "--protected", "g", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31,) * 2)
        )
        assert (done.returncode, "limit of 900 MB" in done.stderr) == (2, True), done.stderr


def test_a_cut_workbook_is_refused(tmp_path):
    path = xlsx(tmp_path / "a.xlsx", [["g"]] + [["A"]] * 50, edit=lambda xml: xml[: xml.find('<row r="30"')])
    with pytest.raises(InputError, match="damaged"):
        audit(path, protected="g", sheet="Sheet")


def test_the_reading_process_has_a_limit_and_can_be_stopped():
    def stop(step, done):
        raise Cancelled

    assert len(capped(200_000_000, bytearray, 1000)) == 1000
    with pytest.raises(MemoryError):
        capped(200_000_000, bytearray, 300_000_000)
    with watched(stop), pytest.raises(Cancelled):
        capped(200_000_000, sum, range(10**15))


def test_sheets_that_are_not_read_are_named(tmp_path):
    book = openpyxl.Workbook()
    for sheet, column in ((book.active, "sex"), (book.create_sheet("Q2"), "gender"), (book.create_sheet("Q3"), "sex")):
        for cells in ((column, "p"), ("F", 1), ("M", 0)):
            sheet.append(cells)
    book["Q3"].sheet_state = "hidden"
    book.save(path := tmp_path / "book.xlsx")
    assert "other sheets were not read: Q2 and Q3 (hidden)." in audit(path, protected="sex").facts["reading"]
