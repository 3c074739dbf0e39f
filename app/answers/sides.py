"""How a disagreement stands in the text of an answer."""

from collections.abc import Sequence

from app.answers.draft import Dispute
from app.grounding.checker import Finding

_INTRODUCTIONS = {"consensus": "The best-backed answer: ", "minority": "A minority view: "}


def state_sides(found: Dispute, sentences: Sequence[Finding], *, english: bool = True) -> list[str | Finding]:
    """A paragraph for each side's sentence. In another language they stand without our English lead-ins."""
    pieces: list[str | Finding] = ["The sources disagree."] if english else []
    for place, (side, sentence) in enumerate(zip(found.sides, sentences, strict=True)):
        introduction = _INTRODUCTIONS.get(side.standing, "Another view: " if place else "One view: ")
        pieces += ["\n\n" if pieces else "", introduction if english else "", sentence]
        pages = {source.page for source in side.claim.cited} - {source.page for source in sentence.cited}
        # These give the same answer, but do not back every word of the sentence.
        if rest := tuple(quote for quote in side.claim.quotes if quote.source.page in pages):
            cited = tuple(dict.fromkeys(quote.source for quote in rest))
            words = "Others agree." if len(pages) > 1 else "Another agrees."
            pieces += [" ", Finding(words, "supported", "entailment", None, cited, rest)]
    return pieces
