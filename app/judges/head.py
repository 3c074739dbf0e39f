"""The part of a model that runs in NumPy, on what CTranslate2 returns for one input."""

from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from app.judges.convert import HEAD_FILE, LAST_LAYER, attention_heads, norm_epsilon
from app.judges.layer import Floats, Layer, linear


class Head:
    def __init__(self, folder: Path, config: dict[str, Any]) -> None:
        self._weights = load_file(folder / HEAD_FILE)
        self._last: Layer | None = None
        if any(name.startswith(LAST_LAYER) for name in self._weights):
            self._last = Layer(self._weights, LAST_LAYER, attention_heads(config), norm_epsilon(config))

    def linear(self, name: str, states: Floats) -> Floats:
        return linear(self._weights, name, states)

    def classify(self, states: Floats) -> Floats:
        first = self._last.feed_forward(self._last.attend(states)) if self._last else states[0]
        return self.linear("classifier", np.tanh(self.linear("pooler.dense", first)))
