import os

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from audit_core import audit_sources
from audit_core.errors import InputError
from audit_core.progress import quiet
from audit_core.sources import encoders

STYLES = {"North": "plain", "South": "plain", "East": "plain", "Stray": "other"}


def flagged(frame, encoder):
    found = audit_sources(frame, outlet="outlet", event="event", text="body", encoder=encoder)
    return {each.group for each in found.select(metric="divergence", verdict="flagged")}


@pytest.mark.parametrize("suffix", ["vec", "bin"])
def test_fasttext_vectors_find_the_planted_outlet(news, tmp_path, suffix):
    fasttext = pytest.importorskip("gensim.models.fasttext")
    frame = news(STYLES)
    sentences = [body.split() for body in frame.body]
    model = fasttext.FastText(sentences, vector_size=24, min_count=1, epochs=20, sg=1, bucket=2000, workers=1)
    path = str(tmp_path / f"words.{suffix}")
    if suffix == "bin":
        fasttext.save_facebook_model(model, path)
    else:
        model.wv.save_word2vec_format(path)
    assert flagged(frame, path) == {"Stray"}
    [row] = encoders.load(path)([frame.body[0]], None, quiet)
    assert row == pytest.approx(model.wv.get_sentence_vector(sentences[0]), abs=1e-5)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.vec", b"not vectors", "cannot be read"),
        ("a.vec", b"3 2\nword 1 2\n", "cannot be read"),
        ("a.vec", b"1 2\nword 1 2\n", "knows no word"),
        ("a.bin", b"", "cannot be read"),
        ("a.bin", b"plain text under the wrong name " * 9, "cannot be read"),
        ("a.txt", b"", "not a .vec or .bin"),
    ],
)
def test_unusable_vectors_are_refused(news, tmp_path, name, content, message):
    pytest.importorskip("gensim")
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        flagged(news(STYLES), tmp_path / name)


def write_encoder(folder, words):
    """An ONNX model that gives each word its own axis, and a tokenizer that would cut texts off."""
    onnx, tokenizers = pytest.importorskip("onnx"), pytest.importorskip("tokenizers")
    pytest.importorskip("onnxruntime")
    vocabulary = {word: number for number, word in enumerate(["[UNK]", "[CLS]", *words])}
    tokenizer = tokenizers.Tokenizer(tokenizers.models.WordLevel(vocabulary, "[UNK]"))
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.post_processor = tokenizers.processors.TemplateProcessing("[CLS] $A", special_tokens=[("[CLS]", 1)])
    tokenizer.enable_truncation(16)
    tokenizer.save(str(folder / "tokenizer.json"))
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node("Gather", ["table", "input_ids"], ["hidden"])],
        "words",
        [onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, ["batch", "tokens"])],
        [onnx.helper.make_tensor_value_info("hidden", onnx.TensorProto.FLOAT, None)],
        [onnx.numpy_helper.from_array(np.eye(len(vocabulary), dtype=np.float32), "table")],
    )
    model = onnx.helper.make_model(graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 13)])
    onnx.save(model, folder / "model.onnx")


def test_a_long_article_is_embedded_in_pieces_and_padding_is_ignored(tmp_path):
    write_encoder(tmp_path, ["start", "end"])
    long, short = encoders.load(str(tmp_path))(["start " * 600 + "end " * 400, "end"], None, quiet)
    assert long == pytest.approx([0, 4, 600, 400], rel=1e-5)
    assert short == pytest.approx([0, 1, 0, 1])


def test_an_onnx_folder_finds_the_planted_outlet(news, tmp_path):
    frame = news(STYLES)
    write_encoder(tmp_path, sorted(set(" ".join(frame.body).split())))
    assert flagged(frame, tmp_path) == {"Stray"}
    (tmp_path / "model.onnx").write_bytes(b"damaged")
    with pytest.raises(InputError, match="cannot be run"):
        flagged(frame, tmp_path)
    (tmp_path / "model.onnx").unlink()
    with pytest.raises(InputError, match="holds no ONNX"):
        flagged(frame, tmp_path)


@pytest.mark.skipif(os.environ.get("CI") != "true", reason="downloads a model, which is done only when CI=true")
def test_a_hub_model_gives_its_published_similarities_and_reads_to_the_end():
    pytest.importorskip("onnxruntime")
    short = ["That is a happy person", "That is a happy dog", "That is a very happy person", "Today is a sunny day"]
    football, rain = "The striker scored twice in the cup final. " * 60, "Heavy rain left streets under water. "
    texts = [*short, rain, football, football + rain * 60]
    similar = cosine_similarity(encoders.load("hub:Xenova/all-MiniLM-L6-v2")(texts, None, quiet))
    # The example in Hugging Face's Inference API documentation.
    assert similar[0, 1:4] == pytest.approx([0.69458, 0.94292, 0.25688], abs=1e-4)
    assert similar[4, 6] > similar[4, 5] + 0.2
