"""What each mitigation does to robustness, and which of them no other beats on every count."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from ...progress import Progress
from ...result import WARNING, Entry, Measurement
from ...result.words import Words
from ...reuse import reusable
from ...settings import Settings
from ...stats.parity import BIAS
from ..attacks.moves import Budget
from ..attacks.robustness import MOST_ROWS, attack
from ..expected_rates import expected, mean_of
from ..model import Model
from ..threads import together
from ..variants import MITIGATIONS, VARIANTS, control_among
from .results import Variants


def undominated(losses: np.ndarray) -> np.ndarray:
    """Which rows no other row equals or beats in every column and beats in one. Lower is better."""
    no_worse = (losses[:, None] <= losses[None]).all(axis=2)
    return (no_worse & ~no_worse.T).sum(axis=0) == 0


@reusable
def check(
    model: Model,
    variants: Variants,
    table: Iterable[Entry],
    budget: Budget,
    settings: Settings,
    progress: Progress,
) -> Iterator[Entry]:
    """`table` is what the mitigation check measured. Every variant meets the same search on the same rows."""
    positions = model.split.test[:MOST_ROWS]
    wanted = [(attribute, variant) for attribute in variants for variant in variants[attribute]]
    tasks = [
        partial(
            attack,
            "search",
            variants[attribute][variant],
            positions,
            budget,
            model.groups(attribute)[positions],
        )
        for attribute, variant in wanted
    ]
    attacked = together(tasks, f"Attacking the mitigations of {model.name}", progress)
    flips = {task: each.flips[-1] for task, each in zip(wanted, attacked, strict=True)}
    values = {(m.attribute, m.variant, m.metric): m.value for m in table if isinstance(m, Measurement)}

    for attribute in variants:
        # Cost counts as fits, not seconds, so that the marks depend on the seed alone.
        losses = [
            (
                -(values[attribute, variant, "accuracy"] or 0),
                values[attribute, variant, BIAS] or 0,
                flips[attribute, variant].mean(),
                values[attribute, variant, "fits"],
            )
            for variant in variants[attribute]
        ]
        base = control_among(variants[attribute])
        for variant, best in zip(variants[attribute], undominated(np.array(losses).round(9)), strict=True):
            mine, place = flips[attribute, variant], Measurement("robustness", model.name, variant, attribute)
            yield place.of_rate("flip_rate", expected(mine), settings.confidence)
            yield place.at(dimension="mitigation").of("undominated", float(best))
            if variant not in MITIGATIONS:
                continue
            extra = mine - flips[attribute, base]
            change = mean_of(extra, settings.confidence)
            yield place.of("flip_rate_change", *change, n=len(mine))
            if (mean_of(extra, 1 - (1 - settings.confidence) / len(MITIGATIONS)).low or 0) > 0:
                message = (
                    f"{VARIANTS[variant]} for {Words(settings).column(attribute)} costs {model.name} robustness: "
                    f"an attack flips {mine.mean():.0%} of decisions, against "
                    f"{flips[attribute, base].mean():.0%} without it."
                )
                yield place.at(metric="flip_rate").finding("mitigation_costs_robustness", WARNING, message)
