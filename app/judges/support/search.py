"""Finds, in bounded time, the documents and excerpts worth reading for a claim."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from app.judges.support.corpus import Corpus
from app.judges.support.premise import Candidate, Premise
from app.judges.support.wording import Wording
from app.text.words import terms

_POOL = 12
_DOCUMENTS = 12


class Search:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._wording = lru_cache(maxsize=5_000)(Wording)

    def premises(self, claim: Wording, previous: str, preferred: Sequence[int]) -> dict[int, Premise]:
        """By document: the preferred ones, then the likeliest others."""
        corpus = self._corpus
        overlap = corpus.overlap(dict.fromkeys(terms(claim.text)))
        overlap += corpus.overlap(dict.fromkeys(terms(previous))) / 10
        others = corpus.best_documents(overlap, _DOCUMENTS)
        found = {}
        for document in dict.fromkeys([*preferred, *others]):
            if places := corpus.places(document):
                best = np.argsort(-overlap[places.start : places.stop], kind="stable")[:_POOL]
                found[document] = Premise(claim, [self._candidate(places[offset]) for offset in best])
        return found

    def _candidate(self, place: int) -> Candidate:
        excerpt = self._corpus.excerpts[place]
        texts = (excerpt.text, excerpt.context, self._corpus.titles[excerpt.document])
        return Candidate(place, *map(self._wording, texts))
