"""Checks statements against sources, and decides which sources each should cite."""

from collections.abc import Sequence
from dataclasses import dataclass

from app.answers.finding import Finding, Quote
from app.judges.support.corpus import Corpus, Excerpt
from app.judges.support.judge import Claim, Ruling, judge
from app.run import Run
from app.sources.passages import passages
from app.sources.source import Passage, Source
from app.text.language import is_english
from app.text.plain import plain_text
from app.text.pronouns import refers_back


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
        self._sources = sources
        self._run = run
        self._documents = {source.id: document for document, source in enumerate(sources)}
        self._passages = [passage for source in sources for passage in passages(source)]
        excerpts = [self._excerpt(passage) for passage in self._passages]
        self._corpus = Corpus(excerpts, [source.title or "" for source in sources])

    def verify(self, statements: Sequence[Statement]) -> list[Finding]:
        claims = [self._claim(statement) for statement in statements]
        rulings = judge(claims, self._corpus, self._run.judges)
        return [self._finding(*each) for each in zip(statements, rulings, strict=True)]

    def _excerpt(self, passage: Passage) -> Excerpt:
        context = passage.context if passage.fragment or refers_back(passage.text) else ""
        return Excerpt(passage.text, self._documents[passage.source.id], context)

    def _claim(self, statement: Statement) -> Claim:
        cited = tuple(self._documents[source.id] for source in statement.cited)
        return Claim(plain_text(statement.text), cited, plain_text(statement.previous))

    def _finding(self, statement: Statement, ruling: Ruling) -> Finding:
        if not self._passages:
            return Finding(
                statement.text, "unchecked", cited=statement.cited, reason="There is no source text."
            )
        if not ruling.verbatim and not is_english(statement.text):
            self._run.warn("language_not_supported", "The judges read only English.")
            return Finding(statement.text, "unchecked", cited=statement.cited, reason="It is not in English.")
        backing = [each for each in ruling.by_document.values() if each.verdict == "supported"] or [ruling]
        found = [self._passages[place] for each in backing for place in each.excerpts]
        quotes = tuple(Quote(passage.source, passage.start, passage.end) for passage in found)
        kept = [
            source
            for source in statement.cited
            if (own := ruling.by_document.get(self._documents[source.id])) is None
            or own.verdict in ("supported", "uncertain")
        ]
        added = [quote.source for quote in quotes] if ruling.verdict == "supported" else []
        cited = tuple({source.id: source for source in [*kept, *added]}.values())
        basis = "quote" if ruling.verbatim else "entailment"
        return Finding(statement.text, ruling.verdict, basis, ruling.score, cited, quotes, ruling.reason)
