"""Helpers shared by the tests."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from forking import forked

ROOT = Path(__file__).parents[1]
GERMAN_COLUMNS = (
    "account_status,duration,credit_history,purpose,amount,savings,employment,instalment_rate,"
    "personal_status,other_debtors,resident_since,property,age,other_plans,housing,num_credits,job,"
    "dependants,phone,foreign,credit"
)
GERMAN_SEX = ("personal_status:female=A92,A95", "personal_status:male=A91,A93,A94")


def public(name):
    """The path of a public data set, which is kept outside the project. Skips the test without it."""
    path = ROOT.parent / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"the public data set {name} is not in ../shared/data")
    return path


def command(*arguments, cwd=None, **more):
    """Run audit-tui in a process of its own. With an option of `subprocess.run`, Python starts afresh for it."""
    if not more:
        return forked(list(map(str, arguments)), cwd)
    words = [sys.executable, "-m", "audit_tui", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, encoding="utf-8", timeout=300, check=False, cwd=cwd, **more)


def python(script, *arguments, **more):
    """What a script that must succeed prints, in a process of its own."""
    words = [sys.executable, "-c", script, *map(str, arguments)]
    return subprocess.check_output(words, encoding="utf-8", timeout=300, **more)


def printed(*arguments, **more):
    """What a command that must succeed prints as JSON."""
    done = command(*arguments, "--format", "json", **more)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def rates_csv(**groups):
    """A table of counts, from `A=(selected, people)`, for `protected="g", prediction="p", count="n"`."""
    rows = (f"{group},1,{hits}\n{group},0,{total - hits}\n" for group, (hits, total) in groups.items())
    return "g,p,n\n" + "".join(rows)


def codes(result):
    return [finding.code for finding in result.findings]


AWKWARD_OPTIONS = {
    "protected": ["Race & Ethnicity", "Q3: gender"],
    "prediction": "=hired",
    "label": "able",
    "favourable": "yes",
    "within": "age:25,45",
}


def awkward_csv(second=30, hired="yes"):
    """Synthetic, with names like our own syntax. Of 60, 31 of the first race are hired and `second` of the other."""
    rows = ["Race & Ethnicity,Q3: gender,age,day,rating,able,=hired"]
    for race, chosen in (("Black & Asian", 31), ("=White|<b>", second)):
        for n in range(960):
            gender, turn = "FM"[n // 480], n % 60
            able, decision = hired if n % 7 < 4 else "no", hired if turn < chosen else "no"
            age, month, rating = 20 + 15 * (n // 60 % 3), 1 + n // 60 % 2, n % 3 * 6 - 1
            rows.append(f"{race},{gender},{age},2026-0{month}-15,{rating},{able},{decision}")
    return "\n".join(rows) + "\n"


def counted_audit(path, cells, names="g", **options):
    """An audit of a table of counts, from `{groups: (selected, people)}`. It is saved at `path`."""
    from audit_core import audit

    rows = (f"{groups},1,{hits}\n{groups},0,{total - hits}\n" for groups, (hits, total) in cells.items())
    path.write_text(f"{names},p,n\n" + "".join(rows), encoding="utf-8")
    outcome = {} if "adverse" in options else {"favourable": 1}
    protected = [name for name in names.split(",") if name != options.get("within")]
    return audit(path, **{"protected": protected, "prediction": "p", "count": "n"} | outcome | options)


def population_file(folder, rows):
    (path := folder / "population.csv").write_text(f"attribute,group,people\n{rows}\n", encoding="utf-8")
    return path


def population_audit(folder, sizes, rows="", names="g", **options):
    """An audit of `{groups: people}`, against a population of these rows."""
    from audit_core import audit

    data = folder / "pool.csv"
    data.write_text(f"{names},n\n" + "".join(f"{group},{size}\n" for group, size in sizes.items()), encoding="utf-8")
    usual = {"protected": names.split(","), "count": "n", "population": rows and population_file(folder, rows)}
    return audit(data, **(usual | options))
