"""The small trained networks that read a judge's states. `benchmarks/checker` fits their weights."""

from collections import defaultdict
from functools import cache, cached_property
from importlib.resources import files

import numpy as np
from safetensors.numpy import load

from app.judges.encoder import Floats


class Weights(dict[str, Floats]):
    def linear(self, name: str, inputs: Floats) -> Floats:
        # einsum, because `@` would wake BLAS threads that then spin against the encoder's.
        outputs: Floats = np.einsum("...i,oi->...o", inputs, self[f"{name}.weight"]) + self[f"{name}.bias"]
        return outputs

    @cached_property
    def members(self) -> list["Weights"]:
        """The networks of an ensemble, whose names begin with their number."""
        members: defaultdict[str, Weights] = defaultdict(Weights)
        for name, array in sorted(self.items()):
            if name[0].isdigit():
                number, _, rest = name.partition(".")
                members[number][rest] = array
        return list(members.values())


@cache
def weights_named(name: str) -> Weights:
    stored = load((files(__package__) / "weights" / f"{name}.safetensors").read_bytes())
    return Weights({key: array.astype(np.float32) for key, array in stored.items()})


def support_head(
    weights: Weights, projected: Floats, by_token: Floats, by_claim: Floats
) -> tuple[Floats, Floats]:
    """The logits that the claim is supported and, if not, contradicted; and that each token is at fault.

    `projected` is the layer `states` applied to the states of the claim's tokens.
    """
    everywhere = np.broadcast_to(by_claim, (len(by_token), len(by_claim)))
    hidden = relu(projected + weights.linear("features", np.hstack([by_token, everywhere])))
    padded = np.pad(hidden, ((1, 1), (0, 0)))
    around = [hidden, padded[:-2], padded[2:], np.broadcast_to(hidden.mean(axis=0), hidden.shape)]
    hidden = relu(hidden + weights.linear("mix", np.hstack(around)))
    faults = weights.linear("fault", np.hstack([hidden, by_token]))[:, 0]
    total = np.logaddexp.reduce(faults)
    summary = np.hstack([by_claim, faults.max(), total, faults.mean()])
    pooled = relu(
        weights.linear("pool", np.hstack([np.exp(faults - total) @ hidden, hidden.mean(axis=0), summary]))
    )
    return weights.linear("verdict", np.hstack([pooled, summary])), faults


def relu(values: Floats) -> Floats:
    return np.maximum(values, 0)


def sigmoid(logits: Floats) -> Floats:
    probabilities: Floats = np.exp(-np.logaddexp(0, -logits))
    return probabilities
