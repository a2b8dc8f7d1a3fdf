"""A gap that narrows because people lost their group is not fixed. Ordinary drift does not hold up a real fix."""

import json

import pytest

from audit_core import History, audit, compare, follow_up
from audit_core.comparison.summary import findings
from support import command

BLANK = ""
BASE = {"A": (4320, 6640), "B": (250, 500), BLANK: (1720, 2860)}
RARE = {"A": (31_360, 32_000), "B": (15_260, 16_000)}
HIDDEN = {
    "among many who were not known before": (BASE, BASE | {"B": (250, 385), BLANK: (1720, 2975)}),
    "while others become known": (BASE, {"A": (4389, 6755), "B": (250, 385), BLANK: (1651, 2860)}),
    "while everyone fares better": (BASE, {"A": (4980, 6640), "B": (288, 385), BLANK: (2000, 2975)}),
    "in a catch-all": (BASE | {"Other": (130, 200)}, BASE | {"B": (250, 385), "Other": (130, 315)}),
    "under a new name": (BASE, BASE | {"B": (250, 385), "Declined": (0, 115)}),
    "as N/A": (BASE | {"N/A": (130, 200)}, BASE | {"B": (250, 385), "N/A": (130, 315)}),
    "under a name that says nothing": (BASE, BASE | {"B": (250, 385), "Z9": (0, 115)}),
    "few, of a rare outcome": (RARE, RARE | {"B": (15_260, 15_570), BLANK: (0, 430)}),
    "the comparator's best": (BASE, BASE | {"A": (2320, 4640), "B": (260, 500), BLANK: (3720, 4860)}),
    "a narrow gap that stays inside the band": (
        {"A": (8400, 12_000), "B": (1560, 2800), BLANK: (520, 800)},
        {"A": (8400, 12_000), "B": (1660, 2300), BLANK: (520, 1300)},
    ),
    "after a partial fix": (
        {"A": (5000, 10_000), "B": (1000, 5000)},
        {"A": (5000, 10_000), "B": (1750, 3900), BLANK: (0, 1100)},
    ),
}
FIXED = {
    "nobody is unplaced": ({"A": (1000, 2000), "B": (500, 1500)}, {"A": (1000, 2000), "B": (400, 800)}),
    "too few are": (
        {"A": (1000, 2000), "B": (500, 1500), BLANK: (20, 40)},
        {"A": (1000, 2000), "B": (400, 800), BLANK: (20, 45)},
    ),
    "all groups lose alike": (
        {"A": (1000, 2000), "B": (500, 1500)},
        {"A": (800, 1600), "B": (600, 1200), "Declined": (350, 700)},
    ),
    "even the worst case is inside the band": (
        {"A": (6000, 10_000), "B": (1600, 4000), BLANK: (250, 500)},
        {"A": (6000, 10_000), "B": (2160, 3600), BLANK: (450, 900)},
    ),
    "the comparator is named None": (
        {"None": (1000, 2000), "B": (500, 1500)},
        {"None": (1000, 2000), "B": (750, 1500)},
    ),
    "a new group comes, and fares badly": (
        {"A": (800, 1000), "B": (400, 1000)},
        {"A": (800, 1000), "B": (800, 1000), "Z": (10, 1000)},
    ),
    "sizes move by chance": (BASE, {"A": (4340, 6630), "B": (310, 475), BLANK: (1730, 2895)}),
}


def audited(saved, name, groups):
    """For each group, how many were chosen and of how many."""
    rows = [f"{g},{p},{n}" for g, (hits, size) in groups.items() for p, n in ((1, hits), (0, size - hits))]
    return audit(saved("\n".join(["race,p,n", *rows]), name), protected="race", prediction="p", favourable=1, count="n")


def of_b(earlier, later, history=None):
    [followed] = (each for each in follow_up(earlier, later, history) if each.problem.group == "B")
    return followed


@pytest.mark.parametrize("case", HIDDEN)
def test_losing_those_who_make_a_gap_fixes_nothing(saved, case):
    earlier, later = (audited(saved, f"q{at}.csv", groups) for at, groups in enumerate(HIDDEN[case]))
    followed = of_b(earlier, later)
    assert (followed.fate, followed.later) == ("still open", None)
    assert "whose race is not recorded" in followed.evidence


@pytest.mark.parametrize("case", [each for each in HIDDEN if each != "after a partial fix"])
def test_nor_does_a_comparison_call_it_better(saved, case):
    comparison = compare(*(audited(saved, f"q{at}.csv", groups) for at, groups in enumerate(HIDDEN[case])))
    assert not [each for each in comparison.changes if each.trend == "improved" and each.figure.group == "B"]
    assert not [each for each in findings(comparison) if each.code == "improved" and each.group in ("B", "")]


@pytest.mark.parametrize("case", FIXED)
def test_a_real_fix_is_not_held_up(saved, case):
    earlier, later = (audited(saved, f"q{at}.csv", groups) for at, groups in enumerate(FIXED[case]))
    assert of_b(earlier, later).fate == "fixed"
    assert any(each.code == "improved" and each.group == "B" for each in findings(compare(earlier, later)))


@pytest.mark.parametrize("unknown", [BLANK, "Declined", "Other"])
def test_the_problem_is_carried_until_they_are_back(saved, tmp_path, unknown):
    history = History(tmp_path / "history.csv")
    history.add(audited(saved, "q1.csv", {"A": (1000, 2000), "B": (500, 1500)}))
    for quarter in (2, 3, 4):
        groups = {"A": (1000 + quarter, 2000), "B": (500, 1000), unknown: (0, 500)}
        earlier, later = history.latest(), history.add(audited(saved, f"q{quarter}.csv", groups))
        followed = of_b(earlier, later, history)
        assert followed.fate == "still open" and "'B' may have lost about 500 people" in followed.evidence
    earlier, later = history.latest(), history.add(audited(saved, "q5.csv", {"A": (1000, 2000), "B": (750, 1500)}))
    assert of_b(earlier, later, history).fate == "fixed"


def test_nor_does_a_small_comparator_that_falls_by_chance_cover_the_loss(saved, tmp_path):
    history = History(tmp_path / "history.csv")
    history.add(audited(saved, "q1.csv", {"A": (4650, 6700), "C": (95, 120), "B": (888, 1700), BLANK: (526, 734)}))
    for quarter in (2, 3):
        groups = {"A": (4700 + quarter, 6700), "C": (42, 80), "B": (888, 1100), BLANK: (526, 1334)}
        earlier, later = history.latest(), history.add(audited(saved, f"q{quarter}.csv", groups))
        followed = of_b(earlier, later, history)
        assert followed.fate == "still open" and "'B' may have lost about" in followed.evidence


def test_a_report_that_must_withhold_the_unknown_says_the_same(saved, tmp_path):
    history, groups = History(tmp_path / "history.csv"), {"A": (1000, 2000), "C": (50, 100)}
    history.add(audited(saved, "q1.csv", groups | {"B": (500, 1500), BLANK: (1, 3)}))
    history.add(audited(saved, "q2.csv", groups | {"B": (500, 1000), BLANK: (1, 503)}))
    assert command("report", history.path, "--output", tmp_path / "report.md").returncode == 0
    text = (tmp_path / "report.md").read_text()
    assert "may have lost about" in text and "Better:" not in text
    problems = json.loads(command("compare", history.path, "--format", "json").stdout)["problems"]
    assert [each["fate"] for each in problems if each["group"] == "B"] == ["still open"]


def lenders(saved, name, own, chosen, paid, **options):
    """Two products alike. B has `own` applicants for each, of whom a share is `chosen`."""
    groups = {"A": (6000, 0.7, 5), "B": (own, chosen, paid), BLANK: (400, 0.7, 5)}
    rows = (
        f"{group},{product},{p},{cost + spread},{round(size * share / 2)}"
        for group, (size, rate, cost) in groups.items()
        for product in ("car", "home")
        for p, share in ((1, rate), (0, 1 - rate))
        for spread in (-1, 1)
    )
    path = saved("\n".join(["race,product,p,price,n", *rows]), name)
    return audit(path, protected="race", prediction="p", favourable=1, count="n", **options)


@pytest.mark.parametrize("options", [{"within": "product"}, {"control": "product"}, {"price": "price"}])
def test_fewer_applicants_are_not_lost_people_while_the_unknown_stay_as_they_were(saved, options):
    earlier, later = (
        lenders(saved, "q1.csv", 1400, 0.5, 6, **options),
        lenders(saved, "q2.csv", 1100, 0.7, 5, **options),
    )
    assert {each.fate for each in follow_up(earlier, later) if each.problem.group == "B"} == {"fixed"}
    assert not [each for each in compare(earlier, later).changes if "lost" in each.reason]


@pytest.mark.parametrize(("refused", "fate"), [(270, "still open"), (80, "better"), (0, "fixed")])
def test_a_gap_to_a_group_with_no_refusals_is_followed(saved, refused, fate):
    earlier = audited(saved, "q1.csv", {"A": (1400, 1400), "B": (2730, 3000)})
    followed = of_b(earlier, audited(saved, "q2.csv", {"A": (1401, 1401), "B": (3000 - refused, 3000)}))
    assert followed.fate == fate and "impact ratio" in followed.evidence
