import csv
import io
import os
import random
import re
import resource
import stat
import subprocess
import sys
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from audit_core import checklists
from audit_core.errors import InputError
from audit_core.history import DamagedHistory, History, store
from audit_core.history.choosing import choose, combined, last_pair
from audit_core.result import (
    Answer,
    Attribute,
    Audit,
    Checklist,
    Fact,
    Finding,
    Layer,
    Link,
    Measurement,
    Question,
    Review,
)
from audit_core.settings import Settings
from audit_core.stats.rates import Rate

AWKWARD = [
    *("007", "1-2", "1e5", "12345678901234567890", "TRUE", "Mar-1", "May 2024", "50%", "(5)", "$3", "1,5"),
    *("=1+1", "+49", "-", "@x", "'quoted", " padded ", "two\nlines\r", 'say "no"', "a;b,c", "Männlich"),
    *("\\u0041", "x,saved,y", "2024-01-02", "\x1b[31m"),
]


def example(**changes):
    finding = Finding("gap", "flagged", "Fewer, and “worse”.", "fairness", attribute="age", weight=0.25)
    audit = Audit(
        Settings(data=["2024 q1.csv"], protected=["age:25,45", "sex"], favourable=["01"], threshold="0.50"),
        tuple(
            Measurement(
                "fairness",
                "",
                "",
                "age",
                group,
                "",
                "impact_ratio",
                0.7125,
                1e-05,
                1234.5,
                12345,
                "clear",
                Rate(8796, 12345, 12345),
            )
            for group in AWKWARD
        ),
        (finding,),
        (Fact("sha256", "1234e567"), Fact("cuts", "25,45", "age")),
        (Attribute("age", tuple(AWKWARD)), Attribute("sex", ("1", "2")), Attribute("age & sex", parts=("age", "sex"))),
        (Layer("strata", "Q3: job", ("<5", "5 to <10", "10")),),
        (
            Checklist(
                "own",
                "1-2",
                "1.10",
                (Question("1.10", "=c", "a;b", "007", (Link(("z", "gini"), ("flagged",)),), ("9",)),),
            ),
        ),
        (Answer("own", "1.10", "n/a", "=cmd|' /c calc'!A1", carried=True),),
        (Review(finding.key, "accepted", "1/2"),),
        place="results/fairness",
        draft=Settings(protected=["age:30"]),
    )
    return replace(audit, **changes)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "history.csv"


def saved(path, *audits):
    history = History(path)
    for audit in audits:
        history.save(audit)
    return list(audits)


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


def resave(path, delimiter=",", encoding="utf-8", digits=15):
    """Convert whatever looks like a formula, number, date or truth value, as a spreadsheet does."""

    def convert(cell):
        if re.fullmatch(r"\s*[-+]?\d+\.?\d*(e[-+]?\d+)?\s*", cell):
            number = f"{float(cell):.{digits}G}"
            return number.replace(".", ",") if delimiter == ";" else number
        if re.match(r"[=+@-]|\d+[-/%,]|[($]\d|(Mar|May)\W\d|TRUE", cell):
            return "#CONVERTED"
        return "02/01/2025 03:04" if re.fullmatch(r"'?\d{4}-\d\d-\d\dT.*", cell) else cell

    rows = csv.reader(io.StringIO(path.read_text(encoding="utf-8"), newline=""))
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([convert(cell) for cell in row] for row in rows)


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


def test_a_save_appends_only_what_changed_to_a_private_file(path):
    (audit,) = saved(path, example())
    before = path.read_bytes()
    saved(path, audit)
    assert path.read_bytes() == before
    saved(path, replace(audit, answers=(Answer("own", "1.10", "yes"),)))
    assert path.read_bytes().removeprefix(before).count(b"\n") == 2
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_passwords_are_not_recorded_and_unknown_settings_do_not_stop_reading(path):
    saved(path, Audit(Settings(data=["postgresql://u:hunter2@db.invalid/x"], label="y")))
    assert b"hunter2" not in path.read_bytes()
    path.write_bytes(path.read_bytes().replace(b",seed,", b",novel,"))
    audit = History(path).latest()
    assert (audit.settings.label, audit.facts["setting:novel"]) == ("y", "0")


def test_a_save_cut_at_any_byte_counts_whole_or_not_at_all(path):
    first, second, third = (example(measurements=example().measurements[-4:]) for _ in range(3))
    saved(path, first, second)
    whole = path.read_bytes()
    sealed = [found.end() for found in re.finditer(rb",x[0-9a-f]{8}", whole)]
    for end in range(len(whole)):
        path.write_bytes(whole[:end])
        kept = [audit for audit, needed in zip([first, second], sealed, strict=True) if end >= needed]
        assert [each.id for each in History(path).listing()] == [audit.id for audit in kept], end
        if end % 97 == 0:
            saved(path, third)
            assert History(path).audits() == [*kept, third]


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


def test_places_that_cannot_hold_a_history(path, monkeypatch):
    with pytest.raises(InputError, match="no folder"):
        History(path / "x" / "h.csv").check()
    with pytest.raises(InputError, match="no file"):
        History(path).latest()
    os.mkfifo(path)
    with pytest.raises(InputError, match="not an ordinary file"):
        History(path).listing()
    path.unlink()
    saved(path, example())
    monkeypatch.setattr(store, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="past the limit"):
        History(path).listing()


def test_a_full_disk_loses_nothing_and_the_next_save_works(path):
    history, first, second = History(path), example(), example()
    history.save(first)
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 500, limits[1]))
    try:
        with pytest.raises(InputError, match="Cannot write"):
            history.save(second)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before
    history.save(second)
    assert History(path).audits() == [first, second]


SAVER = """
import sys
from audit_core.history import History
from audit_core.result import Audit, Measurement
history = History(sys.argv[1])
for _ in range(int(sys.argv[2])):
    audit = Audit(measurements=tuple(Measurement(item=str(n), value=n / 7) for n in range(200)))
    history.save(audit)
    print(audit.id, flush=True)
"""


def saver(path, count):
    return subprocess.Popen([sys.executable, "-c", SAVER, path, str(count)], stdout=subprocess.PIPE, text=True)


def test_processes_that_save_together_or_are_killed_lose_nothing(path):
    saved(path, example())
    resave(path, ";")
    done = [line for process in [saver(path, 25), saver(path, 25)] for line in process.communicate()[0].split()]
    assert len(done) == 50
    for seed in range(3):
        process = saver(path, 10_000)
        done += [process.stdout.readline().strip() for _ in range(random.Random(seed).randint(1, 5))]
        process.kill()
        done += process.communicate()[0].split()
    sizes = {audit.id: len(audit.measurements) for audit in History(path).audits()}
    assert {sizes[audit_id] for audit_id in done} == {200}


def test_two_sittings_on_one_audit_keep_both_sets_of_answers(path):
    saved(path, checklists.assess("dataset", {"origin": "yes", "scope": "yes"}))
    one, other = History(path), History(path)
    mine, theirs = one.latest(), other.latest()
    other.save(checklists.assess("dataset", {"licence": "no", "scope": ""}, theirs))
    for answers in ({"risks": "yes"}, {"metadata": "no"}):
        one.save(mine := checklists.assess("dataset", answers, mine))
    audit = History(path).latest()
    assert {answer.question for answer in audit.answers} == {"origin", "licence", "risks", "metadata"}
    assert audit.get("score", variant="dataset").value == 0.5


def test_the_next_audit_takes_answers_from_the_same_system_only(path):
    credit = Settings(protected=["age:25"], label="repaid")
    saved(
        path,
        checklists.assess("dataset", {"origin": "yes"}, Audit(credit)),
        checklists.assess("dataset", {"origin": "no"}, Audit(Settings(protected=["age"], label="hired"))),
    )
    again = History(path).add(Audit(replace(credit, data=("q2.csv",), protected=["Age:30"])))
    assert again.answers == (Answer("dataset", "origin", "yes", carried=True),)
    assert History(path).add(Audit(Settings(protected=["race"], label="arrested"))).answers == ()


def test_audits_are_chosen_across_files_by_number_id_or_date(path):
    old, study, new = (
        Audit(id=f"a{n}f", kind=kind, created=f"202{n}-01-01T00:00:00Z")
        for n, kind in enumerate(["audit", "study", "audit"])
    )
    saved(path, new, old)
    saved(path.with_name("other.csv"), study, old)
    listing = combined([History(path), History(path.with_name("other.csv"))])
    assert [choose(listing, typed).id for typed in ("1", "-1", "a1", "2022")] == ["a0f", "a2f", "a1f", "a2f"]
    assert [each.id for each in last_pair(listing)] == ["a0f", "a2f"]
    assert (History(path).latest(), History(path).last_saved()) == (new, old)
    with pytest.raises(InputError, match="3 audits match"):
        choose(listing, "a")


def agqc_file(path, *rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([[*checklists.load("agqc").categories, "Timestamp"], *rows])


def test_the_web_questionnaires_file_is_read_but_never_written(path):
    agqc_file(path, [1] + [0.25] * 14 + ["3/4/2024"], [0.5] * 15 + ["1/2/2024, 1:05:00 PM"])
    first, second = History(path).audits()
    assert (first.created, second.created) == ("2024-01-02T13:05:00Z", "2024-03-04T00:00:00Z")
    assert (second.kind, second.get("score", variant="agqc").value) == ("imported", pytest.approx(0.3))
    assert second.get("score", variant="agqc", item="Fundamental Rights").value == 1
    with pytest.raises(InputError, match="never changed"):
        History(path).save(example())
    agqc_file(path, [2] * 15 + ["3/4/2024"])
    with pytest.raises(InputError, match="line 2: '2' is not a score"):
        History(path).audits()
