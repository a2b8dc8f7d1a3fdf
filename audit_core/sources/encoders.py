"""Three ways to turn articles into vectors. An encoder takes texts and returns one row for each."""

import json
import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer

from ..errors import InputError, import_extra
from ..files import file_errors, read_text
from ..progress import Progress
from .terms import WORD, WordCounts

Encoder = Callable[[Sequence[str], WordCounts, Progress], Any]

HUB = "hub:"
MODEL_FILES = ("model.onnx", "onnx/model.onnx")
PIECE_TOKENS = 256
BATCH = 32
STEP = "Encoding articles"
_CHOICES = "--encoder takes tfidf, a .vec or .bin file, a folder with an ONNX model, or hub:OWNER/NAME."


def load(name: str) -> Encoder:
    """The encoder that `--encoder` names. A mistyped path is never sent to a hub: that takes the prefix."""
    path = Path(name).expanduser()
    if name.casefold() in ("tfidf", "tf-idf"):
        return _tfidf
    if name.startswith(HUB):
        return _load_onnx(_download(name.removeprefix(HUB)))
    if path.is_dir():
        return _load_onnx(path)
    if not path.exists():
        hub_like = re.fullmatch(r"[\w-]+/[\w.-]+", name) and path.suffix not in (".vec", ".bin", ".gz")
        remedy = f"To download a model of that name, set --encoder to {HUB}{name}." if hub_like else _CHOICES
        raise InputError(f"There is no vectors file or encoder folder {name}.", remedy)
    return _load_fasttext(path)


def _tfidf(texts: Sequence[str], words: WordCounts, progress: Progress) -> Any:
    return TfidfTransformer(sublinear_tf=True).fit_transform(words.counts)


def _load_fasttext(path: Path) -> Encoder:
    kind = Path(path.name.lower().removesuffix(".gz")).suffix
    if kind not in (".vec", ".bin"):
        raise InputError(f"{path} is not a .vec or .bin file.", _CHOICES)
    models = import_extra("gensim.models", "fasttext")
    # Neither reader unpickles, and a full path cannot be taken for an address.
    read = models.fasttext.load_facebook_vectors if kind == ".bin" else models.KeyedVectors.load_word2vec_format
    try:
        with file_errors(path):
            return partial(_fasttext, read(str(path.resolve())))
    except InputError:
        raise
    except Exception as error:  # Gensim has no error of its own for a damaged file.
        raise InputError(
            f"{path} cannot be read as FastText vectors.",
            "Give a complete .vec or .bin file as FastText writes them.",
        ) from error


def _fasttext(vectors: Any, texts: Sequence[str], words: WordCounts, progress: Progress) -> Any:
    """The mean of the words' unit vectors, as FastText encodes a sentence."""
    rows = np.zeros((len(texts), vectors.vector_size), dtype=np.float32)
    for position, text in enumerate(texts):
        if position % 500 == 0:
            progress(STEP, position / len(texts))
        spelt = (word if word in vectors.key_to_index else word.lower() for word in WORD.findall(text))
        if known := [word for word in spelt if word in vectors]:
            rows[position] = vectors.get_mean_vector(known)
    return rows


def _download(name: str) -> Path:
    hub = import_extra("huggingface_hub", "onnx")
    wanted = [*MODEL_FILES, "tokenizer.json", "sentence_bert_config.json", "1_Pooling/config.json"]
    try:
        return Path(hub.snapshot_download(name, allow_patterns=wanted))
    except Exception as error:  # The client passes on the errors of whichever HTTP library it uses.
        raise InputError(
            f"Cannot download the model '{name}' ({type(error).__name__}).",
            "Check the name and the connection, or copy the model here and give its folder to --encoder.",
        ) from error


def _load_onnx(folder: Path) -> Encoder:
    runtime, tokenizers = import_extra("onnxruntime", "onnx"), import_extra("tokenizers", "onnx")
    model = next((folder / name for name in MODEL_FILES if (folder / name).is_file()), None)
    remedy = "The folder needs tokenizer.json and model.onnx or onnx/model.onnx, from a sentence encoder."
    if model is None or not (folder / "tokenizer.json").is_file():
        raise InputError(f"{folder} holds no ONNX sentence encoder.", remedy)
    try:
        session = runtime.InferenceSession(str(model), providers=["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        longest = _configured(folder / "sentence_bert_config.json").get("max_seq_length") or PIECE_TOKENS
        first_token = _configured(folder / "1_Pooling/config.json").get("pooling_mode_cls_token", False)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        embed = partial(_embed, session, first_token)
        embed([tokenizer.encode("a trial")])
    except Exception as error:  # Both libraries raise bare exceptions.
        raise InputError(f"The encoder in {folder} cannot be run: {str(error)[:200]}", remedy) from error
    return partial(_onnx, tokenizer, min(longest, PIECE_TOKENS), embed)


def _configured(path: Path) -> Any:
    return json.loads(read_text(path, 100_000)) if path.is_file() else {}


def _onnx(tokenizer: Any, longest: int, embed: Any, texts: Sequence[str], words: WordCounts, progress: Progress) -> Any:
    """The mean over an article's pieces, each weighted by its length."""
    rows: list[Any] = []
    for start in range(0, len(texts), 8 * BATCH):
        pieces = []
        for text in texts[start : start + 8 * BATCH]:
            whole = tokenizer.encode(text, add_special_tokens=False)
            whole.truncate(longest - tokenizer.num_special_tokens_to_add(False))
            whole = tokenizer.post_process(whole)
            pieces += [(len(rows), piece) for piece in (whole, *whole.overflowing)]
            rows.append(0.0)
        pieces.sort(key=lambda each: len(each[1]))  # Pieces of like length need little padding.
        for first in range(0, len(pieces), BATCH):
            progress(STEP, start / len(texts))
            batch = pieces[first : first + BATCH]
            for (article, piece), vector in zip(batch, embed([piece for _, piece in batch]), strict=True):
                rows[article] += len(piece) * vector
    return np.array(rows)


def _embed(session: Any, first_token: bool, pieces: list[Any]) -> Any:
    ids = np.zeros((len(pieces), max(1, *map(len, pieces))), dtype=np.int64)
    mask = np.zeros_like(ids)
    for row, piece in enumerate(pieces):
        ids[row, : len(piece)], mask[row, : len(piece)] = piece.ids, 1
    given = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
    names = [output.name for output in session.get_outputs()]
    wanted = "sentence_embedding" if "sentence_embedding" in names else names[0]
    (output,) = session.run([wanted], {each.name: given[each.name] for each in session.get_inputs()})
    if output.ndim == 2:
        return output
    if first_token:
        return output[:, 0]
    return (output * mask[..., None]).sum(axis=1) / mask.sum(axis=1, keepdims=True).clip(1)
