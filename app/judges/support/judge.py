"""Decides whether documents support claims, within a budget."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from app.judges.panel import Judges
from app.judges.support.corpus import Corpus
from app.judges.support.figures import is_stated
from app.judges.support.objection import RELATED
from app.judges.support.objections import objections, out_of_context
from app.judges.support.premise import SHORT_CLAIM, Premise
from app.judges.support.ruling import Ruling, Verdict, decide
from app.judges.support.search import Claim, Search
from app.judges.support.signals import Weights, measure
from app.judges.support.wording import Wording
from app.text.language import is_english
from app.text.pronouns import opens_with_pronoun
from app.text.sentences import sentences

__all__ = ["Claim", "Ruling", "judge"]

_BUDGET = 3_000  # premises that the entailment model reads in one call
_FEWEST_READINGS, _MOST_READINGS = 3, 10  # for one sentence
_LONGEST_SENTENCE = 700
_SENTENCES_AT_ONCE = 32
_WORTH_READING = 0.6  # of the best document's coverage
_PARAPHRASE = 0.5  # cosine similarity
_MOST_PARAPHRASES = 2  # documents tried for one sentence
_STRONGEST_FIRST: tuple[Verdict, ...] = ("supported", "contradicted", "uncertain", "unsupported", "unchecked")
_WEAKEST_FIRST: tuple[Verdict, ...] = ("contradicted", "unsupported", "unchecked", "uncertain", "supported")


def judge(claims: Sequence[Claim], corpus: Corpus, judges: Judges) -> list[Ruling]:
    """A claim of several sentences is as good as the weakest of them."""
    parts = [[claim] if corpus.verbatim(claim.text) else _sentences(claim) for claim in claims]
    every = [part for each in parts for part in each]
    affordable = every[: _BUDGET // _FEWEST_READINGS]
    readings = min(_MOST_READINGS, _BUDGET // max(1, len(affordable)))
    bench = _Bench(corpus, judges, readings)
    rulings: list[Ruling] = []
    for first in range(0, len(affordable), _SENTENCES_AT_ONCE):
        rulings += bench.hear(affordable[first : first + _SENTENCES_AT_ONCE])
    spent = Ruling("unchecked", reason="The job's budget for checking was spent.", cut_short=True)
    in_order = iter(rulings)
    return [_together([next(in_order, spent) for _ in each], each[0].cited, corpus) for each in parts]


def _sentences(claim: Claim) -> list[Claim]:
    texts = [part for text in sentences(claim.text) for part in textwrap.wrap(text, _LONGEST_SENTENCE)]
    parts, previous = [], claim.previous
    for text in texts or [claim.text]:
        parts.append(claim._replace(text=text, previous=previous))
        previous = previous if opens_with_pronoun(text) and previous else text
    return parts


def _together(parts: list[Ruling], cited: Sequence[int], corpus: Corpus) -> Ruling:
    weakest = min(parts, key=lambda part: (_WEAKEST_FIRST.index(part.verdict), part.score or 0))
    by_document: dict[int, Verdict] = {}
    for part in parts:
        for document, verdict in part.by_document.items():
            by_document[document] = min(
                verdict, by_document.get(document, verdict), key=_STRONGEST_FIRST.index
            )
    if weakest.verdict in ("contradicted", "unsupported"):
        by_document = dict.fromkeys(by_document, weakest.verdict)
    shown = parts if weakest.verdict in ("supported", "uncertain") else [weakest]
    places = list(dict.fromkeys(place for part in shown for place in part.excerpts))
    # Beside a document that backs every sentence, one that backs only some is not brought in.
    backers = ({corpus.excerpts[place].document for place in part.excerpts} for part in shown)
    if whole := set.intersection(*backers):
        places = [place for place in places if corpus.excerpts[place].document in {*whole, *cited}]
    return replace(
        weakest,
        excerpts=tuple(places),
        verbatim=all(part.verbatim for part in parts),
        by_document=by_document,
        cut_short=any(part.cut_short for part in parts),
    )


def _could_rival(premise: Premise, best: Premise) -> bool:
    """Whether an uncited document is worth reading. Beside a full match, one that lacks a figure is not."""
    settled = bool(premise.missing_figures) and best.coverage == 1
    return not settled and premise.coverage > best.coverage * _WORTH_READING


def _could_settle(premise: Premise) -> bool:
    """A short claim may be said in other words throughout. A long one hardly ever is."""
    return premise.coverage >= RELATED or len(premise.claim.terms) <= SHORT_CLAIM


def _completes(premise: Premise, best: Premise) -> bool:
    """Whether it has the short part that the best document lacks, and says it of the same subject."""
    excerpt = premise.pool[0]
    if best.coverage < RELATED or excerpt.terms.isdisjoint(best.claim.terms - best.missing_terms):
        return False
    figures = sum(is_stated(figure, excerpt.wording.figures) for figure in best.missing_figures)
    return len(best.missing_terms & excerpt.terms) + figures >= 2


@dataclass
class _Case:
    claim: Claim
    rulings: dict[int, Ruling] = field(default_factory=dict)  # by document
    premises: dict[int, Premise] = field(default_factory=dict)  # those that the model reads
    partial: dict[int, Premise] = field(default_factory=dict)  # those that share too little to be read alone
    joint: Ruling | None = None  # on several documents together
    readable: bool = True

    @property
    def is_supported(self) -> bool:
        return any(ruling.verdict == "supported" for ruling in self.rulings.values())


class _Bench:
    def __init__(self, corpus: Corpus, judges: Judges, readings: int) -> None:
        self._corpus = corpus
        self._search = Search(corpus)
        self._judges = judges
        self._weights = Weights.fitted()
        self._readings = readings - 1  # one is kept for reading documents together

    def hear(self, claims: Sequence[Claim]) -> list[Ruling]:
        cases = [self._open(claim) for claim in claims]
        self._admit_paraphrases(cases)
        single = iter(self._read([premise for case in cases for premise in case.premises.values()]))
        for case in cases:
            case.rulings |= {document: next(single) for document in case.premises}
        joint = [(case, premise) for case in cases if (premise := self._joint_premise(case))]
        rulings = self._read([premise for _, premise in joint], least_entailment=0.5)
        for (case, _), ruling in zip(joint, rulings, strict=True):
            case.joint = ruling
        return [self._close(case) for case in cases]

    def _open(self, claim: Claim) -> _Case:
        case = _Case(claim, readable=is_english(claim.text))
        wording, previous = Wording(claim.text), Wording(claim.previous[-_LONGEST_SENTENCE:])
        for place in self._corpus.verbatim(claim.text):
            if not any(out_of_context(wording, previous, self._search.candidate(place))):
                document = self._corpus.excerpts[place].document
                case.rulings[document] = Ruling("supported", 1.0, (place,), verbatim=True)
        premises = self._search.premises(claim) if case.readable else {}
        ranked = sorted(premises, key=lambda document: -premises[document].coverage)
        for document in dict.fromkeys([*ranked[:1], *claim.cited, *ranked]):
            if document in case.rulings or document not in premises:
                continue
            if len(case.premises) + len(case.partial) >= self._readings:
                break
            premise = premises[document]
            promising = _could_rival(premise, premises[ranked[0]])
            if document in (ranked[0], *claim.cited) or (promising and _could_settle(premise)):
                case.premises[document] = premise
            elif promising or _completes(premise, premises[ranked[0]]):
                case.partial[document] = premise
        return case

    def _admit_paraphrases(self, cases: list[_Case]) -> None:
        """Where words find nothing, the far cheaper similarity judge picks what entailment still reads."""
        doubtful = [
            (case, document, premise)
            for case in cases
            for document, premise in list(case.partial.items())[:_MOST_PARAPHRASES]
        ]
        claims = self._judges.embed([premise.claim.text for _, _, premise in doubtful])
        excerpts = self._judges.embed([premise.pool[0].wording.text for _, _, premise in doubtful])
        for (case, document, _), claim, excerpt in zip(doubtful, claims, excerpts, strict=True):
            if claim @ excerpt >= _PARAPHRASE:
                case.premises[document] = case.partial.pop(document)

    def _read(self, premises: list[Premise], least_entailment: float = 0) -> list[Ruling]:
        rulings = []
        for premise, signals in zip(premises, measure(premises, self._judges), strict=True):
            score = self._weights.score(signals)
            if signals.entailment < least_entailment:
                score *= self._weights.supported_from
            rulings.append(decide(premise, score, objections(premise, signals, self._judges), self._weights))
        return rulings

    def _joint_premise(self, case: _Case) -> Premise | None:
        """Where no document supports all of a claim, each may support a part."""
        premises = [*case.premises.values(), *case.partial.values()]
        if case.is_supported or len(premises) < 2:
            return None
        joint = replace(premises[0], pool=[candidate for premise in premises for candidate in premise.chosen])
        adds = joint.coverage > max(premise.coverage for premise in premises)
        return joint if adds and (len(case.claim.cited) > 1 or _could_settle(joint)) else None

    def _close(self, case: _Case) -> Ruling:
        corpus = self._corpus
        by_document = {document: ruling.verdict for document, ruling in case.rulings.items()}
        rulings = list(case.rulings.values())
        # Words gathered from several documents do not outweigh one that says otherwise.
        if (
            case.joint
            and case.joint.verdict in ("supported", "uncertain")
            and "contradicted" not in by_document.values()
        ):
            rulings.append(case.joint)
            for place in case.joint.excerpts:
                by_document[corpus.excerpts[place].document] = case.joint.verdict
        unread = [document for document in case.claim.cited if document not in by_document]
        rulings.sort(key=lambda ruling: (_STRONGEST_FIRST.index(ruling.verdict), -(ruling.score or 0)))
        if not rulings or (unread and rulings[0].verdict == "unsupported"):
            rulings = [Ruling("unchecked", reason=self._why_unchecked(case))]
        shown = [ruling for ruling in rulings if ruling.verdict == "supported"] or rulings[:1]
        return replace(
            rulings[0],
            excerpts=tuple(place for ruling in shown for place in ruling.excerpts),
            by_document=by_document,
            cut_short=case.readable and any(map(corpus.is_readable, unread)),
        )

    def _why_unchecked(self, case: _Case) -> str:
        if not case.readable:
            return "It is not in English, and no source has it word for word."
        return "Its sources have no English text to check it against, or were too many to read."
