"""Names that look like our own syntax mean nothing special, anywhere."""

import csv
import html
import io
import json

import pytest

from audit_core import History, InputError, audit, compare, trends, verify, write_figures, write_report
from audit_core.export.formats import FORMATS
from audit_core.settings import Settings
from audit_core.settings.specs import GroupBy, MissingValue, NamedGroup, Period
from audit_core.text import restore
from support import AWKWARD_OPTIONS, awkward_csv, command

RACE, WHITE, PAIR = "Race & Ethnicity", "=White|<b>", '"Race & Ethnicity" & Q3: gender'


@pytest.fixture
def history(saved, tmp_path):
    def of(*files):
        for number, (second, word) in enumerate(files):
            result = audit(saved(awkward_csv(second, word), f"q{number}.csv"), **AWKWARD_OPTIONS | {"favourable": word})
            History(tmp_path / "history.csv").add(result)
        return tmp_path / "history.csv"

    return of


def test_a_gate_does_not_pass_when_the_outcome_was_renamed(history):
    done = command("compare", history((30, "yes"), (15, "offer")), "--fail-on", "worsened")
    assert (done.returncode, "cannot be compared" in done.stderr) == (2, True)


def test_one_attribute_with_an_ampersand_is_followed_and_gated(saved, tmp_path):
    path, options = tmp_path / "history.csv", {"protected": RACE, "prediction": "=hired"}
    for number, (second, word) in enumerate([(30, "yes"), (15, "yes"), (15, "offer")]):
        History(path).add(audit(saved(awkward_csv(second, word), f"q{number}.csv"), favourable=word, **options))
    [trend] = trends(History(path).audits()[:2])
    assert (trend.figure.group, trend.change.trend) == (WHITE, "worsened")
    assert trend.values == pytest.approx((30 / 31, 15 / 31))
    assert f"{RACE} {WHITE}" in command("compare", path, "--trends", "--later", 2).stdout
    assert command("compare", path, "--later", 2, "--fail-on", "worsened").returncode == 1
    assert command("compare", path, "--earlier", 1, "--fail-on", "worsened").returncode == 2


def test_a_pair_is_matched_whichever_part_comes_first(saved):
    data = saved(awkward_csv())
    one, other = (
        audit(data, **AWKWARD_OPTIONS | {"protected": AWKWARD_OPTIONS["protected"][::way]}) for way in (1, -1)
    )
    assert one.parts(PAIR, '"Black & Asian" & F') == ((RACE, "Black & Asian"), ("Q3: gender", "F"))
    assert compare(one, other).trends() == {"same"}


def test_a_report_names_whole_columns_and_lists_bands_in_order(history, tmp_path):
    text = write_report(history((15, "yes")), tmp_path / "report.md").read_text(encoding="utf-8")
    assert "**Compared by:** Race & Ethnicity, Q3: gender\n" in text
    table = text.partition("Decisions by Q3: gender in each age\n")[2]
    assert 0 < table.index("<25: F") < table.index("25 to <45: F") < table.index(">=45: F")
    assert [line for line in text.splitlines() if "age:25,45" in line and "audit-tui run" not in line] == []


def test_numbered_strata_are_in_numeric_order(saved):
    result = audit(saved(awkward_csv()), **AWKWARD_OPTIONS | {"within": "rating"})
    assert result.levels("strata") == ("-1", "5", "11")


@pytest.mark.parametrize("name", [*(name for name, each in FORMATS.items() if not each.is_office), "table"])
def test_one_awkward_result_goes_through_every_format(history, tmp_path, name):
    path, target = history((15, "yes")), tmp_path / f"out.{name}"
    result = History(path).latest()
    if name == "table":
        text = command("run", "--full", "--spec", spec_of(result, tmp_path)).stdout
    else:
        (write_report if FORMATS[name].is_report else write_figures)(
            path if FORMATS[name].is_report else result, target
        )
        text = target.read_text(encoding="utf-8")
    rows = [figure.row()[:7] for figure in result.measurements]
    if name == "json":
        assert [tuple(each.values())[:7] for each in json.loads(text)["measurements"]] == rows
    elif name == "csv":
        _, *cells = csv.reader(io.StringIO(text))
        assert [tuple(map(restore, row[:7])) for row in cells] == rows
        assert not [cell for row in cells for cell in row if cell.startswith("=")]
    else:
        plain = {"html": html.unescape, "md": lambda it: it.replace("\\", ""), "table": str}[name](text)
        assert all(words in plain for words in (WHITE, f"Decisions by {PAIR}", "Black & Asian"))
        assert name == "table" or WHITE not in text


def spec_of(result, folder):
    (folder / "spec.yaml").write_text(json.dumps(result.settings.options()), encoding="utf-8")
    return folder / "spec.yaml"


@pytest.mark.parametrize(
    ("option", "text", "columns", "expected"),
    [
        ("protected", "Q3: age:25,45", ["Q3: age"], GroupBy("Q3: age", (25, 45))),
        ("protected", "ratio 1:2", ["ratio 1", "ratio 1:2"], GroupBy("ratio 1:2")),
        ("protected", "ratio 1:2", ["ratio 1"], GroupBy("ratio 1", (2,))),
        ("within", "Q3: job", ["Q3", "Q3: job"], GroupBy("Q3: job")),
        ("period", "opened:year", ["opened:year"], Period("opened:year", "month")),
        ("period", "a:b:Year", ["a:b"], Period("a:b", "year")),
        ("group", "Q3: age:>=60=60,61", ["Q3: age"], NamedGroup("Q3: age", ">=60", ("60", "61"))),
        ("missing", "a=b=9", ["a=b"], MissingValue("a=b", "9")),
        ("missing", "<=9", ["a"], MissingValue("", "<=9")),
    ],
)
def test_an_option_is_read_to_fit_the_columns(option, text, columns, expected):
    value = getattr(Settings().updated({option: text}).fitted(columns), option)
    assert value in (expected, (expected,))
    assert str(value[0] if isinstance(value, tuple) else value) == text


def test_a_column_that_looks_like_cuts_keeps_its_name_in_history(saved, tmp_path):
    data = saved(awkward_csv().replace("Q3: gender", "Q3:1"))
    History(tmp_path / "h.csv").save(audit(data, protected="Q3:1", prediction="=hired", favourable="yes"))
    [listed] = History(tmp_path / "h.csv").listing()
    assert listed.settings.protected == listed.audit.settings.protected == (GroupBy("Q3:1"),)
    assert verify(listed.audit).agrees


def test_a_column_named_like_a_pair_of_others_is_refused(saved):
    with pytest.raises(InputError, match="'a & b' is the name of a column"):
        audit(saved("a,b,a & b\nx,y,z\nz,y,x\n"), protected=["a", "b", "a & b"])
