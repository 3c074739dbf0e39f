"""Which words of a sentence are denied, or reported without being asserted."""

import re
from typing import NamedTuple

from app.text.clauses import first_clause
from app.text.lemmas import lemma
from app.text.words import terms

_NEGATION = re.compile(
    r"""\b(?:not(?!\s(?:only|just|merely|least|until)\b)|never|cannot|neither|nor|none|nobody|nothing|nowhere
        | no(?!\.|,|-|\s?\d|\s(?:doubt|matter|(?:more|less|fewer|later)\sthan)\b)(?:\s(?:longer|one)\b)?
        | \w{2,6}n['’]t(?!\s(?:only|just|until)\b)|without
        | (?:fail(?:s|ed|ing|ure)?|refus(?:es?|ed|ing)|declin(?:es|ed)|unable|yet)\sto)\b""",
    re.VERBOSE | re.IGNORECASE,
)
_ASIDE = re.compile(r"^, [^,]{1,30},")  # "not, however, safe"
_DOUBT = re.compile(
    r"""\b(?:
        (?: myths?|misconceptions?|hoax|rumou?rs?|legend|fallacy|lie|false|untrue|not\strue|unlikely
          | doubt(?:s|ed|ful)?|den(?:y|ies|ied)|disputed?|allege[ds]?|speculat\w+
          | no\s(?:\w+\s)?(?:evidence|proof|sign|indication)(?:\s\w+){0,2}
          | (?:false|debunked|unfounded|baseless|mistaken|discredited)\s\w+
          | (?:once|long|falsely|wrongly|mistakenly|incorrectly|erroneously)
            \s(?:\w+ed|thought|said|claims?|believes?|thinks?)
        )(?:\s(?:is|was|has\sit))?\sthat\b
      | (?:myth|false|misconception|rumou?r|fiction)(?:\s\#?\d+)?\s?:
      | (?P<open>whether|allegedly|supposedly|^if
          | (?:critics|opponents|s[ck]eptics|some|many|people)\s(?:claim|believe|think|assume))\b
    )""",
    re.VERBOSE | re.IGNORECASE,
)
_DISMISSAL = re.compile(
    r"""\b(?:is|was|are|were|has\sbeen|have\sbeen|proved)\s(?:\w+\s){0,2}?
        (?:myths?|misconceptions?|hoax|false|untrue|not\strue|debunked|disproved|disproven|refuted|unfounded)
        (?=\s?(?:[.,;!]|$))""",
    re.VERBOSE | re.IGNORECASE,
)


_FALSE_LABEL = re.compile(r"(?i)\W*(?:common )?(?:myths?|misconceptions?|false)[\W\d]*")
_TAKEN_BACK = re.compile(
    r"(?i)(?:but |however, )?"
    r"(?:(?:this|that|it)(?: is|['’]s) (?:\w+ ){0,2}?)?(?:myth|false|untrue|not true)[.!]?"
)
_IMPLIED = re.compile(
    r"""\b(?:ban(?:s|ned)?|prohibit\w*|forbid\w*|den(?:y|ies|ied)|lack\w*|absen\w+|free|closed
        | declin\w+|refus\w+|reject\w*|avoid\w*|prevent\w*
        | unlikely|rarely|hardly|neglect\w*|turned\sdown|instead|rather\sthan)\b""",
    re.VERBOSE | re.IGNORECASE,
)


class Negation(NamedTuple):
    start: int
    scope: tuple[str, ...]  # the terms that follow it in its clause


class Unasserted(NamedTuple):
    start: int
    end: int
    open_question: bool = False  # asked, supposed or someone's view, which leaves open that it is true
    negated: bool = False  # by words such as "no evidence that"


def negations(text: str) -> list[Negation]:
    found = []
    for cue in _NEGATION.finditer(text):
        if cue[0].istitle() and re.match(r" [A-Z]", text[cue.end() : cue.end() + 2]):
            continue  # part of a title, as in "Never Let Me Go"
        rest = _ASIDE.sub("", text[cue.end() : cue.end() + 200])
        scope = terms(first_clause(rest))
        found.append(Negation(cue.start(), tuple(map(lemma, scope))))
    return found


def implies_negation(text: str) -> bool:
    """Whether it has a word such as "banned", which someone else might put as "not allowed"."""
    return bool(_IMPLIED.search(text))


def unasserted(text: str) -> Unasserted | None:
    """The part that is only asked, supposed or reported as an error: the X of "It is a myth that X"."""
    if text.rstrip("\"'”’) ").endswith("?"):
        return Unasserted(0, len(text), open_question=True)
    doubt = _DOUBT.search(text)
    if doubt and not doubt["open"]:
        return Unasserted(doubt.end(), _end(text, doubt.end(), ";"), negated=bool(_NEGATION.match(doubt[0])))
    if dismissal := _DISMISSAL.search(text):
        return Unasserted(0, dismissal.start())
    return Unasserted(doubt.end(), _end(text, doubt.end(), ";,"), open_question=True) if doubt else None


def _end(text: str, start: int, marks: str) -> int:
    found = re.compile(rf"[{marks}]|\bbut\b").search(text, start)
    return found.start() if found else len(text)


def labels_as_false(heading: str, following: str) -> bool:
    """Whether a sentence stands under "Myth:", or before "That is not true."."""
    return bool(_FALSE_LABEL.fullmatch(heading) or _TAKEN_BACK.fullmatch(following))
