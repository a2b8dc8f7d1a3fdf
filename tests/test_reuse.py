"""Work is done again whenever anything that it was given, or any setting that it read, is different."""

import copy
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from audit_core.reuse import KeptWork, Volatile, reusable
from audit_core.settings import Settings

done = []


@pytest.fixture(autouse=True)
def kept():
    done.clear()
    with KeptWork(most_bytes=2500).in_use():
        yield


@reusable
def echo(value, progress=None):
    done.append(value)
    return [value]


def test_equal_arguments_are_worked_on_once_whoever_watches():
    frames = [pd.DataFrame({"a": ["x", "y"]}, dtype="category") for _ in range(2)]
    assert echo(frames[0], lambda: 1)[0].equals(echo(value=frames[1], progress=lambda: 2)[0])
    assert len(done) == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (1, 1.0),
        (1, True),
        (np.zeros((2, 3)), np.zeros((3, 2))),
        (np.zeros(2), np.zeros(2, int)),
        (pd.Categorical(["a"], ["a", "b"]), pd.Categorical(["a"], ["a", "c"])),
        (Settings(), replace(Settings(), kept=Settings().kept._replace(binding=True))),
    ],
)
def test_arguments_that_only_look_alike_are_told_apart(one, other):
    with KeptWork().in_use():
        echo(one), echo(other)
    assert len(done) == 2


def test_a_caller_cannot_change_a_kept_result():
    for _ in range(3):
        found = echo(1)
        assert found == [1]
        found.append(2)


@reusable
def marked(notes):
    notes.append("seen")


def test_work_that_changes_its_argument_is_always_done():
    for notes in ([], []):
        marked(notes)
        assert notes == ["seen"]


class Program(Volatile):
    pass


def circular():
    (found := []).append(found)
    return found


@pytest.mark.parametrize("value", [{"asks": Program()}, lambda: 0, circular()], ids=["volatile", "closure", "cycle"])
def test_what_cannot_be_known_again_is_never_kept(value):
    echo(value), echo(value)
    assert len(done) == 2


def test_the_result_used_longest_ago_makes_room():
    for letter in "abacab":
        echo(letter * 1000)
    echo("z" * 3000), echo("b" * 1000)
    assert [each[0] for each in done] == list("abcbz")


@reusable
def band(settings):
    done.append(1)
    yield settings.impact_band if settings.helps else settings.error_band


def test_only_the_settings_that_were_read_count():
    changes = [{}, {"error_band": 0.5}, {"impact_band": 0.6}, {"adverse": "1"}, {"adverse": "1", "error_band": 0.5}]
    for change, expected, times in zip(changes, (0.8, 0.8, 0.6, 0.8, 0.5), (1, 1, 2, 3, 4), strict=True):
        assert (next(band(Settings().updated(change))), len(done)) == (expected, times)
    assert (list(band(Settings(seed=4))), len(done)) == ([0.8], 4)


WAYS = {
    "replace": lambda settings: replace(settings, label="y").seed,
    "method": lambda settings: settings.without_secrets().seed,
    "vars": lambda settings: vars(settings)["seed"],
    "copy": lambda settings: copy.copy(settings).seed,
    "pickle": lambda settings: pickle.loads(pickle.dumps(settings)).seed,
    "equality": lambda settings: int(settings != Settings()),
    "nested": lambda settings: seed_by("vars", settings),
    "later": lambda settings: [settings],
}


@reusable
def seed_by(way, settings):
    return WAYS[way](settings)


@pytest.mark.parametrize("way", WAYS)
def test_no_way_of_reading_a_setting_goes_unnoticed(way):
    with KeptWork().in_use():
        found = [seed_by(way, Settings(seed=seed)) for seed in (0, 1, 0, 1)]
    assert [each[0].seed if way == "later" else each for each in found] == [0, 1, 0, 1]


@reusable
def outer(settings):
    return list(band(settings))


def test_work_inside_other_work_tells_what_it_would_have_read():
    next(band(Settings()))
    assert [outer(Settings(impact_band=each)) for each in (0.8, 0.6)] == [[0.8], [0.6]]
