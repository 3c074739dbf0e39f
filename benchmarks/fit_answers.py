"""Fits app/answers/answer_weights.json: python -m benchmarks.fit_answers DATA"""

import json
import sys
from pathlib import Path

from sklearn.linear_model import LogisticRegression

from app.answers.candidates import find_candidates
from app.answers.question import read_question
from app.answers.ranking import rank
from app.judges.panel import Judges
from app.settings import Settings
from app.sources.collect import collect
from app.sources.passages import passages
from benchmarks.questions import holds, read_questions, request_of


def examples(row, judges):
    """The features of each candidate, and whether it gives an answer that the labellers found."""
    request = request_of(row)
    question = read_question(request.query)
    sources = collect(request.sources, settings=Settings(), warn=lambda *_: None).sources
    ranked = rank(question, [passage for source in sources for passage in passages(source)], judges)
    answers = row["answers"] + [candidate["answer"] for candidate in row["candidates"]]
    return [
        (
            found.features,
            holds(found.answer.text, answers) or any(holds(one, [found.answer.text]) for one in answers),
        )
        for found in find_candidates(question, ranked, judges)
        if found.features
    ]


def fit(labelled):
    names = list(labelled[0][0])
    model = LogisticRegression(C=3, max_iter=1000)
    model.fit(
        [[features[name] for name in names] for features, _ in labelled], [label for _, label in labelled]
    )
    weights = {"bias": model.intercept_[0], **dict(zip(names, model.coef_[0], strict=True))}
    return {name: round(float(weight), 3) for name, weight in weights.items()}


def main(data):
    judges = Judges(Settings())
    weights = fit([example for row in read_questions(data) for example in examples(row, judges)])
    target = Path(__file__).parent.parent / "app/answers/answer_weights.json"
    target.write_text(json.dumps(weights, indent=2) + "\n")
    print(weights)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
