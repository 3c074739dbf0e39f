"""What kind of thing a query asks for."""

import re
from dataclasses import dataclass
from typing import Literal

from app.text.language import is_english
from app.text.values import Date, Name, Quantity, values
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
    ("quantity", rf"^(?:what(?:['’]s| is| was| are| were)? )?(?:the )?(?:\w+ )?(?:{_MEASURES})\b"),
    ("explanation", r"^(?:what|who)(?:['’]s| is| are| was| were) (?!the )(?:\S+ ){0,2}\S+(?<!ed)(?<!ed\?)$"),
    ("person", r"^(?:\w+ )?(?:who|whom|whose)\b"),
    ("place", r"^where\b"),
    ("thing", r"\b(?:what|which|who|when|where)\b|\?$"),
]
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

    def fit(self, answer: str) -> float:
        """1 when the answer is the kind of thing asked for, -1 when it is not, 0 when there is no telling."""
        kinds = {type(value) for value in values(answer)}
        match self.wanted:
            case "date":
                return 1 if Date in kinds else 0 if Quantity in kinds else -1
            case "quantity":
                return 1 if Quantity in kinds else 0 if Date in kinds else -1
            case "person" | "place":
                return 1 if Name in kinds else -1
        return 0


def read_question(query: str) -> Question:
    text = " ".join(query.replace("\ufeff", "").split())
    opening = text[:500].casefold()
    wanted = next((wanted for wanted, form in _FORMS if re.search(form, opening)), "explanation")
    return Question(text, wanted, frozenset(terms(text)), is_english(text))
