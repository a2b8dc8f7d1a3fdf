"""One search: fit the baseline and the candidates, choose on the validation rows, and confirm on the test rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar

from ...errors import InputError
from ...metrics.alternatives import LEAST_GAIN
from ...metrics.counts import MIN_REFERENCE
from ...progress import Progress, quiet
from ...reuse import reusable
from ...settings import Settings
from ..deciders import uncut
from ..model import Model
from ..threads import alone, together
from ..variants import CONFIRMED
from . import choosing
from .bench import Bench, refuse
from .confirming import Confirmation, Decided, confirm
from .gaps import GroupPair, HeldOut, Measured, nearness, widest
from .recipes import Recipe, recipes
from .trials import trial_for

Result = TypeVar("Result")


class Alternative(NamedTuple):
    number: int
    recipe: Recipe
    measured: Measured
    """On the validation rows."""
    model: Model | None
    """None for one that went no further than its trial."""


class Nominee(NamedTuple):
    candidate: Alternative
    gap: GroupPair
    on_test: Decided
    confirmation: Confirmation


@dataclass(frozen=True)
class AlternativeSearch:
    bench: Bench
    validation: HeldOut
    test: HeldOut
    baseline: Measured
    """On the validation rows."""
    baseline_on_test: Decided
    own_on_test: Decided | None
    """None for a model trained here, which is its own baseline."""
    candidates: list[Alternative]
    choice: Nominee | None

    @property
    def confirmed(self) -> Alternative | None:
        return self.choice.candidate if self.choice and self.choice.confirmation.confirmed else None

    def frontier(self, gap: GroupPair) -> list[Alternative]:
        full = {each.recipe: each for each in self.candidates if each.model}
        field = choosing.comparable({recipe: each.measured for recipe, each in full.items()}, self.baseline)
        return [full[recipe] for recipe in choosing.frontier(field, gap)]

    def candidate(self, wanted: int | str) -> Alternative:
        """By its number, or the one that is `confirmed`."""
        full = {str(each.number): each for each in self.candidates if each.model}
        remedy = f"Choose among the candidates that were fitted in full: {', '.join(full)}."
        if found := self.confirmed if wanted == CONFIRMED else full.get(str(wanted)):
            return found
        if wanted == CONFIRMED:
            raise InputError(f"No alternative to {self.bench.model.name} was confirmed.", remedy)
        raise InputError(f"No candidate with the number {wanted} was fitted in full.", remedy)

    def described(self, candidate: Alternative) -> str:
        state = "confirmed on the test rows" if candidate is self.confirmed else "not confirmed"
        return f"candidate {candidate.number}: {candidate.recipe}; {state}"


@reusable
def search(
    model: Model,
    settings: Settings,
    progress: Progress = quiet,
    screen: bool = True,
    workers: int = 0,
) -> AlternativeSearch:
    """Without `screen`, every candidate is fitted in full."""
    step = f"Fitting {model.name} as a baseline"
    bench = alone(partial(Bench, model, settings), step, progress)
    validation, test = bench.people(bench.validation), bench.people(bench.test)
    # The control has seen all of a training file, part of which is for validation here.
    control = bench.control if model.training is None else alone(partial(bench.fitted, None), step, progress)
    if not any(hasattr(uncut(control.classifier), each) for each in ("predict_proba", "decision_function")):
        raise refuse(model, "it gives no score on which to set a cut-off")
    first = alone(partial(bench.decided, control, bench.validation), step, progress)
    rate, gaps = float(first.approved.mean()), list(widest(validation, test, first.approved, settings))
    if rate in (0, 1):
        raise refuse(model, "the baseline gives everyone the same decision", "Check the model's cut-off.")
    if not gaps or any(each.deserving.all() or not each.deserving.any() for each in (validation, test)):
        needs = f"both outcomes, and two known groups of {MIN_REFERENCE} people"
        raise refuse(model, f"the validation and test rows each need {needs}", "Use more rows, or join groups.")
    baseline = validation.measured(*first, gaps)
    if not (proxies := alone(partial(bench.proxies, [gap.attribute for gap in gaps]), step, progress)):
        raise refuse(model, "all its features are protected")
    plan = recipes(uncut(bench.blank(None)), proxies, bool(bench.protected), settings.seed)

    def each(work: Callable[..., Result], some: Sequence[Recipe | None], doing: str) -> list[Result]:
        return together([partial(work, recipe) for recipe in some], doing, progress, workers)

    def in_full(recipe: Recipe) -> Alternative:
        fitted, decided = bench.with_cutoff(bench.fitted(recipe), rate)
        return Alternative(plan.index(recipe) + 1, recipe, validation.measured(*decided, gaps), fitted)

    found: dict[Recipe, Alternative] = {}
    finalists = plan
    if (
        screen
        and len(plan) > choosing.FINALISTS
        and (trial := alone(partial(trial_for, bench, control), step, progress))
    ):
        rough, *trials = each(
            lambda recipe: validation.measured(*bench.at_rate(trial(recipe), rate)[1], gaps),
            [None, *plan],
            f"Trying {len(plan)} alternatives to {model.name}",
        )
        found = {recipe: Alternative(at + 1, recipe, trials[at], None) for at, recipe in enumerate(plan)}
        finalists = choosing.finalists(dict(zip(plan, trials, strict=True)), rough)
    full = each(in_full, finalists, f"Fitting {len(finalists)} alternatives to {model.name}") if finalists else []
    found |= zip(finalists, full, strict=True)

    def on_test_rows() -> AlternativeSearch:
        before, choice = bench.decided(control, bench.test), None
        own = bench.decided(model, bench.test) if model.loaded else None
        if chosen := choosing.choose(validation, {each.recipe: each.measured for each in full}, baseline):
            candidate, gap = found[chosen[0]], chosen[1]
            assert candidate.model
            sign = -1 if baseline.ratios[gap] > 1 else 1
            after = bench.decided(candidate.model, bench.test)
            tested = confirm(test, before, after, gap, settings.confidence, settings.seed, sign)
            # A refit can be less fair than the model in use, and to beat that alone is no alternative.
            if own and _nearer(test, gap, after, own) < LEAST_GAIN and tested.confirmed:
                tested = tested._replace(doubts=[f"it gains under {LEAST_GAIN} on {model.name} itself"])
            choice = Nominee(candidate, gap, after, tested)
        return AlternativeSearch(bench, validation, test, baseline, before, own, list(found.values()), choice)

    return alone(on_test_rows, "Confirming on the test rows", progress)


def _nearer(people: HeldOut, gap: GroupPair, one: Decided, other: Decided) -> float:
    return float(nearness(people.ratio(one.approved, gap)) - nearness(people.ratio(other.approved, gap)))
