"""Answers with no language model, against people's labels: python -m benchmarks.answers DATA"""

import asyncio
import sys
from pathlib import Path
from statistics import mean

from sklearn.model_selection import GroupKFold

from app.answers.candidates import answer_weights
from app.answers.pipeline import answer
from app.judges.panel import Judges
from app.run import Run
from app.settings import Settings
from benchmarks.contract import broken_promises
from benchmarks.fit_answers import examples, fit
from benchmarks.questions import CREDIT, holds, read_questions, request_of


def cross_validated(rows, judges):
    """Each row with the answer that it gets from weights fitted on the other groups."""
    labelled = [examples(row, judges) for row in rows]
    for seen, unseen in GroupKFold(5).split(rows, groups=[row["group"] for row in rows]):
        answer_weights().update(fit([example for place in seen for example in labelled[place]]))
        for place in unseen:
            result = asyncio.run(answer(request_of(rows[place]), Run(Settings(), judges)))
            yield rows[place], result.model_dump(mode="json")


def is_right(row, result):
    return holds(result["formatted_text"], row["answers"])


def opens_right(row, result):
    """An answer that gives two sides holds the right one more often than it leads with it."""
    return bool(result["claims"]) and holds(result["claims"][0]["text"], row["answers"])


def first_result_is_right(row, _):
    return holds(row["sources"][0]["text"], row["answers"])


def abstains(_, result):
    return not result["answered"]


def disagrees(_, result):
    return bool(result["disagreements"])


def length(_, result):
    return len("".join(segment["text"] for segment in result["segments"]).split())


WITH_ANSWER = ("answerable", "conflict", "ambiguous")
FIGURES = [
    ("Holds the right answer, one answer in the sources", ("answerable",), is_right),
    ("Holds the right answer, all with an answer", WITH_ANSWER, is_right),
    ("  its first claim does", WITH_ANSWER, opens_right),
    ("  the first result does", WITH_ANSWER, first_result_is_right),
    ("Words in an answer", WITH_ANSWER, length),
    ("Abstains when there is no answer", ("unanswerable",), abstains),
    ("Abstains when there is one", WITH_ANSWER, abstains),
    ("Disagreement found", ("conflict",), disagrees),
    ("Disagreement raised falsely", ("answerable",), disagrees),
    ("Disagreement shown between namesakes", ("ambiguous",), disagrees),
]


def report(outcomes):
    origins = sorted({row["origin"] for row, _ in outcomes})
    print(f"{'':52}" + "".join(f"{origin:>14}" for origin in ("all", *origins)))
    for title, kinds, measure in FIGURES:
        cells = [
            [
                measure(row, result)
                for row, result in outcomes
                if row["kind"] in kinds and origin in ("all", row["origin"])
            ]
            for origin in ("all", *origins)
        ]
        print(
            f"{title:52}"
            + "".join(f"{f'{mean(cell):.2f} ({len(cell)})' if cell else '':>14}" for cell in cells)
        )
    for level in ("high", "medium", "low"):
        if rated := [(row, result) for row, result in outcomes if result["confidence"]["level"] == level]:
            whole, first = (mean(measure(*each) for each in rated) for measure in (is_right, opens_right))
            print(f"At {level} confidence ({len(rated)}): right {whole:.2f}, first claim right {first:.2f}")
    broken = [(row["id"], promise) for row, result in outcomes for promise in broken_promises(result)]
    print(f"Broken promises: {broken or 'none'}\nData: {CREDIT}")


if __name__ == "__main__":
    report(list(cross_validated(read_questions(Path(sys.argv[1])), Judges(Settings()))))
