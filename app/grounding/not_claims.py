"""Tells the sentences that assert nothing about the subject: greetings, offers, "I could not find that"."""

from collections.abc import Sequence

import numpy as np

from app.errors import StartupError
from app.grounding.checker import ClaimText
from app.grounding.heads import relu, sigmoid, weights_named
from app.grounding.hypotheses import hypotheses
from app.judges.encoder import Encoder, Floats, Head
from app.judges.panel import Judges, Role

_MAX_TOKENS = 64
# The middle layer still knows the form of a sentence; the last knows mostly its topic.
_STATES = Head(
    "form",
    ("layer2", "layer4", "states"),
    lambda _, layers: np.hstack(
        [pooled for states in layers for pooled in (states.mean(0), states[1:4].mean(0))]
    ),
)


def sentence_states(texts: Sequence[str], encoder: Encoder) -> Floats:
    return np.stack(encoder.run([encoder.tokenize([text], _MAX_TOKENS) for text in texts], _STATES))


def assert_nothing(statements: Sequence[ClaimText], judges: Judges) -> list[bool]:
    """False in doubt, and where the judge that the classifier was fitted to is not at hand."""
    by_role: dict[Role, dict[int, str]] = {"similarity": {}, "multilingual_similarity": {}}
    for place, statement in enumerate(statements):
        if len(sentences := hypotheses(statement, "")) == 1:
            by_role["similarity" if sentences[0].language == "en" else "multilingual_similarity"][place] = (
                sentences[0].text
            )
    empty = [False] * len(statements)
    for role, texts in by_role.items():
        if not texts or not judges.is_default(role):
            continue
        try:
            states = sentence_states(list(texts.values()), judges.encoder(role))
        except StartupError:  # the checker warns of it
            continue
        weights = weights_named(role)
        chances = sigmoid(weights.linear("output", relu(weights.linear("hidden", states))))[:, 0]
        for place, chance in zip(texts, chances, strict=True):
            empty[place] = bool(chance >= weights["threshold"][0])
    return empty
