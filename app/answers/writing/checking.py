"""Checks what a model wrote, sentence by sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answers.survey import Survey
from app.answers.writing.cleaning import LINK_REMOVED, Cleaner, as_markdown
from app.answers.writing.evidence import Evidence
from app.answers.writing.replies import WrittenClaim
from app.grounding.checker import Finding, Quote, Statement
from app.sources.planted import gives_orders
from app.sources.source import Passage, Source
from app.text.language import is_english
from app.text.sentences import Span, sentences
from app.text.words import words

_LONGEST_SENTENCE = 2_000
_MOST_CITED = 5  # so that the judges can read them all
_STOPS = re.compile(r"""[.!?…:。！？؟।]["'”’»」)]*$""")


@dataclass(frozen=True)
class Sentence:
    text: str  # cleaned, but not yet escaped
    passages: tuple[Passage, ...] = ()  # those that the model cited
    quote: str = ""
    dispute: str = ""
    new_paragraph: bool = False


class Checker:
    """Making it blocks, as does every method."""

    def __init__(self, survey: Survey, evidence: Evidence) -> None:
        self.cleaner = Cleaner(survey.passages)
        self._evidence = evidence
        self._verifier = survey.verifier
        self._saw_orders = any(gives_orders(source.text) for source in survey.sources)
        self._english = is_english(survey.query)

    def split(self, claim: WrittenClaim) -> list[Sentence]:
        """A true sentence must not carry a false one through the check."""
        passages = tuple(self._evidence.cited_by(claim)[:_MOST_CITED])
        about = self.cleaner.clean(claim.dispute)
        texts = [text for text in sentences(self.cleaner.clean(claim.text)) if words(text)]
        return [
            Sentence(_finished(text), passages, claim.quote, about, claim.new_paragraph and not place)
            for place, text in enumerate(texts)
        ]

    def check(self, written: Sequence[Sentence]) -> list[Finding]:
        findings = self._verifier.verify(statements_of(written))
        return [self._held(*each) for each in zip(written, findings, strict=True)]

    def _held(self, sentence: Sentence, finding: Finding) -> Finding:
        """The rules that a model's sentence must keep, whatever the judges think of it."""
        if finding.failed:
            return replace(finding, cited=())
        if LINK_REMOVED in sentence.text:
            return rejected(finding, "It gives an address that is in no source.")
        if gives_orders(sentence.text) or sentence.text.endswith(("?", "？")):
            return rejected(finding, "It is not a statement.")
        if self._english and _is_bare(sentence.text):
            return rejected(finding, "It is not a whole sentence.")
        if len(sentence.text) > _LONGEST_SENTENCE:
            return rejected(finding, "It is too long to check.")
        if not finding.cited:
            return rejected(finding, "It cites no passage that says this.")
        if self._english and not is_english(sentence.text):
            return rejected(finding, "It is not in the language of the query.")
        # Where sources try to steer the model, its second opinion is worth nothing.
        if finding.verdict == "uncertain" and self._saw_orders:
            return replace(finding, verdict="unsupported", cited=(), quotes=(), closest=finding.quotes)
        if finding.verdict == "unchecked":
            return replace(
                finding, quotes=tuple(Quote(one.source, one.start, one.end) for one in sentence.passages)
            )
        quoted = {quote.source.id for quote in finding.quotes}
        doubtful = finding.verdict == "uncertain"
        return replace(finding, cited=tuple(one for one in finding.cited if doubtful or one.id in quoted))


def statements_of(written: Sequence[Sentence]) -> list[Statement]:
    texts = [as_markdown(sentence.text) for sentence in written]
    return [
        Statement(texts[place], _sources(sentence.passages), tuple(texts[:place][::-1][:3]))
        for place, sentence in enumerate(written)
    ]


def rejected(finding: Finding, reason: str) -> Finding:
    whole, closest = Span(0, len(finding.text)), finding.quotes or finding.closest
    return Finding(
        finding.text, "unsupported", reason=reason, spans=finding.spans or (whole,), closest=closest
    )


def _is_bare(text: str) -> bool:
    """A name or a figure alone claims nothing, so any source that mentions it would seem to support it."""
    parts = text.split()
    return len(parts) <= 3 and not any(part[0].islower() for part in parts)


def _sources(passages: Sequence[Passage]) -> tuple[Source, ...]:
    return tuple(dict.fromkeys(passage.source for passage in passages))


def _finished(text: str) -> str:
    return text.rstrip(",; ") + "." if not _STOPS.search(text) and text[-1].isascii() else text
