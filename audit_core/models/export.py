"""A chosen model, or its decisions, as a file."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import joblib
import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import Pipeline

from ..counting.sample import Sample
from ..errors import InputError
from ..progress import checkpoint
from ..text import csv_text
from .deciders import Mixture, Thresholds, ask, uncut
from .loading import boosters
from .loading.blame import brief
from .loading.onnx import OnnxClassifier
from .loading.scorers import BlackBox, Scorer
from .model import BATCH, Model
from .requested import DECISION_COLUMNS
from .training.labelling import as_labels, labelled


def model_file(model: Model, path: Path, attribute: str = "") -> bytes:
    """A pipeline, as skops or joblib. A loaded model keeps its inputs and classes; ours get the user's labels."""
    if isinstance(model.classifier, OnnxClassifier):
        raise InputError(f"{model.name} is already a file of its own.", "Export its decisions instead.")
    if isinstance(model.classifier, Scorer | BlackBox):
        raise InputError(
            f"{model.name} is no classifier, so it has no model to export.", "Export its decisions instead."
        )
    classifier, named = model.classifier, model.named
    if not model.loaded:
        labels = as_labels(model.outcomes)
        classifier, named = labelled(classifier, labels[:: 1 if model.helps else -1]), (labels[1],)
    as_skops = path.suffix.lower() == ".skops"
    remedy = "Give the file a name that ends in .joblib." if as_skops else "Export its decisions instead."
    rows, groups = model.rows[:BATCH], model.groups(attribute)[:BATCH] if attribute else None
    try:
        content, again = _saved_and_read(Pipeline([*(model.steps or _by_name(model)), ("model", classifier)]), as_skops)
        chance = ask(again[-1], model.encode(rows), named, groups).chance
    except Exception as error:  # The user's own steps can hold anything.
        raise InputError(f"{model.name} cannot be saved as {path.name}: {brief(error)}", remedy) from error
    if not np.allclose(chance, model.outputs(rows, groups).chance):
        raise InputError(f"Saved as {path.name} and read again, {model.name} would decide otherwise.", remedy)
    return content


def _by_name(model: Model) -> list[tuple[str, Any]]:
    """LightGBM takes columns by position whatever their names, so a step before it picks them by name."""
    own = model.classifier
    members = own.members if isinstance(own, Mixture) else [own.base if isinstance(own, Thresholds) else own]
    if not any(boosters.library(x) == boosters.LIGHTGBM and boosters.feature_names(x) for x in map(uncut, members)):
        return []
    rows = model.encode(model.rows[:1])
    picking = ColumnTransformer([("taken", "passthrough", list(rows))], verbose_feature_names_out=False)
    return [("columns", picking.set_output(transform="pandas").fit(rows))]


def _saved_and_read(pipeline: Pipeline, as_skops: bool) -> tuple[bytes, Pipeline]:
    """Reading it runs no code but that of a model which is in memory already."""
    if as_skops:
        import skops.io

        content = skops.io.dumps(pipeline)
        return content, skops.io.loads(content, trusted=skops.io.get_untrusted_types(data=content))
    joblib.dump(pipeline, buffer := io.BytesIO())
    return buffer.getvalue(), joblib.load(io.BytesIO(buffer.getvalue()))


def decisions_file(model: Model, everyone: Sample, attribute: str) -> str:
    """A CSV with one line for each row of the data, whether or not the model's sample held it."""
    chances = []
    for start in range(0, len(everyone.features), BATCH):
        checkpoint(start / len(everyone.features))
        batch = slice(start, start + BATCH)
        groups = everyone.groups[attribute].iloc[batch] if attribute else None
        with model.blamed("decide on these rows"):
            encoded = model.read(everyone.features[model.space.names].iloc[batch])
            chances.append(ask(model.classifier, encoded, model.named, groups).chance)
    return csv_text(_lines(model, everyone, np.concatenate(chances)))


def _lines(model: Model, everyone: Sample, chance: np.ndarray) -> Iterator[tuple[Any, ...]]:
    outcomes, places = model.outcomes, model.sample.positions
    parts = {row: name for name, part in model.split._asdict().items() for row in places[part] if model.fitted_here}
    yield DECISION_COLUMNS
    for row, decided, each in zip(everyone.positions.tolist(), model.drawn(chance), chance, strict=True):
        yield row, outcomes[int(decided)], f"{each:g}", parts.get(row, "")
