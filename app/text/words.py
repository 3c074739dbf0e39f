"""The words that carry a text's meaning."""

import re
import unicodedata
from functools import lru_cache

import Stemmer

_WORD = re.compile(r"[^\W_]+")

_FUNCTION_WORDS = """
    a about after all also am an and any are as at be been before being both but by can could d did do does
    each for from had has have he her here him his how i if in into is it its just ll m may me might more
    most much my of on only or other our over re s same shall she should so some such t than that the their
    them then there these they this those through to too up us ve very was we were what when where which
    while who whom whose why will with would you your
"""
STOP_WORDS = frozenset(_FUNCTION_WORDS.split())


def words(text: str) -> list[str]:
    """In lower case and without accents."""
    folded = text.casefold()
    if not folded.isascii():
        folded = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", folded))
    return _WORD.findall(folded)


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    # A stemmer must not be shared between threads.
    return str(Stemmer.Stemmer("english", 0).stemWord(word))


def terms(text: str) -> list[str]:
    """The stems of all but the stop words. Negations are kept."""
    return [stem(word) for word in words(text) if word not in STOP_WORDS]
