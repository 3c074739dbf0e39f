"""Checks what a model wrote, sentence by sentence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from app.answers.finding import Finding, Quote
from app.answers.survey import Survey
from app.answers.verify import Statement
from app.answers.writing.cleaning import LINK_REMOVED, Cleaner, as_markdown
from app.answers.writing.evidence import Evidence
from app.answers.writing.mentions import Mentions
from app.answers.writing.replies import WrittenClaim
from app.sources.planted import gives_orders
from app.sources.source import Passage, Source
from app.text.language import is_english
from app.text.sentences import sentences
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
        self._mentions = Mentions()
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
        texts = [as_markdown(sentence.text) for sentence in written]
        statements = [
            Statement(text, _sources(sentence.passages), sentence.quote, previous)
            for sentence, text, previous in zip(written, texts, ["", *texts], strict=False)
        ]
        return [self._held(*each) for each in zip(written, self._verifier.verify(statements), strict=True)]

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
        if finding.verdict == "unchecked":
            return self._held_unread(sentence, finding)
        return self._held_to_its_sources(sentence, finding)

    def _held_unread(self, sentence: Sentence, finding: Finding) -> Finding:
        if self._english and not is_english(sentence.text):
            return rejected(finding, "It is not in the language of the query.")
        if missing := self._mentions.missing_numbers(sentence.text, finding.cited):
            return rejected(finding, _unmentioned(missing))
        return replace(
            finding, quotes=tuple(Quote(one.source, one.start, one.end) for one in sentence.passages)
        )

    def _held_to_its_sources(self, sentence: Sentence, finding: Finding) -> Finding:
        text, doubtful = sentence.text, finding.verdict == "uncertain"
        # Where sources try to steer the model, its second opinion is worth nothing.
        if doubtful and (self._saw_orders or self._mentions.shares_only_names(text, finding.cited)):
            return rejected(finding, "The sources do not clearly say this.")
        quoted = {quote.source.id for quote in finding.quotes}
        cited = tuple(source for source in finding.cited if doubtful or source.id in quoted)
        figures = self._mentions.missing_figures(text, finding, cited)
        names = self._mentions.missing_names(text, cited, doubtful=doubtful)
        # One source may give the fact and another the full name: then the model was right to cite both.
        for source in _sources(sentence.passages):
            if names and source not in cited:
                still = self._mentions.missing_names(text, [*cited, source], doubtful=doubtful)
                if len(still) < len(names):
                    cited, names = (*cited, source), still
        return (
            rejected(finding, _unmentioned(figures + names))
            if figures or names
            else replace(finding, cited=cited)
        )


def rejected(finding: Finding, reason: str) -> Finding:
    return Finding(finding.text, "unsupported", reason=reason)


def _is_bare(text: str) -> bool:
    """A name or a figure alone claims nothing, so any source that mentions it would seem to support it."""
    parts = text.split()
    return len(parts) <= 3 and not any(part[0].islower() for part in parts)


def _unmentioned(missing: list[str]) -> str:
    return f"The cited sources do not mention {', '.join(f'“{words}”' for words in missing)}."


def _sources(passages: Sequence[Passage]) -> tuple[Source, ...]:
    return tuple(dict.fromkeys(passage.source for passage in passages))


def _finished(text: str) -> str:
    return text.rstrip(",; ") + "." if not _STOPS.search(text) and text[-1].isascii() else text
