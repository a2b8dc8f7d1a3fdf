"""Settings for training, loading and testing models."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from .option import option, option_group

KINDS = ("tree", "logistic", "forest", "svm", "mlp")
TREE_DEPTH = 5
FROM_PYTHON = "python:"
"""Starts the name that stands in `model` for an object."""
RECORDED = "recorded decisions"
"""The fact that says whether a model was checked against the data's decisions."""


@dataclass(frozen=True)
class InPerson:
    """What the person present has handed over. No spec, history or result holds it."""

    command: str = ""
    objects: Mapping[str, Any] = field(default_factory=dict)
    categories: Mapping[str, Any] = field(default_factory=dict)
    """The types of a DataFrame's categorical columns, which a function expects back."""


@option_group
class ModelOptions:
    model: tuple[str, ...] = option(
        (),
        "tree, logistic, forest, svm or mlp to train one, or a LightGBM, XGBoost, CatBoost, skops, ONNX or pickle "
        "file. Repeatable.",
        "NAME|FILE",
        path=True,
        label="Models",
    )
    model_outcome: str = option(
        "", "The class of a model file that means the named outcome, where it differs from the data's.", "V"
    )
    model_command: str = option(
        "",
        "A program that reads rows as CSV on standard input, and prints one score or decision a line.",
        "CMD",
        label="Scoring command",
    )
    model_timeout: float = option(
        300.0,
        "Seconds that the scoring command may take over one batch of rows.",
        "S",
        between=(0.1, 86_400),
        label="Seconds allowed",
    )
    model_threshold: str = option(
        "",
        "Your model gives the named outcome from this chance of it on, or from this score on.",
        "X",
        label="Model's cut-off",
    )
    other_decisions: bool = option(
        False,
        "The data's decisions are a person's or another system's, so your model need not reproduce them.",
        label="Others' decisions",
    )
    train: str = option("", "A file of rows to refit a model on.", "FILE", path=True, label="Training rows")
    model_rows: int = option(
        50_000, "Models use a seeded sample of at most this many rows.", "N", between=(100, 1_000_000)
    )
    tree_depth: int = option(TREE_DEPTH, "The depth of the trained decision tree.", "N", between=(1, 30))
    mitigate: tuple[str, ...] = option(
        (), "Mitigate only this one of the models, not all of them. Repeatable.", "NAME", label="Mitigate only"
    )
    fixed: tuple[str, ...] = option(
        (),
        "A column that nobody can change: attacks and counterfactuals leave it. Repeatable.",
        "COL",
        label="Fixed columns",
    )
    attack_features: int = option(2, "An attack changes at most this many features.", "N", between=(1, 10))
    attack_distance: float = option(
        0.5, "An attack moves a number by at most this many standard deviations, or one step.", "X", between=(0.01, 100)
    )
    attack_queries: int = option(
        1000, "The search asks the model at most this many times per row.", "N", between=(50, 20_000)
    )
    watts: float = option(10.0, "Power of one busy core, for the energy estimate.", "W", between=(0, 10_000))
    co2_per_kwh: float = option(
        450.0,
        "Grams of CO2 per kilowatt-hour, for the emissions estimate.",
        "G",
        between=(0, 10_000),
        label="CO2 per kWh",
    )
    in_person: InPerson = field(default=InPerson(), compare=False, repr=False)

    @property
    def has_model(self) -> bool:
        return bool(self.model or self.model_command)

    @property
    def cutoff(self) -> float | None:
        """It is kept as text because any number, 0 included, can be a score's cut-off."""
        if not self.model_threshold:
            return None
        try:
            number = float(self.model_threshold)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise InputError(f"--model-threshold cannot be '{self.model_threshold}'.", remedy="Give a number.")
        return number
