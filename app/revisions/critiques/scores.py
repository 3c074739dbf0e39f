"""Scores as critics write them."""

import re
from typing import NamedTuple

_SPELT = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_DIGITS = r"[-+]?\d{1,6}+(?:[.,]\d{1,6}+)?+"
_NUMBER = rf"(?:{_DIGITS}|(?:{'|'.join(_SPELT)})\b)"
_OUT_OF = r"(?: stars?| points)?[\s*]{0,3}(?:/|out of|of)[\s*]{0,3}"
# A bare number that runs on into words is no score: "2 issues remain", "4 stars".
_LEADING = re.compile(rf"(?i)({_NUMBER}){_OUT_OF}({_NUMBER})|({_DIGITS})(?:\s?%| points|(?! ?\w))")
_FRACTION = re.compile(
    rf"(?i)(?<![\w/.,-])({_NUMBER}){_OUT_OF}(100|20|10|5|ten|five)(?:\.0)?(?![\w/%]|[.,]\d)"
    r"(?: stars| points)?"
)
# "3/10 tests fail" and "4 out of 5 of them" count things.
_COUNTED = re.compile(r" (?:of|people|(?!(?:as|is|was|this|unless|thanks|seems|feels|needs)\b)[a-z]+s)\b")
_NAMED = re.compile(
    r"\b(?i:(?:score|rating)(?: is| of| would be)?:?|(?:give|rate|score) (?:it|this)(?: an?)?)"
    r" (\d\d|100)%?(?=[.,;!]?(?: [A-Z]|$)|[.,;!]\s)"
)
_STARS = re.compile(r"[★⭐]\ufe0f?(?:[★⭐]\ufe0f?){0,9}☆{0,9}")


class Score(NamedTuple):
    value: float  # out of 100
    start: int
    end: int


def _number(written: str) -> float:
    return _SPELT.index(written.lower()) if written.isalpha() else float(written.replace(",", "."))


def leading_score(text: str) -> tuple[float | None, str]:
    """The score that opens `text`, out of 100 (`8/10` is 80), and the words after it."""
    text = text.strip()
    found = _LEADING.match(text)
    if not found or (scale := _number(found[2] or "100")) <= 0:
        return None, text
    return round(_number(found[1] or found[3]) * 100 / scale, 2), bare(text[found.end() :])


def scores_in(text: str, *, in_prose: bool = False) -> list[Score]:
    """Each score that carries its own scale or name, such as `7/10`, `four out of five` or `★★★☆☆`."""
    found = [
        Score(round(100 * _number(each[1]) / _number(each[2]), 2), *each.span())
        for each in _FRACTION.finditer(text)
        if not (in_prose and _COUNTED.match(text, each.end()))
    ]
    found = found or [Score(float(each[1]), *each.span()) for each in _NAMED.finditer(text)]
    for stars in _STARS.finditer(text):
        drawn = stars[0].replace("\ufe0f", "")
        if len(drawn) > 1 and not found:
            found.append(Score(100 * len(drawn.rstrip("☆")) / max(5, len(drawn)), *stars.span()))
    return [score for score in found if 0 <= score.value <= 100]


def bare(words: str) -> str:
    """The words beside a score, without the punctuation that set it off."""
    return re.sub(r"\(\s*\)", "", words).strip(" \t.,:;-–—()*!|")
