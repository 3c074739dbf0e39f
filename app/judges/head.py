"""The part of a model that runs in NumPy, on what CTranslate2 returns for one input."""

import math
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

from app.judges.convert import HEAD_FILE, LAST_LAYER, attention_heads, norm_epsilon

Floats = NDArray[np.float32]


class Head:
    """Products use einsum, because `@` would wake BLAS threads that then spin against the encoder's."""

    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        self._weights = load_file(folder / HEAD_FILE)
        self._has_last_layer = any(name.startswith(LAST_LAYER) for name in self._weights)
        self._heads = attention_heads(config)
        self._epsilon = norm_epsilon(config)

    def linear(self, name: str, states: Floats) -> Floats:
        output: Floats = np.einsum("...i,oi->...o", states, self._weights[f"{name}.weight"])
        output += self._weights[f"{name}.bias"]
        return output

    def classify(self, states: Floats) -> Floats:
        first = self._last_layer(states) if self._has_last_layer else states[0]
        return self.linear("classifier", np.tanh(self.linear("pooler.dense", first)))

    def _last_layer(self, states: Floats) -> Floats:
        """For the first token alone, which is all that a classifier reads."""
        attended = self.linear(f"{LAST_LAYER}attention.output.dense", self._attend(states))
        first = self._norm(f"{LAST_LAYER}attention.output.LayerNorm", states[0] + attended)
        inner = _gelu(self.linear(f"{LAST_LAYER}intermediate.dense", first))
        output = self.linear(f"{LAST_LAYER}output.dense", inner)
        return self._norm(f"{LAST_LAYER}output.LayerNorm", first + output)

    def _attend(self, states: Floats) -> Floats:
        """With one query, the key and value weights can be applied once a head, and not once a token."""
        at = f"{LAST_LAYER}attention.self"
        by_head = (self._heads, -1, states.shape[1])
        query = self.linear(f"{at}.query", states[0]).reshape(self._heads, -1)
        # The key's bias adds the same to every score, so the softmax drops it.
        sought = np.einsum("hk,hki->hi", query, self._weights[f"{at}.key.weight"].reshape(by_head))
        scores = np.einsum("hi,ti->ht", sought, states) / math.sqrt(query.shape[1])
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        mixed = np.einsum("ht,ti->hi", shares / shares.sum(axis=1, keepdims=True), states)
        values = np.einsum("hi,hvi->hv", mixed, self._weights[f"{at}.value.weight"].reshape(by_head))
        output: Floats = values.ravel() + self._weights[f"{at}.value.bias"]
        return output

    def _norm(self, name: str, state: Floats) -> Floats:
        standard = (state - state.mean()) / math.sqrt(state.var() + self._epsilon)
        output: Floats = standard * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return output


def _gelu(x: Floats) -> Floats:
    """NumPy has no erf. This form is within 0.001 of the exact one."""
    output: Floats = x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))
    return output
