"""What the mitigations of a model come to: which did what they set out to, at what harm, and which could be used."""

from collections.abc import Iterator
from typing import NamedTuple

from ...counting.names import likely_protected
from ...result import INCONCLUSIVE, UNDEFINED, WARNING
from ...result.words import Words
from ...text import capitalised, listed
from ..deciders import Mixture, Thresholds
from ..model import Model
from ..variants import GAPS, MITIGATIONS

GROUP, CHANCE = "a person's group", "chance"


class Judged(NamedTuple):
    variant: str
    aim: str
    verdicts: dict[str, str]
    """Of each gap's reduction. Empty where it really fell."""
    bar: str
    trivial: bool

    @property
    def name(self) -> str:
        title = MITIGATIONS[self.variant]
        return title if title[1].isupper() else title.lower()


def bar_to_deploying(model: Model) -> str:
    """What it uses to decide that a lender may not, if anything."""
    own = model.classifier
    by_group = isinstance(own, Thresholds) or bool(_protected_features(model))
    by_lot = isinstance(own, Mixture) and len(own.members) > 1
    return GROUP if by_group else CHANCE if by_lot else ""


def caution(model: Model) -> str:
    bar = bar_to_deploying(model)
    return bar and f"A lender could not deploy this variant: it uses {bar} to decide."


def _protected_features(model: Model) -> list[str]:
    return [name for name in model.space.names if name in model.sample.protected]


def conclusion(model: Model, attribute: str, tried: list[Judged], rows: int, words: Words) -> tuple[str, str, str]:
    """A finding's code, verdict and message."""
    if all(each.verdicts[each.aim] == UNDEFINED for each in tried):
        return "mitigation_undefined", UNDEFINED, f"The test rows hold too few groups of {attribute} to compare."
    # Giving everyone the same decision closes every gap, and is no remedy.
    real = [each for each in tried if not each.verdicts[each.aim] and not each.trivial]
    harm = "".join(_harms(tried))
    if real:
        message = f"For {model.name} by {attribute}, the gap aimed at narrows by more than noise under {_names(real)}."
        return "mitigation_helps", "", f"{message} {_deployment(model, real, words)}{harm}"
    message = f"On {rows:,} test rows, no mitigation of {model.name} by {attribute} narrows the gap that it aims at by "
    trivially = any(not each.verdicts[each.aim] for each in tried)
    but = ", except by giving nearly everyone one decision" if trivially else ""
    return "mitigation_within_noise", INCONCLUSIVE, f"{message}more than noise{but}.{harm}"


def _names(some: list[Judged]) -> str:
    return listed([each.name for each in some], len(MITIGATIONS))


def _harms(tried: list[Judged]) -> Iterator[str]:
    for gap, name in GAPS.items():
        if worse := [each for each in tried if each.verdicts[gap] == WARNING]:
            yield f" The {name} gap widens under {_names(worse)}."


def _deployment(model: Model, real: list[Judged], words: Words) -> str:
    if taken := _protected_features(model):
        return f"A lender could deploy no variant, since the model takes {listed(map(words.column, taken))} as input."
    barred = (([each for each in real if each.bar == bar], bar) for bar in (CHANCE, GROUP))
    reasons = [f"{_names(some)} (using {bar})" for some, bar in barred if some]
    said = [f"A lender could not deploy {', nor '.join(reasons)}."] if reasons else []
    if free := [each for each in real if not each.bar]:
        others = [words.column(name) for name in model.space.names if likely_protected(name)]
        doubt = f", but the model takes {listed(others)}, which may be protected too" if others else ""
        need = "needs" if len(free) == 1 else "need"
        said.append(f"{capitalised(_names(free))} {need} neither chance nor the group{doubt}.")
    return " ".join(said)
