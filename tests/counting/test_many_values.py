"""Columns whose values nearly all differ are not grouped. Their figures are checked against pandas and scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from audit_core import InputError, audit
from audit_core.checks.scores import summaries
from audit_core.counting.counts import count
from audit_core.counting.ranks import position, ranked
from audit_core.metrics.counts import QUANTILES
from audit_core.readers import reading
from audit_core.readers.files import spool
from audit_core.readers.workspace import Workspace

ROWS = 6000
OPTIONS = {"protected": ["sex", "income"], "score": "s", "label": "y", "favourable": 1}


@pytest.fixture(scope="module")
def rows():
    """Synthetic. A third of the scores are 0, some are tied in pairs, and a few scores and labels are blank."""
    random = np.random.default_rng(3)
    score = np.where(random.random(ROWS) < 0.3, 0, random.random(ROWS))
    score[-500:] = score[-1000:-500]
    made = {
        "sex": random.choice(["F", "M", "X"], ROWS, p=[0.5, 0.49, 0.01]),
        "income": random.lognormal(9, 1.5, ROWS).round(2),
        "s": np.where(random.random(ROWS) < 0.01, np.nan, score),
        "y": pd.Series((random.random(ROWS) < 0.2 + 0.6 * score).astype(int), dtype="Int64"),
        "t": np.where(random.random(ROWS) < 0.05, np.nan, random.random(ROWS)),
        "times": random.integers(0, 4, ROWS),
        "person_id": random.integers(0, 5000, ROWS),
    }
    made["y"][random.random(ROWS) < 0.02] = pd.NA
    return pd.DataFrame(made)


def figures(result):
    return {each.key: each.value for each in result.measurements}


@pytest.mark.parametrize("at_once", [summaries.AT_ONCE, 700])
@pytest.mark.parametrize("counted", [False, True])
def test_scores_equal_those_of_pandas_and_scikit_learn(rows, saved, monkeypatch, at_once, counted):
    monkeypatch.setattr(summaries, "AT_ONCE", at_once)
    more = {"count": "times"} if counted else {}
    result = audit(saved(rows.to_csv(index=False)), **OPTIONS | {"protected": "sex", "target": "t"} | more)
    people = rows.loc[rows.index.repeat(rows.times)] if counted else rows
    for sex, own in people.dropna(subset="s").groupby("sex"):
        labelled, error = own.dropna(subset="y").astype({"y": int}), (own.s - own.t).dropna()
        bands = (labelled.y - labelled.s).groupby((labelled.s * 10).astype(int)).sum()
        expected = {
            "mean_score": own.s.mean(),
            "score_deviation": own.s.std(),
            "auc": roc_auc_score(labelled.y, labelled.s),
            "calibration_gap": (labelled.y - labelled.s).mean(),
            "calibration_error": bands.abs().sum() / len(labelled),
            "mean_error": error.mean(),
            "mean_absolute_error": error.abs().mean(),
            "root_mean_squared_error": (error**2).mean() ** 0.5,
        }
        found = {metric: result.get(metric, attribute="sex", group=sex).value for metric in expected}
        assert found == pytest.approx(expected, abs=1e-11)
        quantiles = {each.item: each.value for each in result.select(metric="score_quantile", group=sex)}
        assert quantiles == pytest.approx({name: own.s.quantile(at / 100) for name, at in QUANTILES.items()}, abs=1e-12)


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"threshold": "median", "where": "sex!=X"},
        {"top": "10%", "lower_scores": True},
        {"person": "person_id", "protected": "income", "threshold": 0.5},
        {"weight": "t", "threshold": 0.5},
        {"control": "t", "threshold": 0.5},
        {"missing": "s=0"},
    ],
    ids=lambda more: "-".join(more),
)
def test_an_audit_is_the_same_grouped_or_not(rows, saved, monkeypatch, more):
    path, options = saved(rows.to_csv(index=False)), OPTIONS | {"person": "none"} | more
    result = audit(path, **options)
    with reading(result.settings, None, lambda *_: None, "") as (table, _):
        assert count(table, result.settings).reading.cells.parsed
    monkeypatch.setattr(spool, "MOST_COUNTED", np.inf)
    grouped = audit(path, **options)
    assert figures(result) == pytest.approx(figures(grouped), abs=1e-11)
    assert [each.message for each in result.findings] == [each.message for each in grouped.findings]


@pytest.mark.parametrize(
    ("separator", "written"),
    [
        (",", "${:,.2f}".format),
        (",", "{:,.2f}".format),
        (",", " {:.2f}\u00a0".format),
        (";", lambda amount: f"{amount:.2f}".replace(".", ",")),
        (";", lambda amount: f"{amount:,.2f} €".translate(str.maketrans(",.", ".,"))),
    ],
)
def test_amounts_as_people_write_them(rows, saved, separator, written):
    options, typed = {"protected": "income", "label": "y", "favourable": 1}, rows[["income", "y"]].copy()
    typed.loc[[7, ROWS - 1], "income"] = np.nan
    expected = figures(audit(typed, **options))
    typed["income"] = [*map(written, rows.income[:7]), written(999.99), *map(written, rows.income[8:-1]), "n/a"]
    path = saved(typed.to_csv(index=False, sep=separator))
    assert 999.99 not in set(rows.income)
    assert figures(audit(path, missing=f"income={written(999.99).strip()}", **options)) == expected


@pytest.mark.parametrize(("late", "said"), [("high", "has 'high'"), ("inf", "has 'inf'"), ("0,25", "mixes decimal")])
def test_a_bad_value_past_the_first_rows_is_refused(rows, saved, late, said):
    with pytest.raises(InputError, match=said):
        audit(saved(rows.assign(s=[*rows.s[:-1], late]).to_csv(index=False)), **OPTIONS)


def test_filler_and_malformed_rows_past_the_first_are_found(rows, saved):
    header, *lines = rows.to_csv(index=False).splitlines(keepends=True)
    padded = "".join([header, *lines[:5000], ",,,,,,\n", header, *lines[5000:]])
    assert figures(audit(saved(padded), **OPTIONS)) == figures(audit(saved(header + "".join(lines)), **OPTIONS))
    with pytest.raises(InputError, match=r"Line 5,002 .* has 2 fields"):
        audit(saved("".join([header, *lines[:5000], "F,1\n", *lines[5000:]])), **OPTIONS)


def test_only_the_last_count_stays_on_disk(rows, saved):
    settings = audit(saved(rows.to_csv(index=False)), **OPTIONS).settings
    with reading(settings, None, lambda *_: None, "") as (table, _):

        def copies():
            return set(table.workspace.path().parent.iterdir())

        before = copies()
        table.cells(["s"])
        table.cells(["income"])
        assert len(copies() - before) == 1
        table.cells(["sex"])
        assert copies() == before


@pytest.fixture(scope="module")
def workspace():
    yield (found := Workspace())
    found.close()


@given(st.integers(0, 1000), st.integers(1, 3000), st.sampled_from(["even", "skewed", "tied", "huge"]))
def test_ranks_equal_those_of_a_sort(workspace, seed, size, shape):
    random = np.random.default_rng(seed)
    even = random.uniform(-1, 1, size)
    values = {"even": even, "skewed": even**31, "tied": even.round(1), "huge": even * 1.7e308}[shape]
    people = random.integers(1, 4, size)
    workspace.db.register("drawn", pd.DataFrame({"x": values, "w": people}))
    everyone, percents = np.sort(values.repeat(people)), (0, 7, 25, 50, 99)
    places = [len(everyone) * percent for percent in percents]
    expected = [(everyone[max(0, -(-place // 100) - 1)], everyone[place // 100]) for place in places]
    assert ranked(workspace, "drawn", [percent / 100 for percent in percents]) == expected
    edges = sorted(set(values[:9].tolist()))
    found = workspace.arrays(f"SELECT {position('x', edges)} AS place FROM drawn")["place"]
    assert found.tolist() == np.searchsorted(edges, values, side="right").tolist()


def test_a_file_that_is_mended_at_its_first_rows_and_a_join_give_the_same(rows, saved):
    text = rows.to_csv()
    expected = figures(audit(saved(text), **OPTIONS))
    assert figures(audit(saved(text.replace("\n", "\r\n", 300)), **OPTIONS)) == expected
    first = saved(rows.drop(columns="s").to_csv(index_label="key"))
    second = saved(rows.s[::-1].to_csv(index_label="key"), "scores.csv")
    assert figures(audit(first, join=second, key="key", **OPTIONS)) == expected


def test_figures_do_not_depend_on_the_order_of_ties_to_the_last_bit():
    """A gap of nearly nothing shows every rounding error."""
    random = np.random.default_rng(0)
    scores = np.tile(random.random(2500) / 2, 2)
    made = pd.DataFrame({"g": "a", "s": [*scores, *(1 - scores)], "y": np.tile(np.repeat([0, 1], 2500), 2)})
    made["t"] = made.s + np.tile(errors := random.normal(size=5000), 2) * np.repeat([1, -1], len(errors))
    options = {"protected": "g", "score": "s", "label": "y", "target": "t", "favourable": 1}
    first, *others = (figures(audit(made.sample(frac=1, random_state=seed), **options)) for seed in range(3))
    assert others == [first, first]
