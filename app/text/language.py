"""The language of a text."""

import py3langid
import regex

_SAMPLE_CHARACTERS = 2_000
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LATIN = regex.compile(r"\p{Latin}")
# The identifier also knows many small languages, which a table of names often resembles.
_CODES = """ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv nl no pl pt ro ru sk sl
    sr sv sw ta te th tr uk ur vi zh"""
_LANGUAGES = frozenset(_CODES.split())
_MARGIN = 14.0  # in log odds: a few words often look a little more like some other language
_MARGIN_PER_WORD = 0.5


def language_of(text: str, expected: str = "en") -> str:
    """An ISO 639 code, `expected` in doubt. Names are left aside, for they are foreign in any language."""
    words = _WORD.findall(text[:_SAMPLE_CHARACTERS])
    letters = "".join(words)
    latin = letters.isascii() or len(_LATIN.findall(letters)) >= len(letters) / 2
    common = list(dict.fromkeys(word for word in words if (word.islower() if latin else not word.isascii())))
    if latin and len(common) < 2:
        return expected
    odds = {code: value for code, value in py3langid.rank(" ".join(common)) if code in _LANGUAGES}
    best = str(max(odds, key=odds.__getitem__))
    margin = max(_MARGIN, _MARGIN_PER_WORD * len(common)) if latin else 0
    return best if odds[best] - odds[expected] > margin else expected


def is_english(text: str) -> bool:
    return language_of(text) == "en"
