"""What a review sentence does: praise, complain, ask for a change, or none of these."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from app.judges.aspects import verdicts
from app.judges.encoder import Floats
from app.judges.wording import BLAME, NEGATION, PRAISE, any_of, clauses, plain, sentiment

Role = Literal["strength", "weakness", "suggestion", "note"]
ROLES: tuple[Role, ...] = ("strength", "weakness", "suggestion", "note")

_COMMANDS = """
    add address adopt allow avoid back break cache change check choose cite clarify clean combine compare
    condense consider convert correct cover create cut decrease define delete describe disable discuss do
    document don't drop elaborate eliminate emphasi[sz]e enable encrypt enforce ensure expand explain extend
    extract fix forbid get give go handle hash highlight implement improve include increase indicate insert
    introduce justify keep label leave lengthen let let's limit link list log lower make mark measure
    mention merge migrate move never omit optimi[sz]e outline pick prefer preserve protect provide put
    quantify raise reconsider reduce refactor release remove rename reorder reorgani[sz]e rephrase replace
    report require restrict restructure retain retry return revise reword rework rewrite run sanitize say
    separate set shorten show simplify specify spell split state stay stop store strengthen summari[sz]e
    support swap switch take test tighten tone trim try turn update use validate verify wrap write
"""
_COMMAND = re.compile(
    r"\W*(?:(?:also|and|but|so|then|first|second|finally|lastly|maybe|perhaps|just|instead|always),? )?"
    rf"(?:{'|'.join(_COMMANDS.split())})\b(?! (?:of|is|are|was|were|has|have|looks?|seems?)\b)"
    r"(?!,| \w+ (?:is|are|was|were)\b)"
)
_DUTY = any_of(r"should\w*, must, ought, needs?, needed, ha(?:s|ve) to be, (?:is|are) required")
_WISH = any_of(
    r"please, consider, (?:i|we)(?: \w+)? (?:suggest|recommend|encourage|urge|propose|advise), i'd, worth",
    r"would (?:\w+ )?(?:like|love|prefer|appreciate), how about, what about, important to, improvement would",
    r"(?:would|could|might|may) (?:\w+ ){0,4}(?:help\w*|useful|nice|good|better|benefit\w*|interesting|want)",
)
_CUES = (
    _DUTY,
    _WISH,
    any_of("would, could, might, maybe, perhaps"),
    re.compile(r"\?|^\W*(?:is|are|was|were|does|did|could|can|why|how) (?:it|the|this|there|they|you|we)\b"),
    any_of(
        r"(?:authors?|paper|manuscript|article|study|work|document|draft|proposal|report|they|al\.?)"
        r" (?:\w+ ){0,2}"
        r"(?:present|describe|propose|report|stud(?:y|ie)|show|introduce|investigate|examine|cover|outline|argue)(?:s|d|ed)?"
    ),
    any_of(
        r"thanks?, thank you, dear, hi, hello, regards, sincerely, cheers, apolog\w+, hope, look forward",
        r"comments, as follows, following, below",
    ),
    re.compile(r":\W*$"),
    re.compile(r"^\W*(?:see|cf)\b|^(?:\w+ ){0,3}\w+$"),
    any_of("however, but, although, unfortunately, only, merely"),
    PRAISE,
    BLAME,
    NEGATION,
)


def is_command(text: str) -> bool:
    return bool(_COMMAND.match(plain(text)))


def is_request(text: str) -> bool:
    """By its wording alone."""
    return is_command(text) or any(cue.search(plain(text)) for cue in (_DUTY, _WISH))


def role_features(texts: Sequence[str], vectors: Floats) -> Floats:
    wording = np.array([_wording(text) for text in texts], dtype=np.float32)
    return np.hstack([wording, vectors])


def _wording(text: str) -> list[bool]:
    unquoted = plain(text)
    signs = [sign for clause in clauses(text) if (sign := sentiment(clause))]
    judged = verdicts(text).values()
    return [
        *(bool(cue.search(unquoted)) for cue in _CUES),
        is_command(text),
        is_request(text) or "?" in unquoted,
        is_command(unquoted.partition(", ")[2]) or is_command(unquoted.partition("; ")[2]),
        signs[:1] == [1],
        bool(signs) and min(signs) == 1,
        signs[-1:] == [-1],
        1 in judged,
        -1 in judged,
        len(unquoted.strip()) < len(text) / 4,  # little but a quotation
    ]
