import json
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import save_file

from app.errors import StartupError
from app.judges.checkpoint import Checkpoint
from app.judges.encoder import LOGITS, Encoder, Tokens, session_of
from app.judges.graph import Graph
from app.judges.store import converted_folder
from app.settings import Settings

WIDTH, HEADS, WORDS, BUCKETS, LONGEST = 32, 4, 30_522, 16, 128
IDS = list(range(1000, 1040))  # far enough apart to share buckets


def write_checkpoint(folder, family):
    """A classifier of one layer, with random weights."""
    at = "encoder.layer.0"
    linears = {"pooler.dense": (WIDTH, WIDTH), "classifier": (3, WIDTH)}
    for part in ("self.query", "self.key", "self.value", "output.dense"):
        linears[f"{at}.attention.{part}"] = (WIDTH, WIDTH)
    linears |= {f"{at}.intermediate.dense": (2 * WIDTH, WIDTH), f"{at}.output.dense": (WIDTH, 2 * WIDTH)}
    norms = ["embeddings", "encoder", f"{at}.attention.output", f"{at}.output"]
    normal = np.random.default_rng(0).normal
    weights = {"embeddings.word_embeddings.weight": normal(size=(WORDS, WIDTH))}
    if family == "deberta-v2":
        weights["encoder.rel_embeddings.weight"] = normal(size=(2 * BUCKETS, WIDTH))
    else:
        weights["embeddings.position_embeddings.weight"] = normal(size=(LONGEST, WIDTH))
    for name, shape in linears.items():
        weights |= {f"{name}.weight": normal(0, WIDTH**-0.5, shape), f"{name}.bias": normal(0, 0.3, shape[0])}
    for name in norms:
        weights[f"{name}.LayerNorm.weight"] = normal(1, 0.2, WIDTH)
        weights[f"{name}.LayerNorm.bias"] = normal(0, 0.2, WIDTH)
    folder.mkdir()
    save_file({name: each.astype(np.float32) for name, each in weights.items()}, folder / "model.safetensors")
    config = {"model_type": family, "num_hidden_layers": 1, "num_attention_heads": HEADS}
    config |= {"share_att_key": True, "position_buckets": BUCKETS, "max_position_embeddings": LONGEST}
    (folder / "config.json").write_text(json.dumps(config))
    settings = Settings()
    shutil.copy(converted_folder(settings.similarity_judge, settings.judges_dir) / "tokenizer.json", folder)
    return folder


def by_definition(model):
    """The logits, computed plainly, one pair of tokens at a time."""

    def linear(name, x):
        return x @ model[f"{name}.weight"].T + model[f"{name}.bias"]

    def norm(name, x):
        x = (x - x.mean(-1, keepdims=True)) / x.std(-1, keepdims=True)
        return x * model[f"{name}.LayerNorm.weight"] + model[f"{name}.LayerNorm.bias"]

    def gelu(x):
        return x / 2 * (1 + np.tanh(0.7978846 * (x + 0.044715 * x**3)))

    def by_head(part, x):
        return linear(f"{at}.attention.self.{part}", x).reshape(len(x), HEADS, -1)

    def bucket(distance, half=BUCKETS // 2):
        if abs(distance) > half:
            far = np.ceil(np.log(abs(distance) / half) / np.log((LONGEST - 1) / half) * (half - 1))
            distance = int(np.sign(distance) * (half + far))
        return distance + BUCKETS

    at, relative, places = "encoder.layer.0", model.family == "deberta-v2", range(len(IDS))
    x = model["embeddings.word_embeddings.weight"][IDS]
    if not relative:
        x += model["embeddings.position_embeddings.weight"][2 if model.family == "roberta" else 0 :][places]
    x = norm("embeddings", x)
    query, key, value = (by_head(part, x) for part in ("query", "key", "value"))
    scores = np.einsum("ihd,jhd->hij", query, key)
    if relative:
        table = norm("encoder", model["encoder.rel_embeddings.weight"])
        queries, keys = by_head("query", table), by_head("key", table)
        for i, j in np.ndindex(len(IDS), len(IDS)):
            scores[:, i, j] += (query[i] * keys[bucket(i - j)] + key[j] * queries[bucket(i - j)]).sum(-1)
    shares = np.exp(scores / np.sqrt(WIDTH / HEADS * (3 if relative else 1)))
    mixed = np.einsum("hij,jhd->ihd", shares / shares.sum(-1, keepdims=True), value).reshape(x.shape)
    x = norm(f"{at}.attention.output", x + linear(f"{at}.attention.output.dense", mixed))
    x = norm(f"{at}.output", x + linear(f"{at}.output.dense", gelu(linear(f"{at}.intermediate.dense", x))))
    return linear("classifier", (gelu if relative else np.tanh)(linear("pooler.dense", x[0])))


@pytest.mark.parametrize("family", ["bert", "roberta", "deberta-v2"])
def test_the_graph_computes_the_model_and_int8_stays_near(family, tmp_path):
    source = write_checkpoint(tmp_path / "checkpoint", family)
    model = Checkpoint.read(source)
    feed = {"words": model["embeddings.word_embeddings.weight"][IDS], "types": np.zeros(len(IDS), np.int64)}
    [exact] = session_of(Graph(model).model().SerializeToString()).run(["logits"], feed)
    with ThreadPoolExecutor(1) as pool:
        encoder = Encoder(converted_folder(str(source), tmp_path / "store"), pool, threads=1, memo_size=0)
        [rounded] = encoder.run([Tokens(IDS, [0] * len(IDS))], LOGITS)

    assert exact == pytest.approx(by_definition(model), abs=0.002)
    assert rounded == pytest.approx(exact, abs=0.06)


def test_a_stored_judge_is_readable_by_all_whatever_the_umask(tmp_path):
    source = write_checkpoint(tmp_path / "checkpoint", "bert")
    umask = os.umask(0o077)
    try:
        folder = converted_folder(str(source), tmp_path / "store")
    finally:
        os.umask(umask)

    assert all(Path.stat(path).st_mode & stat.S_IROTH for path in [folder, *folder.iterdir()])


def test_another_architecture_is_refused_by_name(tmp_path):
    with pytest.raises(StartupError, match="it is a gpt2 model"):
        converted_folder(str(write_checkpoint(tmp_path / "checkpoint", "gpt2")), tmp_path / "store")
