"""One reference for both audits, changes too small to be a trend, and flags that come and go."""

from dataclasses import replace

import pytest

import audit_core
from audit_core.comparison.changes import compare
from audit_core.comparison.summary import findings
from audit_core.disclosure.cells import Cell
from audit_core.disclosure.withholding import comparable, withhold
from audit_core.export import pages
from audit_core.export.documents import document
from audit_core.export.selection import Selection
from audit_core.metrics.counts import ADJUSTED
from audit_core.result import Audit, Measurement
from audit_core.settings import Settings
from audit_core.stats.rates import Rate
from support import public

PLACE = Measurement("fairness", attribute="g")


@pytest.fixture
def audit(tmp_path):
    """An audit of {(group, job): (selected, people)}."""

    def run(cells, **options):
        rows = (f"{g},{job},1,{hits}\n{g},{job},0,{n - hits}\n" for (g, job), (hits, n) in cells.items())
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}.csv"
        path.write_text("g,job,p,n\n" + "".join(rows), encoding="utf-8")
        return audit_core.audit(path, **{"protected": "g", "prediction": "p", "count": "n", "favourable": 1} | options)

    return run


def said(earlier, later):
    return [finding.message for finding in findings(compare(earlier, later))]


def report(earlier, later):
    return pages.markdown(document(Selection(later, earlier=earlier), "audit", 5))


def as_reported(earlier, later):
    return compare(*comparable(earlier, later, withhold(later, 5), 5))


def test_a_report_that_withholds_keeps_one_reference(audit):
    cells = {(g, job): (hits, 200) for g, hits in (("a", 150), ("b", 120), ("c", 70)) for job in "xy"}
    cells |= {("a", "z"): (1, 2), ("b", "z"): (20, 40), ("c", "z"): (20, 40)}
    earlier, later = audit(cells, protected=["g", "job"]), audit(cells, reference="g=b")
    assert withhold(earlier, 5).small
    ratios = [c for c in as_reported(earlier, later).changes if c.figure.metric == "impact_ratio"]
    assert {c.figure.group: c.trend for c in ratios} == dict.fromkeys("abc", "same")
    assert "Worse" not in report(earlier, later)


def test_compas_with_another_reference_is_the_same_in_the_report():
    path, options = public("compas_for_aequitas.csv"), {"label": "label_value", "prediction": "score", "adverse": 1}
    earlier = audit_core.audit(path, protected=["race", "sex", "age_cat"], **options)
    later = audit_core.audit(path, protected="race", reference="race=Caucasian", **options)
    assert said(earlier, later)[0] == "Every comparable figure is the same."
    assert "Every comparable figure is the same." in report(earlier, later)


def test_a_like_with_like_ratio_is_not_redone_from_the_strata_that_are_left(audit):
    cells = {(g, job): (hits, 200) for g, hits in (("a", 150), ("b", 120), ("c", 70), ("d", 90)) for job in "xy"}
    cells |= {("a", "z"): (30, 300), ("b", "z"): (280, 300), ("c", "z"): (20, 300), ("d", "z"): (20, 300)}
    earlier = audit(cells, within="job", reference="g=a")
    later = {key: (hits * 2, n * 2) for key, (hits, n) in cells.items() if key[1] != "z"} | {("d", "w"): (1, 2)}
    later = audit(
        later | {("d", "v"): (9, 20), ("a", "w"): (9, 20), ("a", "v"): (9, 20)}, within="job", reference="g=b"
    )
    whole = {c.figure.key: c.previous for c in compare(earlier, later).changes}
    shown = [c for c in as_reported(earlier, later).changes if c.previous and c.change.value is not None]
    assert shown
    assert [c.previous.value for c in shown] == [whole[c.figure.key].value for c in shown]


def test_ratios_against_a_group_that_has_left_are_not_shown(audit):
    earlier = audit({("a", "x"): (90, 100), ("b", "x"): (50, 100), ("c", "x"): (40, 100), ("d", "x"): (9, 20)})
    later = audit({("b", "x"): (150, 300), ("c", "x"): (120, 300), ("d", "x"): (30, 60), ("e", "x"): (1, 2)})
    old, _ = comparable(earlier, later, withhold(later, 5), 5)
    assert not old.select("fairness", metric="impact_ratio")


def by_hand(rates, references, *more):
    """Rates by (level, group), and the reference of each level."""
    figures = [PLACE.at(item=level, group=group).of("reference", 1) for level, group in references.items()]
    for (level, group), hits in rates.items():
        here, reference = PLACE.at(item=level, group=group), references.get(level, references[""])
        figures.append(here.of_rate("selection_rate", Rate.counted(hits, 1000), 0.95))
        figures.append(here.of("impact_ratio", hits / rates[level, reference], 0, 9))
        if not level:
            figures.append(here.of(ADJUSTED, hits / rates["", references.get(ADJUSTED, reference)], 0, 9))
    return Audit(Settings(prediction="p", favourable=1), (*figures, *more))


def test_each_stratum_and_the_like_with_like_table_follow_their_own_reference():
    rates = {(level, group): hits for level in ("", "x", "y") for group, hits in (("a", 600), ("b", 500), ("c", 400))}
    older, newer = by_hand(rates, {"": "a"}), by_hand(rates, {"": "a", "x": "b", "y": "c", ADJUSTED: "b"})
    for pair in ((older, newer), (newer, older)):
        ratios = [c for c in compare(*pair).changes if c.figure.metric in ("impact_ratio", ADJUSTED)]
        assert [c.previous.value for c in ratios] == pytest.approx([c.figure.value for c in ratios])
        assert {c.trend for c in ratios} == {"same"}


def test_a_widest_ratio_has_no_trend_but_its_flag_is_followed():
    def audited(hits, value=None):
        widest = PLACE.at(group="b", item="impact_ratio").of("widest_ratio", value, 0.1, 0.11, verdict="flagged")
        return by_hand({("", "a"): 600, ("", "b"): 590, ("", "c"): hits}, {"": "a"}, *([widest] if value else []))

    calm, bad, worse = audited(610), audited(800, 0.74), audited(990, 0.6)
    assert [c.trend for c in compare(bad, worse).changes if c.figure.metric == "widest_ratio"] == ["not comparable"]
    assert said(calm, bad)[0].startswith("Newly flagged")
    assert said(bad, calm)[0].startswith("No longer flagged")
    assert not [each for each in said(bad, worse) if each.startswith(("Newly", "No longer"))]
    plain = (m.at(verdict="flagged") if m[4:7] == ("b", "", "impact_ratio") else m for m in calm.measurements)
    assert not said(replace(calm, measurements=tuple(plain)), bad)[0].startswith(("Newly", "No longer"))


@pytest.mark.parametrize(("lost", "trend"), [(1, "same"), (4, "same"), (5, "worsened")])
def test_a_change_of_under_a_hundredth_in_a_ratio_has_no_trend(saved, lost, trend):
    rows = [f"F,{int(n < 480)},{int(lost <= n < 480)},{int(n < 400)}" for n in range(1000)]
    rows += [f"M,{int(n < 500)},{int(n < 500)},{int(n < 400)}" for n in range(1000)]
    path = saved("\n".join(["sex,old,new,y", *rows]))
    pair = [audit_core.audit(path, protected="sex", prediction=name, favourable=1) for name in ("old", "new")]
    comparison = compare(*pair)
    (found,) = (c for c in comparison.changes if c.figure[4:7] == ("F", "", "impact_ratio"))
    assert (found.trend, found.change.value) == (trend, pytest.approx(-lost / 500))
    assert ("worsened" in comparison.trends()) == (trend == "worsened")
    assert (said(*pair) == ["Nothing got better or worse."]) == (trend == "same")


def test_a_small_gap_in_a_rare_harm_keeps_its_trend(audit):
    earlier, later = (
        audit({("a", "x"): (999_000, 10**6), ("b", "x"): (hits, 10**6)}, reference="g=a") for hits in (999_000, 994_000)
    )
    trends = {c.figure.metric: c.trend for c in compare(earlier, later).changes if c.figure.group in ("b", "")}
    assert trends["impact_ratio"] == "same"
    assert trends["adverse_ratio"] == trends["demographic_parity_difference"] == "worsened"


def test_a_flag_in_a_stratum_leads_when_it_comes_and_when_it_is_cured(audit):
    even = {(g, job): (500, 1000) for g in "abc" for job in "xyz"}
    flagged = audit(even | {("b", "x"): (250, 1000), ("a", "y"): (520, 1000)}, within="job")
    cured = audit(even | {("b", "x"): (540, 1000), ("c", "y"): (430, 1000)}, within="job")
    first = said(flagged, cured)[0]
    assert first.startswith("Better: impact ratio for g b (x) went from 0.50 to 1.08 against ")
    assert first.endswith("and is no longer flagged.")
    assert said(cured, flagged)[0].startswith("Worse: impact ratio for g b (x) went from 1.08 to 0.50")
    assert first in report(flagged, cured).split("## Findings")[0]


def test_a_flag_leads_the_report_even_if_its_figures_are_withheld(audit):
    def audited(hits, few):
        return audit({("a", "x"): (600, 1000), ("b", "x"): (hits, 1000), ("c", "x"): (few, 2)})

    def since(earlier, later):
        return report(earlier, later).split("### Since the audit of")[1].split("###")[0]

    for hits, words in (((590, 300), "Flagged now, with no flag shown earlier"), ((300, 590), "Flagged earlier")):
        pairs = [[audited(each, few) for each in hits] for few in (0, 2)]
        for pair in pairs:
            assert ("**Flagged, new.** 1. G b" if hits[0] > hits[1] else "1. Was: G b") in since(*pair)
            assert "**Warning, still open.** 2. G c" in since(*pair)
        earlier, later = pairs[0]
        hidden = withhold(later, 5, also=[Cell("g", "b")])
        old, new = comparable(earlier, later, hidden, 5)
        assert said(old, new)[0].startswith(words)
        assert [f.value for each in (old, new) for f in each.select("fairness", group="b") if f.value] == []


def test_a_flag_that_goes_with_the_sample_is_no_cure(audit):
    many, few = (audit({("a", "x"): (6 * n, 10 * n), ("b", "x"): (4 * n + 1, 10 * n)}) for n in (100, 4))
    assert said(many, few)[0].startswith("No longer flagged, but not shown to be better: impact ratio for g b")
    assert said(few, many)[0].startswith("Newly flagged: impact ratio for g b")


@pytest.mark.parametrize(("hits", "trends"), [(4_960_000, 0), (4_900_000, 1)])
def test_periods_have_the_same_least_change(saved, hits, trends):
    cells = (("a", 1, 5_000_000), ("a", 2, 5_000_000), ("b", 1, 5_000_000), ("b", 2, hits))
    rows = (f"{g},2026-0{month}-15,{p},{n}" for g, month, some in cells for p, n in ((1, some), (0, 10**7 - some)))
    options = {"protected": "g", "prediction": "p", "count": "n", "favourable": 1, "reference": "g=a"}
    result = audit_core.audit(saved("\n".join(["g,day,p,n", *rows])), period="day", **options)
    assert len(result.select("periods", metric="worsened")) == trends
