"""Views drawn in the terminal."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from audit_core.result import Finding, Measurement
from audit_core.views.geometry import round_axis
from audit_core.views.types import Boxes, HeatMap, Lines, Note, Radar, Row, Scale, Series, Table
from audit_tui.render import lines
from audit_tui.render.pen import Pen

names = st.text("ab 女é[/]\x1b\n<25", max_size=70)
values = st.none() | st.floats(-1e9, 1e9) | st.floats(0, 1) | st.sampled_from([float("nan"), float("inf")])


def plain(view, width=78, ascii=False):
    return [line.text.plain for line in lines(view, width, ascii)]


def several(strategy, size):
    return st.lists(strategy, min_size=size, max_size=size).map(tuple)


@st.composite
def views(draw):
    across, down = draw(st.integers(1, 16)), draw(st.integers(0, 3))
    title, heads, sides = draw(names), draw(several(names, across)), draw(several(names, down))
    grid = draw(several(several(values, across), down))
    series = tuple(map(Series, sides, grid))
    rows = tuple(
        Row((side, *heads[1:]), verdict="inconclusive", bar=Measurement(value=row[0]), spark=row)
        for side, row in zip(sides, grid, strict=True)
    )
    fives = draw(several(several(st.floats(-9, 9), 5).map(sorted), down))
    return [
        Note(title * 3, Finding("code", "inconclusive", "")),
        Table(title, heads, rows, Scale(0, 1, (0.8,), filled=draw(st.booleans())), title),
        Radar(title, heads, series),
        HeatMap(title, sides, heads, grid, "impact_ratio"),
        Boxes(title, tuple(zip(sides, fives, strict=True)), "independence"),
        Lines(title, series, "tpr", title, heads, marks=(0.8,)),
        Lines(title, series, "z", joined=False),
    ]


@settings(max_examples=40, deadline=None, derandomize=True, phases=[Phase.generate])
@given(views(), st.integers(56, 200), st.booleans())
def test_every_view_fits_and_is_harmless(views, width, ascii):
    for view in views:
        for line in plain(view, width, ascii):
            assert cell_len(line) <= width
            assert line.isprintable()
            assert line.isascii() or not ascii


def test_a_finding_hangs_under_its_verdict():
    finding = Finding("code", "flagged", "")
    first, second = lines(Note("word " * 15, finding), 60, False)
    assert first.text.plain.startswith("FLAGGED  word")
    assert second.text.plain.startswith("         word")
    assert (first.finding, first.selectable, second.selectable) == (finding, True, False)


def test_an_interval_lies_where_its_figures_say():
    row = Row(("a",), bar=Measurement(metric="z", value=0.4, low=0.2, high=0.6))
    heading, line = plain(Table("", ("g",), (row,), Scale(0, 1, (0.8,))), 54)
    assert [line.index(glyph) - 3 for glyph in "├●┤┊"] == [10, 20, 30, 40]
    assert heading.index("0.8") + 1 == line.index("┊")


def test_a_value_off_the_scale_is_not_drawn_as_if_on_it():
    row = Row(("a",), bar=Measurement(value=3, low=0.5, high=9))
    assert plain(Table("", ("g",), (row,), Scale(0, 1)))[1].endswith("─▸")


@pytest.mark.parametrize("width", [60, 80, 120, 200])
def test_no_figure_is_cut_however_many_columns(width):
    figures = [f"{1_000_001 * (index + 1):,}" for index in range(14)]
    table = Table("", ("name", *"abcdefghijklmn"), (Row(("long name " * 9, *figures), verdict="flagged"),))
    assert {*figures, "flagged"} <= set(" ".join(plain(table, width)).split())


def test_the_bar_goes_before_a_name_is_clipped():
    row = Row(("Native Hawaiian or Pacific Islander", "1,234", "0.66 to 0.76"), bar=Measurement(value=0.7))
    table = Table("", ("race", "people", "interval"), (row,), Scale(0, 1))
    assert "●" in plain(table, 80)[1]
    assert plain(table, 60)[1] == "Native Hawaiian or Pacific Islander   1,234  0.66 to 0.76"


def test_a_long_text_runs_on_under_the_figures_beside_it():
    row = Row(("Sales", "Hispanic or Latino vs Black or African American", *["1,234,567"] * 3), verdict="flagged")
    _, first, second = plain(Table("", ("stage", "group", "a", "b", "c"), (row,)), 62)
    assert first == "Sales  Hispanic or    1,234,567  1,234,567  1,234,567  flagged"
    assert second == "       Latino vs Black or African American"


def test_wide_characters_align():
    table = Table("", ("g", "people"), (Row(("女性", "12")), Row(("male", "3"))))
    assert len({cell_len(line) for line in plain(table)}) == 1


@pytest.mark.parametrize("count", range(1, 17))
@pytest.mark.parametrize("width", [60, 78, 200])
def test_a_radar_names_and_scores_every_axis(count, width):
    scores = tuple((index + 11) / 50 for index in range(count))
    axes = tuple(f"Axis {chr(65 + index)}" for index in range(count))
    text = "\n".join(plain(Radar("", axes, (Series("now", scores),)), width))
    for axis, score in zip(axes, scores, strict=True):
        assert f"{axis} {score:.0%}" in " ".join(text.split())


def test_an_undefined_value_leaves_a_gap_in_a_line():
    chart = Lines("", (Series("", (1, None, 2)),), "z", x_labels=("a", "b", "c"))
    text = "".join(plain(chart))
    assert text.count("●") == 2
    assert not any("\u2800" <= glyph <= "\u28ff" for glyph in text)


def test_axes_end_on_round_numbers():
    assert round_axis([0.013, 0.21]).ticks == pytest.approx([0, 0.05, 0.1, 0.15, 0.2, 0.25])


def test_a_folded_name_keeps_its_indent():
    assert Pen(80, False).wrap("  Customer Support", 12) == ["  Customer", "  Support"]


def test_a_long_name_breaks_after_an_underscore():
    pen = Pen(80, ascii=False)
    assert pen.wrap("debt_to_income_ratio", 16) == ["debt_to_income_", "ratio"]
    assert pen.wrap("_a" + "x" * 9, 4) == ["_", "axxx", "xxxx", "xx"]
