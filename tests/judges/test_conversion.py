import json
import shutil
from concurrent.futures import ThreadPoolExecutor

import ctranslate2
import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

from app.judges.centring import centre
from app.judges.encoder import Encoder, Tokens
from app.judges.layer import Layer
from app.judges.store import converted_folder
from app.settings import Settings

WIDTH, WORDS = 64, 30_522
INPUTS = [Tokens(list(range(first, first + size)), [0] * size) for first, size in ((1, 1), (5, 9), (9, 30))]


@pytest.fixture
def checkpoint(tmp_path, judges):
    """A BERT classifier of two layers, with random weights."""
    linears = {"pooler.dense": (WIDTH, WIDTH), "classifier": (3, WIDTH)}
    norms = ["embeddings.LayerNorm"]
    for at in ("encoder.layer.0", "encoder.layer.1"):
        for part in ("self.query", "self.key", "self.value", "output.dense"):
            linears[f"{at}.attention.{part}"] = (WIDTH, WIDTH)
        linears |= {f"{at}.intermediate.dense": (2 * WIDTH, WIDTH), f"{at}.output.dense": (WIDTH, 2 * WIDTH)}
        norms += [f"{at}.attention.output.LayerNorm", f"{at}.output.LayerNorm"]
    normal = np.random.default_rng(0).normal
    weights = {
        f"embeddings.{kind}_embeddings.weight": normal(size=(rows, WIDTH))
        for kind, rows in (("word", WORDS), ("position", 64), ("token_type", 2))
    }
    for name, shape in linears.items():
        weights |= {f"{name}.weight": normal(0, WIDTH**-0.5, shape), f"{name}.bias": normal(0, 0.3, shape[0])}
    for name in norms:
        weights |= {f"{name}.weight": normal(1, 0.2, WIDTH), f"{name}.bias": normal(0, 0.2, WIDTH)}
    folder = tmp_path / "checkpoint"
    folder.mkdir()
    save_file({name: each.astype(np.float32) for name, each in weights.items()}, folder / "model.safetensors")
    config = {"model_type": "bert", "vocab_size": WORDS, "num_hidden_layers": 2, "num_attention_heads": 4}
    (folder / "config.json").write_text(json.dumps(config))
    settings = Settings()
    shutil.copy(converted_folder(settings.similarity_judge, settings.judges_dir) / "tokenizer.json", folder)
    return str(folder)


def logits(folder):
    with ThreadPoolExecutor(1) as pool:
        encoder = Encoder(folder, pool, threads=1, memo_size=0)
        return np.array(encoder.run(INPUTS, encoder.classify))


@pytest.fixture
def in_float32(monkeypatch):
    """Rounding to int8 would hide a small fault."""
    encoder, spec = ctranslate2.Encoder, ctranslate2.specs.TransformerEncoderModelSpec
    monkeypatch.setattr(spec, "optimize", lambda self, quantization, real=spec.optimize: real(self))
    monkeypatch.setattr(ctranslate2, "Encoder", lambda path, **_: encoder(path, compute_type="float32"))


def test_a_classifier_gives_the_logits_of_the_whole_model(checkpoint, in_float32, tmp_path):
    whole = converted_folder(checkpoint, tmp_path / "whole")
    split = converted_folder(checkpoint, tmp_path / "split", classifier=True)

    assert (split / "model.bin").stat().st_size < (whole / "model.bin").stat().st_size
    assert logits(split) == pytest.approx(logits(whole), abs=0.002)


def test_centring_changes_no_output_and_shrinks_what_is_rounded(checkpoint):
    weights = load_file(f"{checkpoint}/model.safetensors")
    weights["encoder.layer.0.attention.output.LayerNorm.bias"][3] = 20
    layer = Layer(weights, "encoder.layer.0.", heads=4, epsilon=1e-12)
    sample, states = np.random.default_rng(1).normal(size=(2, 12, WIDTH)).astype(np.float32)
    before = layer.attend(states)
    output = layer.feed_forward(before)

    centre([layer], sample)

    assert layer.feed_forward(layer.attend(states)) == pytest.approx(output, abs=1e-4)
    assert np.abs(layer.attend(states)).max() < np.abs(before).max() / 3


def test_a_classifier_that_was_stored_whole_is_not_fetched_again(checkpoint, tmp_path):
    whole = converted_folder(checkpoint, tmp_path / "store")

    assert converted_folder(checkpoint, tmp_path / "store", classifier=True) == whole
