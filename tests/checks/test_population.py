"""A population as the yardstick of balance. All data here is synthetic."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from audit_core import audit
from audit_core.checks.population import against_population
from audit_core.counting.tally import AttributeTallies
from audit_core.population.yardsticks import Fitted, Yardstick
from audit_core.result import SERIOUS, Measurement
from audit_core.result.words import Words
from audit_core.settings import Settings
from audit_core.stats.confusion import Tally
from audit_core.stats.design import DesignTally, Rows
from audit_core.stats.rates import Rate
from audit_core.stats.representation import chance_of_so_few
from audit_core.views.sections import section
from support import codes, population_audit, population_file

RATIO = "representation_ratio"


def ratio(result, group, attribute="g"):
    return result.get(RATIO, attribute=attribute, group=group)


def judged(*tables):
    """The verdicts on tables of `(sizes, shares)`."""
    yardsticks = []
    for at, (sizes, shares) in enumerate(tables):
        groups = {str(n): Tally(tp=int(size)) for n, size in enumerate(sizes)}
        yardsticks.append(Yardstick(AttributeTallies(str(at), groups), dict(zip(groups, shares, strict=True)), ()))
    entries = against_population(Fitted(tuple(yardsticks), ()), Settings(), Words(Settings()))
    return [each.verdict for each in entries if isinstance(each, Measurement) and each.metric == RATIO]


def test_the_ratio_is_among_people_of_known_group_and_has_wilsons_interval(tmp_path):
    result = population_audit(tmp_path, {"A": 700, "B": 300, "Unknown": 40, "": 5}, "g,A,55\ng,B,45\ng,Not stated,30")
    low, high = proportion_confint(300, 1000, method="wilson")
    assert ratio(result, "B").estimate == pytest.approx((0.3 / 0.45, low / 0.45, high / 0.45))
    assert (ratio(result, "B").n, ratio(result, "B").verdict, ratio(result, "A").verdict) == (1000, "flagged", "clear")
    [problem] = result.problems
    assert (problem.attribute, problem.group) == ("g", "B")
    assert "30.0% of the people against 45.0% of the population, 150 people short" in problem.message
    assert "population_rows_unused" in codes(result)


@pytest.mark.parametrize(("hits", "size", "due"), [(0, 50, 0.1), (3, 1000, 0.01), (480, 1000, 0.5), (9, 9, 0.3)])
def test_the_test_is_the_exact_binomial(hits, size, due):
    expected = binomtest(hits, size, due, alternative="less").pvalue
    assert chance_of_so_few(Rate.counted(hits, size), due) == pytest.approx(expected)


def test_all_attributes_share_holms_correction():
    random, due, differs = np.random.default_rng(1), [0.1, 0.2, 0.7], 0
    for _ in range(60):
        tables = [(random.multinomial(200, [0.06, 0.14, 0.8]), due) for _ in range(3)]
        p = [binomtest(k, 200, d, alternative="less").pvalue for s, _ in tables for k, d in zip(s, due, strict=True)]
        rejected = list(multipletests(p, 0.05, "holm")[0])
        assert [verdict in SERIOUS for verdict in judged(*tables)] == rejected
        differs += rejected != [each <= 0.05 for each in p]
    assert differs


@pytest.mark.parametrize("size", [60, 400, 3000])
def test_pools_drawn_from_the_population_rarely_raise_an_alarm(size):
    random, shares = np.random.default_rng(size), ([0.6, 0.2, 0.12, 0.06, 0.015, 0.005], [0.47, 0.53])
    draws = ([(random.multinomial(size, due), due) for due in shares] for _ in range(1000))
    assert sum(not set(judged(*tables)).isdisjoint(SERIOUS) for tables in draws) <= 50


def test_a_real_but_slight_gap_is_clear_and_one_at_the_band_is_a_warning():
    assert judged(([490_000, 510_000], [0.5, 0.5])) == ["clear", "clear"]
    assert judged(([400, 600], [0.5, 0.5])) == ["warning", "clear"]
    assert judged(([399, 601], [0.5, 0.5])) == ["flagged", "clear"]


def test_an_uneven_pool_that_mirrors_its_population_has_no_problem_but_a_limit(tmp_path):
    sizes = {"A": 950, "B": 45, "C": 5}
    assert population_audit(tmp_path, sizes).problems
    result = population_audit(tmp_path, sizes, "g,A,9500\ng,B,450\ng,C,50")
    assert not result.problems
    assert result.verdicts().isdisjoint(SERIOUS)
    assert result.get("imbalance_ratio", attribute="g").value == pytest.approx(5 / 950)
    assert "Too few to audit, in g: 'C' has 5 people" in str(section(result, "overview").views)


def test_a_group_that_is_absent_is_a_problem_only_if_it_was_to_be_expected(tmp_path):
    result = population_audit(tmp_path, {"A": 500, "B": 500}, "g,A,4500\ng,B,4500\ng,Cee,999\ng,Dee,1")
    assert [(each.group, each.verdict) for each in result.problems] == [("Cee", "flagged")]
    assert "absent from the data" in result.problems[0].headline
    assert (ratio(result, "Cee").value, ratio(result, "Dee").verdict) == (0, "inconclusive")
    assert result.get("shannon", attribute="g").value == pytest.approx(1)


@pytest.mark.parametrize("row", ["", "\ng,X,0"])
@pytest.mark.parametrize(("size", "verdict"), [(40, "undefined"), (400, "warning")])
def test_a_group_that_the_population_lacks_is_left_out_and_said(tmp_path, row, size, verdict):
    result = population_audit(tmp_path, {"A": 500, "B": 500, "X": size}, f"g,A,1\ng,B,1{row}")
    assert (ratio(result, "A").value, ratio(result, "X").value) == (1, None)
    assert [(f.code, f.verdict) for f in result.findings] == [("not_in_population", verdict)]
    assert [each.group for each in result.problems] == ["X"] * (verdict == "warning")


def test_with_nobody_of_known_group_the_ratios_are_undefined(tmp_path):
    result = population_audit(tmp_path, {"Unknown": 50}, "g,A,1\ng,B,1")
    assert {each.verdict for each in result.select(metric=RATIO)} == {"undefined"}
    assert section(result, "overview").views


def test_someone_who_applies_again_counts_once(tmp_path):
    people = [(n, "A") for n in range(60)] * 5 + [(n, "B") for n in range(60, 120)]
    rows, path = pd.DataFrame(people, columns=["who", "g"]), population_file(tmp_path, "g,A,1\ng,B,1")
    low, high = proportion_confint(60, 120, method="wilson")
    found = ratio(audit(rows, protected="g", person="who", population=path), "B")
    assert found.estimate == pytest.approx((1, 2 * low, 2 * high))
    assert ratio(audit(rows, protected="g", person="none", population=path), "B").verdict == "flagged"


def test_weights_give_the_share_and_its_linearised_variance(tmp_path):
    random = np.random.default_rng(3)
    rows = pd.DataFrame({"g": random.choice(["A", "B"], 500), "w": random.lognormal(size=500)})
    result = audit(rows, protected="g", weight="w", population=population_file(tmp_path, "g,A,50\ng,B,45\ng,C,5"))
    inside = rows.g == "B"
    share = np.average(inside, weights=rows.w)
    variance = ((rows.w * (inside - share)) ** 2).sum() / rows.w.sum() ** 2 * 500 / 499
    size = share * (1 - share) / variance
    expected = np.array([share, *proportion_confint(share * size, size, method="wilson")]) / 0.45
    assert ratio(result, "B").estimate == pytest.approx(expected)
    assert ratio(result, "C").value == 0


@pytest.mark.parametrize(
    ("size", "due", "sampled", "spread"),
    [
        (1000, [0.6, 0.2, 0.12, 0.06, 0.015, 0.005], [1] * 6, 1),
        (100, [0.8, 0.2], [1, 0.2], 1),
        (100, [0.7, 0.2, 0.1], [1, 0.3, 0.2], 0.3),
    ],
)
def test_uneven_weights_rarely_raise_an_alarm(size, due, sampled, spread):
    """A group that is `sampled` less often has heavier weights."""
    random, ones, drawn = np.random.default_rng(5), np.ones(size), np.multiply(due, sampled)
    settings, alarms = Settings(weight="w"), 0
    for _ in range(400):
        group = random.choice(len(due), size, p=drawn / drawn.sum())
        weights = random.lognormal(0, spread, size) / np.take(sampled, group)
        rows = Rows(np.arange(size), ones, ones, weights, np.zeros(size, int))
        members = (np.flatnonzero(group == at) for at in range(len(due)))
        groups = {str(at): DesignTally.among(rows, own) if len(own) else Tally() for at, own in enumerate(members)}
        fitted = Fitted((Yardstick(AttributeTallies("g", groups), dict(zip(groups, due, strict=True)), ()),), ())
        alarms += any(each.verdict in SERIOUS for each in against_population(fitted, settings, Words(settings)))
    assert alarms <= 20


def test_a_pair_is_a_problem_of_its_own_unless_one_of_its_parts_is(tmp_path):
    market = "g,F,1\ng,M,1\nh,X,1\nh,Y,1\n" + "\n".join(f"h & g,{h} & {g},1" for g in "FM" for h in "XY")
    crossed = {"F,X": 100, "F,Y": 400, "M,X": 400, "M,Y": 100}
    result = population_audit(tmp_path, crossed, market, "g,h")
    assert ratio(result, "F & X", "g & h").value == pytest.approx(0.4)
    assert {each.group for each in result.problems} == {"F & X", "M & Y"}
    [problem] = population_audit(tmp_path, crossed | {"F,Y": 100, "M,Y": 400}, market, "g,h").problems
    assert (problem.group, len(problem.findings)) == ("F", 3)


def test_equal_shares_stay_the_yardstick_of_an_attribute_that_is_not_covered(tmp_path):
    sizes = {"F,X": 90, "F,Y": 2, "M,X": 900, "M,Y": 20}
    result = population_audit(tmp_path, sizes, "g,F,1\ng,M,10\nveteran,yes,1\nveteran,no,9", "g,h")
    assert [each.attribute for each in result.findings if each.code == "imbalance"] == ["h"]
    assert "population_unused" in codes(result)
