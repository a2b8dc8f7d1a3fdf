"""The decisions in the data, as proof that a user's model is run here as it is run in earnest."""

from collections.abc import Iterator

import numpy as np

from ..errors import InputError
from ..result import Fact
from ..settings import Settings
from ..settings.models import RECORDED
from .deciders import has_margin
from .loading.scorers import Scorer, decides
from .model import Model


def compared(model: Model, settings: Settings) -> Iterator[Fact]:
    """Refuses unless every recorded decision is the model's. No share of agreement could rule out a fault."""
    if len(settings.prediction) != 1 or model.sample.decision is None or not decides(model.classifier):
        return
    chance, score = model.answers
    known = ~np.isnan(model.sample.decision) & np.isin(chance, (0, 1))
    recorded, ours, column = model.sample.decision[known] == 1, chance[known] == 1, settings.prediction[0]
    wrong = int((recorded != ours).sum())
    if settings.other_decisions:
        yield Fact(RECORDED, f"The decisions in {column} are another system's, and were not checked.", model.name)
    elif wrong:
        if hasattr(model.classifier, "predict_proba") and has_margin(model.classifier):
            with model.blamed("give its chances"):  # A cut-off is on those, not on the margin.
                chances = model.classifier.predict_proba(model.encode(model.rows))
            score = chances[:, np.isin(model.classifier.classes_, model.named)].sum(axis=1)
        raise InputError(
            f"{model.name} decides {wrong:,} of {len(ours):,} rows otherwise than the column {column}. "
            + _cause(model, recorded, ours, score[known]),
            remedy="If that column is a person's or another model's, say that they are another system's decisions "
            "(`--other-decisions`).",
        )
    elif len(ours):
        yield Fact(RECORDED, f"It gives the decision in {column} on all {len(ours):,} rows compared.", model.name)


def _cause(model: Model, recorded: np.ndarray, ours: np.ndarray, score: np.ndarray) -> str:
    scorer = model.classifier if isinstance(model.classifier, Scorer) else None
    if (recorded != ours).all():
        option = "lower-scores" if scorer else "model-outcome"
        return f"Every one is the opposite, so check which of its answers means the named outcome (`--{option}`)."
    if recorded.any() and not recorded.all():
        if score[recorded].min() > score[~recorded].max():
            ends = np.array([score[~recorded].max(), score[recorded].min()])
            if scorer:
                ends = np.sort((-ends if scorer.lower else ends) + scorer.threshold)
            if scorer or hasattr(model.classifier, "predict_proba"):
                return f"A cut-off of {_roundest(*ends)} would give them all (`--model-threshold`)."
        elif score[recorded].max() < score[~recorded].min():
            return "They follow its score the other way round, so check which outcome the score speaks for."
    return "No cut-off explains that: it may be another version of the model, or the data may be coded otherwise."


def _roundest(low: float, high: float) -> float:
    """Between two people's scores, and neither of them."""
    middle = float(low + high) / 2
    return next((each for places in range(-9, 17) if low < (each := round(middle, places)) < high), middle)
