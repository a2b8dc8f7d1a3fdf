"""Settings for training, loading and testing models."""

from dataclasses import dataclass

from .option import option


@dataclass(frozen=True)
class ModelOptions:
    model: tuple[str, ...] = option(
        (),
        "tree, logistic, forest, svm or mlp to train one, or a model file. Repeatable.",
        "NAME|FILE",
        path=True,
    )
