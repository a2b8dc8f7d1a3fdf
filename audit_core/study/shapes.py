"""The five shapes of imbalance, and the ways to deal each to the groups."""

import math
import random
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import InputError

BALANCE, OBSERVED = "Balance", "Observed"
SHAPES = ("Power2", "HalfHigh", "OneOff", "QuasiBalance", BALANCE)
SKEWED = SHAPES[:2]
SHUFFLED = " shuffled"
INDEXES = ("gini", "shannon", "simpson", "imbalance_ratio")
GAP_NAMES = {"independence": "selection gap", "separation_tpr": "TPR gap", "separation_fpr": "FPR gap"}
GAPS = tuple(GAP_NAMES)
QUANTILES = ("min", "q1", "median", "q3", "max")
TRAINING = 0.7
MOST_RUNS = 100_000


class Arrangement(NamedTuple):
    """One permutation of a shape."""

    shape: str
    number: int
    weights: tuple[int, ...]
    """Each group's part of the whole; empty for the data as it is."""


def weights(shape: str, classes: int) -> tuple[int, ...]:
    high, low = classes // 2, classes - classes // 2
    return {
        "Power2": tuple(2**power for power in range(classes)),
        "HalfHigh": (9,) * high + (1,) * low,
        "OneOff": (1,) * (classes - 1) + (0,),
        "QuasiBalance": (11,) * high + (9,) * low,
        BALANCE: (1,) * classes,
    }[shape]


def distinct(shape: str, classes: int) -> int:
    """How many different ways there are to deal a shape."""
    return math.factorial(classes) // math.prod(map(math.factorial, Counter(weights(shape, classes)).values()))


def plan(classes: int, most: float, seeds: int, seed: int) -> list[Arrangement]:
    """Different permutations of each shape, drawn at random, and never more than there are."""
    shapes = [shape for shape in SHAPES if shape != "OneOff" or classes > 2]
    counts = {shape: int(min(distinct(shape, classes), most)) for shape in shapes}
    if (runs := seeds * sum(counts.values())) > MOST_RUNS:
        raise InputError(
            f"With {classes} groups that makes {runs:,} runs, and the limit is {MOST_RUNS:,}.",
            "Give fewer --permutations or --seeds.",
        )
    arrangements = []
    for shape, count in counts.items():
        dice = random.Random(f"{seed} {shape}")
        dealt: dict[tuple[int, ...], None] = {}
        while len(dealt) < count:
            dealt[tuple(dice.sample(weights(shape, classes), classes))] = None
        arrangements += [Arrangement(shape, number, each) for number, each in enumerate(dealt, 1)]
    return arrangements


def sizes(parts: Sequence[int], total: int) -> list[int]:
    """Whole people in these proportions, by largest remainder, adding up to the total."""
    whole = sum(parts)
    found = [total * part // whole for part in parts]
    for group in sorted(range(len(parts)), key=lambda g: -(total * parts[g] % whole))[: total - sum(found)]:
        found[group] += 1
    return found
