"""Whether the judges, which know only English, can read a text."""

import re
import unicodedata

import py3langid

_SAMPLE_CHARACTERS = 2_000
_WORD = re.compile(r"[^\W\d_]+")
# Common in English, and no common word of another language in the Latin script.
_ENGLISH_WORDS = """
    the and that with from were has have been which this are its his they their would not it by she who
"""
_ENGLISH = frozenset(_ENGLISH_WORDS.split())
_MARGIN = 14.0  # in log odds: a few words often look a little more like some other language


def is_english(text: str) -> bool:
    """True in doubt. Names are left aside, for they are foreign in any language."""
    words = _WORD.findall(text[:_SAMPLE_CHARACTERS])
    if sum(word.lower() in _ENGLISH for word in words) >= max(1, len(words) / 12):
        return True
    letters = "".join(words)
    if not letters.isascii():
        latin = sum(unicodedata.name(letter, "").startswith("LATIN") for letter in letters)
        if latin < len(letters) / 2:
            return False
    common = [word for word in words if word.islower()]
    if len(common) < 2:
        return True
    odds = dict(py3langid.rank(" ".join(common)))
    return bool(max(odds.values()) - odds["en"] < _MARGIN)
