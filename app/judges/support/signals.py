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
    closeness: float
    word_order: float
    missing_figure: float
    missing_names: float
    entailment: float
    entailment_odds: float  # tells a long claim's 0.1 from an unrelated one's 0.001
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
    inferences = judges.entailment([(premise.text, premise.claim.text) for premise in premises])
    return [
        Signals(
            coverage=premise.coverage,
            closeness=premise.closeness,
            word_order=_word_order(premise),
            missing_figure=float(bool(premise.missing_figures)),
            missing_names=math.log1p(len(premise.missing_name_terms)),
            entailment=inference.entailment,
            entailment_odds=math.log((inference.entailment + 0.001) / (1.001 - inference.entailment)),
            contradiction=inference.contradiction,
        )
        for premise, inference in zip(premises, inferences, strict=True)
    ]


def _word_order(premise: Premise) -> float:
    """The share of the claim's neighbouring terms that are neighbours in the source as well."""
    pairs = premise.claim.term_pairs
    apart = pairs.difference(*(wording.term_pairs for wording in premise.wordings))
    return 1 - len(apart) / len(pairs) if pairs else 0.0
