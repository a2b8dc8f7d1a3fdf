"""Two processes that work on the same audit both keep their answers, reviews, statements and pins."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from ..checklists import all_answers, recorded, scored
from ..result import Audit

Key = TypeVar("Key")
Value = TypeVar("Value")


def merged(base: Audit, mine: Audit, theirs: Audit) -> Audit:
    """`mine`, with what the other process changed since `base` and this one did not."""
    audit = mine
    for name, checklist in (recorded(theirs) | recorded(mine)).items():
        old, own, other = ({answer.key: answer for answer in all_answers(each, name)} for each in (base, mine, theirs))
        # What they changed outlasts its removal here, as when it was settled without being seen.
        answers = _three_way(old, own, other)
        answers |= {key: answer for key, answer in other.items() if key not in answers and answer != old.get(key)}
        if answers != own:
            audit = scored(audit, checklist, answers.values())
    reviews = _three_way(*({review.key: review for review in each.reviews} for each in (base, mine, theirs)))
    facts = _three_way(*({fact.key: fact for fact in each.provenance} for each in (base, mine, theirs)))
    return replace(audit, reviews=tuple(reviews.values()), provenance=tuple(facts.values()))


def _three_way(base: Mapping[Key, Value], mine: Mapping[Key, Value], theirs: Mapping[Key, Value]) -> dict[Key, Value]:
    chosen = {key: (theirs if mine.get(key) == base.get(key) else mine).get(key) for key in {**theirs, **mine}}
    return {key: value for key, value in chosen.items() if value is not None}
