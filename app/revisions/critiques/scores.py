"""Scores as critics write them."""

import re

_NUMBER = r"[-+]?\d{1,6}(?:[.,]\d{1,6})?"
_SCORE = re.compile(rf"({_NUMBER})\s*(?:%|(?:/|out\s+of|of)\s*({_NUMBER}))?", re.IGNORECASE)


def leading_score(text: str) -> tuple[float | None, str]:
    """The score that opens `text`, out of 100 (`8/10` is 80), and the words after it."""
    text = text.strip()
    found = _SCORE.match(text)
    if not found:
        return None, text
    points, scale = (float(number.replace(",", ".")) for number in (found[1], found[2] or "100"))
    if scale <= 0:
        return None, text
    return round(points * 100 / scale, 2), text[found.end() :].strip(" \t.,:;-–—()")
