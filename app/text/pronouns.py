"""Whether a sentence leans on the one before it."""

import re

_REFERENCE = re.compile(
    r"""\b(?:he|she|they|him|her|them|his|its|their|this|these|those|there(?!\s(?:is|are|was|were)\b)|then
        | the\s(?:same|latter|former)|it(?!\s(?:is|was)\s\w+\s(?:that|to)\b))\b
        | ^(?:that|such|both|the\s(?-i:[a-z]))""",
    re.VERBOSE | re.IGNORECASE,
)
_PRONOUN = re.compile(r"(?:He|She|They|His|Her|Its|Their|It(?! (?:is|was) \w+ (?:that|to)\b))\b")


def refers_back(sentence: str) -> bool:
    """By a pronoun anywhere in it, or by an opening such as "The bridge"."""
    return bool(_REFERENCE.search(sentence))


def opens_with_pronoun(sentence: str) -> bool:
    return bool(_PRONOUN.match(sentence))
