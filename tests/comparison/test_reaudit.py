"""What became of each problem. 'Fixed' needs evidence that the gap closed."""

import random
from dataclasses import replace

import pytest
from reporting import counted_audit

from audit_core import History, audit, compare, follow_up
from audit_core.comparison.reaudit import Reaudit
from audit_core.disclosure.withholding import comparable, withhold
from audit_core.result import Measurement
from audit_core.views.scoreboard import attribute_scores
from support import command, printed

EARLIER = {"men": (800, 1000), "women": (400, 1000)}


def followed(tmp_path, later, earlier=EARLIER, **options):
    first = counted_audit(tmp_path / "q1.csv", earlier, **options)
    return follow_up(first, counted_audit(tmp_path / "q2.csv", later, **options))


@pytest.mark.parametrize("direction", ["favourable", "adverse"])
@pytest.mark.parametrize(
    ("men", "women", "fate", "still_found"),
    [
        ((800, 1000), (790, 1000), "fixed", False),
        ((800, 1000), (560, 1000), "better", True),
        ((800, 1000), (410, 1000), "still open", True),
        ((800, 1000), (200, 1000), "worse", True),
        ((8, 10), (4, 10), "still open", False),
        ((8, 10), (6, 10), "still open", False),
        ((40, 50), (38, 50), "better", False),
    ],
)
def test_the_fate_of_a_problem(tmp_path, direction, men, women, fate, still_found):
    def named(cells):
        return {g: (hits if direction == "favourable" else size - hits, size) for g, (hits, size) in cells.items()}

    [found] = followed(tmp_path, named({"men": men, "women": women}), named(EARLIER), **{direction: 1})
    assert (found.fate, bool(found.later), found.earlier.group) == (fate, still_found, "women")
    assert "0.50" in found.evidence


def test_a_smaller_sample_of_the_same_gap_is_never_called_fixed(tmp_path):
    first, chance = counted_audit(tmp_path / "q1.csv", EARLIER), random.Random(1)
    fates = set()
    for _ in range(40):
        cells = {g: (sum(chance.random() < hits / size for _ in range(15)), 15) for g, (hits, size) in EARLIER.items()}
        [found] = follow_up(first, counted_audit(tmp_path / "q2.csv", cells))
        fates.add((found.fate, bool(found.later)))
    assert ("still open", False) in fates and not any(fate == "fixed" for fate, _ in fates)


def test_a_gap_that_changes_sides_is_fixed_and_makes_a_new_problem(tmp_path):
    found = followed(tmp_path, {"men": (400, 1000), "women": (800, 1000)})
    assert [(each.fate, each.problem.group) for each in found] == [("fixed", "women"), ("new", "men")]


def test_a_group_that_has_left_the_data_is_not_fixed(tmp_path):
    [found] = followed(tmp_path, {"men": (800, 1000), "others": (800, 1000)})
    assert (found.fate, found.later) == ("still open", None) and "not shown to be fixed" in found.evidence


def test_an_attribute_that_was_not_audited_before_says_so(tmp_path):
    cells = {"men,young": (200, 1000), "men,old": (800, 1000), "women,young": (200, 1000), "women,old": (800, 1000)}
    first = counted_audit(tmp_path / "q1.csv", cells, "sex,age", protected="sex")
    [found] = follow_up(first, counted_audit(tmp_path / "q2.csv", cells, "sex,age"))
    assert (found.fate, found.evidence) == ("new", "Not examined last time.")


def test_a_cure_in_one_stratum_is_followed_there(tmp_path):
    rest = {"men,sales": (500, 1000), "women,sales": (500, 1000), "men,store": (500, 1000)}
    earlier, later = (rest | {"women,store": (hits, 1000)} for hits in (250, 520))
    [found] = followed(tmp_path, later, earlier, names="sex,dept", within="dept")
    assert found.fate == "fixed"


@pytest.mark.parametrize("hits", range(440, 520, 10))
def test_the_comparison_and_the_follow_up_agree_on_what_is_real(tmp_path, hits):
    first = counted_audit(tmp_path / "q1.csv", EARLIER)
    second = counted_audit(tmp_path / "q2.csv", {"men": (800, 1000), "women": (hits, 1000)})
    [change] = (c for c in compare(first, second).changes if c.figure[4:7] == ("women", "", "impact_ratio"))
    assert follow_up(first, second)[0].fate == {"improved": "better", "within noise": "still open"}[change.trend]


def test_figures_that_are_withheld_are_not_quoted(tmp_path):
    first = counted_audit(tmp_path / "q1.csv", {"men": (800, 1000), "women": (37, 100), "tiny": (1, 3)})
    second = counted_audit(tmp_path / "q2.csv", {"men": (801, 1001), "women": (790, 1000), "tiny": (20, 40)})
    found = follow_up(*comparable(first, second, withhold(second, 5), 5))
    [women] = (each for each in found if each.problem.group == "women")
    assert women.fate == "still open" and "0.46" not in women.evidence + women.problem.message


def test_the_commands_open_a_reaudit_with_the_earlier_problems_and_their_notes(tmp_path):
    history = History(tmp_path / "h.csv")
    first = counted_audit(tmp_path / "q1.csv", EARLIER | {"others": (800, 1000)})
    history.add(first.reviewed(first.problems[0], note="Rule 7 withdrawn"))
    counted_audit(tmp_path / "q2.csv", {"men": (800, 1000), "women": (800, 1000), "others": (300, 1000)})
    options = ["--protected", "g", "--prediction", "p", "--favourable", "1", "--count", "n", "--history", history.path]
    for _ in range(2):  # The second run is a trial, and is still set against the first quarter.
        shown = command("run", tmp_path / "q2.csv", *options).stdout
        assert "1 fixed, 1 new" in shown
        assert shown.index("FIXED    Was: Women") < shown.index("Note: Rule 7 withdrawn") < shown.index("FLAGGED  ")
    problems = printed("compare", history.path)["problems"]
    assert [(each["fate"], each["group"], each["note"]) for each in problems] == [
        ("fixed", "women", "Rule 7 withdrawn"),
        ("new", "others", ""),
    ]


def test_the_group_that_lost_its_lead_does_not_make_a_cure_look_worse(tmp_path):
    first = counted_audit(tmp_path / "q1.csv", EARLIER)
    second = counted_audit(tmp_path / "q2.csv", {"men": (760, 1000), "women": (800, 1000)})
    [row] = attribute_scores(second, Reaudit(first, second), "Change").rows
    assert (row.scores[1].whose, row.scores[-1].word) == ("men", "▲ better")


@pytest.mark.parametrize(
    ("women", "laxer"), [((200, 1000), {"impact_band": 0.3}), ((88, 250), {"confidence": 0.6})], ids=str
)
def test_fixed_needs_the_stricter_limits_of_the_two_audits(tmp_path, women, laxer):
    first = counted_audit(tmp_path / "q1.csv", {"men": (400, 1000), "women": (200, 1000)})
    second = counted_audit(tmp_path / "q2.csv", {"men": (401, 1000), "women": women}, **laxer)
    assert second.get("impact_ratio", attribute="g", group="women").verdict == "clear"
    [found] = follow_up(first, second)
    assert found.fate != "fixed" and "laxer" in found.evidence
    cured = counted_audit(tmp_path / "q3.csv", {"men": (800, 1000), "women": (790, 1000)}, **laxer)
    assert follow_up(first, cured)[0].fate == "fixed"


def test_the_evidence_says_where_its_figure_is(tmp_path):
    rest = {"men,sales": (500, 1000), "women,sales": (500, 1000), "men,store": (500, 1000)}
    earlier, later = (rest | {"women,store": (hits, 1000)} for hits in (350, 50))
    [found] = followed(tmp_path, later, earlier, names="sex,dept", within="dept")
    assert found.fate == "worse" and "0.55 times" in found.later.headline
    assert found.evidence in (
        "The overall impact ratio went from 0.85 to 0.55.",
        "The impact ratio in store went from 0.70 to 0.10.",
    )


def test_a_new_flag_within_noise_is_called_uncertain_and_not_small(tmp_path):
    history = History(tmp_path / "h.csv")
    for name, hits in (("q1.csv", 63), ("q2.csv", 52)):
        history.add(counted_audit(tmp_path / name, {"men": (75, 100), "women": (hits, 100)}))
    [told] = (each["message"] for each in printed("compare", history.path)["findings"] if each["verdict"] == "flagged")
    assert told.endswith("from 0.84 to 0.69, a change that chance could explain.")


@pytest.mark.parametrize(
    ("column", "before", "after", "version"),
    [
        ("years", {}, {"missing": 999}, ""),
        ("age", {"known": 999}, {}, ""),
        ("age", {}, {}, "0.1.0"),
        ("age", {}, {}, "0.2.0"),
    ],
)
def test_reading_a_code_as_not_known_fixes_nothing(saved, column, before, after, version):
    """The same decisions in another order. Those with the code, who are all refused, leave the older band."""
    rows = ["20,1,800", "20,0,200", "70,1,800", "70,0,200", "999,0,1000"]
    options = {"protected": f"{column}:60", "prediction": "p", "favourable": 1, "count": "n"}
    first, second = (saved("\n".join([f"{column},p,n", *rows[::way]]), f"q{way}.csv") for way in (1, -1))
    earlier = audit(first, **options, **({"known": 999} if version else before))
    if version:
        facts = tuple(each for each in earlier.provenance if each.name != "rules")
        earlier = replace(earlier, version=version, settings=replace(earlier.settings, known=()), provenance=facts)
    later = audit(second, **options, **after)
    assert "fixed" not in [each.fate for each in follow_up(earlier, later)]
    [change] = [c for c in compare(earlier, later).changes if c.figure.key[-3:] == (">=60", "", "selection_rate")]
    assert change.trend == "not comparable"


def test_a_model_that_is_not_audited_again_is_said_to_be_unmeasured(saved):
    path = saved("race,p,n\nA,1,1000\nA,0,1000\nB,1,500\nB,0,1000\n")
    earlier = audit(path, protected="race", prediction="p", favourable=1, count="n")
    place = Measurement("flips", "old.txt", attribute="race", metric="flip_share")
    flips = (place.of("flip_share", 0.1, n=3500), place.at(group="B", item="A").of("flip_gain", 0.1, n=1500))
    gaps = Reaudit(replace(earlier, measurements=(*earlier.measurements, *flips)), earlier).gaps
    assert gaps.move(place).reason == "it was not measured both times"
