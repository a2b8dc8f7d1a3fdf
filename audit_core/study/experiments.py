"""Making the runs, on several cores, with the time that is left."""

import time
from functools import partial

from ..errors import Cancelled
from ..models.threads import together
from ..progress import Progress
from ..settings import Settings
from .runs import Experiment, Run
from .shapes import OBSERVED, Arrangement
from .subjects import Subject
from .trial import model_maker, trial


def experiments(subjects: list[Subject], settings: Settings, progress: Progress) -> list[Experiment]:
    kinds = dict.fromkeys(name.casefold() for name in settings.model or ("logistic",))
    pairs = [(subject, kind) for subject in subjects for kind in kinds]
    # Seed by seed, so that a study that is stopped early has about as much of every shape.
    planned = [
        (pair, arrangement, repeat)
        for repeat in range(1, settings.seeds + 1)
        for pair, (subject, _) in enumerate(pairs)
        for arrangement in (*subject.arrangements, Arrangement(OBSERVED, 1, ()))
    ]
    makers = together(
        [partial(model_maker, kind, each.population.people, settings.tree_depth) for each, kind in pairs],
        "Preparing the models",
        progress,
    )
    finished: dict[int, tuple[int, Run]] = {}
    started = time.monotonic()

    def make(position: int, pair: int, arrangement: Arrangement, repeat: int) -> None:
        subject, _ = pairs[pair]
        finished[position] = pair, trial(subject.population, makers[pair], settings, arrangement, repeat)

    def report(step: str, share: float | None) -> None:
        left = _time_left(time.monotonic() - started, len(finished), len(planned))
        progress(f"{step} {len(finished):,} of {len(planned):,}{left}", share)

    try:
        together([partial(make, at, *plan) for at, plan in enumerate(planned)], "Fitted", report, settings.workers)
    except (Cancelled, KeyboardInterrupt):
        if not finished:
            raise
    kept = sorted(finished.copy().items())  # A fit that was under way may still come in.
    return [
        Experiment(
            subject.attribute,
            kind,
            subject.groups,
            [run for _, (its_pair, run) in kept if its_pair == pair],
            settings.seeds * (len(subject.arrangements) + 1),
        )
        for pair, (subject, kind) in enumerate(pairs)
    ]


def _time_left(elapsed: float, done: int, total: int) -> str:
    if not done:
        return ""
    seconds = elapsed * (total - done) / done
    return f", about {seconds:.0f} s left" if seconds < 100 else f", about {seconds / 60:,.0f} min left"
