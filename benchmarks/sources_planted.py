"""How often the news-source audit flags honest outlets with strong styles, and an outlet with the wrong story."""

import random
import string

import pandas as pd
from harness import print_table

from audit_core import audit_sources

SEEDS = range(100, 120)
CASES = {
    "All honest": {},
    "All honest, 3 articles": {"size": 3},
    "All honest, 60 articles": {"size": 60},
    "All honest, uneven coverage": {"uneven": True},
    "All honest, two events": {"events": 2, "size": 30},
    "All honest, two outlets": {"outlets": 2},
    "One swaps all events": {"wrong": 6},
    "One swaps all events, 3 articles": {"wrong": 6, "size": 3},
    "One swaps all events, uneven coverage": {"wrong": 6, "uneven": True},
    "One swaps all events, each has its own angle": {"wrong": 6, "angle": 0.4},
    "One files articles at random": {"wrong": 6, "how": "mixed"},
    "One invents two events": {"wrong": 2, "how": "invented"},
    "One invents one event": {"wrong": 1, "how": "invented"},
    "One of two outlets swaps all events": {"wrong": 6, "outlets": 2},
}


def news(seed, outlets=6, events=6, size=15, wrong=0, how="swapped", angle=0.0, uneven=False):
    """Headlines of 12 words, up to 60% of them house style. The last outlet is wrong on its first `wrong` events."""
    dice = random.Random(seed)

    def words(count):
        return ["".join(dice.choices(string.ascii_lowercase, k=7)) for _ in range(count)]

    def draw(vocabulary):
        return dice.choices(vocabulary, [1 / (rank + 2) for rank in range(len(vocabulary))])[0]

    common, stories, rows = words(300), [words(40) for _ in range(events)], []
    styles = [(words(12), dice.choice((0.1, 0.3, 0.6))) for _ in range(outlets)]
    for outlet in range(outlets):
        name = "stray" if wrong and outlet == outlets - 1 else f"honest{outlet}"
        covered = dice.sample(range(events), events // 2) if uneven and outlet % 2 else range(events)
        for position, event in enumerate(covered):
            stray, own, invented = name == "stray" and position < wrong, words(20), words(40)
            for _ in range(dice.choice((1, 3, size, 3 * size)) if uneven else size):
                # Borrowed articles have the style of everyone, which hides them among outlets that each have one.
                style, share = dice.choice(styles) if stray and how != "invented" else styles[outlet]
                told = {"swapped": stories[event - 1], "mixed": dice.choice(stories), "invented": invented}[how]
                vocabularies = (style, common, own, told if stray else stories[event])
                kinds = dice.choices(vocabularies, (share / (1 - share), 0.5, angle / 2, (1 - angle) / 2), k=12)
                rows.append((name, event, " ".join(map(draw, kinds))))
    return pd.DataFrame(rows, columns=["outlet", "event", "body"])


def tally(case, keep_style):
    """The audits that flag an honest outlet, the stray one overall, and the stray one anywhere."""
    honest = overall = anywhere = 0
    for seed in SEEDS:
        found = audit_sources(news(seed, **case), outlet="outlet", event="event", text="body", keep_style=keep_style)
        flagged = {(each.group, each.item) for each in found.select(metric="divergence", verdict="flagged")}
        honest += any(outlet != "stray" for outlet, _ in flagged)
        overall += ("stray", "") in flagged
        anywhere += any(outlet == "stray" for outlet, _ in flagged)
    return (honest, overall, anywhere) if case.get("wrong") else (honest, "", "")


if __name__ == "__main__":
    headings = ("honest flagged", "stray overall", "stray anywhere")
    print_table(
        (f"of {len(SEEDS)} audits", *headings, *(f"{each}, --keep-style" for each in headings)),
        ((name, *tally(case, False), *tally(case, True)) for name, case in CASES.items()),
    )
