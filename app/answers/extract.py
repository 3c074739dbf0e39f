"""The answer without a language model: the best sentences of the sources, with no repeats."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from itertools import islice, pairwise

from app.answers.camps import Camp
from app.answers.candidates import Candidate
from app.answers.confidence import outdated_by
from app.answers.draft import Dispute, Draft, dispute, voices
from app.answers.question import Question
from app.answers.quoting import Quotation, quotation
from app.answers.ranking import search_terms
from app.answers.sides import state_sides
from app.grounding.checker import Finding, Quote, Statement
from app.grounding.local import LocalChecker
from app.judges.panel import Judges

ANSWERS = 0.24  # the strength below which the sources do not answer
_WORTH_ADDING = {
    True: 0.35,
    False: 0.65,
}  # as a share of the first strength, by whether a value was asked for
_MOST_WORDS = 85
_MOST_SENTENCES = 3
_SHORTEST_SENTENCE, _SHORTEST_FRAGMENT = 4, 9  # words
_SAME_MEANING = 0.85
_SAME_WORDS = 0.6
_AS_GOOD = 0.2
_SPEAKERS = 3
_FRAGMENT_CERTAINTY = 0.7  # the words that are missing could change it
_ASIDE_CERTAINTY = 0.5
_CORROBORATES = 0.3


class Extractor:
    def __init__(self, question: Question, verifier: LocalChecker, judges: Judges) -> None:
        self._question = question
        self._verifier = verifier
        self._judges = judges
        self._claims = cache(self._find_claims)

    def disputes(self, camps: list[Camp]) -> list[Dispute]:
        if len(camps) < 2:
            return []
        return [dispute(self._question.text, [self._position(camp) for camp in camps])]

    def draft(self, candidates: list[Candidate], camps: list[Camp], *, brief: bool) -> Draft:
        if not camps:
            return Draft()
        draft = self._both_sides(camps) if len(camps) > 1 else self._one_side(candidates, camps[0], brief)
        draft.certainty = max(camps[0].speaker.strength, camps[0].speaker.directness)
        if not self._best_put(camps[0]).whole:
            draft.certainty = min(draft.certainty, _FRAGMENT_CERTAINTY)
        if all(member.is_aside for member in camps[0].members):
            draft.certainty = min(draft.certainty, _ASIDE_CERTAINTY)
        return draft

    def _one_side(self, candidates: list[Candidate], camp: Camp, brief: bool) -> Draft:
        chosen = [self._best_put(camp)]
        share = _WORTH_ADDING[self._question.wants_a_value]
        for side in self._question.compared:
            # Each side of a comparison is heard, however much more is said of the other.
            if not any(side.intersection(search_terms(earlier.text)) for earlier in chosen):
                about = (
                    quotation(one) for one in candidates if side.intersection(search_terms(one.passage.text))
                )
                chosen += islice(filter(_can_follow, about), 1)
        for candidate in candidates:
            if brief or len(chosen) == _MOST_SENTENCES or candidate.strength < share * camp.speaker.strength:
                break
            if candidate.is_aside:
                continue
            added = quotation(candidate)
            fits = added.length + sum(earlier.length for earlier in chosen) <= _MOST_WORDS
            # Saying the same value again in other words is a repeat too.
            said = {term for earlier in chosen for term in search_terms(earlier.text)}
            repeats = candidate.answer is not None and candidate.answer.terms <= said
            repeats |= candidate in camp.members and self._question.wanted in ("date", "quantity")
            if not fits or not _can_follow(added) or repeats or not self._is_new(added, chosen):
                continue
            if candidate.answer and added.whole and added.quote in self._backed(chosen[0]).quotes:
                chosen[0] = added  # it says the same, and more of the answer
            else:
                chosen.append(added)
        claims = [claim for one in chosen for claim in self._claims(one)]
        direct = (member.passage.source for member in camp.members if member.directness >= _CORROBORATES)
        agreeing = (*self._claims(chosen[0])[-1].cited, *direct)
        return Draft([piece for claim in claims for piece in (" ", claim)][1:], agreeing=agreeing)

    def _both_sides(self, camps: list[Camp]) -> Draft:
        [found] = self.disputes(camps)
        sentences = {self._position(camp): self._backed(self._best_put(camp)) for camp in camps}
        pieces = state_sides(found, [sentences[side.claim] for side in found.sides])
        if self._question.timely and (day := outdated_by(found)):
            pieces.append(f"\n\nThe newest source, from {day.isoformat()}, holds a minority view.")
        return Draft(pieces, disputes=[found], agreeing=found.sides[0].claim.cited)

    def _position(self, camp: Camp) -> Finding:
        sentence = self._backed(self._best_put(camp))
        members = (Quote(one.passage.source, one.passage.start, one.passage.end) for one in camp.members)
        quotes = (*sentence.quotes, *members)
        return replace(sentence, cited=tuple(dict.fromkeys(quote.source for quote in quotes)), quotes=quotes)

    def _best_put(self, camp: Camp) -> Quotation:
        """Of the passages that answer about equally well, a whole sentence that many back is best."""

        def merit(member: Candidate) -> tuple[bool, float]:
            worded = quotation(member)
            fullness = min(3, len(member.answer.terms)) / 20 if member.answer else 0
            on_topic = len(self._question.terms.intersection(search_terms(worded.text)))
            form = (
                _AS_GOOD * (worded.whole + on_topic / max(1, len(self._question.terms))) - worded.length / 500
            )
            return worded.stands_alone, (member.strength + member.directness) / 2 + fullness + form

        def with_backers(member: Candidate) -> tuple[bool, float]:
            stands_alone, worth = merit(member)
            return stands_alone, worth + _AS_GOOD * min(3, voices(self._claims(quotation(member))[-1].cited))

        return quotation(max(sorted(camp.members, key=merit, reverse=True)[:_SPEAKERS], key=with_backers))

    def _find_claims(self, worded: Quotation) -> list[Finding]:
        """One a sentence. Its own source backs it word for word; the check finds the others that do."""
        sentences = worded.sentences or (worded,)
        texts = [one.text.strip("“…”") for one in sentences]
        checked = self._verifier.verify(
            [Statement(text, context=(last,)) for last, text in pairwise(["", *texts])]
        )
        return [
            _quoted(one, found.quotes if found.verdict == "supported" else ())
            for one, found in zip(sentences, checked, strict=True)
        ]

    def _backed(self, worded: Quotation) -> Finding:
        """As one claim, cited to the sources that back all of it."""
        claims = self._claims(worded)
        quotes = (quote for claim in claims for quote in claim.quotes)
        return _quoted(worded, (one for one in quotes if all(one.source in claim.cited for claim in claims)))

    def _is_new(self, added: Quotation, chosen: list[Quotation]) -> bool:
        return is_new(
            added.quote.text, [earlier.quote.text for earlier in chosen], self._question, self._judges
        )


def _quoted(worded: Quotation, backing: Iterable[Quote]) -> Finding:
    quotes = (worded.quote, *(quote for quote in backing if quote.source != worded.quote.source))
    cited = tuple(dict.fromkeys(quote.source for quote in quotes))
    return Finding(worded.text, "supported", "quote", 1.0, cited, quotes)


def _can_follow(added: Quotation) -> bool:
    return added.stands_alone and added.length >= (_SHORTEST_SENTENCE if added.whole else _SHORTEST_FRAGMENT)


def is_new(sentence: str, said: list[str], question: Question, judges: Judges) -> bool:
    own = set(search_terms(sentence)) - question.terms
    known = {term for earlier in said for term in search_terms(earlier)}
    if len(own & known) >= _SAME_WORDS * len(own):
        return False
    if not question.english or not said:
        return True
    ours, *theirs = judges.embed([sentence, *said])
    return all(ours @ vector < _SAME_MEANING for vector in theirs)
