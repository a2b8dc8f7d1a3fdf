"""Fixtures for the tests that drive the app."""

import random
from functools import cache

import pytest

from audit_core.settings import Settings
from audit_core.text import csv_text


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """An empty current folder, with the list of recent files kept out of the real home."""
    work = tmp_path / "work"
    work.mkdir()
    monkeypatch.chdir(work)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    return work


@pytest.fixture
def history(folder):
    return folder / "last.csv"


@pytest.fixture
def loans(folder):
    """Synthetic: 30 of 100 women are approved, and 60 of 100 men. Men are rated 0.2 higher."""
    rows = [("id", "sex", "years", "approved", "repaid", "rating")]
    for sex, approved, lift in (("F", 30, 0), ("M", 60, 20)):
        for n in range(100):
            decision, label = "yes" if n >= 100 - approved else "no", "yes" if n >= 50 else "no"
            rows.append((f"{sex}{n}", sex, 18 + n % 50, decision, label, (n + lift) / 100))
    path = folder / "loans.csv"
    path.write_text(csv_text(rows), encoding="utf-8")
    return path


@pytest.fixture
def ready(loans):
    return Settings(data=(str(loans),), protected=("sex",), prediction="approved", favourable=("yes",))


@cache
def _applications(seed, cured):
    """Synthetic, with gaps planted for Black applicants at the screen in Depot, for those of 40 and over at the
    interview in Shop, and for women at the offer in Office. `cured` takes the first away."""
    chance = random.Random(seed)
    stages = ("Screened", "Interviewed", "Offered")
    rows = [("Ref", "Job family", "Applied on", "Sex", "Race", "Date of birth", *stages[::-1], "Remote", "Status")]
    for n in range(4500):
        family, sex, race = map(chance.choice, (("Depot", "Shop", "Office"), ("Woman", "Man"), ("Black", "White")))
        year = chance.choice((1970, 1995))
        held_back = (
            race == "Black" and family == "Depot" and not cured,
            year == 1970 and family == "Shop",
            sex == "Woman" and family == "Office",
        )
        passed = next((at for at, held in enumerate(held_back) if chance.random() > (0.35 if held else 0.8)), 3)
        status = ("Not suitable, first sift", "Shortlisted", "Rejected after interview", "Offer made")[passed]
        status = "Withdrew, no reason given" if passed == 1 and chance.random() < 0.2 else status
        days = (f"{chance.randint(1, 12)}/{chance.randint(1, 28)}/{each}" for each in (2026, year))
        marks = ("Yes" if passed > at else "No" for at in (2, 1, 0))
        rows.append((n, family, next(days), sex, race, next(days), *marks, chance.choice(("Yes", "No")), status))
    return csv_text(rows)


def write_applications(path, seed, cured=False):
    path.write_text(_applications(seed, cured), encoding="utf-8")
    return path


@pytest.fixture
def applications(folder):
    return write_applications(folder / "spring.csv", seed=1)
