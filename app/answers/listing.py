"""Steps, lists and commands: answers that no single sentence holds."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from textwrap import dedent

from app.answers.candidates import is_question, sigmoid
from app.answers.draft import Draft
from app.answers.question import Question
from app.answers.quoting import literal
from app.grounding.checker import Finding, Quote
from app.judges.panel import Judges
from app.sources.source import Passage
from app.text.escape import one_line
from app.text.words import terms

_ASKED_WORDS = 0.75  # the share of the query's words that a list and its headings must hold
_FILLER = frozenset(terms("list name main common best way steps need"))
_LEAD_IN_REACH = 3  # passages
_JUDGED = 8
_MOST_WORDS = 120


@dataclass(frozen=True)
class _Listing:
    lead_in: Passage
    before: list[Passage]
    entries: list[list[Passage]]  # each an item or a block of code

    def subject(self, question: Question) -> str:
        """A bare "Follow these steps:" leaves it to the sentences before to say what for."""
        return " ".join(one.text for one in self.before) if question.wants_steps else self.lead_in.text

    def opening(self, question: Question) -> str:
        title = (self.lead_in.source.title or "")[:120]
        items = " ".join(entry[0].text for entry in self.entries)
        return f"{title}. {self.subject(question)[-300:]} {items[:300]}"


def listed_answer(question: Question, passages: Sequence[Passage], judges: Judges) -> Draft | None:
    """`passages` stand in the order of their sources."""
    if not (question.wants_a_list and question.english):
        return None
    fitting = [listing for listing in _listings(passages) if _fits(question, listing)]
    fitting.sort(key=lambda listing: -len(question.terms.intersection(terms(listing.lead_in.text))))
    del fitting[_JUDGED:]
    logits = judges.relevance([(question.text, listing.opening(question)) for listing in fitting])
    if not fitting or max(logits) < 0:
        return None
    best = fitting[logits.index(max(logits))]
    return Draft(_pieces(best), agreeing=(best.lead_in.source,), certainty=sigmoid(max(logits) / 3))


def _listings(passages: Sequence[Passage]) -> Iterator[_Listing]:
    before: list[Passage] = []
    for (_, listed), run in groupby(passages, lambda one: (one.source.id, one.entry is not None)):
        group = list(run)
        if not listed:
            before = group[-_LEAD_IN_REACH:]
            continue
        before = [one for one in before if one.source.id == group[0].source.id]
        # A heading that asks "How…?" leads in too. Under other questions stand the choices of a quiz.
        lead_ins = [one for one in before if one.text == group[0].context or _asks_how(one)]
        if lead_ins:
            since = before if lead_ins[-1].text.endswith(":") else before[before.index(lead_ins[-1]) :]
            entries = [list(entry) for _, entry in groupby(group, lambda one: one.entry)]
            yield _Listing(lead_ins[-1], since, entries)


def _asks_how(passage: Passage) -> bool:
    return is_question(passage) and passage.text.startswith(("How to ", "How do ", "How can "))


def _fits(question: Question, listing: _Listing) -> bool:
    if any(is_question(entry[0]) and not entry[0].code for entry in listing.entries):
        return False  # a quiz, or a table of contents
    first = listing.entries[0]
    if not (question.wants_steps and _length(first) <= _MOST_WORDS if first[0].code else listing.entries[1:]):
        return False
    asked = question.terms - _FILLER
    held = asked.intersection(terms(listing.opening(question)))
    return len(held) >= _ASKED_WORDS * len(asked) and not asked.isdisjoint(terms(listing.subject(question)))


def _length(entry: list[Passage]) -> int:
    return sum(len(one.text.split()) for one in entry)


def _pieces(listing: _Listing) -> list[str | Finding]:
    entries = listing.entries
    if sum(map(_length, entries)) > _MOST_WORDS:
        entries = [entry if entry[0].code else entry[:1] for entry in entries]
    pieces: list[str | Finding] = [_claim([listing.lead_in])]
    words, gap = 0, "\n\n"
    for entry in entries:
        words += _length(entry)
        if words > _MOST_WORDS:
            return [*pieces, "\n\nThe rest is in the source."]
        if entry[0].code:
            pieces.append(f"\n\n{_fenced(entry)}")  # a marker after a fence would keep it from closing
        else:
            pieces += [gap + _bullet(entry[0]), _claim(entry)]
        gap = "\n\n" if entry[0].code else "\n"
    return pieces


def _claim(entry: list[Passage]) -> Finding:
    """Up to the first place where something was left out."""
    source = entry[0].source
    gaps = (one for one, after in pairwise(entry) if source.text[one.end : after.start].strip())
    quote = Quote(source, entry[0].start, next(gaps, entry[-1]).end)
    return Finding(literal(one_line(quote.text)), "supported", "quote", 1.0, (source,), (quote,))


def _bullet(item: Passage) -> str:
    number = re.search(r"(\d+)[.)]\s*$", item.source.text[max(0, item.start - 6) : item.start])
    return f"{number[1]}. " if number else "- "


def _fenced(entry: list[Passage]) -> str:
    text = entry[0].source.text
    code = dedent(text[text.rfind("\n", 0, entry[0].start) + 1 : entry[-1].end])
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}\n{code}\n{fence}"
