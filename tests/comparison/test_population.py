"""Audits against a population, over time and from the history alone. All data here is synthetic."""

import pytest

from audit_core.comparison.backlog import follow_up
from audit_core.comparison.changes import compare
from audit_core.comparison.verify import verify
from audit_core.errors import InputError
from audit_core.targets import check_target
from support import command, population_audit, population_file

EVEN, SHORT = "g,Female,50\ng,Male,50", {"Female": 300, "Male": 700}


def change_of(comparison, metric="representation_ratio", group="Female"):
    return next(each for each in comparison.changes if (each.figure.metric, each.figure.group) == (metric, group))


@pytest.mark.parametrize(
    ("women", "fate", "trend"),
    [
        (500, "fixed", "improved"),
        (390, "better", "improved"),
        (305, "still open", "within noise"),
        (150, "worse", "worsened"),
    ],
)
def test_a_shortage_is_followed(tmp_path, women, fate, trend):
    earlier = population_audit(tmp_path, SHORT, EVEN)
    later = population_audit(tmp_path, {"Female": women, "Male": 1000 - women}, "g,male,7\ng,female,7")
    assert [each.fate for each in follow_up(earlier, later)] == [fate]
    assert change_of(compare(earlier, later)).trend == trend


def test_another_population_fixes_nothing_and_is_listed(tmp_path):
    earlier = population_audit(tmp_path, SHORT, EVEN)
    later = population_audit(tmp_path, SHORT, "g,Female,30\ng,Male,69\ng,Other,0.01")
    comparison, [followed] = compare(earlier, later), follow_up(earlier, later)
    assert (change_of(comparison).change.value, change_of(comparison).reason) == (None, "the population differs")
    assert change_of(comparison, "shannon", "").trend == "same"
    assert [each.what for each in comparison.other_changes] == ["population file"]
    assert (followed.fate, followed.later) == ("still open", None)


def test_to_drop_the_population_fixes_nothing_and_to_add_one_is_no_news(tmp_path):
    with_one, without = population_audit(tmp_path, SHORT, EVEN), population_audit(tmp_path, SHORT)
    assert [each.fate for each in follow_up(with_one, without)] == ["still open"]
    assert [each.evidence for each in follow_up(without, with_one)] == ["Not examined last time."]


def test_verify_finds_a_moved_population_and_notices_a_changed_one(tmp_path):
    result, elsewhere = population_audit(tmp_path, SHORT, EVEN), tmp_path / "elsewhere"
    elsewhere.mkdir()
    (tmp_path / "population.csv").rename(elsewhere / "population.csv")
    assert verify(result, elsewhere).agrees
    checked = verify(result, population=population_file(tmp_path, "g,Female,30\ng,Male,70"))
    assert checked.differences
    assert "Population is not the file that was audited" in checked.problems[0].message


def test_no_output_replaces_the_population(tmp_path):
    with pytest.raises(InputError, match="one of its inputs"):
        check_target(tmp_path / "population.csv", population_audit(tmp_path, SHORT, EVEN).settings)


def test_a_report_is_made_from_the_history_alone(tmp_path):
    population_audit(tmp_path, SHORT, EVEN)
    options = ("--protected", "g", "--count", "n", "--population", "population.csv", "--history", "h.csv")
    assert command("run", "pool.csv", *options, "--fail-on", "flagged:balance", cwd=tmp_path).returncode == 1
    for name in ("pool.csv", "population.csv"):
        (tmp_path / name).unlink()
    assert command("report", "h.csv", "--output", "r.html", cwd=tmp_path).returncode == 0
    page = (tmp_path / "r.html").read_text(encoding="utf-8")
    assert "Female: fewer than in the population" in page
    assert "Against the population, by g" in page
