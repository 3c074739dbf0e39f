"""What kind of thing a query asks for."""

import re
from dataclasses import dataclass
from typing import Literal

from app.text.language import is_english
from app.text.words import terms

# `explanation` and `yes_or_no` are answered by a sentence; the others by a few words in one.
Wanted = Literal["date", "quantity", "person", "place", "thing", "yes_or_no", "explanation"]

_AUXILIARY = "is|are|was|were|do|does|did|can|could|should|will|would|has|have|had|must"
_MEASURES = (
    "population|number|percent(?:age)?|price|cost|height|length|width|depth|weight|size|area|volume|distance"
    "|speed|temperature|ratio|rate|age|amount|capacity|salary|revenue"
)
_FORMS: list[tuple[Wanted, str]] = [
    ("quantity", r"\bhow (?:many|much|long|old|tall|high|far|big|large|deep|wide|heavy|fast|often)\b"),
    ("explanation", r"^(?:why|how|explain|describe|compare|define|summari[sz]e|list|tell me about)\b"),
    ("explanation", r"^what (?:happen|cause|do(?:es)? .* (?:do|mean)\W*$|are the )|\bdifferences?\b| vs\b"),
    ("yes_or_no", rf"^(?:{_AUXILIARY})(?:n['’]t)?\b(?!.*\b(?:or|who|what|when|where|which)\b)"),
    ("date", r"^(?:since |until )?when\b|\b(?:what|which) (?:year|date|day|month|century|decade)\b"),
    ("date", r"^(?:what \w+ )?(?:the )?(?:\w+ )?date of\b|\b(?:release|birth|opening) date\b"),
    ("thing", r"\b(?:called|known as)(?: an?| the)?\W*$"),
    ("quantity", rf"^(?:what(?:['’]s| is| was| are| were)? )?(?:the )?(?:\w+ )?(?:{_MEASURES})\b"),
    (
        "explanation",
        r"^(?:what|who)(?:['’]s| is| are| was| were) (?!the )(?:an? )?(?:\S+ ){0,2}\S+(?<!ed)(?<!ed\?)$",
    ),
    ("person", r"^(?:\w+ )?(?:who|whom|whose)\b"),
    ("place", r"^where\b"),
    ("thing", r"\b(?:what|which|who|when|where)\b|\?$"),
]
_ASKING = re.compile(
    rf"""(?ix)\b(?P<word>who(?:m|se)?|when|where|(?P<picks>what|which|how\ \w+))\b
        (?(picks)(?P<noun>(?:\ (?!(?:{_AUXILIARY}|\w+ed)\b)\w+){{0,3}}))
        (?:\ (?P<verb>{_AUXILIARY})\b)?"""
)
_ENDS_OPEN = re.compile(
    r"(?i)(?:ed|\b(?:born|built|made|held|known|written|for|from|by|about|of|in|on|to|as))$"
)
_TIMELY = re.compile(
    r"(?i)\b(?:latest|newest|current(?:ly)?|today|now|recent(?:ly)?|this (?:week|month|year))\b"
)


@dataclass(frozen=True)
class Question:
    text: str
    wanted: Wanted
    terms: frozenset[str]
    english: bool

    @property
    def wants_a_value(self) -> bool:
        return self.wanted not in ("yes_or_no", "explanation")

    @property
    def timely(self) -> bool:
        return bool(_TIMELY.search(self.text))

    @property
    def as_asked(self) -> str:
        """The reader knows only real questions, and people type "capital of peru"."""
        text = self.text.rstrip("?") + "?"
        if re.search(r"(?i)\b(?:what|which|who|whom|whose|when|where|how|or)\b", text):
            return text
        if re.search(rf"(?i)\b(?:{_AUXILIARY}|called|the)\?$", text):
            return text[:-1] + " what?"
        return f"What is {text}"

    def answered_with(self, answer: str) -> str:
        """The question as a statement, roughly: the entailment judge forgives the grammar."""
        asked = self.as_asked.rstrip("?")
        asking = _ASKING.search(asked)
        if asking is None:
            return f"{asked}: {answer}."
        before, after = asked[: asking.start()], asked[asking.end() :]
        word = asking["word"].lower()
        if word in ("when", "where") and not re.match(r"(?i)(?:in|on|at|during|from|since|near)\b", answer):
            answer = f"in {answer}"
        if (
            word in ("how many", "how much")
            and asking["noun"]
            and not set(terms(asking["noun"])) & set(terms(answer))
        ):
            answer += asking["noun"]
        if not asking["verb"] or (word == "who" and asking["verb"].lower() in ("has", "had")):
            return f"{before}{answer}{after}."
        needs_verb = re.fullmatch("is|are|was|were", asking["verb"].lower()) and not _ENDS_OPEN.search(after)
        return f"{before}{after.strip()} {asking['verb'] + ' ' if needs_verb else ''}{answer}."


def read_question(query: str) -> Question:
    text = " ".join(query.replace("\ufeff", "").split())
    opening = text[:500].casefold()
    wanted = next((wanted for wanted, form in _FORMS if re.search(form, opening)), "explanation")
    return Question(text, wanted, frozenset(terms(text)), is_english(text))
