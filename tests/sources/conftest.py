import random
import string

import pandas as pd
import pytest


def _word(dice):
    return "".join(dice.choices(string.ascii_lowercase, k=7))


@pytest.fixture(scope="session")
def news():
    """Makes synthetic articles. An outlet's style is `plain`, `spin` (own wording) or `other` (another story)."""

    def make(styles, sizes=None, events=3, seed=0, length=20):
        dice = random.Random(seed)
        common, spin = ([_word(dice) for _ in range(size)] for size in (300, 8))
        rows = []
        for event in range(events):
            story, other = ([_word(dice) for _ in range(25)] for _ in range(2))
            for outlet, style in styles.items():
                for _ in range((sizes or {}).get(outlet, 15)):
                    words = dice.choices(other if style == "other" else story, k=length // 2)
                    words += dice.choices(spin if style == "spin" else common, k=length // 2)
                    rows.append((outlet, f"event {event}", " ".join(dice.sample(words, len(words)))))
        return pd.DataFrame(rows, columns=["outlet", "event", "body"])

    return make
