"""Text formats that are not delimited."""

import json

import pandas as pd
import pytest

from audit_core import InputError, Settings, audit
from audit_core.readers import open_table

RECORDS = json.dumps([{"g": "Männer"}, {"g": "Frauen"}] * 20, ensure_ascii=False, indent=1)
HEADER = (
    "% Synthetic\n@RELATION 'a b'\n\n@attribute 'the g' {'x, y',z}\n@ATTRIBUTE note STRING\n@attribute d date 'y-M-d'\n"
)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_array_in_any_encoding(saved, encoding):
    result = audit(saved(RECORDS, "a.json", encoding), protected="g")
    assert result.get("count", attribute="g", group="Männer").value == 20
    assert (
        "Windows-1252 was assumed; if letters look wrong, name the encoding (`--encoding`)" in result.facts["reading"]
    ) == (encoding == "cp1252")


def test_json_heeds_a_named_encoding(saved):
    path = saved(RECORDS, "a.json", "cp850")
    assert audit(path, protected="g", encoding="cp850").get("count", attribute="g", group="Männer").value == 20
    with pytest.raises(InputError, match="read as utf-8"):
        audit(path, protected="g", encoding="utf-8")


@pytest.mark.parametrize("end", ['"Fra', '"Frauen"', "}", ","])
def test_a_cut_array_is_refused(saved, end):
    with pytest.raises(InputError, match="copy is complete"):
        audit(saved(RECORDS[: RECORDS.index(end, 300) + len(end)], "a.json"), protected="g")


@pytest.mark.parametrize("orient", ["columns", "split", "table", "index"])
def test_a_wrapped_table_is_not_one_person(saved, orient):
    with pytest.raises(InputError, match="orient='records'"):
        audit(saved(pd.DataFrame({"g": ["A", "B"]}).to_json(orient=orient), "a.json"), protected="g")


def test_arff_quotes_comments_and_unknowns(saved):
    data = "@data\n'x, y', 'it\\'s 5%\\n', \"2024-01-02\" % why\n% no row\n\nz ,'?',?\n?,5%,2024-01-03 % a, b\n"
    with open_table(Settings().updated({"data": saved(HEADER + data, "a.arff")})) as table:
        assert table.columns == ("the g", "note", "d")
        assert table.preview() == [
            ("x, y", "it's 5%\n", "2024-01-02"),
            ("z", "?", "(missing)"),
            ("(missing)", "5%", "2024-01-03"),
        ]


@pytest.mark.parametrize("line, fault", [("{0 z}", "sparse"), ("z,a", "2 values, not 3"), ("z,'a,?", "quote")])
def test_a_faulty_arff_row_is_named(saved, line, fault):
    with pytest.raises(InputError, match=f"Line 9 .*{fault}"):
        audit(saved(f"{HEADER}@data\nz,a,?\n{line}\n", "a.arff"), protected="the g")
