"""Helpers shared by the tests."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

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


def command(*arguments, **more):
    """Run audit-tui in a process of its own."""
    words = [sys.executable, "-m", "audit_tui", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, encoding="utf-8", timeout=300, check=False, **more)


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
