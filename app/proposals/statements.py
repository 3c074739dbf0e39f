"""The sentences of a proposal."""

from typing import Any, NamedTuple

from app.proposals.documents import strings_in
from app.text.sentences import sentences
from app.wire import json_pointer


class Statement(NamedTuple):
    pointer: str
    text: str
    previous: str


def statements_in(proposal: Any) -> list[Statement]:
    found = []
    for path, text in strings_in(proposal):
        parts = [part for line in text.splitlines() for part in sentences(line)] if " " in text else [text]
        found += [Statement(json_pointer(*path), *pair) for pair in zip(parts, ["", *parts], strict=False)]
    return found
