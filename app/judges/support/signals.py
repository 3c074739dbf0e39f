"""What is measured of a premise, and the fitted weights that turn it into one score."""

import json
import math
from collections.abc import Sequence
from importlib.resources import files
from typing import NamedTuple

from app.judges.panel import Entailment, Judges
from app.judges.support.premise import Premise


class Signals(NamedTuple):
    coverage: float
    closeness: float

    missing_figure: float
    missing_names: float
    brevity: float
    trusted_odds: float  # the model is right far more often on a short claim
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
    inferences = judges.entailment([(premise.text, premise.hypothesis) for premise in premises])
    return [_signals(*each) for each in zip(premises, inferences, strict=True)]


def _signals(premise: Premise, inference: Entailment) -> Signals:
    odds = math.log((inference.entailment + 0.001) / (1.001 - inference.entailment))
    brevity = 4 / max(4, len(premise.claim.terms))
    return Signals(
        coverage=premise.coverage,
        closeness=premise.closeness,
        missing_figure=float(bool(premise.missing_figures)),
        missing_names=math.log1p(len(premise.missing_name_terms)),
        brevity=brevity,
        trusted_odds=odds * brevity,
        entailment=inference.entailment,
        contradiction=inference.contradiction,
    )
