"""Which words of a sentence are denied, or reported without being asserted."""

import re
from typing import NamedTuple

from app.text.sentences import Span
from app.text.words import terms

_NEGATION = re.compile(
    r"""\b(?:not(?!\s(?:only|just|merely|least|until)\b)|never|cannot|neither|nor|none|nobody|nothing|nowhere
        | no(?!\.|,|-|\s?\d|\s(?:doubt|matter|(?:more|less|fewer|later)\sthan)\b)(?:\s(?:longer|one)\b)?
        | \w{2,6}n['’]t(?!\s(?:only|just|until)\b)|without
        | (?:fail(?:s|ed|ing|ure)?|refus(?:es?|ed|ing)|declin(?:es|ed)|unable|yet)\sto)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[;:()—]|[,.!?](?!\w)|\s[-–]\s|\b(?:but|and|because|although|though|while|whereas|which|who|when|until|unless|so|if)\b"
)
_DOUBT = re.compile(
    r"""\b(?:(?:myths?|misconceptions?|hoax|rumou?rs?|legend|fallacy|lie|false|untrue|not\strue|unlikely|doubt(?:s|ed|ful)?
            | no\s(?:\w+\s)?(?:evidence|proof|sign|indication)(?:\s\w+){0,2}|den(?:y|ies|ied)|disputed?|allege[ds]?|speculat\w+
            | (?:false|debunked|unfounded|baseless|mistaken|discredited)\s\w+
            | (?:once|long|falsely|wrongly|mistakenly|incorrectly|erroneously)\s(?:\w+ed|thought|said|claims?|believes?|thinks?)
          )(?:\s(?:is|was|has\sit))?\sthat\b
        | (?:myth|false|misconception|rumou?r|fiction)(?:\s\#?\d+)?\s?:
        | whether\b|allegedly\b|supposedly\b|^if\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_DISMISSAL = re.compile(
    r"""\b(?:is|was|are|were|has\sbeen|have\sbeen|proved)\s(?:\w+\s){0,2}?
        (?:myths?|misconceptions?|hoax|false|untrue|not\strue|debunked|disproved|disproven|refuted|unfounded)
        (?=\s?(?:[.,;!]|$))""",
    re.VERBOSE | re.IGNORECASE,
)


class Negation(NamedTuple):
    start: int
    scope: tuple[str, ...]  # the terms that follow it in its clause


def negations(text: str) -> list[Negation]:
    found = []
    for cue in _NEGATION.finditer(text):
        if cue[0].istitle() and re.match(r" [A-Z]", text[cue.end() : cue.end() + 2]):
            continue  # part of a title, as in "Never Let Me Go"
        rest = text[cue.end() : cue.end() + 200]
        clauses = (terms(clause) for clause in _CLAUSE_END.split(rest))
        found.append(Negation(cue.start(), tuple(next((scope for scope in clauses if scope), ()))))
    return found


def unasserted(text: str) -> Span | None:
    """The part that is only asked, supposed or reported as an error: the X of "It is a myth that X"."""
    if text.rstrip("\"'”’) ").endswith("?"):
        return Span(0, len(text))
    if dismissal := _DISMISSAL.search(text):
        if not text[dismissal.end() :].strip(".! ") or not _DOUBT.search(text):
            return Span(0, dismissal.start())
    if doubt := _DOUBT.search(text):
        ending = r"[;,]" if doubt[0].lower() in ("if", "whether") else r";|\bbut\b"
        end = re.compile(ending).search(text, doubt.end())
        return Span(doubt.end(), end.start() if end else len(text))
    return None
