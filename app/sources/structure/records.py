"""Reads a text that is JSON, or JSON Lines, as fields that keep their names and their place."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from app.sources.cleaning.characters import visible
from app.sources.structure.tables import WORDED, as_words
from app.text.sentences import Span, sentence_spans

_TOKEN = re.compile(r'(?P<string>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*:)?|[{}\[\]]|[-+.\w]+')
_ESCAPE = re.compile(r"(?:\\u[0-9a-fA-F]{4})+|\\[^u]")
_WORDS = {"true": "yes", "false": "no", "null": "unknown"}
_LONGEST_LABEL = 60
_LONGEST_VALUE = 200  # a longer string is prose, and is read sentence by sentence


class Field(NamedTuple):
    span: Span
    labels: tuple[str, ...]  # the path to it, with what names each record on the way
    text: str
    value: str
    record: int  # where the object that holds it begins


@dataclass
class _Container:
    start: int
    name: str
    is_array: bool
    names: list[str] = field(
        default_factory=list
    )  # what names it: a code, if it has one, and its first words
    named: bool = False
    items: list[tuple[Span, str]] = field(default_factory=list)  # an array's scalars


def is_json(text: str) -> bool:
    if not text.startswith(("{", "[")):
        return False
    try:
        json.loads("[" + re.sub(r"(?m)(?<=[}\]])\s*\n(?=[{\[])", ",", text) + "]")
    except (ValueError, RecursionError):
        return False
    return True


def fields(text: str) -> Iterator[Field]:
    path: list[_Container] = []
    key: re.Match[str] | None = None
    for token in _TOKEN.finditer(text):
        if token["colon"]:
            key = token
            continue
        name = as_words(_decoded(key["string"][1:-1])) if key else ""
        start, key = (key or token).start(), None
        if token[0] in "{[":
            path.append(_Container(start, name, token[0] == "["))
        elif token[0] in "}]":
            yield from _listed(path.pop(), token, path)
        elif path:
            yield from _scalar(token, start, name, path)


def _scalar(token: re.Match[str], start: int, name: str, path: list[_Container]) -> Iterator[Field]:
    parent, labels = path[-1], _labels(path)
    raw = token[0][1:-1] if token["string"] else _WORDS.get(token[0], token[0])
    if len(raw) > _LONGEST_VALUE:
        for span in sentence_spans(raw.replace("\\n", " \n")):
            words, place = _decoded(span.of(raw)), token.start() + 1
            yield Field(Span(place + span.start, place + span.end), (*labels, name), words, words, place)
    elif parent.is_array:
        parent.items.append((Span(*token.span()), _decoded(raw)))
    else:
        value = _decoded(raw)
        yield Field(Span(start, token.end()), labels, f"{name}: {value}", value, parent.start)
        if not parent.named and token["string"] and value[:1].isalpha() and len(value) <= _LONGEST_LABEL:
            parent.named = bool(WORDED.search(value))
            parent.names += [f"{name}: {value}"] if parent.named or not parent.names else []


def _listed(closed: _Container, end: re.Match[str], path: list[_Container]) -> Iterator[Field]:
    """A short array of scalars is one field."""
    record = path[-1].start if path else 0
    if closed.is_array and end.end() - closed.start <= _LONGEST_VALUE:
        if closed.items or not end.string[closed.start : end.start()].rpartition("[")[2].strip():
            value = ", ".join(item for _, item in closed.items) or "none"
            yield Field(
                Span(closed.start, end.end()), _labels(path), f"{closed.name}: {value}", value, record
            )
    else:
        for span, item in closed.items:
            yield Field(span, (*_labels(path), closed.name), item, item, span.start)


def _labels(path: list[_Container]) -> tuple[str, ...]:
    return tuple(label for each in path[-8:] for label in (each.name, *each.names) if label)


def _decoded(raw: str) -> str:
    text = _ESCAPE.sub(lambda escape: str(json.loads(f'"{escape[0]}"')), raw)
    return " ".join((text if text == raw else visible(text)).split())
