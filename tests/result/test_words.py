"""The auditor's own words: in every sentence and table, and in no figure."""

import re

import pytest

from audit_core import audit, audit_study
from audit_core.comparison.changes import compare
from audit_core.comparison.verify import verify
from audit_core.errors import InputError
from audit_core.history import History
from audit_core.result.sexes import men_and_women
from audit_core.result.worded import worded
from audit_core.result.words import Words
from audit_core.settings import Settings
from audit_core.views.comparison import views
from audit_core.views.sections import sections
from support import command, counted_audit

CELLS = {"1": (600, 1000), "2": (300, 1000)}
ROLES = {"protected": ["SX", "RC"], "prediction": ["P1", "P2"], "label": "LB", "adverse": "1", "score": "SC",
         "within": ["JB", "ST"], "period": "day", "checks": "proxies,slices"}  # fmt: skip
WORDS = {
    "outcome_name": "rated high risk",
    "opposite_name": "rated low risk",
    "label_name": "reoffended",
    "column_name": {"SX": "sex", "RC": "race", "JB": "job", "ST": "site", "P1": "old", "P2": "new", "SC": "risk",
                    "LB": "relapse", "FT": "height"},
    "group_name": {"SX": {"s1": "Male", "s2": "Female"}, "RC": {"r1": "Blue", "r2": "Green"},
                   "JB": {"j1": "Clerk", "j2": "Driver"}, "ST": {"t1": "North", "t2": "South"}},
}  # fmt: skip
CODE = re.compile(r"\b(SX|RC|JB|ST|P1|P2|SC|LB|FT|[srjt][12])\b")


@pytest.fixture(scope="module")
def coded(tmp_path_factory):
    """Synthetic. Women are rated high risk more often, and more so in the second month and by the new system."""
    rows = ["SX,RC,JB,ST,day,FT,SC,LB,P1,P2"]
    for n in range(6400):
        sex, race, job, site, month, turn = n % 2, n // 2 % 2, n // 4 % 2, n // 8 % 2, n // 16 % 2, n // 32 % 20
        old, new = (int(turn < 4 + sex * (4 + 6 * month + more)) for more in (0, 3))
        groups = f"s{sex + 1},r{race + 1},j{job + 1},t{site + 1}"
        rows.append(
            f"{groups},2026-0{month + 1}-15,{sex * 3 + n // 64 % 4},{turn + 5 * sex},{int(turn % 3 == 0)},{old},{new}"
        )
    path = tmp_path_factory.mktemp("words") / "coded.csv"
    path.write_text("\n".join(rows), encoding="utf-8")
    return path


@pytest.fixture(scope="module")
def both(coded):
    return audit(coded, **ROLES), audit(coded, **ROLES, **WORDS)


def _shown(view):
    """Its text, without the figures and findings that it carries for the explanations."""
    if isinstance(view, str):
        yield view
    elif type(view).__name__ not in ("Measurement", "Finding", "Problem", "Review"):
        for part in view if isinstance(view, tuple | list) else getattr(view, "__dict__", {}).values():
            yield from _shown(part)


def test_a_finding_reads_as_an_auditor_would_write_it(tmp_path):
    result = counted_audit(tmp_path / "a.csv", CELLS, outcome_name="approved", group_name=["g:1=Men", "g:2=Women"])
    assert result.findings[0].message.startswith(
        "Women: approved 0.50 times as often as Men (30.0% against 60.0%; interval 0.45 to 0.56)."
    )
    assert result.fact("rule") == "In p, '1' is the favourable decision (approved), and '0' the adverse one."


def test_no_code_is_left_in_any_finding_problem_or_table(both, tmp_path):
    plain, named = both
    assert {"stratum_gap", "period_worsened", "paired_loss", "proxy_feature", "score_gap"} <= {
        f.code for f in named.findings
    }
    assert any(CODE.search(finding.message) for finding in plain.findings)
    History(tmp_path / "h.csv").add(named)
    for each in (named, History(tmp_path / "h.csv").latest()):
        texts = [f.message for f in each.findings] + [p.message for p in each.problems]
        texts += [text for part in sections(each) if part.name != "overview" for text in _shown(part.views)]
        assert sorted({text for text in texts if CODE.search(text)}) == []


def test_words_change_no_figure_comparison_review_or_verification(both):
    plain, named = both
    assert named.to_dict()["measurements"] == plain.to_dict()["measurements"]
    assert [f.key for f in named.findings] == [f.key for f in plain.findings]
    assert compare(plain, named).other_changes == ()
    assert set(_shown(views(plain, named)[2:])) == set(_shown(views(named, named)[2:]))
    noted = plain.reviewed(plain.problems[0], note="Seen")
    assert named.with_review(noted.reviews[0]).review_of(named.problems[0]).note == "Seen"
    assert verify(named).agrees


def test_names_that_swap_are_applied_once(tmp_path):
    result = counted_audit(tmp_path / "a.csv", CELLS, group_name=["g:1=2", "g:2=1"])
    assert result.get("selection_rate", attribute="g", group="2").value == 0.3
    assert worded(worded(result)).get("selection_rate", attribute="g", group="1").value == 0.3
    assert result.findings[0].message.startswith("G 1: given the favourable decision 0.50 times as often as g 2")
    assert result.problems[0].headline.startswith("G 1: ")


def test_a_name_survives_saving_when_its_column_looks_like_syntax(tmp_path):
    History(tmp_path / "h.csv").add(counted_audit(tmp_path / "a.csv", CELLS, "Q3: sex", group_name="Q3: sex:2=Women"))
    assert History(tmp_path / "h.csv").latest().problems[0].headline.startswith("Women: ")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ({"column_name": "h=sex"}, "There is no column 'h'"),
        ({"column_name": "g=P"}, "would both be called 'P'"),
        ({"group_name": "g:3=Other"}, "'g' has no group '3'"),
        ({"group_name": "p:1=Yes"}, "has no groups to name"),
        ({"group_name": ["g:1=All", "g:2=all"]}, "Groups '1' and '2' of 'g' would both be called"),
        ({"group_name": "g:1=2"}, "would both be called '2'"),
        ({"group_name": ["g:1=Men", "g:1=Women"]}, "is given two names"),
    ],
)
def test_a_name_for_nothing_or_for_two_things_is_refused(tmp_path, words, cause):
    with pytest.raises(InputError, match=cause):
        counted_audit(tmp_path / "a.csv", CELLS, **words)


def test_a_re_audit_takes_the_words_that_still_hold(tmp_path):
    names = ["g:1=Men", "g:2=Women", "g:3=Unstated"]
    first = counted_audit(tmp_path / "a.csv", CELLS | {"3": (30, 60)}, outcome_name="hired", group_name=names)
    later = counted_audit(tmp_path / "b.csv", CELLS, earlier=first, group_name="g:1=Male")
    assert later.problems[0].headline == "Women: hired 0.50 times as often as Male"
    assert verify(later).agrees
    assert counted_audit(tmp_path / "c.csv", CELLS, earlier=first, adverse=0).settings.outcome_name == ""
    History(tmp_path / "h.csv").add(first)
    bare = Settings(protected=("g",), prediction=("p",), favourable=("1",))
    assert History(tmp_path / "h.csv").continuing(bare).outcome_name == "hired"


def test_a_changed_meaning_is_still_listed_and_in_no_syntax(tmp_path):
    first, later = (counted_audit(tmp_path / "a.csv", CELLS, favourable=v, reference=f"g={v + 1}") for v in (1, 0))
    changes = compare(first, later).other_changes
    assert ("outcome in p", "'1', against '0'", "'0', against '1'") in changes
    assert ("Reference", "2 for g", "1 for g") in changes


def test_the_study_and_the_model_command_take_the_words(coded):
    roles = {"protected": "SX", "label": "LB", "adverse": "1", "model_rows": 400, "exclude": ["day", "P1", "P2", "SC"]}
    study = audit_study(coded, **roles, seeds=2, permutations=1, column_name="SX=sex", group_name="SX:s2=Female")
    assert any("sex" in f.message for f in study.findings)
    assert not any(CODE.search(f.message) for f in study.findings)
    options = ["--protected", "SX", "--label", "P1", "--adverse", "1", "--model-rows", "400", "--cases"]
    assert "Female" in command("model", coded, *options, "--group-name", "SX:s2=Female").stdout


def test_a_slice_is_told_in_words_and_recorded_in_the_data_s(tmp_path):
    rows = (f"s{1 + n % 2},{'ab'[n // 2 % 2]},{int(n // 4 % 10 < (2 if n % 4 == 1 else 7))}" for n in range(4000))
    (tmp_path / "a.csv").write_text("\n".join(("SX,FT,P1", *rows)), encoding="utf-8")
    roles = {"protected": "SX", "prediction": "P1", "favourable": 1, "checks": "slices"}
    plain = audit(tmp_path / "a.csv", **roles)
    named = audit(tmp_path / "a.csv", **roles, column_name=["SX=sex", "FT=branch"], group_name="SX:s2=Female")
    found = next(finding for finding in named.findings if finding.code == "hidden_slice")
    assert found.group == "SX is 's2' and FT is 'a'"
    assert found.message.startswith("Where sex is 'Female' and branch is 'a', people are given the adverse decision")
    assert "Where sex is 'Female' and branch is 'a'" in _shown([part.views for part in sections(named)])
    assert set(_shown(views(plain, named)[2:])) == set(_shown(views(named, named)[2:]))


def test_a_coded_outcome_is_written_without_a_needless_fraction():
    assert Words(Settings(favourable=("1.0", "2.5", "Yes"))).outcome == ["1", "2.5", "Yes"]


@pytest.mark.parametrize(("column", "expected"), [("geslacht", ("M", "V")), ("Sexo", ("", ""))])
def test_v_is_a_woman_in_dutch_but_not_in_spanish(column, expected):
    assert men_and_women(Words(Settings()), column, "MV") == expected


def test_spanish_names_for_the_sexes():
    assert men_and_women(Words(Settings()), "Sexo", ("Mujer", "Varón")) == ("Varón", "Mujer")
