"""What choices do to the settings, checked against what the audit then counts."""

import random
from dataclasses import replace

import pytest

from audit_core.counting.column_values import ColumnValues
from audit_core.counting.counts import count
from audit_core.readers import open_table
from audit_core.settings import Settings, editing
from audit_core.text import csv_text


def test_the_preview_agrees_with_the_audit_after_any_keys(tmp_path):
    chance = random.Random(0)
    rows = [
        (chance.choice("ab"), chance.choice(("grant", "refer", "deny", "")), chance.choice(("paid", "lost")))
        for _ in range(200)
    ]
    (tmp_path / "d.csv").write_text(csv_text([("g", "p", "y"), *rows]), encoding="utf-8")
    settings = Settings(data=(tmp_path / "d.csv",), protected=("g",), prediction="p", label="y")
    checked = 0
    with open_table(settings) as table:
        values = ColumnValues(table).find_values(["p", "y"])
        for _ in range(150):
            column = chance.choice("py")
            value = chance.choice([value for value, _ in values[column] if value])
            meaning = chance.choice(("favourable", "adverse") * 3 + ("not known",) * (column == "p"))
            settings = editing.with_meaning(settings, values, column, value, meaning)
            assert editing.effects(settings, values, column)[value] == meaning
            if editing.is_settled(settings, values):
                everyone = count(table, settings).everyone
                for name, rate in (("p", everyone.rate("selection_rate")), ("y", everyone.rate("base_rate"))):
                    good = rate if settings.helps else rate.opposite
                    assert editing.outcome_preview(settings, values, name).startswith(f"{good.hits} of {good.people} ")
                checked += 1
    assert checked > 30


def test_joins_can_grow_be_undone_and_hold_commas():
    settings = editing.with_join(Settings(protected=("a:b",)), "a:b", "low", ["1", "2"])
    settings = editing.with_join(settings, "a:b", "all", ["low", "3"])
    assert [(join.name, join.values) for join in editing.joins_of(settings, "a:b")] == [
        ("all", ("1", "2")),
        ("all", ("3",)),
    ]
    assert editing.without_join(settings, "a:b", "all").group == ()


def test_a_new_outcome_column_does_not_inherit_the_direction():
    settings = Settings(prediction="approved", favourable=("1",))
    assert editing.with_role(settings, "prediction", "refused", ("approved", "refused")).outcome == ()


@pytest.mark.parametrize(
    ("marks", "preview", "total"),
    [
        ([("x", "favourable"), ("", "adverse")], "3 of 4 favourable", 4),
        ([("x", "favourable"), ("", "not known"), ("", "favourable")], "1 of 4 favourable", 4),
        ([("", "adverse"), ("", "not known")], "3 of 3 favourable, 1 not known", 3),
    ],
)
def test_the_blanks_of_a_tick_box_must_be_given_a_meaning(tmp_path, marks, preview, total):
    (tmp_path / "d.csv").write_text("g,p\na,x\na,\nb,x\nb,x\n", encoding="utf-8")
    settings = Settings(data=(tmp_path / "d.csv",), protected=("g",), prediction="p")
    with open_table(settings) as table:
        values = ColumnValues(table).find_values(["p"])
        assert not editing.is_settled(replace(settings, favourable=("x",)), values)
        for value, meaning in marks:
            settings = editing.with_meaning(settings, values, "p", value, meaning)
        assert editing.is_settled(settings, values)
        assert editing.outcome_preview(settings, values, "p") == preview
        rate = count(table, settings).everyone.rate("selection_rate")
        assert (rate.hits, rate.people) == (3, total)
