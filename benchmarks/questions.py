"""Reads the labelled questions, and decides whether a text holds an answer."""

import json
import tomllib
import zlib
from pathlib import Path

from app.answers.schemas import AnswerRequest
from app.text.words import words

CREDIT = "QACC (Liu et al. 2025, crowd workers; CC BY-SA 3.0) and RAMDocs (Wang et al. 2025; MIT)"


def read_questions(data: Path):
    return [row | {"aside": _is_aside(row["group"])} for row in _lines(data / "questions.jsonl")]


def work_questions(data: Path):
    """Questions over work documents, model-written and model-labelled, in the shape of `read_questions`."""
    documents = [each | {"aside": _is_aside(each["id"])} for each in _lines(data / "workplace.jsonl")]
    for path in sorted((Path(__file__).parent / "checker/documents").glob("*.toml")):
        found = tomllib.loads(path.read_text(encoding="utf-8"))["documents"]
        documents += [each | {"aside": path.name.startswith("aside")} for each in found]
    return [
        {
            "id": f"{document['id']} {place}",
            "group": document["id"],
            "origin": "work" if document["language"] == "en" else "work-other",
            "aside": document["aside"],
            "kind": "answerable" if question["answers"] else "unanswerable",
            "question": question["query"],
            "answers": question["answers"],
            "sources": document["sources"],
        }
        for document in documents
        for place, question in enumerate(document.get("questions", ()))
    ]


def _lines(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def _is_aside(group):
    return zlib.crc32(group.encode()) % 3 == 0


def request_of(row):
    return AnswerRequest.model_validate({"query": row["question"], "sources": row["sources"]})


def holds(text, answers):
    """Whether one of the answers stands in the text, apart from case, punctuation and articles."""
    return any(_plain(answer) in _plain(text) for answer in answers if _plain(answer).strip())


def _plain(text):
    return " " + " ".join(word for word in words(text) if word not in ("a", "an", "the"))
