"""Fixtures for the tests that drive the app."""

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
