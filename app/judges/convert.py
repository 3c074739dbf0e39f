"""Turns a BERT, RoBERTa or DistilBERT checkpoint into an int8 CTranslate2 encoder, with no PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import Activation, EmbeddingsMerge
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from app.judges.centring import SAMPLE, centre
from app.judges.layer import Floats, Layer, norm

CHECKPOINT_FILES = ("config.json", "tokenizer.json", "model.safetensors")
HEAD_FILE = "head.safetensors"
LAST_LAYER = "last."  # opens the names of its weights in the head

_AS_IN_BERT = {
    "transformer.layer": "encoder.layer",
    "attention.q_lin": "attention.self.query",
    "attention.k_lin": "attention.self.key",
    "attention.v_lin": "attention.self.value",
    "attention.out_lin": "attention.output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    "classifier.dense": "pooler.dense",
    "classifier.out_proj": "classifier",
    "qa_outputs": "classifier",
}

Weights = dict[str, Any]


def convert(checkpoint: Path, target: Path, *, classifier: bool = False) -> None:
    """A classifier's last layer goes into the head, which computes it for one token in place of all."""
    config = json.loads((checkpoint / "config.json").read_bytes())
    family = config["model_type"]
    if family not in ("bert", "roberta", "distilbert"):
        raise ValueError(f"it is a {family} model, and only BERT, RoBERTa and DistilBERT can be read")
    weights = {
        _bert_name(name.removeprefix(f"{family}.")): array.astype(np.float32)
        for name, array in load_file(checkpoint / "model.safetensors").items()
    }
    layers = config.get("num_hidden_layers") or config["n_layers"]
    if classifier and layers > 1:
        layers -= 1
        shape = attention_heads(config), norm_epsilon(config)
        rounded = [Layer(weights, f"encoder.layer.{number}.", *shape) for number in range(layers)]
        centre(rounded, _embedded_sample(checkpoint, config, weights))
        weights = {
            name.replace(f"encoder.layer.{layers}.", LAST_LAYER): each for name, each in weights.items()
        }
    spec = specs.TransformerEncoderModelSpec(_encoder(config, weights, layers))
    # The encoder is only ever given ids, so the vocabulary needs the right size and nothing else.
    spec.register_vocabulary([str(index) for index in range(config["vocab_size"])])
    spec.config.unk_token = "0"
    spec.config.layer_norm_epsilon = norm_epsilon(config)
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    in_head = (LAST_LAYER, "pooler.", "classifier.")
    head = {name: array for name, array in weights.items() if name.startswith(in_head)}
    save_file(head, target / HEAD_FILE)
    shutil.copyfile(checkpoint / "tokenizer.json", target / "tokenizer.json")
    shutil.copyfile(checkpoint / "config.json", target / "checkpoint.json")


def attention_heads(config: dict[str, Any]) -> int:
    return int(config.get("num_attention_heads") or config["n_heads"])


def norm_epsilon(config: dict[str, Any]) -> float:
    return float(config.get("layer_norm_eps", 1e-12))


def _bert_name(name: str) -> str:
    for theirs, berts in _AS_IN_BERT.items():
        name = name.replace(theirs, berts)
    return name


def _embeddings(config: dict[str, Any], weights: Weights) -> tuple[Floats, Floats, Floats]:
    """Of words, token types and positions."""
    words = weights["embeddings.word_embeddings.weight"]
    # RoBERTa has one token type and DistilBERT none; two rows let all three be called alike.
    types = weights.get("embeddings.token_type_embeddings.weight", np.zeros_like(words[:1]))
    first_position = 2 if config["model_type"] == "roberta" else 0
    positions = weights["embeddings.position_embeddings.weight"][first_position:]
    return words, np.resize(types, (2, words.shape[1])), positions


def _embedded_sample(checkpoint: Path, config: dict[str, Any], weights: Weights) -> Floats:
    tokenizer = Tokenizer.from_file(str(checkpoint / "tokenizer.json")).compile()
    sample = tokenizer.encode(SAMPLE, padding=None, truncation=None)
    words, types, positions = _embeddings(config, weights)
    summed = words[sample.ids] + types[sample.type_ids] + positions[: len(sample.ids)]
    return np.stack([norm(weights, "embeddings.LayerNorm", state, norm_epsilon(config)) for state in summed])


def _encoder(config: dict[str, Any], weights: Weights, layers: int) -> Any:
    encoder = specs.TransformerEncoderSpec(
        layers,
        attention_heads(config),
        pre_norm=False,
        activation=Activation.GELU,
        layernorm_embedding=True,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
    )
    encoder.scale_embeddings = False
    words, types, encoder.position_encodings.encodings = _embeddings(config, weights)
    encoder.embeddings[0].weight = words
    encoder.embeddings[1].weight = types
    _fill_norm(encoder.layernorm_embedding, weights, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        at = f"encoder.layer.{number}"
        attention = layer.self_attention
        fused = [f"{at}.attention.self.{part}" for part in ("query", "key", "value")]
        _fill_linear(attention.linear[0], weights, *fused)
        _fill_linear(attention.linear[1], weights, f"{at}.attention.output.dense")
        _fill_norm(attention.layer_norm, weights, f"{at}.attention.output.LayerNorm")
        _fill_linear(layer.ffn.linear_0, weights, f"{at}.intermediate.dense")
        _fill_linear(layer.ffn.linear_1, weights, f"{at}.output.dense")
        _fill_norm(layer.ffn.layer_norm, weights, f"{at}.output.LayerNorm")
    return encoder


def _fill_linear(spec: Any, weights: Weights, *names: str) -> None:
    spec.weight = np.concatenate([weights[f"{name}.weight"] for name in names])
    spec.bias = np.concatenate([weights[f"{name}.bias"] for name in names])


def _fill_norm(spec: Any, weights: Weights, name: str) -> None:
    spec.gamma = weights[f"{name}.weight"]
    spec.beta = weights[f"{name}.bias"]
