"""Fits app/answers/extractive/weights.json: python -m benchmarks.fit_answers DATA"""

import json
import random
import sys
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from app.answers.context import read_query
from app.answers.extractive.quoting import quotation
from app.answers.extractive.ranking import rank
from app.answers.extractive.search import search
from app.grounding.index import Index
from app.judges.panel import Judges
from app.run import Run
from app.settings import Settings
from app.sources.collect import collect
from benchmarks.questions import holds, read_questions, request_of, work_questions

WEB_WEIGHT = 2.5  # there are far fewer of these rows
EXCERPTED = 0.4
GATES = {
    "english": {
        "on_subject": ("bias", "entailment", "relevance", "entailed"),
        "stated": ("bias", "least_denied", "seconded"),
    },
    "multilingual": {"on_subject": ("bias", "relevance_alone", "lead")},
}


def examples_of(row, judges):
    """The row with its ranking, and which of the candidates hold the answer. Then the same for excerpts.

    Callers also send a sentence or two. So some rows come again as a few units, with and without the answer.
    """
    run, query = Run(Settings(), judges), read_query(row["question"])
    sources = collect(request_of(row).sources, settings=run.settings, warn=run.warn).sources
    whole = run.local_checker(sources).index

    def example(row, index):
        ranking = rank(search(query, index, judges), index, judges)
        texts = [quotation(one.unit, query, index).text for one in ranking.candidates]
        return row, ranking, [holds(text, row["answers"]) for text in texts]

    yield (first := example(row, whole))
    _, ranking, right = first
    chance = random.Random(row["id"])
    if any(right) and chance.random() < EXCERPTED:
        answering = ranking.candidates[right.index(True)].place
        others = [one.place for one, is_right in zip(ranking.candidates, right, strict=True) if not is_right]
        others = chance.sample(others, min(len(others), chance.randint(1, 2)))
        for places, answers in ((others, []), ([answering, *others[1:]], row["answers"])):
            excerpt = row | {"answers": answers, "origin": "work-excerpt"}
            yield example(excerpt, Index(sources, [whole.units[place] for place in sorted(places)]))


def weight(row):
    return 1 if row["origin"].startswith("work") else WEB_WEIGHT


def fit_units(examples):
    """A softmax over each question's candidates, which puts its mass on any that holds the answer."""
    names = list(examples[0][1].candidates[0].features)
    lists = [
        (
            np.array([[one.features[name] for name in names] for one in ranking.candidates]),
            np.array(right),
            weight(row),
        )
        for row, ranking, right in examples
        if any(right)
    ]

    def loss(weights):
        odds = [(np.exp(features @ weights), right, times) for features, right, times in lists]
        return 1.5 * weights @ weights - sum(
            times * np.log(each @ right / each.sum()) for each, right, times in odds
        )

    return dict(zip(names, minimize(loss, np.zeros(len(names))).x.round(3).tolist(), strict=True))


def fit_gates(examples, gates):
    """Logistic gates whose product is the chance that the sources answer."""
    inputs = [
        np.array([[each.features[name] for name in names] for _, each, _ in examples])
        for names in gates.values()
    ]
    answerable = np.array([bool(row["answers"]) for row, _, _ in examples])
    # A web question with no answer is rarer still.
    times = np.array([weight(row) if row["answers"] else weight(row) ** 2 for row, _, _ in examples])
    ends = np.cumsum([len(names) for names in gates.values()])
    penalty = np.array([0.02 if name == "bias" else 0.3 for names in gates.values() for name in names])

    def loss(weights):
        chance = np.prod(
            [expit(x @ w) for x, w in zip(inputs, np.split(weights, ends[:-1]), strict=True)], axis=0
        )
        return penalty @ weights**2 - times @ np.log(np.where(answerable, chance, 1 - chance) + 1e-9)

    found = iter(minimize(loss, np.zeros(ends[-1])).x.round(3).tolist())
    return {gate: {name: next(found) for name in names} for gate, names in gates.items()}


def fit(examples):
    weights = {}
    for model, gates in GATES.items():
        own = [
            each
            for each in examples
            if each[1].candidates and ("reading" in each[1].features) == (model == "english")
        ]
        weights[model] = {"unit": fit_units(own), **fit_gates(own, gates)}
    target = Path(__file__).parent.parent / "app/answers/extractive/weights.json"
    target.write_text(json.dumps(weights, indent=2) + "\n")


if __name__ == "__main__":
    data, judges = Path(sys.argv[1]), Judges(Settings())
    rows = [row for row in (*read_questions(data), *work_questions(data)) if not row["aside"]]
    fit([each for row in rows for each in examples_of(row, judges)])
