"""One table with awkward headers and cells, written in every form, gives the counts made in plain Python."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import sqlite3
import sys
import zipfile
from collections import Counter
from contextlib import closing

import duckdb
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import Table, TableCell, TableRow

from audit_core import audit

HEADERS = ["a, b", "a;b", 'say "so"', "two\nlines", "Größe €", " padded ", "=SUM(A1)", "it's", "a|b", "50% / ~1", "{x}"]
CELLS = ["x, y", "x;y", "x\ty", "x|y", '5" tall', '"quoted"', "it's", "up\ndown", "up\r\nover", " Zoë ", "=1+1", "@at"]
CELLS += ["back\\slash", "% sign", "{brace}", "#hash", "007", "-"]
WIDE = ["女性", "Ελένη", "🙂"]


def table(seed, cells):
    """The group, the decision and a note, in a random order of columns."""
    chance = random.Random(seed)
    names, groups = chance.sample(HEADERS, 3), [*chance.sample(cells, 8), "", "#REF!"]
    rows = [
        (chance.choice(groups), chance.choice(["yes", "yes", "no", "no", "", "#DIV/0!"]), chance.choice(cells))
        for _ in range(120)
    ]
    return pd.DataFrame(rows, columns=names)[chance.sample(names, 3)], names, rows


def text(frame, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows([frame.columns, *frame.to_numpy()])
    return out.getvalue()


def delimited(encoding="utf-8", pack=bytes, **dialect):
    return lambda frame, path: path.write_bytes(pack(text(frame, **dialect).encode(encoding)))


def zipped(frame, path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("inner.csv", text(frame))


def folder(frame, path):
    path.mkdir()
    delimited()(frame[:50], path / "a.csv")
    delimited(delimiter=";")(frame[50:80].iloc[:, ::-1], path / "b.csv")
    parquet(frame[80:], path / "c.parquet")


def parquet(frame, path):
    duckdb.from_df(frame).write_parquet(str(path))


def xlsx(frame, path):
    book = openpyxl.Workbook()
    for row in [frame.columns, *frame.to_numpy()]:
        book.active.append(list(row))
    for row in book.active:
        for cell in row:
            cell.data_type = "s" if cell.data_type == "f" else cell.data_type
    book.save(path)


def ods(frame, path):
    book, sheet = OpenDocumentSpreadsheet(), Table(name="S")
    for values in [frame.columns, *frame.to_numpy()]:
        sheet.addElement(row := TableRow())
        for value in values:
            row.addElement(TableCell(valuetype="string", stringvalue=value))
    book.spreadsheet.addElement(sheet)
    book.save(str(path))


def arff(frame, path):
    def quoted(value):
        return "'" + value.translate({92: "\\\\", 39: "\\'", 10: "\\n", 13: "\\r", 9: "\\t", 37: "\\%"}) + "'"

    lines = ["@relation r", *(f"@attribute {quoted(name)} string" for name in frame), "@data"]
    path.write_text("\n".join([*lines, *(",".join(map(quoted, row)) for row in frame.to_numpy())]), "utf-8")


def sqlite(frame, path):
    with closing(sqlite3.connect(path)) as database:
        frame.to_sql("t", database, index=False)


FORMS = {
    "crlf.csv": delimited(),
    "lf.csv": delimited(lineterminator="\n"),
    "quoted.csv": delimited(quoting=csv.QUOTE_ALL),
    "semicolon.csv": delimited("utf-8-sig", delimiter=";"),
    "bar.txt": delimited(delimiter="|"),
    "cp1252.csv": delimited("cp1252"),
    "tab.tsv": delimited(delimiter="\t"),
    "utf16.txt": delimited("utf-16", delimiter="\t"),
    "a.csv.gz": delimited(pack=gzip.compress),
    "a.csv.bz2": delimited(pack=bz2.compress),
    "a.csv.xz": delimited(pack=lzma.compress),
    "a.zip": zipped,
    "stdin": delimited(),
    "folder": folder,
    "several": folder,
    "a.parquet": parquet,
    "a.json": lambda frame, path: path.write_text(json.dumps(frame.to_dict("records"), indent=1)),
    "a.jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True, force_ascii=False),
    "a.xlsx": xlsx,
    "a.ods": ods,
    "a.sav": pyreadstat.write_sav,
    "a.dta": pyreadstat.write_dta,
    "a.xpt": pyreadstat.write_xport,
    "a.arff": arff,
    "frame": lambda frame, path: None,
    "sqlite": sqlite,
}


def group_of(value):
    return "(missing)" if value in ("", "#REF!") else " ".join(value.split())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_counts(tmp_path, monkeypatch, form, seed):
    frame, names, rows = table(f"{seed}", CELLS if form == "cp1252.csv" else CELLS + WIDE)
    if form in ("a.sav", "a.dta", "a.xpt"):
        # These formats allow only plain names.
        frame, names = frame.rename(columns=dict(zip(names, "gpn", strict=True))), "gpn"
    FORMS[form](frame, path := tmp_path / form)
    if form == "stdin":
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(path.read_bytes())))
    sources = {"stdin": "-", "frame": frame, "sqlite": f"sqlite:///{path}", "several": sorted(path.glob("*"))}
    more = {"table": "t"} if form == "sqlite" else {}
    result = audit(sources.get(form, path), protected=[names[0]], prediction=[names[1]], favourable="yes", **more)

    people = Counter(group_of(group) for group, _, _ in rows)
    decided = Counter(group_of(group) for group, decision, _ in rows if decision in ("yes", "no"))
    chosen = Counter(group_of(group) for group, decision, _ in rows if decision == "yes")
    assert {group_of(each.group): each.value for each in result.select(metric="count")} == people
    rates = {group_of(each.group): each.value for each in result.select(metric="selection_rate") if each.group}
    assert rates == pytest.approx({group: chosen[group] / decided[group] for group in people})
    assert result.get("rows_read").value == len(rows)
    assert result.get("rows_excluded", item="no decision").value == len(rows) - decided.total()
