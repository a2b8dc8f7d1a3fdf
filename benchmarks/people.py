"""How often audits of repeated people and weighted rows are flagged: python benchmarks/people.py [AUDITS]"""

import sys

import numpy as np

from audit_core.checks.fairness.treatment import treatment
from audit_core.counting.design import layers, rows_of
from audit_core.counting.tally import attribute_of, singles_and_pairs
from audit_core.result import FLAGGED, Finding
from audit_core.settings import Settings
from audit_core.stats.confusion import UNKNOWN

GROUPS = {"sex": "FM", "race": "abcde"}


def flagged(seed: int, design: str, people: int, wide: bool = False, ratio: float = 1.0) -> bool:
    """Each person has a chance of their own, 0.4 on average, and 1 to 39 rows or a log-normal weight."""
    dice = np.random.default_rng(seed)
    who = np.repeat(np.arange(people), 1 if design == "weight" else dice.integers(1, 40, people))
    chance = dice.beta(0.6, 0.9, people)[who] * np.where(who % 2, 1, ratio)
    label, decision = (dice.random((2, len(who))) < chance).astype(int)
    weight = dice.lognormal(0, design != "person", people)[who]
    rows = rows_of(who + 1, np.ones_like(who), weight, label if wide else np.full_like(who, UNKNOWN), decision)
    codes = [who % 2, dice.choice(5, people, p=[0.55, 0.25, 0.12, 0.05, 0.03])[who]]
    strata = {"stratum": (dice.integers(0, 4, len(who)), "wxyz")} if wide else {}
    attributes = []
    for chosen in singles_and_pairs(1 + wide):
        names, found = [list(GROUPS)[at] for at in chosen], layers(rows, [codes[at] for at in chosen], strata)
        attributes.append(attribute_of(names, [GROUPS[name] for name in names], found, "wxyz"))
    entries = treatment(attributes, Settings().updated({"within": "level" if wide else ()}))
    return any(isinstance(entry, Finding) and entry.verdict == FLAGGED for entry in entries)


if __name__ == "__main__":
    audits = int(sys.argv[1]) if sys.argv[1:] else 4000
    for title, times, options in (
        ("fair, 200 people by sex", audits, (200,)),
        ("ratio 0.7, 600 people by sex", audits // 10, (600, False, 0.7)),
        ("fair, 400 people by sex and race, with a label and strata", audits // 40, (400, True)),
    ):
        for design in ("person", "weight", "both"):
            share = np.mean([flagged(seed, design, *options) for seed in range(times)])
            print(f"{title}; {design}: {share:.1%} of {times:,}", flush=True)
