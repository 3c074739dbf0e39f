"""Checks statements against sources, and decides which sources each should cite."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from app.answers.finding import Finding, Quote
from app.answers.schemas import Basis
from app.judges.support.corpus import Corpus, Excerpt
from app.judges.support.judge import Claim, Ruling, judge
from app.run import Run
from app.sources.passages import passages
from app.sources.planted import without_orders
from app.sources.source import Passage, Source
from app.text.language import is_english
from app.text.plain import plain_text
from app.text.pronouns import refers_back

_ATTRIBUTION = re.compile(r"^(?:According to|As \w+ in) the sources?, ")
_FOOTNOTE = re.compile(r"\[\^\w{1,40}\]")  # its number is no figure


@dataclass(frozen=True)
class Statement:
    text: str  # as it stands in the CommonMark, without markers
    cited: tuple[Source, ...] = ()
    quote: str = ""  # what a model offered as evidence: a hint where to look, never proof
    previous: str = ""  # the sentence before it, which a pronoun may refer to


def verify(statements: Sequence[Statement], sources: Sequence[Source], run: Run) -> list[Finding]:
    return Verifier(sources, run).verify(statements)


class Verifier:
    """Indexes the sources once, for any number of calls. Both block."""

    def __init__(self, sources: Sequence[Source], run: Run) -> None:
        self._run = run
        self._documents = {source.id: document for document, source in enumerate(sources)}
        self.passages = without_orders([each for source in sources for each in passages(source)], run.warn)
        self._foreign = [document for document, source in enumerate(sources) if not is_english(source.text)]
        excerpts = [self._excerpt(passage) for passage in self.passages]
        self.corpus = Corpus(excerpts, [source.title or "" for source in sources], self._foreign)

    def verify(self, statements: Sequence[Statement]) -> list[Finding]:
        claims = [self._claim(statement) for statement in statements]
        rulings = judge(claims, self.corpus, self._run.judges)
        self._warn(claims, rulings)
        return [self._finding(*each) for each in zip(statements, rulings, strict=True)]

    def _excerpt(self, passage: Passage) -> Excerpt:
        needed = passage.fragment or refers_back(passage.text) or not passage.context.endswith(".")
        return Excerpt(passage.text, self._documents[passage.source.id], passage.context if needed else "")

    def _claim(self, statement: Statement) -> Claim:
        cited = tuple(dict.fromkeys(self._documents[source.id] for source in statement.cited))
        return Claim(
            _ATTRIBUTION.sub("", plain_text(_FOOTNOTE.sub("", statement.text))),
            cited,
            plain_text(statement.previous),
            statement.quote,
        )

    def _finding(self, statement: Statement, ruling: Ruling) -> Finding:
        found = [self.passages[place] for place in ruling.excerpts]
        quotes = tuple(Quote(passage.source, passage.start, passage.end) for passage in found)
        # A marker goes only when its source was read and clearly fails, and comes only on clear support.
        kept = [
            source
            for source in statement.cited
            if ruling.by_document.get(self._documents[source.id]) not in ("unsupported", "contradicted")
        ]
        added = [quote.source for quote in quotes] if ruling.verdict == "supported" else []
        cited = tuple({source.id: source for source in [*kept, *added]}.values())
        basis: Basis | None = "quote" if ruling.verbatim else None if ruling.score is None else "entailment"
        return Finding(statement.text, ruling.verdict, basis, ruling.score, cited, quotes, ruling.reason)

    def _warn(self, claims: Sequence[Claim], rulings: Sequence[Ruling]) -> None:
        if short := sum(ruling.cut_short for ruling in rulings):
            detail = (
                f"{short} of the claims were not checked in full, or not against every source that they cite."
            )
            self._run.warn("budget_spent", detail)
        unquoted = [claim for claim, ruling in zip(claims, rulings, strict=True) if not ruling.verbatim]
        if unquoted and (self._foreign or not all(is_english(claim.text) for claim in unquoted)):
            detail = (
                "The judges read only English. Other text counts only as a whole sentence, quoted exactly."
            )
            self._run.warn("language_not_read", detail)
        if claims and not self.passages:
            self._run.warn("no_source_text", "No source has a text to check the claims against.")
