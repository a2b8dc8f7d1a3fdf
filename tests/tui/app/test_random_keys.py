"""No sequence of keys crashes the app. AUDIT_TUI_KEY_SEEDS=100-199 tries other seeds than the usual ones."""

import asyncio
import os
import random
from contextlib import suppress
from pathlib import Path

import pytest
from driving import drive
from textual import events

from audit_tui.app.keys import KEYS
from audit_tui.widgets.browser import Browser
from audit_tui.widgets.dialogs import ErrorDialog

FIRST, LAST = map(int, os.environ.get("AUDIT_TUI_KEY_SEEDS", "0-1").split("-"))
BURSTS = 15
WAYS_ABOUT = ["enter"] * 14 + ["down"] * 10 + ["escape"] * 7 + ["right"] * 3 + [*"123456er"] * 2
NAMED = {key for keys in KEYS.values() for listed in keys for key in listed.split(", ")}
OTHERS = [*sorted(NAMED - {"1 to 6", "arrows", "ctrl+q", "/", "?"}), "slash", "question_mark", "ctrl+u", *"0[é"]
LEADS = {
    "stages": ["2", "enter"],
    "status": ["2", "enter", "o", "enter"],
    "scope": ["2", *["down"] * 5, "enter", "enter"],
}
"""Keys into dialogs that chance would seldom reach."""


@pytest.fixture(autouse=True)
def confined(tmp_path, monkeypatch):
    """Keys can walk and type their way to any path. No key is a colon, so they make no address."""
    choices, opened = Browser._choices, os.open

    def inside(path):
        return Path(os.path.realpath(path)).is_relative_to(tmp_path.resolve())

    def near_choices(self, typed):
        return (each for each in choices(self, typed) if each.value is None or each.action or inside(each.value))

    def open_inside(path, flags, *more, **named):
        if flags & os.O_CREAT and not inside(path):
            raise PermissionError("outside the test's folder")
        return opened(path, flags, *more, **named)

    (tmp_path / "tmp").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "tmp"))
    monkeypatch.setattr(Browser, "_choices", near_choices)
    monkeypatch.setattr(os, "open", open_inside)


@pytest.fixture
def faults(monkeypatch):
    """A fault in a job does not end the app, but is shown like bad input."""
    found, make = [], ErrorDialog.__init__

    def noted(self, error):
        if "Traceback" in error.cause or "The work ended" in error.cause:
            found.append(error.cause)
        make(self, error)

    monkeypatch.setattr(ErrorDialog, "__init__", noted)
    return found


async def calm(user, seconds):
    with suppress(TimeoutError):
        await asyncio.wait_for(user.settle(), seconds)


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
@pytest.mark.parametrize("start", ["demo", "file", "stages", "status", "scope"])
def test_random_keys_crash_nothing(start, seed, ready, applications, history, faults):
    chance = random.Random(f"{start} {seed}")

    async def scenario(user):
        await user.press(*LEADS.get(start, ()))
        for _ in range(BURSTS):
            burst = [
                chance.choice(chance.choice([WAYS_ABOUT, WAYS_ABOUT, OTHERS])) for _ in range(chance.randint(1, 6))
            ]
            print(*burst)
            for key in burst:
                user.app.post_message(events.Key(key, None))
            while user.app.is_running and not user.app.typeahead.idle:
                await asyncio.sleep(0.002)
            await calm(user, chance.choice([0.001, 0.02, 0.2]))
            if user.app.return_code is not None:
                return
            user.sees()
        await user.press("ctrl+c")

    scored = ready.updated({"label": "repaid", "score": "rating"})
    settings = chance.choice([scored, type(ready)(data=ready.data)])
    settings = type(ready)(data=(applications,)) if start in LEADS else settings
    drive(scenario, history, None if start == "demo" else settings, demo="credit" * (start == "demo"), every_frame=True)
    assert not faults, faults[0]
