"""Suggestions, and what choices do to the settings, checked against what the audit then counts."""

import random
import re
from dataclasses import replace

import pytest

from audit_core.counting.column_values import ColumnValues
from audit_core.counting.counts import count
from audit_core.counting.profile import ColumnProfile
from audit_core.counting.suggestions import ground_of, protected_columns
from audit_core.readers import open_table
from audit_core.settings import Settings, editing
from audit_core.text import csv_text
from audit_tui.app.keys import KEYS
from support import ROOT


@pytest.mark.parametrize(
    ("name", "ground"),
    [
        ("SEX", "sex"),
        ("applicantGender", "sex"),
        ("age_cat", "age"),
        ("Nationalité", "nationality"),
        ("Ethnicity (self-reported)", "ethnic origin"),
        ("mortgage", None),
        ("wage", None),
        ("Essex", None),
        ("trace_id", None),
    ],
)
def test_grounds_are_found_by_whole_words(name, ground):
    found = ground_of(name)
    assert (found and found.name) == ground


def test_only_one_usable_column_per_ground_is_ticked():
    def column(name, kind, distinct, *examples):
        return ColumnProfile(name, kind, distinct, 0, 1000, True, examples)

    columns = [column("age", "number", 60), column("age_band", "text", 4), column("race_notes", "text", 900)]
    found = protected_columns([*columns, column("q7", "text", 2, "Male", "Female")])
    assert {name: ground.likely for name, ground in found.items()} == {
        "age": True,
        "age_band": False,
        "race_notes": False,
        "q7": False,
    }


def test_the_preview_agrees_with_the_audit_after_any_keys(folder):
    chance = random.Random(0)
    rows = [
        (chance.choice("ab"), chance.choice(("grant", "refer", "deny", "")), chance.choice(("paid", "lost")))
        for _ in range(200)
    ]
    (folder / "d.csv").write_text(csv_text([("g", "p", "y"), *rows]), encoding="utf-8")
    settings = Settings(data=("d.csv",), protected=("g",), prediction="p", label="y")
    checked = 0
    with open_table(settings) as table:
        values = ColumnValues(table).find_values(["p", "y"])
        for _ in range(150):
            column = chance.choice("py")
            value = chance.choice([value for value, _ in values[column] if value])
            meaning = chance.choice(("favourable", "adverse") * 3 + ("not known",) * (column == "p"))
            settings = editing.with_meaning(settings, values, column, value, meaning)
            assert editing.meanings(settings, column, values[column])[value] == meaning
            if editing.is_settled(settings, values):
                everyone = count(table, settings).everyone
                for name, rate in (("p", everyone.rate("selection_rate")), ("y", everyone.rate("base_rate"))):
                    good = rate if settings.helps else rate.opposite
                    assert editing.outcome_preview(settings, name, values[name]).startswith(
                        f"{good.hits} of {good.people} "
                    )
                checked += 1
    assert checked > 30


def test_joins_can_grow_be_undone_and_hold_commas():
    settings = editing.with_join(Settings(protected=("a:b",)), "a:b", "low", ["1", "2"])
    settings = editing.with_join(settings, "a:b", "all", ["low", "3"])
    assert editing.after(settings.group, "a:b", ":") == ["all=1,2", "all=3"]
    assert editing.without_join(settings, "a:b", "all").group == ()


def test_a_new_outcome_column_does_not_inherit_the_direction():
    settings = Settings(prediction="approved", favourable=("1",))
    assert editing.with_role(settings, "prediction", "refused", ("approved", "refused")).outcome == ()


def test_the_screenshot_asks_for_nothing_outside():
    picture = (ROOT / "docs" / "screenshot.svg").read_text(encoding="utf-8")
    assert "FLAGGED" in picture
    assert re.findall(r"https?://[^\"]*|@font-face|@import|href", picture) == ["http://www.w3.org/2000/svg"]


def test_the_guide_lists_every_key():
    guide = (ROOT / "docs" / "first-audit.md").read_text(encoding="utf-8")
    rows = [f"| `{key}` | {meaning} |" for keys in KEYS.values() for key, meaning in keys.items()]
    assert [row for row in rows if row not in guide] == []


@pytest.mark.parametrize(
    ("marks", "preview", "total"),
    [
        ([("x", "favourable"), ("", "adverse")], "3 of 4 favourable", 4),
        ([("x", "favourable"), ("", "not known"), ("", "favourable")], "1 of 4 favourable", 4),
        ([("", "adverse"), ("", "not known")], "3 of 3 favourable, 1 not known", 3),
    ],
)
def test_the_blanks_of_a_tick_box_must_be_given_a_meaning(folder, marks, preview, total):
    (folder / "d.csv").write_text("g,p\na,x\na,\nb,x\nb,x\n", encoding="utf-8")
    settings = Settings(data=("d.csv",), protected=("g",), prediction="p")
    with open_table(settings) as table:
        values = ColumnValues(table).find_values(["p"])
        assert not editing.is_settled(replace(settings, favourable=("x",)), values)
        for value, meaning in marks:
            settings = editing.with_meaning(settings, values, "p", value, meaning)
        assert editing.is_settled(settings, values)
        assert editing.outcome_preview(settings, "p", values["p"]) == preview
        rate = count(table, settings).everyone.rate("selection_rate")
        assert (rate.hits, rate.people) == (3, total)
