"""The texts that claims are checked against, indexed once by their words."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.text.lemmas import lemma
from app.text.words import terms, words


class Excerpt(NamedTuple):
    """A sentence, or another stretch of a document that can be quoted."""

    text: str
    document: int  # the place of its title in the corpus
    context: str = ""  # the previous sentence or table header, where it needs one


class Corpus:
    """`excerpts` come document by document, in reading order. A document with no title has an empty one."""

    def __init__(
        self, excerpts: Sequence[Excerpt], titles: Sequence[str], foreign: Collection[int] = ()
    ) -> None:
        self.excerpts = excerpts
        self.titles = titles
        self._foreign = frozenset(foreign)  # documents that the judges cannot read, which count only verbatim
        self._bounds = np.searchsorted([excerpt.document for excerpt in excerpts], range(len(titles) + 1))
        self._places: dict[int, array[int]] = defaultdict(lambda: array("I"))
        self._postings: dict[str, array[int]] = defaultdict(lambda: array("I"))
        for place, excerpt in enumerate(excerpts):
            copies = self._places[hash(_wording(excerpt.text))]
            if not copies or excerpts[copies[-1]].document != excerpt.document:
                copies.append(place)
            for term in _terms(f"{excerpt.context} {excerpt.text}"):
                self._postings[term].append(place)

    def places(self, document: int) -> range:
        return range(self._bounds[document], self._bounds[document + 1])

    def is_readable(self, document: int) -> bool:
        return bool(self.places(document)) and document not in self._foreign

    def verbatim(self, text: str) -> list[int]:
        """Each document's first excerpt that is this text, whole, but for case, spacing and a full stop."""
        return list(self._places.get(hash(_wording(text)), ())) if words(text) else []

    def best_documents(self, overlap: NDArray[np.float32], most: int) -> list[int]:
        if not self.excerpts:
            return []
        filled = np.flatnonzero(np.diff(self._bounds))
        best = np.maximum.reduceat(overlap, self._bounds[filled])
        ranked = filled[np.argsort(-best, kind="stable")].tolist()
        return [document for document in ranked if document not in self._foreign][:most]

    def overlap(self, text: str) -> NDArray[np.float32]:
        """For each excerpt, the summed rarity of the terms that it shares with the text."""
        scores = np.zeros(len(self.excerpts), dtype=np.float32)
        for term in _terms(text):
            if postings := self._postings.get(term):
                scores[np.asarray(postings)] += math.log(1 + len(self.excerpts) / len(postings))
        return scores


def _terms(text: str) -> list[str]:
    return list(dict.fromkeys(map(lemma, terms(text))))


def _wording(text: str) -> str:
    unquoted = _DECORATION.sub("", text.casefold().translate(_PLAIN))
    return " ".join(unquoted.split()).rstrip(".…。 ")


_PLAIN = str.maketrans("’‘–—", "''--", '"“”`\ufeff')
# Not the star of "2*3", nor the point of ".5".
_DECORATION = re.compile(r"(?<!\d)\*|\*(?!\d)|^\s*(?:\.{2,}|…)")
