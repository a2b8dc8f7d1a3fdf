"""An outlet's constant style is no divergence, and its account of an event is."""

import zipfile
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

from audit_core import audit_sources
from audit_core.sources.style import _unrelated
from support import public


def styled(seed, size=15, outlets=5, events=6, wrong=0):
    """Up to half of each outlet's words are its own. With `wrong`, an outlet in everyone's style mixes up events."""
    dice, rows = np.random.default_rng(seed), []
    for outlet in range(outlets + bool(wrong)):
        for event in np.repeat(range(events), size):
            style = dice.integers(outlets) if outlet == outlets else outlet
            story = (event + 1) % events if outlet == outlets and event < wrong else event
            words = [f"style{style}x{n}" for n in dice.integers(10, size=(6, 8, 10)[style % 3])]
            words += [f"story{story}x{n}" for n in dice.integers(20, size=10)]
            name = "Stray" if outlet == outlets else f"Honest{outlet}"
            rows.append((name, f"e{event}", " ".join(dice.permutation(words))))
    return pd.DataFrame(rows, columns=["outlet", "event", "body"])


def audit(frame, **options):
    return audit_sources(frame, outlet="outlet", event="event", text="body", **options)


def verdicts(found, verdict):
    return {(each.group, each.item) for each in found.select(metric="divergence", verdict=verdict)}


@pytest.mark.parametrize("shape", [{}, {"size": 3}, {"size": 40}, {"events": 2}, {"outlets": 2}])
def test_strong_styles_with_honest_accounts_raise_nothing(shape):
    for seed in range(4):
        found = audit(styled(seed, **shape))
        assert not verdicts(found, "flagged") | verdicts(found, "warning")
        whole, account = (found.select(metric=name, item="") for name in ("divergence_with_style", "divergence"))
        assert np.mean([one.value - other.value for one, other in zip(whole, account, strict=True)]) > 0.1


def test_the_choice_of_events_and_uneven_numbers_are_no_divergence():
    for seed in range(6):
        frame, dice = styled(seed, size=30), np.random.default_rng(seed)
        cells = (cell.head(dice.choice([0, 1, 3, 30])) for _, cell in frame.groupby(["outlet", "event"]))
        assert not verdicts(audit(pd.concat(cells)), "flagged")


@pytest.mark.parametrize("size", [3, 30])
def test_the_outlet_with_the_wrong_stories_alone_is_flagged(size):
    found = audit(styled(0, size, wrong=6))
    assert ("Stray", "") in verdicts(found, "flagged")
    assert {outlet for outlet, _ in verdicts(found, "flagged") | verdicts(found, "warning")} == {"Stray"}


def test_only_the_events_that_an_outlet_gets_wrong_are_flagged():
    found = audit(styled(0, wrong=2))
    assert verdicts(found, "flagged") - {("Stray", "")} == {("Stray", "e0"), ("Stray", "e1")}


def test_one_story_told_on_every_event_is_not_taken_for_style():
    frame = styled(0)
    bodies = styled(1, size=15 * 6).query("outlet == 'Honest0' and event == 'e0'").body
    frame.loc[frame.outlet == "Honest0", "body"] = bodies.to_numpy()
    assert {each for each in verdicts(audit(frame), "flagged") if not each[1]} == {("Honest0", "")}


def test_a_constant_slant_is_not_flagged_but_is_shown(news):
    frame = news({"North": "plain", "South": "plain", "East": "plain", "Slanted": "spin"})
    found, whole = audit(frame), audit(frame, keep_style=True).get("divergence", group="Slanted")
    assert not verdicts(found, "flagged")
    assert [each.group for each in found.findings if each.code == "outlet_style"] == ["Slanted"]
    assert (found.get("divergence_with_style", group="Slanted").value, whole.verdict) == (whole.value, "flagged")


def test_with_one_event_what_may_be_style_is_a_warning(news):
    found = audit(news({"North": "plain", "South": "plain", "East": "plain", "Stray": "other"}, events=1))
    assert not verdicts(found, "flagged")
    assert ("Stray", "") in verdicts(found, "warning")
    assert "style_not_separated" in {each.code for each in found.findings}


def test_what_is_left_is_the_mean_product_of_contrasts_whatever_the_styles():
    dice = np.random.default_rng(0)
    (one, other), weights = dice.normal(size=(2, 5, 7)), np.array([1, 30, 4, 4, 9])
    products = (one + 5 * dice.normal(size=7)) @ (other + 5 * dice.normal(size=7)).T
    for event, left in enumerate(products.diagonal() - _unrelated(products, weights)):
        pairs = list(permutations(set(range(5)) - {event}, 2))
        contrasts = [(one[event] - one[f]) @ (other[event] - other[g]) for f, g in pairs]
        assert left == pytest.approx(np.average(contrasts, weights=[weights[f] * weights[g] for f, g in pairs]))


def test_an_outlet_planted_in_ruwa_alone_is_flagged_overall():
    with zipfile.ZipFile(public("RUWA_01.08.23.csv.zip")) as archive, archive.open(archive.namelist()[0]) as file:
        frame = pd.read_csv(file).dropna(subset="title").reset_index()
    events, tenth = sorted(set(frame.Event)), frame.index % 10 == 0
    frame.loc[tenth, "Event"] = frame.Event.map(dict(zip(events, np.roll(events, -1).tolist(), strict=True)))
    frame.loc[tenth, "Site"] = "planted"
    found = audit_sources(frame, outlet="Site", event="Event", text="title")
    assert [each.group for each in found.select(metric="divergence", item="", verdict="flagged")] == ["planted"]
