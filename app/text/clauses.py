"""The parts of a sentence between its commas and conjunctions."""

import re

_BOUNDARY = re.compile(
    r"""[;:()—]|[,.!?](?!\w)|\s[-–]\s
      | \b(?:but|and|because|although|though|while|whereas|which|who|when|until|unless|so|if)\b""",
    re.VERBOSE,
)


def clauses(sentence: str) -> list[str]:
    return [clause.strip() for clause in _BOUNDARY.split(sentence) if clause.strip()]


def first_clause(text: str) -> str:
    return _BOUNDARY.split(text, maxsplit=1)[0]
