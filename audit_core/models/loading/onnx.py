"""An ONNX model behind scikit-learn's interface."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from ...errors import import_extra

_TYPES = {"tensor(float)": np.float32, "tensor(double)": np.float64, "tensor(string)": object}
_TYPES |= {"tensor(int64)": np.int64, "tensor(int32)": np.int32, "tensor(bool)": np.bool_}


class OnnxClassifier:
    """Takes one named input per column, or one matrix of all of them."""

    def __init__(self, content: bytes) -> None:
        runtime = import_extra("onnxruntime", "onnx")
        options = runtime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self.session = runtime.InferenceSession(content, options, providers=["CPUExecutionProvider"])
        self.inputs = self.session.get_inputs()
        width = self.inputs[0].shape[-1] if len(self.inputs[0].shape) > 1 else 1
        self.is_matrix = len(self.inputs) == 1 and width != 1
        self.n_features_in_ = width if self.is_matrix else len(self.inputs)

    def columns_among(self, columns: Sequence[str]) -> list[str] | None:
        """The columns that its inputs stand for. Converters replace punctuation in names."""
        plain = {re.sub(r"\W+", "_", column): column for column in columns}
        named = [each.name if each.name in columns else plain.get(each.name, each.name) for each in self.inputs]
        return None if self.is_matrix else named

    @property
    def takes_text(self) -> list[bool]:
        return [each.type == "tensor(string)" for each in self.inputs]

    def learn_classes(self, frame: pd.DataFrame) -> None:
        """The runtime does not list the classes, so match each label seen to its column of scores."""
        labels, scores = self._run(frame)
        self.classes_ = np.unique(labels)
        best = scores.argmax(axis=1)
        self.columns = [np.bincount(best[labels == label]).argmax() for label in self.classes_]

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        return self._run(frame)[0]

    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        return self._run(frame)[1][:, self.columns]

    def _run(self, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
        blocks = [frame] if self.is_matrix else [frame[[name]] for name in frame]
        feed = {each.name: _tensor(block, each) for each, block in zip(self.inputs, blocks, strict=True)}
        results = self.session.run(None, feed)
        arrays = [pd.DataFrame(each).to_numpy() if isinstance(each, list) else each for each in results]
        labels = next((each.ravel() for each in arrays if each.dtype.kind != "f"), None)
        scores = next((each.reshape(len(frame), -1) for each in arrays if each.dtype.kind == "f"), None)
        if scores is None:
            return labels, labels[:, None] == getattr(self, "classes_", np.unique(labels))  # type: ignore
        if scores.shape[1] == 1:
            if labels is None and not ((scores >= 0) & (scores <= 1)).all():
                raise ValueError("its only output is a number that is not a probability")
            scores = np.hstack([1 - scores, scores])
        return scores.argmax(axis=1) if labels is None else labels, scores


def _tensor(block: pd.DataFrame, wanted: Any) -> np.ndarray:
    kind = _TYPES[wanted.type]
    if kind is object:
        block = block.astype(object).fillna("")
    elif kind not in (np.float32, np.float64) and (block.isna() | (block.astype(float) % 1 != 0)).any(axis=None):
        raise ValueError(f"its input {wanted.name} takes only whole numbers, and no blanks")
    tensor = block.to_numpy(kind)
    return tensor.ravel() if len(wanted.shape) == 1 else tensor
