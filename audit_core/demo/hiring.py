"""A synthetic applicant export with planted gaps, each at one stage in one job family."""

import random
from collections.abc import Iterator
from datetime import date, timedelta

from ..settings import Settings

APPLICATIONS = 12_000
_COLUMNS = "application,job family,applied,sex,race,date of birth,screening,interview,offer,status"
_STAGES = {"screening": 0.6, "interview": 0.55, "offer": 0.5}
_FAMILIES = ("Finance", "Logistics", "Retail")
_RACES = {"White": 48, "Black": 20, "Hispanic": 18, "Asian": 11, "Prefer not to say": 3}
_WITHDRAWING = 0.04


def _share_kept(stage: str, family: str, sex: str, race: str, age: float, quarters_ago: int) -> float:
    """Of the usual chance to pass. The gap at screening has been cured in the latest quarter."""
    planted = {
        ("screening", "Finance"): race == "Hispanic" and quarters_ago > 0,
        ("interview", "Retail"): age >= 40,
        ("offer", "Logistics"): sex == "Female",
    }
    return 0.55 if planted.get((stage, family)) else 1


def rows(chance: random.Random, quarters_ago: int, start: date) -> Iterator[list[object]]:
    yield [*_COLUMNS.split(",")]
    for number in range(APPLICATIONS):
        family, sex = chance.choice(_FAMILIES), chance.choice(("Female", "Male"))
        race, age = chance.choices([*_RACES], [*_RACES.values()])[0], chance.triangular(18, 66, 30)
        applied, passed, status = start + timedelta(chance.randrange(90)), 0, "Offered"
        for stage, usual in _STAGES.items():
            if chance.random() < _WITHDRAWING:
                status = "Withdrew"
                break
            if chance.random() >= usual * _share_kept(stage, family, sex, race, age, quarters_ago):
                status = "Rejected"
                break
            passed += 1
        marks = ("yes" if at < passed else "no" for at in range(len(_STAGES)))
        born = applied - timedelta(round(age * 365.25))
        yield [f"H{quarters_ago}{number:05}", family, applied, sex, race, born, *marks, status]


SETTINGS = Settings().updated(
    {
        "protected": ("sex", "race", "date of birth:40"),
        "age_on": "applied",
        "stage": tuple(_STAGES),
        "favourable": "yes",
        "withdrew": "status=Withdrew",
        "within": "job family",
        "outcome_name": "offered a job",
    }
)
