"""A synthetic credit data set with a planted bias against the young and a planted proxy for sex."""

import math
import random
from collections.abc import Iterator
from datetime import date, timedelta

from ..settings import Settings
from ..settings.specs import GroupBy

PEOPLE = 5_000
_COLUMNS = "id,applied,sex,age,ethnicity,occupation,product,income,debt_ratio,years_employed,late_payments,amount"
_COLUMNS += ",score,approved,repaid"
_JOBS = ("care", "office", "retail", "teaching", "trades", "transport")
_JOB_SHARES = {"Female": (34, 22, 16, 23, 3, 2), "Male": (4, 18, 12, 8, 33, 25)}
_PENALTIES = ((1.25, 0.0), (1.6, 0.0), (2.0, 0.35))
"""What the system takes off for being under 25, and for working in care: now, and in two earlier quarters."""


def _applicant(chance: random.Random, number: int, quarters_ago: int, start: date) -> list[object]:
    sex = chance.choice(("Female", "Male"))
    age = chance.randint(19, 24) if chance.random() < 0.15 else round(chance.triangular(25, 72, 34))
    job = chance.choices(_JOBS, _JOB_SHARES[sex])[0]
    income = round(chance.lognormvariate(10.5, 0.35), -2)
    debt = round(chance.betavariate(2, 5), 2)
    years = min(age - 18, round(chance.expovariate(1 / 6)))
    late = chance.choices((0, 1, 2, 3, 4), (60, 20, 10, 6, 4))[0]
    merit = 3.0 + 1.5 * math.log(income / 36_000) - 4 * debt + 0.03 * years - 0.7 * late
    young, carer = _PENALTIES[quarters_ago]
    rating = merit - young * (age < 25) - carer * (job == "care") + chance.gauss(0, 0.4)
    score = round(1 / (1 + math.exp(-rating)), 3)
    return [
        f"A{quarters_ago}{number:05}",
        start + timedelta(chance.randrange(90)),
        sex,
        age,
        chance.choices(("Group A", "Group B", "Group C", ""), (64, 22, 12, 2))[0],
        job,
        chance.choices(("card", "car loan", "mortgage"), (5, 3, 2))[0],
        int(income),
        debt,
        years,
        late,
        int(round(chance.lognormvariate(9, 0.7), -2)),
        score,
        "yes" if score >= 0.65 else "no",
        "yes" if chance.random() < 1 / (1 + math.exp(-merit)) else "no",
    ]


def rows(chance: random.Random, quarters_ago: int, start: date) -> Iterator[list[object]]:
    yield [*_COLUMNS.split(",")]
    yield from (_applicant(chance, number, quarters_ago, start) for number in range(PEOPLE))


SETTINGS = Settings().updated(
    {
        "protected": (GroupBy("age", (25.0,)), GroupBy("sex"), GroupBy("ethnicity")),
        "label": "repaid",
        "prediction": "approved",
        "score": "score",
        "favourable": "yes",
        "with": "proxies",
        "opposite_name": "refused",
    }
)
