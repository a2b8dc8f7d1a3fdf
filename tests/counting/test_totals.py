"""A table's rows of totals are never counted as people."""

import re

import pytest

from audit_core import audit
from audit_core.errors import InputError
from support import codes

COUNTED = {"protected": "race", "count": "n", "selected": "hired"}
RACES = "race,n,hired\nA,700,70\nB,300,20\n"
JOBS = "job,race,n,hired\nx,A,400,40\nx,B,100,5\ny,A,300,30\ny,B,200,15\n"
TABLES = [
    RACES + "Total applicants,1000,90\n",
    RACES + "Total applicants,1040,92\n",
    RACES + "Overall,1000,90\n",
    "race,n,hired\nAll applicants,1000,90\nA,700,70\nB,300,20\n",
    JOBS + "All jobs,A,700,70\nAll jobs,B,300,20\n",
    "job,race,n,hired\nAll jobs,A,700,70\nAll jobs,B,300,20\nAll jobs,Overall,1000,90\n",
    JOBS + "x total,,500,45\n",
    JOBS + "y,Subtotal (y),500,45\n",
    JOBS + "x,All races,500,45\ny,All races,500,45\nOverall,,1000,90\n",
    "job,race,n,hired\nx,A,400,40\n,B,100,5\nSum of x,,500,45\ny,A,300,30\n,B,200,15\nSum of y,,500,45\n",
]


@pytest.mark.parametrize("table", TABLES)
def test_totals_are_refused_with_the_conditions_that_leave_them_out(saved, table):
    path = saved(table)
    with pytest.raises(InputError, match="count people twice") as refusal:
        audit(path, **COUNTED)
    result = audit(path, **COUNTED, where=re.findall(r'--where "(.*?)"', refusal.value.remedy))
    assert result.get("people").value == 1000
    assert result.get("selection_rate", attribute="race", group="B").rate[:2] == (20, 300)


@pytest.mark.parametrize(
    ("table", "options", "people"),
    [
        (RACES + "C,1000,90\n", {}, 2000),
        (RACES + "All other races,1000,90\n", {}, 2000),
        (RACES + "Overall,1000,90\n", {"known": "Overall"}, 2000),
        (JOBS + "Total Rewards,A,700,9\n", {"known": "job=Total Rewards"}, 1700),
        (JOBS + "Total Rewards,A,900,9\nAll,B,7,1\n", {}, 1907),
    ],
)
def test_a_real_group_stays(saved, table, options, people):
    result = audit(saved(table), **COUNTED, **options)
    assert result.get("people").value == people
    assert "known_unused" not in codes(result)


@pytest.mark.parametrize("rate", ["9%", "9.0 %", "-", "N/A"])
def test_a_last_total_with_a_rate_is_skipped(saved, rate):
    path = saved(f'job,race,n,hired,rate\nx,A,700,70,10%\nx,B,300,20,7%\nTotal,,"1,000",90,{rate}\n')
    result = audit(path, **COUNTED)
    assert result.get("people").value == 1000
    assert "1 row of totals" in result.fact("reading")
