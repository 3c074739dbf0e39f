"""Finds, in bounded time, the documents and excerpts worth reading for a claim."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from app.judges.support.corpus import Corpus
from app.judges.support.premise import Candidate, Premise
from app.judges.support.wording import Wording

_POOL = 12
_DOCUMENTS = 10
_LONGEST = 1_000  # characters of a title, an excerpt or a hint that are read


class Claim(NamedTuple):
    text: str
    cited: tuple[int, ...] = ()  # documents that are read first, whatever they share with it
    previous: str = ""  # the sentence that a pronoun in it may refer to
    hint: str = ""  # words that its evidence is said to have


class Search:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._wording = lru_cache(maxsize=5_000)(_wording)

    def premises(self, claim: Claim) -> dict[int, Premise]:
        """By document: the cited ones, then the likeliest others."""
        corpus = self._corpus
        wording, previous = Wording(claim.text), Wording(claim.previous[:_LONGEST])
        overlap = corpus.overlap(claim.text)
        overlap += corpus.overlap(claim.hint[:_LONGEST]) / 2 + corpus.overlap(previous.text) / 10
        cited = [document for document in claim.cited if corpus.is_readable(document)][:_DOCUMENTS]
        found = {}
        for document in dict.fromkeys([*cited, *corpus.best_documents(overlap, _DOCUMENTS)]):
            places = corpus.places(document)
            best = np.argsort(-overlap[places.start : places.stop], kind="stable")[:_POOL]
            found[document] = Premise(wording, previous, [self.candidate(places[offset]) for offset in best])
        return found

    def candidate(self, place: int) -> Candidate:
        excerpt = self._corpus.excerpts[place]
        texts = (excerpt.text, excerpt.context, self._corpus.titles[excerpt.document])
        wording, context, title = (self._wording(text[:_LONGEST]) for text in texts)
        last = place + 1 not in self._corpus.places(excerpt.document)
        return Candidate(
            place, wording, context, title, "" if last else self._corpus.excerpts[place + 1].text
        )


def _wording(text: str) -> Wording:
    return Wording(" ".join(text.split()))
