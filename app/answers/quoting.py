"""Makes a passage fit to stand in an answer, without changing a word of it."""

import re
from dataclasses import dataclass, replace

from app.answers.candidates import Candidate
from app.answers.ranking import is_table_row, leans_on_context
from app.grounding.checker import Quote
from app.sources.source import Passage
from app.text.escape import escape_markdown, one_line
from app.text.negation import negations, unasserted

_LONGEST_FRAGMENT = 36  # words
_LONGEST_CONTEXT = 40
_INLINE_CODE = re.compile(r"((?<![`\\])`[^`]+`(?!`))")
_ELLIPSES = ("...", "…")


@dataclass(frozen=True)
class Quotation:
    text: str  # CommonMark
    quote: Quote
    stands_alone: bool  # false when nothing says who "he" or "it" is
    whole: bool  # one or two whole sentences, as opposed to a fragment
    sentences: tuple["Quotation", ...] = ()  # when it is made of two whole ones

    @property
    def length(self) -> int:
        return len(self.text.split())


def quotation(candidate: Candidate) -> Quotation:
    passage = candidate.passage
    answer = candidate.answer.text if candidate.answer else ""
    quote = _shortened(passage, answer)
    leans = leans_on_context(quote.text) or answer not in passage.text
    is_row = is_table_row(passage)
    if not leans and not is_row:
        return _written(quote, whole=not passage.fragment)
    before = _sentence_before(passage)
    if before and not is_row and quote.start == passage.start and answer in before.text + " " + quote.text:
        whole = not passage.fragment and before.text[0].isupper() and before.text[-1] in ".!"
        both = _written(Quote(passage.source, before.start, quote.end), whole=whole)
        apart = (_written(before, whole=True), _written(quote, whole=True))
        return replace(both, sentences=apart if whole else ())
    labels = (passage.context, passage.source.title) if is_row else (passage.source.title, passage.context)
    usable = [label for label in labels if label and not leans_on_context(label)]
    label = next((label for label in usable if answer in label), usable[0] if usable else "")
    return _written(quote, whole=False, label=label, stands_alone=bool(label) or not leans)


def _written(quote: Quote, *, whole: bool, label: str = "", stands_alone: bool = True) -> Quotation:
    words = one_line(quote.text)
    if not whole:
        text = quote.source.text
        opens = "…" if words[0].islower() else ""
        cut = text[quote.end : quote.end + 4].lstrip().startswith(_ELLIPSES) or _runs_on(quote)
        closes = "…" if cut and words[-1] not in '.!?"”' else ""
        words = f"“{opens}{words}{closes}”"
    if label:
        words = f"{one_line(label).rstrip('.:')}: {words}"
    return Quotation(literal(words), quote, stands_alone, whole)


def _runs_on(quote: Quote) -> bool:
    return bool(re.match(r" [^\W_]", quote.source.text[quote.end : quote.end + 2]))


def literal(words: str) -> str:
    """Inline code stays code; everything else is escaped."""
    parts = _INLINE_CODE.split(words)
    return "".join(
        part if place % 2 else escape_markdown(part, starts_line=not place)
        for place, part in enumerate(parts)
    )


def _sentence_before(passage: Passage) -> Quote | None:
    context, text = passage.context, passage.source.text
    start = text.rfind(context, max(0, passage.start - len(context) - 2), passage.start) if context else -1
    if start < 0 or "\n\n" in text[start : passage.start] or leans_on_context(context):
        return None
    return (
        Quote(passage.source, start, start + len(context))
        if len(context.split()) <= _LONGEST_CONTEXT
        else None
    )


def _shortened(passage: Passage, answer: str) -> Quote:
    """A run-on fragment is cut to the words around the answer, unless that could lose a denial."""
    text = passage.text
    words = list(re.finditer(r"\S+", text))
    if not passage.fragment or len(words) <= _LONGEST_FRAGMENT or negations(text) or unasserted(text):
        return Quote(passage.source, passage.start, passage.end)
    answer_ends = max(0, text.find(answer)) + len(answer)
    last = sum(word.start() < answer_ends for word in words) + _LONGEST_FRAGMENT // 3
    last = min(len(words), max(last, _LONGEST_FRAGMENT))
    kept = words[last - _LONGEST_FRAGMENT : last]
    return Quote(passage.source, passage.start + kept[0].start(), passage.start + kept[-1].end())
