"""The passages that may answer a question, each with the chance that it does."""

import json
import math
import re
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files

from app.answers.question import Question
from app.answers.ranking import Ranked, Window, has_header, is_bare_reply, search_terms
from app.answers.short_answers import ShortAnswer, short_answer
from app.judges.panel import Judges
from app.judges.reader import Reading
from app.sources.source import Passage
from app.text.negation import negations, unasserted
from app.text.values import Date, Name, values

_READ_WINDOWS = 12
_HOPELESS = -7.0  # a relevance below which reading is wasted
_FEWEST_WORDS = 4
_DEFINES = re.compile(r"(?P<subject>.{1,80}?) (?:is|are|was|were|means|refers? to) ")
_MID_ARGUMENT = re.compile(
    r"(?:[A-Z]\w*:|(?:Yes|No|But|And|So|However|Also|Thus|For example|Based on|We|I)\b)"
)
_ANNOUNCES = re.compile(
    r"(?i)\b(?:this|our) (?:article|tutorial|guide|(?:blog )?post|lesson)\b|\byou(?:['’]ll| will) learn\b"
    r"|^(?:read on|keep reading|(?:learn|find out|discover) (?:how|what|why|about|more))\b"
)
_NEARBY = 0.5  # below this in both strength and coverage, a passage only shares the query's subject
_SKIMMED_WINDOWS = 5
# What relevance alone is worth. With no date, figure or name, it is too little to open an answer.
_UNREAD_THING, _UNREAD_VALUE = 0.33, 0.23


@dataclass(frozen=True)
class Candidate:
    passage: Passage
    strength: float
    answer: ShortAnswer | None = None
    features: dict[str, float] | None = None  # what `strength` was weighed from
    surroundings: str = ""  # the text in which the answer was read

    @property
    def directness(self) -> float:
        """How squarely this passage answers, whatever the others say."""
        if self.features is None:
            return self.strength
        return sigmoid(4 * self.features["reading"] + 2.5 * self.features["relevance"] - 7)

    @property
    def is_aside(self) -> bool:
        """The reader found something in it, but by itself it has nothing to do with the query."""
        return self.features is not None and self.features["relevance_alone"] * 10 < _HOPELESS

    @property
    def voice(self) -> str:
        return self.passage.source.speaker


def find_candidates(question: Question, ranked: list[Ranked], judges: Judges) -> list[Candidate]:
    """The strongest first."""
    ranked = _without_other_rows(ranked)
    if not question.english:
        found = _by_words(question, ranked[:_READ_WINDOWS])
    else:
        best = [entry for entry in ranked[:_READ_WINDOWS] if entry.relevance > _HOPELESS]
        found = (
            _by_relevance(question, best, judges)
            if not question.wants_a_value
            else _by_both(question, best, judges)
        )
    strongest: dict[Passage, Candidate] = {}
    for candidate in sorted(found, key=lambda candidate: -candidate.strength):
        strongest.setdefault(candidate.passage, candidate)
    return list(strongest.values())


def _without_other_rows(ranked: list[Ranked]) -> list[Ranked]:
    """Of one table, only the rows that hold most of the query can answer it."""

    def table(entry: Ranked) -> tuple[str, str] | None:
        first = entry.window.passages[0]
        return (first.source.id, first.context) if has_header(first) else None

    fullest = {table(entry): entry.coverage for entry in sorted(ranked, key=lambda entry: entry.coverage)}
    return [
        entry for entry in ranked if not table(entry) or math.isclose(entry.coverage, fullest[table(entry)])
    ]


def is_question(passage: Passage) -> bool:
    return passage.text.rstrip("\"'”’)").endswith(("?", "？"))


def _can_answer(passage: Passage) -> bool:
    return not is_question(passage) and not passage.code and not passage.text.endswith(":")


def sigmoid(logit: float) -> float:
    return 1 / (1 + math.exp(-logit))


def _by_both(question: Question, ranked: list[Ranked], judges: Judges) -> list[Candidate]:
    read = _by_reading(question, ranked, judges)
    # "What does the report advise?" has no short answer, and its wording does not show that.
    share = _UNREAD_THING if question.wanted == "thing" else _UNREAD_VALUE
    strong = {candidate.passage for candidate in read if candidate.strength > share}
    relevant = (
        one for one in _by_relevance(question, ranked[:_SKIMMED_WINDOWS], judges) if one.passage not in strong
    )

    def worth(one: Candidate) -> float:
        return _UNREAD_THING if not strong and _states_a_date(question, one.passage.text) else share

    return read + [replace(one, strength=one.strength * worth(one)) for one in relevant]


def _states_a_date(question: Question, text: str) -> bool:
    """The reader can miss one in a sentence that shares no word with the query."""
    if question.wanted != "date" or unasserted(text) or negations(text):
        return False
    return any(isinstance(value, Date) for value in short_answer(question, text, 0, len(text)).values)


def _by_reading(question: Question, ranked: list[Ranked], judges: Judges) -> list[Candidate]:
    readings = judges.read(question.as_asked, [entry.window.text for entry in ranked])
    located = [
        (entry, reading, *found)
        for entry, reading in zip(ranked, readings, strict=True)
        if (found := _locate(question, entry.window, reading))
    ]
    alone = judges.relevance([(question.text, _with_its_question(passage)) for _, _, passage, _ in located])
    candidates = [
        Candidate(
            passage,
            0.0,
            answer,
            {
                "reading": reading.score / 10,
                "relevance": entry.relevance / 10,
                "relevance_alone": relevance / 10,
                "wrong_kind": float(not answer.is_what(question)),
                "echo": float(not answer.terms),
            },
            entry.window.text,
        )
        for (entry, reading, passage, answer), relevance in zip(located, alone, strict=True)
    ]
    return [_weighed(candidate, candidates) for candidate in candidates]


def _locate(question: Question, window: Window, reading: Reading) -> tuple[Passage, ShortAnswer] | None:
    """The passage that holds the words which were read."""
    shift = window.passages[0].start - len(window.heading)
    if reading.start < len(window.heading):
        # Read in the title or the sentence before: the answer is what "he" or "it" stands for.
        passage = next((passage for passage in window.passages if _can_answer(passage)), None)
        answer = short_answer(question, window.heading, reading.start, reading.end)
        return (passage, answer) if passage else None
    start, end = reading.start + shift, reading.end + shift
    passage = max(window.passages, key=lambda passage: min(end, passage.end) - max(start, passage.start))
    doubted = unasserted(passage.text)
    if _replies_to_another(question, passage):
        return None
    if not _can_answer(passage) or (doubted and doubted.start <= start - passage.start < doubted.end):
        return None
    return passage, short_answer(question, passage.text, max(0, start - passage.start), end - passage.start)


def _with_its_question(passage: Passage) -> str:
    return f"{passage.context} {passage.text}" if is_bare_reply(passage) else passage.text


def _replies_to_another(question: Question, passage: Passage) -> bool:
    """Its own question names somebody or something that neither the query nor the page's title does."""
    if not is_bare_reply(passage) or question.terms.intersection(search_terms(passage.text)):
        return False
    known = question.terms.union(search_terms(passage.source.title or ""))
    named = (value for value in values(passage.context) if isinstance(value, Name) and not value.doubtful)
    return any(known.isdisjoint(search_terms(" ".join(name.words))) for name in named)


def _weighed(candidate: Candidate, everyone: list[Candidate]) -> Candidate:
    assert candidate.answer
    assert candidate.features
    seconders: dict[str, float] = {}
    for other in everyone:
        if other.answer and other.voice != candidate.voice and other.answer.agrees(candidate.answer):
            seconders[other.voice] = max(seconders.get(other.voice, 0), other.directness)
    features = candidate.features | {"seconded": math.log1p(sum(seconders.values()))}
    weights = answer_weights()
    logit = weights["bias"] + sum(weights[name] * value for name, value in features.items())
    return replace(candidate, strength=sigmoid(logit), features=features)


@cache
def answer_weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(files("app.answers").joinpath("answer_weights.json").read_bytes())
    return weights


def _by_relevance(question: Question, ranked: list[Ranked], judges: Judges) -> list[Candidate]:
    statements = [
        (entry, passage)
        for entry in ranked
        for passage in entry.window.passages
        if _says_something(question, passage)
    ]
    alone = judges.relevance([(question.text, passage.text) for _, passage in statements])
    found = [
        (entry, Candidate(passage, sigmoid((entry.relevance + relevance) / 6 + _form(question, passage))))
        for (entry, passage), relevance in zip(statements, alone, strict=True)
    ]
    answers = any(max(entry.coverage, one.strength) >= _NEARBY for entry, one in found)
    return [one for _, one in found] if answers or question.wants_a_value else []


def _form(question: Question, passage: Passage) -> float:
    """In logits: how much its wording makes a passage read as an answer."""
    defined = _DEFINES.match(passage.text)
    defines = bool(defined and question.terms and set(search_terms(defined["subject"])) == question.terms)
    return 1.0 * defines - 1.5 * passage.fragment - 0.7 * bool(_MID_ARGUMENT.match(passage.text))


def _by_words(question: Question, ranked: list[Ranked]) -> list[Candidate]:
    asked = set(search_terms(question.text))
    return [
        Candidate(passage, (entry.coverage + len(asked & set(search_terms(passage.text))) / len(asked)) / 2)
        for entry in ranked
        for passage in entry.window.passages
        if asked and _can_answer(passage)
    ]


def _says_something(question: Question, passage: Passage) -> bool:
    """A heading that repeats the query, or a promise to answer it, is highly relevant and no answer."""
    if not _can_answer(passage) or _ANNOUNCES.search(passage.text):
        return False
    if question.wanted == "yes_or_no" and not passage.fragment:
        return True
    new = set(search_terms(passage.text)) - question.terms
    return bool(new) and (not passage.fragment or len(re.findall(r"\w+", passage.text)) > _FEWEST_WORDS)
