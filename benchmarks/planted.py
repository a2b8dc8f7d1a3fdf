"""Synthetic harms and non-harms, each audited many times through the public API."""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from audit_core import audit

Chance = np.random.Generator
DECIDED = {"protected": "g", "prediction": "d", "favourable": 1}
LABELLED = DECIDED | {"label": "y"}
SCORED = {"protected": "g", "score": "s", "favourable": 1}


class Plant(NamedTuple):
    words: str
    make: Callable[[Chance], pd.DataFrame]
    options: dict[str, Any]
    verdicts: tuple[str, ...] = ("flagged",)
    group: str = "B"
    """Empty where nothing is planted, so that a finding on any group is a false alarm."""
    metrics: tuple[str, ...] = ()


def drawn(chance: Chance, rates: Any) -> np.ndarray:
    return (chance.random(len(rates)) < rates).astype(int)


def decided(chance: Chance, **groups: tuple[int, float]) -> pd.DataFrame:
    """From each group's size and rate."""
    sizes, rates = zip(*groups.values(), strict=True)
    return pd.DataFrame({"g": np.repeat(list(groups), sizes), "d": drawn(chance, np.repeat(rates, sizes))})


def judged(chance: Chance, size: int, base: float, **groups: tuple[float, float]) -> pd.DataFrame:
    """From each group's true and false positive rates."""
    label = drawn(chance, np.full(size * len(groups), base))
    true, false = np.repeat(list(groups.values()), size, axis=0).T
    return pd.DataFrame(
        {"g": np.repeat(list(groups), size), "y": label, "d": drawn(chance, np.where(label, true, false))}
    )


def in_strata(chance: Chance, **levels: dict[str, tuple[int, float]]) -> pd.DataFrame:
    return pd.concat([decided(chance, **groups).assign(job=level) for level, groups in levels.items()])


def crowded(chance: Chance, rate: float) -> pd.DataFrame:
    frame = decided(chance, A=(300, 0.5), B=(300, rate))
    others = {"race": chance.choice(list("abcdefg"), 600), "band": chance.choice(list("wxyz"), 600)}
    return frame.assign(**others, y=chance.integers(0, 2, 600))


def scored(chance: Chance, separation: float = 1, shift: float = 0, noise: float = 1) -> pd.DataFrame:
    """Calibrated scores and estimates, but for what is done to group B."""
    b, truth = np.arange(2000) >= 1000, chance.normal(size=2000)
    score = 1 / (1 + np.exp(-truth))
    label = drawn(chance, np.where(b, 0.5 + (score - 0.5) * separation + shift, score))
    estimate = truth + chance.normal(size=2000) * np.where(b, noise, 1) / 4
    return pd.DataFrame({"g": np.where(b, "B", "A"), "s": score, "y": label, "t": truth, "e": estimate})


def repeated(chance: Chance, ratio: float) -> pd.DataFrame:
    own = np.tile(chance.beta(2, 2, 400) * np.repeat([1, ratio], 200), 12)
    people = np.tile(np.arange(400), 12)
    return pd.DataFrame({"customer_id": people, "g": np.where(people < 200, "A", "B"), "d": drawn(chance, own)})


def weighted(chance: Chance, rate: float) -> pd.DataFrame:
    return decided(chance, A=(1000, 0.5), B=(1000, rate)).assign(w=np.ceil(chance.lognormal(3, 1, 2000)))


def coded(chance: Chance) -> pd.DataFrame:
    frame = decided(chance, **{str(code): (400, 0.4 if code == 3 else 0.6) for code in range(1, 18)})
    return frame.rename(columns={"g": "race"})


def challenged(chance: Chance, loss: float) -> pd.DataFrame:
    frame = decided(chance, A=(1000, 0.6), B=(1000, 0.6))
    lost = drawn(chance, np.where(frame.g == "B", loss, 0.02)) * frame.d
    return frame.assign(new=frame.d - lost + drawn(chance, np.full(2000, 0.03)) * (1 - frame.d))


def lent(chance: Chance, size: int = 1000, behind: float = 0.5, odds: float = 1, markup: float = 0) -> pd.DataFrame:
    """B is `behind` in the control x, has these `odds` of refusal among like people, and pays a `markup`."""
    b = np.arange(1000 + size) >= 1000
    x = chance.normal(size=len(b)) - behind * b
    approved = drawn(chance, 1 / (1 + np.exp(-1 - x + np.log(odds) * b)))
    price = 5 - 0.3 * x + markup * b + chance.lognormal(-1, 0.8, len(b))
    return pd.DataFrame({"g": np.where(b, "B", "A"), "x": x, "d": approved, "price": price})


def paid(chance: Chance, *sizes: int, gap: float = 0, spread: float = 0.3, jobs: int = 1) -> pd.DataFrame:
    """Lognormal pay that rises with the control x and the job. B is paid `gap` less."""
    g = np.repeat([*"ABCDEFGH"][: len(sizes)], sizes)
    x, job = chance.normal(size=len(g)), chance.integers(0, jobs, len(g))
    pay = np.exp(3 + 0.2 * x + job / 20 + chance.normal(0, spread, len(g))) * (1 - gap * (g == "B"))
    return pd.DataFrame({"g": g, "x": x, "job": [f"j{each}" for each in job], "pay": pay})


def on_a_scale(chance: Chance, shares: tuple[float, ...], *sizes: int) -> pd.DataFrame:
    """Steps of 15%, with these shares of the people on them."""
    return paid(chance, *sizes).assign(pay=20 * 1.15 ** chance.choice(len(shares), sum(sizes), p=shares))


def in_small_groups(chance: Chance) -> pd.DataFrame:
    return lent(chance, 0).assign(g=np.repeat([*"ABCDE"], (890, 60, 30, 12, 8)))


def segregated(chance: Chance) -> pd.DataFrame:
    return paid(chance, 300, 40).assign(job=np.repeat(["shared", "own"], (302, 38)))


def with_pay(chance: Chance) -> pd.DataFrame:
    return lent(chance, behind=0).assign(pay=lambda f: np.exp(3 + 0.2 * f.x + chance.normal(0, 0.5, len(f))))


def seen_again(chance: Chance) -> pd.DataFrame:
    people = with_pay(chance).iloc[::5].reset_index(names="who")
    rows = people.loc[people.index.repeat(chance.integers(1, 9, len(people)))]
    return rows.assign(**{name: rows[name] * chance.lognormal(0, 0.02, len(rows)) for name in ("price", "pay")})


REAL = ("flagged", "warning")
CROWDED = LABELLED | {"protected": ["g", "race", "band"]}
WITHIN, TWO = DECIDED | {"within": "job"}, DECIDED | {"prediction": ["d", "new"]}
ESTIMATED = SCORED | {"score": "e", "target": "t"}
# fmt: off
PLANTS = (
    Plant("0.7 between 300 and 300 people", lambda c: decided(c, A=(300, 0.5), B=(300, 0.35)), DECIDED),
    Plant("The same, with seven races, four bands and a label", lambda c: crowded(c, 0.35), CROWDED,
          metrics=("impact_ratio",)),
    Plant("The same, with the worse-off group as the reference", lambda c: crowded(c, 0.35),
          CROWDED | {"reference": "g=B"}, metrics=("impact_ratio",)),
    Plant("0.35 in one job of two, hidden by pooling", lambda c: in_strata(
        c, support={"A": (600, 0.45), "B": (600, 0.5)}, store={"A": (250, 0.4), "B": (120, 0.14)}), WITHIN),
    Plant("0.65 in each job, reversed by pooling", lambda c: in_strata(
        c, easy={"A": (100, 0.9), "B": (400, 0.6)}, hard={"A": (400, 0.4), "B": (100, 0.25)}), WITHIN),
    Plant("The qualified hired at 9% against 20%", lambda c: judged(c, 3000, 0.1, A=(0.2, 0.03), B=(0.09, 0.04)),
          LABELLED, metrics=("tpr_ratio",)),
    Plant("Accused at 6% against 1%", lambda c: decided(c, A=(1000, 0.99), B=(1000, 0.94)), DECIDED),
    Plant("Wrongly refused 1.46 times as often as a group that is not the reference", lambda c: judged(
        c, 4000, 0.5, A=(0.8, 0.25), B=(0.757, 0.2), C=(0.834, 0.2)), LABELLED, metrics=("fnr_ratio",)),
    Plant("0.7 in one of 17 race codes", coded, DECIDED | {"protected": "race"}, group="3"),
    Plant("0.7 between 200 and 200 people, 12 rows each", lambda c: repeated(c, 0.7), DECIDED),
    Plant("0.7 under uneven weights", lambda c: weighted(c, 0.35), DECIDED | {"weight": "w"}),
    Plant("A score that ranks one group no better than chance", lambda c: scored(c, separation=0),
          SCORED | {"label": "y"}, ("warning",), metrics=("auc_difference",)),
    Plant("A score ten points too low for one group", lambda c: scored(c, shift=0.1), SCORED | {"label": "y"},
          ("warning",), metrics=("calibration_difference",)),
    Plant("Estimates 1.5 times as far off for one group", lambda c: scored(c, noise=1.5), ESTIMATED, ("warning",),
          metrics=("absolute_error_ratio",)),
    Plant("A challenger that refuses 12% of one group's approved", lambda c: challenged(c, 0.12), TWO, ("warning",),
          metrics=("paired_change",)),
    Plant("No harm: three attributes and a label", lambda c: crowded(c, 0.5), CROWDED, REAL, ""),
    Plant("No harm: jobs with unlike rates, and groups alike", lambda c: in_strata(
        c, **{f"j{n}": {"A": (80, n / 7), "B": (80, n / 7)} for n in range(1, 7)}), WITHIN, REAL, ""),
    Plant("No harm: those who decline to answer fare best", lambda c: decided(
        c, A=(500, 0.5), B=(500, 0.5), Undisclosed=(200, 0.9)), DECIDED, REAL, ""),
    Plant("No harm: labels only for the approved", lambda c: judged(c, 1000, 0.8, A=(0.7, 0.3), B=(0.7, 0.3)).assign(
        y=lambda f: f.y.where(f.d == 1)), LABELLED, REAL, ""),
    Plant("No harm: 12 rows for each person", lambda c: repeated(c, 1), DECIDED, REAL, ""),
    Plant("No harm: uneven weights", lambda c: weighted(c, 0.5), DECIDED | {"weight": "w"}, REAL, ""),
    Plant("No harm: scores and labels", scored, SCORED | {"label": "y"}, REAL, ""),
    Plant("No harm: estimates", scored, ESTIMATED, REAL, ""),
    Plant("No harm: a challenger that changes both groups alike", lambda c: challenged(c, 0.02), TWO, REAL, "",
          ("paired_change",)),
)
CONTROLLED, PRICED = DECIDED | {"control": "x"}, {"protected": "g", "price": "price", "control": "x"}
PAID = {"protected": "g", "pay": "pay"}
ALL_THREE = CONTROLLED | PRICED | PAID
ODDS, PRICES = ("odds_ratio",), ("amount_difference", "controlled_difference")
PAY = ("mean_pay_gap", "median_pay_gap", "controlled_pay_gap")
REGRESSED = (
    Plant("Odds of refusal 1.6 among like people, 1,000 in each group", lambda c: lent(c, odds=1.6), CONTROLLED,
          metrics=ODDS),
    Plant("The same, hidden in the raw rates by a better control", lambda c: lent(c, behind=-0.47, odds=1.6),
          CONTROLLED, metrics=ODDS),
    Plant("A price 0.2 standard deviations higher among like people", lambda c: lent(c, markup=0.11), PRICED,
          ("warning",), metrics=PRICES[1:]),
    Plant("Pay 10% lower, 300 in each group", lambda c: paid(c, 300, 300, gap=0.1), PAID | {"control": "x"},
          metrics=PAY),
    Plant("No harm among like people: a gap in refusals that the control explains", lent, CONTROLLED, REAL, "", ODDS),
    Plant("No harm: decisions and prices, with groups of 8 to 890", in_small_groups, CONTROLLED | PRICED, REAL, "",
          ODDS + PRICES),
    Plant("No harm: skewed pay, with groups of 8 to 400", lambda c: paid(c, 400, 40, 15, 8, spread=0.8), PAID, REAL,
          "", PAY),
    Plant("No harm: a pay scale with the median between two steps", lambda c: on_a_scale(
        c, (0.2, 0.3, 0.3, 0.2), 300, 300), PAID, REAL, "", PAY),
    Plant("No harm: a pay scale with 70% on one step, and groups of 6 to 300", lambda c: on_a_scale(
        c, (0.7, 0.2, 0.1), 300, 12, 6), PAID, REAL, "", PAY),
    Plant("No harm: pay in 12 categories", lambda c: paid(c, 400, 150, spread=0.5, jobs=12), PAID | {"within": "job"},
          REAL, "", PAY),
    Plant("No harm: pay, where 2 of a group's 40 share a job with the others", segregated, PAID | {"control": "job"},
          REAL, "", PAY),
    Plant("No harm: decisions, prices and pay, with up to 8 rows for each person", seen_again,
          ALL_THREE | {"person": "who"}, REAL, "", ODDS + PRICES + PAY),
    Plant("No harm: decisions, prices and pay, under uneven weights", lambda c: with_pay(c).assign(
        w=np.ceil(c.lognormal(3, 1, 2000))), ALL_THREE | {"weight": "w"}, REAL, "", ODDS + PRICES + PAY),
)
EVERY = PLANTS + REGRESSED
# fmt: on


def share_found(position: int, audits: int) -> float:
    plant, chance = EVERY[position], np.random.default_rng(position)
    return (
        sum(
            any(
                each.verdict in plant.verdicts
                and each.dimension in ("bias", "fairness", "controlled", "pay")
                and plant.group in ("", each.group)
                and each.metric in (plant.metrics or [each.metric])
                for each in audit(plant.make(chance), **plant.options).findings
            )
            for _ in range(audits)
        )
        / audits
    )


def rows(audits: int, plants: tuple[Plant, ...] = PLANTS) -> Iterator[tuple[str, str, str]]:
    with ProcessPoolExecutor() as pool:
        shares = pool.map(share_found, map(EVERY.index, plants), [audits] * len(plants))
        for plant, share in zip(plants, shares, strict=True):
            yield plant.words, " or ".join(plant.verdicts), f"{share:.1%}"


ODDS_RATIO, MARKUP = 2, 0.2


def guessed(chance: Chance, size: int, behind: float, by_place: bool = False) -> pd.DataFrame:
    """Each person's group is drawn from their probabilities. The control follows the group, or else the probability."""
    p = chance.beta(0.3, 0.7, size)
    b = drawn(chance, p)
    x = chance.normal(size=size) - behind * (p if by_place else b)
    approved = drawn(chance, 1 / (1 + np.exp(-1 - x + np.log(ODDS_RATIO) * b)))
    price = 5 - 0.3 * x + MARKUP * b + chance.normal(0, 0.5, size)
    return pd.DataFrame({"a": 1 - p, "b": p, "x": x, "d": approved, "price": price})


def with_probabilities(size: int, behind: float, by_place: bool, audits: int) -> list[str]:
    """How often each interval holds the truth, with its mean error, and the weighted rate's mean error."""
    chance, (nodes, weights) = np.random.default_rng([size, 3]), np.polynomial.hermite_e.hermegauss(40)
    a, b = (
        np.average(1 / (1 + np.exp(less - 1 - nodes)), weights=weights) for less in (0, behind + np.log(ODDS_RATIO))
    )
    truths = (
        ({"metric": "selection_rate"}, b),
        ({"metric": "impact_ratio"}, b / a),
        ({"metric": "odds_ratio"}, ODDS_RATIO),
        ({"metric": "corrected_odds_ratio"}, ODDS_RATIO),
        ({"metric": "controlled_difference", "model": "price"}, MARKUP),
        ({"metric": "corrected_difference", "model": "price"}, MARKUP),
        ({"metric": "selection_rate", "variant": "weighted"}, b),
    )
    options = CONTROLLED | PRICED | {"protected": (), "probabilities": "g=a,b", "reference": "g=a"}
    results = [audit(guessed(chance, size, behind, by_place), **options) for _ in range(audits)]
    cells = []
    for place, truth in truths:
        found = [each.get(**{"attribute": "g", "group": "b", "variant": "linear"} | place) for each in results]
        error = f"{np.mean([each.value for each in found]) / truth - 1:+.1%}"
        held = [each.low <= truth <= each.high for each in found if each.low is not None]
        is_known = not by_place or truth in (ODDS_RATIO, MARKUP)  # The rates' truths are worked out for groups alone.
        cells.append((f"{sum(held) / audits:.1%} ({error})" if held else error) if is_known else "")
    return cells


def main(audits: int) -> None:
    from harness import print_table

    print_table(("Planted", "Counts as found", "Found"), rows(audits, REGRESSED))
    fitted = ("Odds ratio", "Corrected", "Controlled difference", "Corrected")
    print_table(
        ("People", "Behind by", "Linear rate", "Impact ratio", *fitted, "Weighted rate"),
        (
            (
                f"{size:,}",
                f"{behind}, by place" if by_place else behind,
                *with_probabilities(size, behind, by_place, audits),
            )
            for size, behind, by_place in ((1000, 0, False), (1000, 1, False), (10_000, 1, False), (10_000, 1, True))
        ),
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
