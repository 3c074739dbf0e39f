"""Makes a model lose less in int8, without changing what it computes.

A token's state is rounded to 127 steps of its largest value. Before the feed-forward block, a few channels
are large in every token, which leaves few steps for the others. Their constant part can go into the biases.
"""

from collections.abc import Sequence

import numpy as np

from app.judges.layer import Floats, Layer

# Any ordinary text shows that constant part.
SAMPLE = [
    "The council approved the new harbour tunnel in March 2019, after engineers had reported that traffic "
    "on the old ferry was falling. It opened two years later.",
    "The tunnel was approved in 2019.",
]


def centre(layers: Sequence[Layer], states: Floats) -> None:
    """Changes the layers' biases. `states` are the embeddings of the sample."""
    for layer in layers:
        attended = [layer.attend(np.roll(states, -token, axis=0)) for token in range(len(states))]
        states = np.stack([layer.feed_forward(state) for state in attended])
        usual = np.median(attended, axis=0)
        weights, at = layer.weights, layer.at
        weights[f"{at}attention.output.LayerNorm.bias"] -= usual
        weights[f"{at}intermediate.dense.bias"] += weights[f"{at}intermediate.dense.weight"] @ usual
        weights[f"{at}output.dense.bias"] += usual  # what the residual connection now lacks
