"""Planted people, whom no group, slice, proxy, feature or error may name."""

import json
import re

import numpy as np
import pandas as pd
import pytest

from audit_core import History, InputError, audit, write_report

DECIDED = {"prediction": "ok", "favourable": 1}
FURTHER = {"label": "y", "checks": "slices,proxies,consistency", "model": "tree"}


def people(size, rows=1, column="who"):
    """Every tenth person is always refused."""
    random, person = np.random.default_rng(0), np.repeat(np.arange(size), rows)
    return pd.DataFrame(
        {
            column: [f"ZQ{at:04}" for at in person],
            "sex": random.choice(["F", "M"], size)[person],
            "region": random.choice(["north", "south", "east"], len(person)),
            "y": random.integers(2, size=len(person)),
            "ok": np.where(person % 10 == 0, 0, random.random(len(person)) < 0.8),
        }
    )


def refusal(rows, **options):
    with pytest.raises(InputError) as refused:
        audit(rows, **(DECIDED | options))
    return str(refused.value)


@pytest.mark.parametrize(("size", "rows"), [(40, 1), (900, 1), (40, 30)])
@pytest.mark.parametrize("options", [{"protected": ["sex", "who"]}, {"protected": "sex", "within": ["region", "who"]}])
def test_levels_that_are_people_are_refused(size, rows, options):
    message = refusal(people(size, rows), **options)
    assert "'who' would single people out" in message
    assert "ZQ" not in message


@pytest.mark.parametrize("size", [40, 600])
def test_people_are_counted_and_not_rows(size):
    rows = people(size, 6).assign(customer_ref=lambda rows: rows.who + "x")
    assert "single people out" in refusal(rows, protected="who")


def test_a_few_addresses_crossed_factors_and_periods_are_refused():
    assert "6 of its 6 groups" in refusal(people(6, column="email"), protected="email")
    at = np.arange(64)
    rows = people(64).assign(a=at // 8, b=at % 8, day=[f"{1950 + each}-03-04" for each in at])
    assert "'a & b' would" in refusal(rows, protected="sex", within=["a", "b"])
    assert "64 of its 64 periods" in refusal(rows, protected="sex", period="day")


def test_counted_rows_small_tables_and_long_tails_are_audited():
    assert audit(people(40).assign(n=20), protected="who", count="n", **DECIDED).get("people").value == 800
    assert audit(people(4), protected="who", **DECIDED).get("people").value == 4
    rows = people(400).assign(nationality=[f"c{at if at < 20 else 20 + at % 3}" for at in range(400)])
    assert audit(rows, protected="nationality", **DECIDED).get("people").value == 400


@pytest.mark.parametrize(
    ("column", "person"), [("customer_ref", ""), ("borrower", "none"), ("folder", ""), ("folder", "none")]
)
def test_no_output_names_someone_with_many_rows(tmp_path, column, person):
    result = audit(people(30, 150, column), protected="sex", person=person, **DECIDED, **FURTHER)
    History(tmp_path / "history.csv").add(result)
    write_report(tmp_path / "history.csv", tmp_path / "report.md")
    assert "ZQ" not in json.dumps(result.to_dict()) + "".join(each.read_text() for each in tmp_path.glob("*.*"))
    assert not [text for text in result.facts_named("features").values() if column in text]
    assert not [finding for finding in result.findings if finding.code == "proxy_feature"]
    assert any(finding.code == "person_or_proxy" for finding in result.findings) == (column == "folder")


@pytest.mark.parametrize("person", ["customer_id", "none"])
def test_a_column_of_a_few_people_each_is_no_feature(person):
    rows = people(300, 12, "customer_id").assign(folder=lambda rows: [f"f{at // 36}" for at in rows.index])
    result = audit(rows, protected="sex", person=person, checks="proxies", **DECIDED)
    assert result.fact("features", "proxies") == "region, y"


def test_a_segregated_job_is_still_a_proxy():
    rows = people(2000).assign(job=lambda rows: rows.sex + (rows.index % 15).astype(str))
    result = audit(rows, protected="sex", checks="proxies", **DECIDED)
    assert result.get("association", attribute="sex", item="job").verdict == "warning"


def test_a_slice_is_not_the_rows_of_the_one_best_paid_person():
    rows = people(14, 400).assign(pay=lambda rows: 1000.5 + 37 * (rows.index // 400) ** 2).drop(columns="who")
    rows["ok"] = (rows.pay < rows.pay.max()).astype(int)
    slices = audit(rows, protected="sex", checks="slices", **DECIDED).select(metric="slice_ratio")
    # About half of each person's 400 rows confirm.
    assert all(figure.n > 4.5 * 200 for figure in slices)


@pytest.mark.parametrize("shape", [(8, 1), (200, 1), (40, 30)])
@pytest.mark.parametrize("favourable", ["", "yes", "ZQ0001"])
def test_an_error_quotes_one_value_at_most(shape, favourable):
    message = refusal(people(*shape), protected="sex", prediction="who", favourable=favourable or ())
    assert len(re.findall("ZQ", message)) <= 1


def test_only_shared_groups_are_offered():
    rows = people(100).assign(sex=["ZQ1", "ZQ2", *["F", "M"] * 49])
    assert refusal(rows, protected="sex", reference="sex=women").endswith("Choose from: F, M.")


def test_the_limit_on_groups_in_strata_is_exact(monkeypatch):
    monkeypatch.setattr("audit_core.counting.roles.MAX_LAYERED", 6)
    listed = audit(people(90), protected="sex", within="region", **DECIDED)
    assert len(listed.levels("strata")) == 3
    assert not listed.fact("many_pools")
    monkeypatch.setattr("audit_core.counting.roles.MAX_LAYERED", 5)
    assert audit(people(90), protected="sex", within="region", **DECIDED).fact("many_pools") == "region"


def test_the_limit_on_groups_in_periods_is_exact(monkeypatch):
    rows = people(90).assign(day=[f"2026-0{1 + at % 3}-04" for at in range(90)])
    monkeypatch.setattr("audit_core.counting.counts.MAX_LAYERED", 6)
    assert len(audit(rows, protected="sex", period="day", **DECIDED).levels("periods")) == 3
    monkeypatch.setattr("audit_core.counting.counts.MAX_LAYERED", 5)
    assert "past the limit" in refusal(rows, protected="sex", period="day")


@pytest.mark.parametrize(("column", "options"), [("who", {}), ("email", {}), ("email", {"person": "none"})])
def test_thousands_of_people_with_a_few_rows_each_are_no_pools(column, options):
    message = refusal(people(5000, 2, column), protected="sex", within=column, **options)
    assert "would single people out" in message
    assert "ZQ" not in message


def test_subgroups_that_keep_to_one_group_can_be_vouched_for():
    rows = [(f"people {n % 16}", "AB"[n % 2], n % 3 == 0) for n in range(640)]
    frame, options = pd.DataFrame(rows, columns=["kin", "g", "ok"]), {"prediction": "ok", "favourable": "true"}
    with pytest.raises(InputError, match="COL:codes"):
        audit(frame, protected=["kin", "g"], **options)
    assert (
        len(audit(frame, protected=["kin:codes", "g"], **options).select("balance", attribute="kin", metric="count"))
        == 16
    )


@pytest.mark.parametrize("column", ["full_name", "worker"])
def test_a_few_people_with_many_rows_each_are_no_strata(column):
    rows = people(10, 40, column).assign(sex=np.repeat(list("FM") * 5, 40))
    assert "would single people out" in refusal(rows, protected="sex", within=column)


def test_a_few_addresses_among_blanks_are_refused():
    rows = people(300).assign(contact=[f"{at}@example.org" if at < 8 else "" for at in range(300)])
    assert "8 of its 8 levels are one person each" in refusal(rows, protected="sex", within="contact")


@pytest.mark.parametrize("column", ["Date of Birth", "d1"])
@pytest.mark.parametrize("days", [300, 3000])
def test_dates_that_a_few_people_share_are_no_pools(column, days):
    born = pd.Timestamp("1970-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(0, days, days), "D")
    rows = pd.DataFrame({column: born.strftime("%m/%d/%Y"), "sex": np.resize(list("FM"), days), "p": 1})
    with pytest.raises(InputError, match="would single people out"):
        audit(rows, protected="sex", within=column, prediction="p", favourable=1)
