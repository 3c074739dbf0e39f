"""Linear models over the judges' outputs. `python -m benchmarks.fit_critiques` writes their weights."""

import json
from dataclasses import dataclass
from importlib.resources import files
from typing import Self

import numpy as np

from app.judges.encoder import Floats


@dataclass(frozen=True)
class Fitted:
    weights: Floats  # a row for each answer
    bias: Floats

    @classmethod
    def named(cls, name: str) -> Self:
        stored = json.loads((files("app.judges") / "weights" / f"{name}.json").read_bytes())
        return cls(np.array(stored["weights"], dtype=np.float32), np.array(stored["bias"], dtype=np.float32))

    def chances(self, features: Floats) -> Floats:
        """For each row of features, the probability of each answer."""
        logits = np.einsum("nf,af->na", features, self.weights) + self.bias
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        chances: Floats = odds / odds.sum(axis=1, keepdims=True)
        return chances
