"""Other ways in which a gap can seem to close: outcomes that go missing, and a harm that grows for everyone."""

import numpy as np
import pytest

from audit_core import History, audit, compare, follow_up
from audit_core.comparison.reaudit import Reaudit
from audit_core.comparison.summary import findings
from audit_core.views.scoreboard import attribute_scores
from audit_core.views.sections.overview import problem_list
from support import command

GAP = {"A": (1000, 1000, 0), "B": (500, 1000, 0)}


@pytest.fixture
def audited(saved):
    names = (f"q{at}.csv" for at in range(99))

    def run(groups):
        """For each group, how many were chosen, refused and left without a decision."""
        cells = ((g, p, n) for g, counts in groups.items() for p, n in zip((1, 0, ""), counts, strict=True) if n)
        path = saved("\n".join(["race,p,n", *(f"{g},{p},{n}" for g, p, n in cells)]), next(names))
        return audit(path, protected="race", prediction="p", favourable=1, count="n")

    return run


def of_b(earlier, later, history=None):
    [followed] = (each for each in follow_up(earlier, later, history) if each.problem.group == "B")
    return followed


def improved(earlier, later):
    return [each.message for each in findings(compare(earlier, later)) if each.code == "improved"]


@pytest.mark.parametrize(
    ("groups", "named"),
    [
        ({"A": (1000, 1000, 0), "B": (500, 500, 500)}, "'B' has about 500 more people with no decision"),
        ({"A": (500, 1000, 500), "B": (500, 1000, 0)}, "'A' has about 500 more people with no decision"),
    ],
    ids=["the group's refusals", "the comparator's approvals"],
)
def test_leaving_decisions_blank_fixes_nothing(audited, groups, named):
    earlier, later = audited(GAP), audited(groups)
    followed = of_b(earlier, later)
    assert followed.fate == "still open" and named in followed.evidence
    assert Reaudit(earlier, later).lapsed_flags == 1 and not improved(earlier, later)
    assert attribute_scores(later, Reaudit(earlier, later)).rows[0].scores[-1].word == "unclear"


def test_nor_does_it_pass_a_gate_or_leave_the_chart(audited, tmp_path):
    history = History(tmp_path / "history.csv")
    history.add(audited(GAP | {"C": (480, 520, 0)}))
    history.add(audited({"A": (1000, 1000, 0), "B": (500, 500, 500), "C": (480, 520, 0)}))
    done = command("compare", history.path, "--trends", "--fail-on", "worsened,flagged")
    assert done.returncode == 2 and "more people with no decision" in done.stderr
    assert "race B (not comparable" in done.stdout.split("Trends")[0]
    command("report", history.path, "--template", "summary", "--output", tmp_path / "board.md")
    assert "more people with no decision" in (tmp_path / "board.md").read_text()
    assert command("compare", history.path, "--fail-on", "flagged:balance").returncode == 0


def test_a_comparator_that_clears_its_backlog_holds_up_no_fix(audited):
    earlier = audited({"A": (730, 730, 540), "B": (500, 1000, 0)})
    assert of_b(earlier, audited({"A": (1000, 1000, 0), "B": (750, 750, 0)})).fate == "fixed"


@pytest.mark.parametrize("is_fixed", [True, False])
def test_a_rare_harm_s_fix_is_told_from_its_hiding_while_the_applicants_drift(audited, is_fixed):
    """Later, more races are not known and some decisions are pending, whatever else happens."""
    random = np.random.default_rng(7)

    def quarter(sizes, harm, pending=0.0, hidden=0.0):
        rates = {"A": 0.07, "B": harm, "Declined": 0.07}
        refused = {name: random.binomial(size, rates[name]) for name, size in zip(rates, sizes, strict=True)}
        chosen = {name: size - refused[name] for name, size in zip(rates, sizes, strict=True)}
        moved = random.binomial(refused["B"], hidden)
        refused |= {"B": refused["B"] - moved, "Declined": refused["Declined"] + moved}
        waiting = {name: random.binomial((chosen[name], refused[name]), pending) for name in rates}
        return audited({g: (chosen[g] - a, refused[g] - b, a + b) for g, (a, b) in waiting.items()})

    earlier, fates = quarter((9600, 1700, 700), 0.2), set()
    for own in (1550, 1650, 1750, 1850, 1950):
        later = quarter((11_000 - own, own, 1000), 0.07 if is_fixed else 0.2, 0.06, 0 if is_fixed else 0.65)
        fates.add(of_b(earlier, later).fate)
    assert fates <= ({"fixed", "better"} if is_fixed else {"still open"})


def test_decisions_that_are_pending_in_all_groups_alike_hold_up_no_fix(audited):
    assert of_b(audited(GAP), audited({"A": (800, 800, 400), "B": (600, 600, 300)})).fate == "fixed"


def test_the_flag_is_carried_while_the_decisions_stay_blank(audited, tmp_path):
    history = History(tmp_path / "history.csv")
    history.add(audited(GAP))
    for quarter in (2, 3, 4):
        earlier = history.latest()
        later = history.add(audited({"A": (1000 + quarter, 1000, 0), "B": (500, 500, 500)}))
        followed = of_b(earlier, later, history)
        assert (followed.fate, followed.earlier.verdict) == ("still open", "flagged")
    earlier, later = history.latest(), history.add(audited({"A": (1000, 1000, 0), "B": (750, 750, 0)}))
    assert of_b(earlier, later, history).fate == "fixed"


def test_no_gap_is_shown_closed_against_a_comparator_that_lacks_outcomes(audited):
    earlier = audited({"A": (1000, 1000, 800), "B": (500, 1000, 0)})
    followed = of_b(earlier, audited({"A": (1000, 1000, 800), "B": (740, 760, 0)}))
    assert followed.fate == "better" and "its comparator lacks outcomes" in followed.evidence


@pytest.mark.parametrize(("size", "is_doubted"), [(1000, True), (1480, False)])
def test_a_fix_in_a_group_that_has_shrunk_asks_whether_people_were_left_out(audited, size, is_doubted):
    followed = of_b(audited(GAP), audited(GAP | {"B": (size // 2, size // 2, 0)}))
    assert followed.fate == "fixed"
    assert ("share fell from 42.9% to 33.3%" in followed.evidence) == is_doubted


@pytest.mark.parametrize(
    ("groups", "caution"),
    [
        ({"A": (1000, 1000, 0), "B": (500, 500, 0)}, "check that nobody was left out"),
        ({"A": (667, 1333, 0), "B": (500, 1000, 0)}, "fares worse (33.3% against 50.0% then, 33.3% against 33.4% now)"),
    ],
    ids=["people left out", "levelling down"],
)
def test_a_board_reads_the_caution_on_a_fix(audited, tmp_path, groups, caution):
    history = History(tmp_path / "history.csv")
    history.add(audited(GAP))
    history.add(audited(groups))
    command("report", history.path, "--template", "summary", "--output", tmp_path / "board.md")
    [line] = (each for each in (tmp_path / "board.md").read_text().splitlines() if each.startswith("- **Fixed."))
    assert caution in line


def test_a_fix_that_lifts_the_group_has_no_caution(audited):
    assert not of_b(audited(GAP), audited({"A": (900, 1100, 0), "B": (675, 825, 0)})).caution


def refusing(audited, a, b):
    """So many in a hundred."""
    return audited({"A": (10_000 - 100 * a, 100 * a, 0), "B": (10_000 - 100 * b, 100 * b, 0)})


def test_a_ratio_that_narrows_because_a_harm_grew_for_both_is_no_better(audited):
    earlier, later = refusing(audited, 1, 5), refusing(audited, 8, 15)
    followed = of_b(earlier, later)
    assert followed.fate == "still open"
    assert "the harm grew for both, from 5.0% against 1.0% to 15.0% against 8.0%" in followed.evidence
    [change] = (
        c for c in compare(earlier, later).changes if (c.figure.metric, c.figure.group) == ("adverse_ratio", "B")
    )
    assert change.trend == "changed" and not improved(earlier, later)
    assert attribute_scores(later, Reaudit(earlier, later)).rows[0].scores[-1].word != "▲ better"


def test_nor_is_it_if_the_difference_in_rates_narrows_only_as_fewer_are_spared(audited):
    assert of_b(refusing(audited, 7, 19), refusing(audited, 30, 39)).fate == "still open"


def test_one_that_narrows_because_the_group_is_harmed_less_is(audited):
    assert of_b(refusing(audited, 1, 9), refusing(audited, 1, 3)).fate == "better"


def test_a_new_flag_comes_after_the_earlier_flags_and_before_their_warnings(audited):
    few = {"D": (1, 1, 0)}
    earlier = audited(GAP | {"C": (500, 500, 0)} | few)
    later = audited({"A": (1000, 1000, 0), "B": (750, 750, 0), "C": (200, 800, 0)} | few)
    rows = problem_list(later, Reaudit(earlier, later)).rows
    assert [(row.tag, row.fate) for row in rows] == [("fixed", ""), ("flagged", "new"), ("warning", "still open")]
