"""What is measured of a premise, and the fitted weights that turn it into one score."""

import json
import math
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from app.judges.panel import Judges
from app.judges.support.premise import Premise


class Signals(NamedTuple):
    coverage: float
    missing_terms: float
    missing_figures: float
    missing_names: float
    entailment: float
    contradiction: float


class Weights(NamedTuple):
    bias: float
    factors: dict[str, float]
    supported_from: float
    unsupported_below: float

    @classmethod
    def fitted(cls) -> "Weights":
        return cls(**json.loads(files(__package__).joinpath("weights.json").read_bytes()))

    def score(self, signals: Signals) -> float:
        odds = self.bias + sum(factor * getattr(signals, name) for name, factor in self.factors.items())
        return 1 / (1 + math.exp(-odds))


def measure(premises: Sequence[Premise], judges: Judges) -> list[Signals]:
    pairs = [(premise.text(premise.chosen), premise.claim.text) for premise in premises]
    return [
        Signals(
            coverage=premise.coverage,
            missing_terms=math.log1p(len(premise.claim.terms - premise.terms)),
            missing_figures=min(2, len(premise.missing_figures)),
            missing_names=min(2, len(premise.missing_names)),
            entailment=inference.entailment,
            contradiction=inference.contradiction,
        )
        for premise, inference in zip(premises, judges.entailment(pairs), strict=True)
    ]
