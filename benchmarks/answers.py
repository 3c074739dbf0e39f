"""Answers with no language model, on the rows set aside: python -m benchmarks.answers DATA"""

import asyncio
import sys
from pathlib import Path
from statistics import mean

from app.answers.pipeline import answer
from app.judges.panel import Judges
from app.run import Run
from app.settings import Settings
from benchmarks.questions import CREDIT, holds, read_questions, request_of, work_questions
from harness.contract import broken_promises


def answered(rows, judges):
    """Each row with its result."""
    for row in rows:
        result = asyncio.run(answer(request_of(row), Run(Settings(), judges)))
        yield row, result.model_dump(mode="json")


def is_right(row, result):
    return holds(result["formatted_text"], row["answers"])


def is_right_and_short(row, result):
    return is_right(row, result) and length(row, result) <= 65


def opens_right(row, result):
    """An answer that gives two sides holds the right one more often than it leads with it."""
    return bool(result["claims"]) and holds(result["claims"][0]["text"], row["answers"])


def abstains(_, result):
    return not result["answered"]


def disagrees(_, result):
    return bool(result["disagreements"])


def length(_, result):
    return len("".join(segment["text"] for segment in result["segments"]).split())


WITH_ANSWER = ("answerable", "conflict", "ambiguous")
FIGURES = [
    ("Holds the right answer", WITH_ANSWER, is_right),
    ("  in at most 65 words", WITH_ANSWER, is_right_and_short),
    ("  where the sources give just one", ("answerable",), is_right),
    ("  its first claim does", WITH_ANSWER, opens_right),
    ("Words in an answer", WITH_ANSWER, length),
    ("Abstains when there is no answer", ("unanswerable",), abstains),
    ("Abstains when there is one", WITH_ANSWER, abstains),
    ("Disagreement found", ("conflict",), disagrees),
    ("Disagreement raised falsely", ("answerable",), disagrees),
    ("Disagreement shown between namesakes", ("ambiguous",), disagrees),
]


def report(outcomes):
    outcomes = [(row | {"origin": row["origin"].replace("-ablated", "")}, each) for row, each in outcomes]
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
    data = Path(sys.argv[1])
    aside = [row for row in (*work_questions(data), *read_questions(data)) if row["aside"]]
    report(list(answered(aside, Judges(Settings()))))
