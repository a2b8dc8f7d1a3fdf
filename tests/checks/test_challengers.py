"""Several decisions about the same people, on synthetic counts."""

import pandas as pd
import pytest
from pytest import approx
from statsmodels.stats.contingency_tables import mcnemar

from audit_core import History, InputError, audit, compare, verify, write_report
from audit_core.views.sections import sections
from audit_core.views.types import Table
from support import command

OPTIONS = {"protected": "g", "prediction": ["old", "new"], "count": "n"}


def changes(**groups):
    """From each group's people who keep a yes, lose it, gain it, and keep a no."""
    cells = ((1, 1), (1, 0), (0, 1), (0, 0))
    rows = [(g, *cell, n) for g, counts in groups.items() for cell, n in zip(cells, counts, strict=True)]
    return pd.DataFrame(rows, columns=["g", "old", "new", "n"])


def warned(result):
    return [(finding.model, finding.group) for finding in result.findings if finding.code == "paired_loss"]


def test_each_decision_is_audited_as_it_would_be_alone():
    frame = changes(F=(200, 0, 300, 500), M=(500, 0, 0, 500))
    both = audit(frame, favourable=1, **OPTIONS)
    for name, ratio in (("old", 0.4), ("new", 1)):
        alone = audit(frame, favourable=1, **OPTIONS | {"prediction": name}, reference="g=M")
        assert alone.get("impact_ratio", attribute="g", group="F").value == approx(ratio)
        assert both.get("selection_rate", model=name, attribute="g", group="F").value == approx(ratio / 2)
    assert [(f.model, f.group) for f in both.findings if f.verdict == "flagged"] == [("old", "F")]


@pytest.mark.parametrize(("lost", "gained"), [(70, 0), (40, 12), (900, 700)])
def test_mcnemars_test(lost, gained):
    result = audit(changes(F=(4000, lost, gained, 0), M=(2000, 0, 0, 2000)), favourable=1, **OPTIONS)
    place = {"model": "new", "attribute": "g", "group": "F"}
    assert (result.get("lost", **place).value, result.get("gained", **place).value) == (lost, gained)
    change = result.get("paired_change", **place)
    assert change.value == approx((gained - lost) / (4000 + lost + gained))
    assert change.low < change.value < change.high < 0
    expected = mcnemar([[0, lost], [gained, 0]], exact=lost + gained <= 1000).pvalue
    assert result.get("p_value", item="paired_change", **place).value == approx(expected)


@pytest.mark.parametrize(
    ("women", "men", "outcome", "expected"),
    [
        ((430, 70, 0, 500), (500, 0, 0, 500), "favourable", ["F"]),
        ((430, 70, 0, 500), (435, 65, 0, 500), "favourable", []),
        ((50_000, 500, 0, 49_500), (50_000, 0, 0, 50_000), "favourable", []),
        ((430, 70, 0, 500), (500, 0, 70, 430), "adverse", ["M"]),
    ],
)
def test_a_warning_takes_a_notable_loss_that_others_do_not_share(women, men, outcome, expected):
    assert warned(audit(changes(F=women, M=men), **{outcome: 1}, **OPTIONS)) == [("new", group) for group in expected]


def test_one_persons_many_rows_are_one_change():
    people = pd.DataFrame({"who": range(200), "g": ["F", "M"] * 100, "old": 1, "new": [0, 1] * 3 + [1] * 194})
    options = {"protected": "g", "prediction": ["old", "new"], "favourable": 1}
    frame = pd.concat([people] * 20)
    assert (warned(audit(frame, person="who", **options)), warned(audit(frame, **options))) == ([], [("new", "F")])


def test_a_column_given_twice_is_refused():
    with pytest.raises(InputError, match="two roles"):
        audit(changes(F=(1, 1, 1, 1)), favourable=1, **OPTIONS | {"prediction": ["old", "OLD"]})


def test_it_goes_through_every_view_history_and_the_report(tmp_path):
    parts = [
        changes(F=(430, 70, 0, 500), M=(500, 0, 0, 500)).assign(job=job, day=day)
        for job, day in (("x", "2026-01-05"), ("y", "2026-02-05"))
    ]
    data, history = tmp_path / "data.csv", tmp_path / "history.csv"
    pd.concat(parts).to_csv(data, index=False)
    result = audit(data, favourable=1, within="job", period="day", **OPTIONS)
    titles = {view.title for each in sections(result) for view in each.views if isinstance(view, Table)}
    assert {"Decisions by g (old)", "Decisions by g in each job (new)", "From old to new, by g"} <= titles
    assert {figure.model for figure in result.select("periods")} == {"old", "new"}
    History(history).save(result)
    assert History(history).audits() == [result] and verify(result).agrees
    assert compare(result, result).trends() == {"same"}
    write_report(history, tmp_path / "report.md")
    assert "140 people would no longer be given the favourable decision" in (tmp_path / "report.md").read_text(
        encoding="utf-8"
    )
    assert command(*result.settings.command().split()[1:], "--fail-on", "warning:paired_change").returncode == 1


@pytest.mark.parametrize("options", [{"person": "who"}, {"weight": "w"}])
def test_who_gains_and_loses_is_a_count_of_whole_people(options):
    rows = [(at, "F", 0, 1, 1) for at in range(40)] + [(40 + at % 5, "F", 1, 0, 9) for at in range(100)]
    frame = pd.DataFrame([*rows, (99, "M", 1, 1, 1)], columns=["who", "g", "old", "new", "w"])
    result = audit(frame, protected="g", prediction=["old", "new"], favourable=1, **options)
    found = [result.get(metric, model="new", attribute="g", group="F").value for metric in ("gained", "lost")]
    assert found == [40, 5 if "person" in options else 100]
