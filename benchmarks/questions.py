"""Reads questions.jsonl, and decides whether a text holds an answer."""

import json
from pathlib import Path

from app.answers.schemas import AnswerRequest
from app.text.words import words

CREDIT = "QACC (Liu et al. 2025, crowd workers; CC BY-SA 3.0) and RAMDocs (Wang et al. 2025; MIT)"


def read_questions(data: Path):
    return [json.loads(line) for line in (data / "questions.jsonl").read_text().split("\n") if line]


def request_of(row):
    return AnswerRequest.model_validate({"query": row["question"], "sources": row["sources"]})


def holds(text, answers):
    """Whether one of the answers stands in the text, apart from case, punctuation and articles."""
    return any(_plain(answer) in _plain(text) for answer in answers if _plain(answer).strip())


def _plain(text):
    return " " + " ".join(word for word in words(text) if word not in ("a", "an", "the"))
