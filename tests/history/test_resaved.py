"""A history that a spreadsheet has saved again, or that is damaged."""

import csv
import io
import re
from dataclasses import replace

import pytest
from histories import AWKWARD, example, resave, saved
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from audit_core.errors import InputError
from audit_core.history import DamagedHistory, History
from audit_core.result import (
    Answer,
    Audit,
    Fact,
    Finding,
    Measurement,
    Review,
)
from audit_core.settings import Settings
from audit_core.stats.rates import Rate

texts = st.sampled_from(AWKWARD) | st.text(st.characters(), max_size=8)
numbers = st.none() | st.floats(allow_nan=False) | st.integers(-(10**15), 10**15)
rates = st.builds(Rate, st.integers(0, 1500) | st.floats(0, 1500), st.sampled_from([1500, 1500.25]), st.just(1500))
audits = st.builds(
    Audit,
    settings=st.builds(Settings, label=texts, protected=st.lists(texts, max_size=2), ll144=st.booleans()),
    measurements=st.lists(
        st.builds(
            Measurement,
            *[texts] * 7,
            numbers,
            numbers,
            numbers,
            st.none() | st.integers(0, 10**9),
            st.just("clear"),
            st.none(),
            st.just(False),
        )
        | st.builds(Measurement().of_rate, texts, rates, st.just(0.95)),
        max_size=3,
    ).map(tuple),
    findings=st.lists(st.builds(Finding, texts, st.just("warning"), texts, weight=st.floats(0, 1)), max_size=2).map(
        tuple
    ),
    provenance=st.lists(st.builds(Fact, texts, texts, texts), max_size=2, unique=True).map(tuple),
    answers=st.lists(st.builds(Answer, *[texts] * 4, st.booleans(), *[texts] * 4), max_size=2).map(tuple),
    reviews=st.lists(st.builds(Review, st.tuples(*[texts] * 8), texts, texts), max_size=1).map(tuple),
    place=texts,
    id=st.sampled_from(["a1", "1e5"]),
    created=st.just("2025-01-02T03:04:05Z"),
)


@settings(max_examples=60, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck))
@given(st.lists(audits, min_size=1, max_size=4))
def test_any_sequence_of_saves_round_trips_also_through_a_spreadsheet(path, states):
    path.unlink(missing_ok=True)
    saved(path, *states)
    expected = list({audit.id: audit for audit in states}.values())
    assert History(path).audits() == expected
    resave(path, delimiter=";", encoding="utf-8-sig", digits=17)
    assert History(path).audits() == expected


@pytest.mark.parametrize(
    ("delimiter", "encoding"), [(",", "utf-8-sig"), (";", "cp1252"), (",", "cp1252"), ("\t", "utf-16")]
)
def test_a_resaved_history_is_read_then_rewritten_once(path, delimiter, encoding):
    first, second = example(), example()
    saved(path, first)
    clean = path.read_bytes()
    resave(path, delimiter, encoding)
    assert History(path).audits() == [first]
    saved(path, second)
    assert path.read_bytes().startswith(clean)
    assert History(path).audits() == [first, second]
    assert list(path.parent.iterdir()) == [path]


def test_a_spreadsheet_whose_point_groups_thousands_changes_nothing(path):
    (audit,) = saved(path, example(measurements=(Measurement(value=0.728, low=1.5, high=1.4527, n=1133),)))
    rows = list(csv.reader(io.StringIO(path.read_text(encoding="utf-8"))))
    misread = re.compile(r"\d+\.\d{1,3}|[1-9]\d*\.\d+")
    assert not [cell for row in rows for cell in row if misread.fullmatch(cell)]
    # Opened with a double click, it splits at semicolons only.
    lines = [line.split(";") for line in path.read_text(encoding="utf-8").splitlines()]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=";").writerows(lines)
    assert History(path).audits() == [audit]


def test_three_decimals_of_a_weighted_count_are_no_thousands(path):
    (audit,) = saved(path, example(measurements=(Measurement().of_rate("tpr", Rate(1.125, 150.625, 1500), 0.95),)))
    resave(path, ";", digits=17)
    assert History(path).audits() == [audit]


def test_changed_figures_are_marked_for_good(path):
    first, second = saved(path, example(), example(measurements=()))
    path.write_bytes(path.read_bytes().replace(b"0.7125", b"0.9125", 1))
    history = History(path)
    history.save(replace(history.audits()[0], place="history"))
    changed, untouched = History(path).audits()
    assert "edited" in changed.facts and "edited" not in first.facts
    assert untouched == second


def test_a_line_break_typed_into_a_note_is_kept(path):
    saved(path, example())
    path.write_bytes(path.read_bytes().replace(b"'1/2", b'"one\r\ntwo"'))
    assert History(path).latest().reviews[0].note == "one\ntwo"


def test_a_column_that_someone_added_survives_in_a_copy(path):
    saved(path, example())
    path.write_bytes(theirs := path.read_bytes().replace(b"\n", b",remark\n"))
    saved(path, example())
    assert [copy.read_bytes() for copy in path.parent.glob("*.bak")] == [theirs]


@pytest.mark.parametrize(
    ("spoil", "offset"),
    [
        (lambda line: b"\x00\xff garbage", 0),
        (lambda line: line.replace(b"0.7125", b"high"), 0),
        (lambda line: line.replace(b"measurement", b'"measurement'), 0),
        (lambda line: line.replace(b"0.7125", b"NaN"), 0),
        (lambda line: line.replace(b"clear", b"fine"), 0),
        (lambda line: line + b",extra", 0),
        (lambda line: b"", 3),
    ],
)
@pytest.mark.parametrize("victim", [0, 1])
def test_damage_is_named_left_alone_and_the_rest_recovered(path, spoil, offset, victim):
    both = saved(path, example(), example())
    lines = path.read_bytes().split(b"\n")
    at = [n for n, line in enumerate(lines) if line.split(b",")[2:3] == [b"saved"]][victim] - 3
    lines[at] = spoil(lines[at])
    path.write_bytes(damaged := b"\n".join(lines))
    with pytest.raises(DamagedHistory, match=f"line {at + 1 + offset}:.*1 audit can still be read"):
        History(path).save(example())
    assert path.read_bytes() == damaged
    assert History(path).recover(path.with_name("new.csv")) == 1
    assert History(path.with_name("new.csv")).audits() == [both[1 - victim]]


def test_a_spoilt_last_row_is_damage_not_an_unfinished_save(path):
    saved(path, example())
    path.write_bytes(path.read_bytes().replace(b",saved,,", b",svaed,,"))
    with pytest.raises(DamagedHistory):
        History(path).save(example())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda ours: ours.replace(b"\n2,", b"\n3,"), "format 3, from a newer"),
        (lambda ours: ours + b"3,a1,novel,x\n", "format 3, from a newer"),
        (lambda ours: b"sex,hired\nF,1\n", "not a history"),
        (lambda ours: bytes(range(256)), "not a history"),
    ],
)
def test_other_files_are_refused_untouched(path, change, message):
    saved(path, example())
    path.write_bytes(content := change(path.read_bytes()))
    with pytest.raises(InputError, match=message):
        History(path).save(example())
    assert path.read_bytes() == content
