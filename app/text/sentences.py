"""Sentences, as offsets into the text that they came from."""

from typing import NamedTuple

import sentencex


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]


def trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start += len(piece) - len(piece.lstrip())
    return Span(start, start + len(piece.strip()))


def sentence_spans(text: str) -> list[Span]:
    """A blank line ends a sentence; a single line break does not."""
    boundaries = sentencex.get_sentence_boundaries("en", text)
    spans = (trimmed(text, found["start_index"], found["end_index"]) for found in boundaries)
    return [span for span in spans if span.start < span.end]


def sentences(text: str) -> list[str]:
    return [span.of(text) for span in sentence_spans(text)]
