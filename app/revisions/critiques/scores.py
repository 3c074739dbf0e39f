"""Scores as critics write them."""

import re

_NUMBER = r"[-+]?\d{1,6}+(?:[.,]\d{1,6}+)?+"
# A bare number that runs on into words is no score: "2 issues remain", "4 stars".
_SCORE = re.compile(
    rf"({_NUMBER})(?:\s?%|\s{{0,3}}(?:/|out of|of)\s{{0,3}}({_NUMBER})| points|(?! ?\w))", re.IGNORECASE
)
_STATED = re.compile(
    r"\W{0,4}(?:(?:my |overall,? |final )?(?:score|rating)\W{0,4}(?:is |of )?|overall\W{1,4}(?=\S{1,5} ?[/o])"
    r"|(?:overall,? )?I(?:'d|’d| would)? (?:give|rate|score) (?:it|this|the \w+|this \w+) (?:an? )?)",
    re.IGNORECASE,
)


def leading_score(text: str) -> tuple[float | None, str]:
    """The score that opens `text`, out of 100 (`8/10` is 80), and the words after it."""
    text = text.strip()
    found = _SCORE.match(text)
    if not found:
        return None, text
    points, scale = (float(number.replace(",", ".")) for number in (found[1], found[2] or "100"))
    if scale <= 0:
        return None, text
    return round(points * 100 / scale, 2), text[found.end() :].strip(" \t.,:;-–—()*!")


def stated_score(sentence: str) -> float | None:
    """The score of a sentence that does nothing but give one, such as "I would give it 7/10."."""
    opening = _STATED.match(sentence)
    score, rest = leading_score(sentence[opening.end() :]) if opening else (None, "")
    return score if score is not None and 0 <= score <= 100 and rest in ("", "overall") else None
