"""A second file that covers only some rows. All data here is synthetic."""

import pandas as pd
import pytest

from audit_core import audit
from audit_core.errors import InputError
from audit_core.readers import open_table
from audit_core.settings import Settings

FIRST = "id,hired\n" + "".join(f"{n},{'yes' if n % 3 else 'no'}\n" for n in range(60)) + ",yes\n,no\n"
SECOND = "id,sex\n" + "".join(f"{n},{'FM'[n % 2]}\n" for n in range(20, 65)) + ",F\n"


def files(folder, first=FIRST, second=SECOND):
    for name, text in (("a.csv", first), ("b.csv", second)):
        (folder / name).write_text(text, encoding="utf-8")
    return {"data": folder / "a.csv", "join": folder / "b.csv", "key": "id"}


def joined(options, **more):
    return audit(protected="sex", prediction="hired", favourable="yes", **options, **more)


@pytest.mark.parametrize("filler", ["", "\n,\n"])
def test_rows_with_no_partner_stay_and_both_kinds_are_counted(tmp_path, filler):
    options = files(tmp_path, FIRST + filler, SECOND + filler)
    result = joined(options, unmatched="keep")
    first, second = (pd.read_csv(options[name]).dropna(how="all") for name in ("data", "join"))
    merged = first.merge(second.dropna(), "left").fillna({"sex": "(missing)"})
    rates = {each.group: each.value for each in result.select(metric="selection_rate", attribute="sex")}
    assert rates == pytest.approx((merged.hired == "yes").groupby(merged.sex).mean().to_dict())
    assert [result.get(name).value for name in ("rows_read", "rows_unmatched", "second_rows_unmatched")] == [62, 22, 6]
    [finding] = [each for each in result.findings if each.code == "unmatched_rows"]
    assert finding.verdict == "warning"
    assert "22 of 62 rows" in finding.message
    assert "6 of the second file's 46 rows" in finding.message
    assert finding.message in result.facts["reading"]


def test_a_sample_holds_the_rows_with_no_partner(tmp_path):
    with open_table(Settings(**files(tmp_path), unmatched="keep")) as table:
        picked = table.pick(["sex"], 100, 0)
        assert table.workspace.rows(f"SELECT count(DISTINCT r), count({table.local('sex')}) FROM {picked}") == [
            (62, 40)
        ]


def test_the_refusal_offers_to_keep_them(tmp_path):
    with pytest.raises(InputError, match=r"20 keys only in .*3 keys blank.*--unmatched keep"):
        joined(files(tmp_path))


@pytest.mark.parametrize(
    ("second", "cause"), [(SECOND + "20,M\n", "1 key repeated"), ("id,sex\nx,F\ny,M\n", "no key is in both")]
)
def test_a_join_that_cannot_be_right_is_still_refused(tmp_path, second, cause):
    with pytest.raises(InputError, match=cause):
        joined(files(tmp_path, second=second), unmatched="keep")


def test_it_is_refused_without_a_second_file(tmp_path):
    with pytest.raises(InputError, match="--unmatched is given without --join"):
        joined({"data": files(tmp_path)["data"]}, unmatched="keep")


def test_one_row_of_self_identification_serves_all_of_a_persons_applications(saved):
    rows = "".join(f"{n // 3},{n % 2}\n" for n in range(90))
    second = saved("who,sex\n" + "".join(f"{n},{'FM'[n % 2]}\n" for n in range(10, 32)), "ids.csv")
    result = audit(saved(f"who,p\n{rows}"), join=second, key="who", unmatched="keep", protected="sex", person="none")
    assert [each.value for each in result.select("balance", metric="count")] == [30, 30, 30]
    assert [result.get(name).value for name in ("rows_read", "rows_unmatched", "second_rows_unmatched")] == [90, 30, 2]
