"""Every line of a file is a row, is explained in the notes, or gets the file refused."""

import csv
import gzip
import io
import random

import duckdb
import pytest

from audit_core import InputError, Settings, audit
from audit_core.readers import open_table
from audit_core.readers.files import opening
from audit_core.readers.files.delimited import DelimitedPart


def read(data, **options):
    result = audit(data, protected="sex", **options)
    return result.get("rows_read").value, result.facts["reading"]


def people(number):
    chance = random.Random(number)
    return [[str(at), chance.choice("FM"), chance.choice(["yes", "no"]), "fine"] for at in range(number)]


def written(rows, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in [["id", "sex", "hired", "note"], *rows])


def test_what_is_skipped_is_counted(saved):
    text = "sex,note\nF,a\n\n,\nsex,note\n" + 'M,"one\ntwo\nthree"\n' + "F,b\n\n"
    rows, notes = read(saved(text))
    assert rows == 3
    assert notes.endswith("Skipped 3 blank rows and 1 repeated header. Cells with line breaks take up 2 further lines.")


def test_each_file_has_its_own_notes(saved):
    paths = [saved("sex,p\nF,1\n\nM,1\n", name) for name in ("a.csv", "b.csv")]
    rows, notes = read([*paths, saved("sex,p\nF,1\n", "c.csv")])
    assert (rows, notes.endswith("In each of a.csv and b.csv: Skipped 1 blank row.")) == (5, True)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("closing", [0, 1, 3])
def test_a_clean_file_is_parsed_once(saved, monkeypatch, end, closing):
    monkeypatch.setattr(DelimitedPart, "_data_rows", None)
    assert read(saved(written(people(9000), end=end).rstrip() + end * closing))[0] == 9000


@pytest.mark.parametrize("inner", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_line_break_in_the_header_loses_no_row(saved, inner, end):
    wrapped = saved(f'sex,"note{inner}(text)"{end}' + f"F,a{end}" * 5, "wrapped.csv")
    assert read([saved("sex,note (text)\nM,b\n"), wrapped])[0] == 6


@pytest.mark.parametrize("separator", [",", "\t", ";", "|", ", ", " "])
@pytest.mark.parametrize("column", range(4))
@pytest.mark.parametrize(("row", "span"), [(0, 1), (0, 400), (450, 1), (450, 49)])
@pytest.mark.parametrize("quotes", [('"', '"'), ('"tall', '6ft2"')], ids=["ditto", "stray"])
def test_a_cell_that_swallowed_rows_is_refused(saved, separator, column, row, span, quotes):
    rows = people(500)
    rows[row][column], rows[row + span][column] = quotes
    # Spaces are taken for the separator only where the first rows show it.
    named = {"delimiter": "space"} if separator == " " else {}
    settings = Settings().updated({"data": saved(written(rows, separator)), **named})
    with pytest.raises(InputError, match=f"Line {row + 2} ") as refusal, open_table(settings) as table:
        table.count(["sex"])
    assert "fine" not in str(refusal.value)


@pytest.mark.parametrize("rows", ['M,"\nM,"\n', 'M,"tall\nM,6ft2"\n', 'M,"\nX,"\n'])
def test_swallowed_rows_unlike_the_first_ones(saved, rows):
    with pytest.raises(InputError, match="Line 302 "):
        read(saved("sex,note\n" + "F,fine\n" * 300 + rows))


def test_a_header_that_swallowed_rows_is_refused(saved):
    with pytest.raises(InputError, match="Line 1 "):
        read(saved('sex,hired,"note\nF,yes,a\nM,no,6ft2"\nF,no,b\nM,yes,c\n'))


NOTES = [
    "Good fit\nslow, late, rude, but kind",
    "12 High Street,\nLeeds, West Yorkshire,\nUK",
    "Called twice.\n\nNo, not yet, she said, sorry\nWill try again, later",
    "Scores\n1, 2, 3, 4",
    "Asked for 1,200\nthen 1,500",
    "yes\nno",
    "one;two\tthree\r\nfour|five",
]


@pytest.mark.parametrize("separator", ",\t;")
@pytest.mark.parametrize("others", [["sex"], ["id", "sex"], ["id", "sex", "hired"]])
@pytest.mark.parametrize("position", [0, 1, 3])
def test_real_notes_of_several_lines_are_read(saved, separator, others, position):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow([*others[:position], "note", *others[position:]])
    for row, note in zip(people(30), ["fine"] * (30 - len(NOTES)) + NOTES, strict=True):
        cells = [row[["id", "sex", "hired"].index(name)] for name in others]
        writer.writerow([*cells[:position], note, *cells[position:]])
    assert read(saved(text.getvalue()))[0] == 30


@pytest.mark.parametrize("way", ["sample", "last page", "join", "joined", "several", "packed", "utf-16"])
def test_every_way_of_reading_is_checked(saved, way):
    rows = people(400)
    whole = saved(written(rows), "whole.csv")
    rows[300][3] = rows[310][3] = '"'
    faulty = saved(written(rows))
    options = {
        "join": {"data": faulty, "join": whole, "key": "id"},
        "joined": {"data": whole, "join": faulty, "key": "id"},
        "several": {"data": [whole, faulty]},
        "packed": {"data": saved(gzip.compress(written(rows).encode()), "a.gz")},
        "utf-16": {"data": saved(written(rows), "b.csv", "utf-16")},
    }.get(way, {"data": faulty})
    with pytest.raises(InputError, match="Line 302 "), open_table(Settings().updated(options)) as table:
        {"sample": lambda: table.pick(["sex"], 5, 0), "last page": lambda: table.preview(380)}.get(
            way, lambda: table.count(["sex"])
        )()


def test_rows_that_the_first_parser_loses_are_read_by_the_second(saved, monkeypatch):
    select = DelimitedPart.select
    monkeypatch.setattr(
        DelimitedPart,
        "select",
        lambda part, clean: select(part, clean).replace("skip = 1", "skip = 3", not part._repaired),
    )
    assert read(saved(written(people(10))))[0] == 10


def test_a_parquet_file_must_give_the_rows_of_its_footer(tmp_path, monkeypatch):
    duckdb.sql("SELECT 'F' AS sex FROM range(10)").write_parquet(str(tmp_path / "a.parquet"))
    parquet_part = opening.parquet_part

    def lossy(*arguments):
        part = parquet_part(*arguments)
        part.source = f"(FROM {part.source} LIMIT 7)"
        return part

    monkeypatch.setattr(opening, "parquet_part", lossy)
    with pytest.raises(InputError, match="should hold 10 rows, but 7"):
        read(tmp_path / "a.parquet")


@pytest.mark.parametrize("lost", ['51,M,yes,good, but slow\n52,F,yes,ok, 5ft 2"', '51,M,yes,ok, 5ft 2"', '51,F,5ft 2"'])
def test_swallowed_rows_with_a_field_too_many_or_too_few(saved, lost):
    rows = people(200)
    rows[50][3] = f'"tall\n{lost}'
    with pytest.raises(InputError, match=r"Line 52 .* swallows the next rows"):
        read(saved(written(rows)))


def test_a_row_that_was_taken_for_the_header_is_not_quoted(saved):
    text = "".join(f"Name {n},{n}@example.org,{'FM'[n % 2]},yes\n" for n in range(30))
    with pytest.raises(InputError, match="looks like data") as refused:
        read(saved(text), header_row=3)
    assert "example.org" not in str(refused.value)


def test_a_column_in_both_files_of_a_join_is_named(saved):
    first, second = saved("id,sex\n1,F\n2,M\n", "a.csv"), saved("id,Sex,p\n1,M,0\n2,F,1\n", "b.csv")
    assert "Both files have sex" in read(first, join=second, key="id")[1]
