"""One transformer layer in NumPy, computed for the first token only."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]


def linear(weights: dict[str, Floats], name: str, states: Floats) -> Floats:
    # einsum, because `@` would wake BLAS threads that then spin against the encoder's.
    output: Floats = np.einsum("...i,oi->...o", states, weights[f"{name}.weight"])
    output += weights[f"{name}.bias"]
    return output


def norm(weights: dict[str, Floats], name: str, state: Floats, epsilon: float) -> Floats:
    standard = (state - state.mean()) / math.sqrt(state.var() + epsilon)
    output: Floats = standard * weights[f"{name}.weight"] + weights[f"{name}.bias"]
    return output


@dataclass(frozen=True)
class Layer:
    weights: dict[str, Floats]
    at: str  # opens the names of its weights
    heads: int
    epsilon: float

    def attend(self, states: Floats) -> Floats:
        """The first token's state after the attention block."""
        output = linear(self.weights, f"{self.at}attention.output.dense", self._values(states))
        return norm(self.weights, f"{self.at}attention.output.LayerNorm", states[0] + output, self.epsilon)

    def feed_forward(self, state: Floats) -> Floats:
        inner = _gelu(linear(self.weights, f"{self.at}intermediate.dense", state))
        output = linear(self.weights, f"{self.at}output.dense", inner)
        return norm(self.weights, f"{self.at}output.LayerNorm", state + output, self.epsilon)

    def _values(self, states: Floats) -> Floats:
        """With one query, the key and value weights can be applied once a head, and not once a token."""
        at = f"{self.at}attention.self"
        by_head = (self.heads, -1, states.shape[1])
        query = linear(self.weights, f"{at}.query", states[0]).reshape(self.heads, -1)
        # The key's bias adds the same to every score, so the softmax drops it.
        sought = np.einsum("hk,hki->hi", query, self.weights[f"{at}.key.weight"].reshape(by_head))
        scores = np.einsum("hi,ti->ht", sought, states) / math.sqrt(query.shape[1])
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        mixed = np.einsum("ht,ti->hi", shares / shares.sum(axis=1, keepdims=True), states)
        values = np.einsum("hi,hvi->hv", mixed, self.weights[f"{at}.value.weight"].reshape(by_head))
        output: Floats = values.ravel() + self.weights[f"{at}.value.bias"]
        return output


def _gelu(x: Floats) -> Floats:
    """NumPy has no erf. This form is within 0.001 of the exact one."""
    output: Floats = x / 2 * (1 + np.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))
    return output
