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
    (
        "explanation",
        r"^what (?:happen|cause|do(?:es)? .* (?:do|mean)\W*$|are the )|\bdifferences?\b| (?:vs|versus)\b",
    ),
    ("yes_or_no", rf"^(?:{_AUXILIARY})(?:n['’]t)?\b(?!.*\b(?:or|who|what|when|where|which)\b)"),
    ("date", r"^(?:since |until )?when\b|\b(?:what|which) (?:year|date|day|month|century|decade)\b"),
    ("date", r"^(?:what \w+ )?(?:the )?(?:\w+ )?date of\b|\b(?:release|birth|opening) date\b"),
    ("thing", r"\b(?:called|known as)(?: an?| the)?\W*$"),
    ("quantity", rf"^(?:what(?:['’]s| is| was| are| were)? )?(?:the )?(?:\w+ )?(?:{_MEASURES})\b"),
    (
        "explanation",
        r"^(?:what|who)(?:['’]s| is| are| was| were) (?!the )(?:an? )?(?:\S+ ){0,2}\S+(?<!ed)(?<!ed\?)$",
    ),
    ("quantity", rf"^(?!.*\b(?:wh[a-z]+|how)\b).* (?:{_MEASURES})\W*$"),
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
_STEPS = re.compile(r"(?i)how (?:to|(?:do|can|should) (?:i|you|we|one))\b")
_LISTS = re.compile(
    r"(?i)^(?:(?:what|which) (?:\w+ ){0,2}(?:are|were)|which \w+s|list|name)\b"
    r"|^what (?:\w+ ){0,2}(?:do|should) (?:i|you|we)\b"
)
_COMPARISON = re.compile(
    r"(?i)(?:\bbetween|^compare) (.+) (?:and|with|to) (.+)|(.+) (?:vs\.?|versus|compared? (?:to|with)) (.+)"
)
_NEXT_PART = re.compile(r"(?i)(?:\? (?:and )?|,? and )(?=(?:who|what|when|where|which|why|how) \w+ \w)")
_MOST_PARTS = 3
_PRONOUN = re.compile(r"\b(?:it|he|she|they|(?P<owner>its|his|their))\b")
_SUBJECT = re.compile(r"(?<= )(?:the )?[A-Z][\w'’-]*(?: [A-Z0-9][\w'’-]*)*")
_LONGEST = 500  # characters of a query whose form is read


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
    def wants_steps(self) -> bool:
        return bool(_STEPS.match(self.text))

    @property
    def wants_a_list(self) -> bool:
        """Steps, a command or several things. Keywords may well ask for those too."""
        keywords = self.wanted == "explanation" and not _ASKING.search(self.text[:_LONGEST])
        asks = self.wanted in ("explanation", "thing") and bool(_LISTS.match(self.text))
        return (self.wants_steps or keywords or asks) and not self.compared

    @property
    def compared(self) -> list[frozenset[str]]:
        """For each side of a comparison, the words that only it has."""
        found = _COMPARISON.search(self.text[:_LONGEST]) if self.wanted == "explanation" else None
        if found is None:
            return []
        first, second = (frozenset(terms(side)) for side in found.groups() if side)
        return [first - second, second - first]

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
    opening = text[:_LONGEST].casefold()
    wanted: Wanted = next((wanted for wanted, form in _FORMS if re.search(form, opening)), "explanation")
    return Question(text, wanted, frozenset(terms(text)), is_english(text))


def parts_of(question: Question) -> list[Question]:
    """The questions that a query holds, with the first one's subject in place of a later "it"."""
    first, *later = _NEXT_PART.split(question.text)
    if not (0 < len(later) < _MOST_PARTS and len(first.split()) > 2 and _ASKING.match(first)):
        return [question]
    names = _SUBJECT.findall(first)
    subject = names[-1] if names else _ASKING.sub("", first, count=1).strip()

    def named(pronoun: re.Match[str]) -> str:
        return f"{subject}'s" if pronoun["owner"] else subject

    texts = [first, *(_PRONOUN.sub(named, part, count=1) for part in later)]
    return [read_question(f"{text[0].upper()}{text[1:].rstrip('?')}?") for text in texts]
