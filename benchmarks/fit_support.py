"""Fits the support judge's weights: python -m benchmarks.fit_support DATA_FOLDER"""

import json
import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from app.answers.verify import Verifier
from app.judges.panel import Judges
from app.judges.support import signals as signals_module
from app.judges.support.objections import objections
from app.judges.support.search import Claim, Search
from app.judges.support.signals import Signals, Weights, measure
from app.run import Run
from app.settings import Settings
from app.sources.collect import collect
from app.sources.schemas import SourceInput
from benchmarks.support_data import Row, plain_rows, public_rows

FACTORS = ("coverage", "closeness", "missing_figure", "missing_names", "brevity", "trusted_odds")
# ExpertQA's labels are noisy.
ORIGIN_WEIGHTS = {"wice": 1.0, "plain": 0.5, "expertqa": 0.2}
# Below the 5% that is aimed at, because new rows lose a little more than those that set the threshold.
MOST_LOST = 0.03


class Example(NamedTuple):
    row: Row
    signals: Signals
    objection: str | None


def examples(rows, run):
    premises = []
    for row in rows:
        sources = collect([SourceInput(text=row.source)], settings=run.settings, warn=run.warn).sources
        premises.append(Search(Verifier(sources, run).corpus).premises(Claim(row.claim)).get(0))
    readable = [(row, premise) for row, premise in zip(rows, premises, strict=True) if premise]
    measured = measure([premise for _, premise in readable], run.judges)
    return [
        Example(row, signals, next((each.verdict for each in objections(premise, signals, run.judges)), None))
        for (row, premise), signals in zip(readable, measured, strict=True)
    ]


def fit(examples):
    # A short claim that an exact check has settled would only teach the score to distrust good paraphrases.
    taught = [
        each for each in examples if each.row.origin != "plain" or each.objection in (None, "uncertain")
    ]
    table = np.array([[getattr(each.signals, name) for name in FACTORS] for each in taught])
    spread = table.std(axis=0)
    model = LogisticRegression(C=0.3, max_iter=1000).fit(
        table / spread,
        [each.row.supported for each in taught],
        sample_weight=[ORIGIN_WEIGHTS[each.row.origin] for each in taught],
    )
    factors = dict(zip(FACTORS, (model.coef_[0] / spread).round(3).tolist(), strict=True))
    weights = Weights(round(float(model.intercept_[0]), 3), factors, supported_from=0.5, unsupported_below=0)
    true = [each for each in examples if each.row.supported and each.row.origin == "wice"]
    scores = [weights.score(each.signals) if each.objection in (None, "uncertain") else 0 for each in true]
    return weights._replace(unsupported_below=round(float(np.quantile(scores, MOST_LOST)), 3))


def main(folder):
    settings = Settings()
    weights = fit(examples(public_rows(folder) + plain_rows(), Run(settings, Judges(settings))))
    text = json.dumps(weights._asdict(), indent=2) + "\n"
    Path(signals_module.__file__).with_name("weights.json").write_text(text)
    print(text)


if __name__ == "__main__":
    main(sys.argv[1])
