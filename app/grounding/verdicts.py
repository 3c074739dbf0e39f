"""From a premise and its scores to a verdict, with the words at fault, the quotes and the reason."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from app.grounding import guards
from app.grounding.checker import Finding, SourceQuote
from app.grounding.features import DECAY
from app.grounding.index import Index
from app.grounding.premise import Candidates, Premise
from app.grounding.schemas import Basis
from app.grounding.scoring import ClaimScores
from app.sources.source import Source
from app.sources.units import Unit
from app.text.figures import Figure, is_stated, same_kind
from app.text.sentences import Span, trimmed
from app.text.terms import Term, keys_of

_WORD = re.compile(r"[^\s,;:.!?()\u3000-\u9fff]+(?:[.,:][^\s,;:.!?()\u3000-\u9fff]+)*|\w")
_SHARE_OF_WORST = 0.3  # a word is at fault from this share of the worst word's probability
_WORTH_QUOTING = 0.1  # of the claim's weight, for a unit after the first
_LONGEST_QUOTED = 400


class Judged(NamedTuple):
    premise: Premise
    finding: Finding  # its text is the hypothesis

    @property
    def sources(self) -> list[Source]:
        return list({unit.source.id: unit.source for unit in self.premise.units}.values())


def judged(
    premise: Premise, scores: ClaimScores, threshold: float | None, sources: Sequence[Source]
) -> Judged:
    candidates, score = premise.candidates, scores.support
    claim, languages = candidates.claim, candidates.index.languages
    around = [
        candidates.index.units[place]
        for place in candidates.index.beside(candidates.places[premise.covering[0]])
    ]
    missing = guards.missing_figures(claim, candidates.language, candidates.units, languages)
    absent = [Span(figure.start, figure.end) for figure in missing] + guards.missing_identifiers(
        claim, sources
    )
    verbatim = premise.verbatim and not absent
    computed = bool(missing) and guards.may_be_computed(
        missing, guards.stated_figures([*premise.units, *around], languages)
    )
    if absent:
        score = max(score * scores.supported_from * 0.98, scores.fails_below * computed)
    elif not candidates.terms and not verbatim:  # "It is." follows from anything
        score = min(score, scores.fails_below)
    elif verbatim and score >= scores.supported_from:
        score = 1.0
    # Rounded here, so that the verdict follows from the score that the caller sees.
    score = round(score, 3)
    if score >= (scores.supported_from if threshold is None else threshold):
        basis: Basis = "quote" if verbatim else "entailment"
        return Judged(premise, Finding(claim, "supported", basis, score, quotes=_evidence(premise)))

    spans = tuple(dict.fromkeys(absent)) or _with_whole_figures(_at_fault(claim, scores), candidates.terms)
    words = _named(sorted(spans[:3]), claim)
    nearest = _counterpart(premise.candidates, spans[0])
    if score >= scores.fails_below:
        reason = f"The sources do not clearly say {words}."
        if computed:
            reason = f"The sources do not state {words}, which may have been computed from their figures."
        quotes = tuple(dict.fromkeys((*_quotes(nearest, claim), *_evidence(premise))))
        return Judged(premise, Finding(claim, "uncertain", "entailment", score, (), quotes, reason, spans))
    quotes = tuple(_quotes(nearest, claim))
    if scores.contradiction >= 0.5:
        reason = f"Instead of {_named(spans[:1], claim)}, the source says: {_said(nearest)}"
        return Judged(premise, Finding(claim, "contradicted", "entailment", score, (), quotes, reason, spans))
    reason = f"The sources do not say {words}."
    return Judged(premise, Finding(claim, "unsupported", "entailment", score, (), (), reason, spans, quotes))


def _named(spans: Sequence[Span], claim: str) -> str:
    words = " … ".join(span.of(claim) for span in spans).replace("`", "")
    return f"“{textwrap.shorten(words, 120, placeholder='…')}”" if words else "this"


def _counterpart(candidates: Candidates, fault: Span) -> Unit:
    """The unit that fits the rest of the claim best: it says what stands in place of the words at fault."""
    terms = candidates.terms
    rows = [row for row, term in enumerate(terms) if term.start < fault.end and fault.start < term.end]
    weights = candidates.weights.copy()
    weights[rows] = 0
    distances = abs(np.arange(len(terms))[:, None] - np.array(rows)).min(axis=1, initial=len(terms))
    weights *= 1 + 2 * DECAY**distances
    fit = (
        weights @ candidates.implied / (weights.sum() + 1e-6) * (not candidates.across)
        + 0.3 * candidates.similarity
        + 0.1 * candidates.topic
        - 0.2 * np.array([unit.kind == "heading" for unit in candidates.units])
    )
    wrong = [figure for row in rows if (figure := terms[row].figure)]
    rivals = np.array([_has_rival(unit, wrong, candidates.index) for unit in candidates.units])
    best = int((fit + 0.3 * rivals).argmax())
    unit = candidates.units[best]
    if unit.kind == "field" and not re.search(r"\d", unit.value):  # any figure is in another cell
        in_row = rivals & np.isin(candidates.places, candidates.index.beside(candidates.places[best]))
        best = int(np.where(in_row, fit, -np.inf).argmax()) if in_row.any() else best
    return candidates.units[best]


def _has_rival(unit: Unit, wrong: Sequence[Figure], index: Index) -> bool:
    """Whether it gives another figure of the same kind as one of these."""
    theirs = index.content(unit.value or unit.text, index.languages[unit.source.id]).figures
    return any(same_kind(ours, other) and not is_stated(ours, [other]) for ours in wrong for other in theirs)


def _at_fault(claim: str, scores: ClaimScores) -> tuple[Span, ...]:
    """The run of whole words around the likeliest fault, and any other that is nearly as likely."""
    words = [Span(*word.span()) for word in _WORD.finditer(claim)]
    faults = np.array(
        [
            max(
                (
                    fault
                    for (start, end), fault in zip(scores.offsets, scores.faults, strict=True)
                    if start < word.end and word.start < end
                ),
                default=0,
            )
            for word in words
        ]
    )
    if not faults.any():
        return (trimmed(claim, 0, len(claim)),)
    runs: list[list[int]] = []
    for place in np.flatnonzero(faults >= _SHARE_OF_WORST * faults.max()).tolist():
        if runs and place - runs[-1][-1] <= 2:
            runs[-1].append(place)
        else:
            runs.append([place])
    runs.sort(key=lambda run: -faults[run].max())
    return tuple(
        Span(words[run[0]].start, words[run[-1]].end)
        for run in runs
        if faults[run].max() >= 0.7 * faults.max()
    )


def _with_whole_figures(spans: Sequence[Span], terms: Sequence[Term]) -> tuple[Span, ...]:
    widened = []
    for span in spans:
        touched = [
            span,
            *(
                Span(term.start, term.end)
                for term in terms
                if term.figure and term.start < span.end and span.start < term.end
            ),
        ]
        widened.append(Span(min(each.start for each in touched), max(each.end for each in touched)))
    return tuple(dict.fromkeys(widened))


def _evidence(premise: Premise) -> tuple[SourceQuote, ...]:
    """The units that hold a figure or a fair part of the claim."""
    candidates, kept = premise.candidates, premise.covering[:1]
    is_figure = np.array([bool(term.figure) for term in candidates.terms], dtype=bool)
    for column in premise.covering[1:]:
        new = candidates.stated[:, column] > candidates.stated[:, kept].max(axis=1)
        if (new & is_figure).any() or candidates.coverage([*kept, column]) - candidates.coverage(
            kept
        ) >= _WORTH_QUOTING:
            kept.append(column)
    return tuple(
        dict.fromkeys(
            quote for column in kept for quote in _quotes(candidates.units[column], candidates.claim)
        )
    )


def _quotes(unit: Unit, claim: str) -> Iterator[SourceQuote]:
    """Its own words; then its table's header, and the headings that give what the claim says or denies."""
    yield SourceQuote(unit.source, unit.start, unit.end)
    wanted = keys_of(claim) - keys_of(unit.quote[: 10 * _LONGEST_QUOTED])
    for span in unit.above:
        heading = span.of(unit.source.text)
        if (
            (unit.kind == "field" and span == unit.above[-1])
            or re.search(r"\d", heading)
            or wanted & keys_of(heading)
        ):
            yield SourceQuote(unit.source, *span)


def _said(unit: Unit) -> str:
    """A cell after its row, and other text after a heading that has a number, such as a version."""
    labels = [label for label in unit.context if label != unit.source.title]
    shown = (
        labels[-1:] if unit.kind == "field" else [label for label in labels if re.search(r"\d", label)][-1:]
    )
    text = ", ".join([*(label.rstrip(":") for label in shown), unit.text])
    text = text if len(text) <= _LONGEST_QUOTED else text[:_LONGEST_QUOTED].rstrip() + "…"
    return text if text[-1] in ".!?…。" else f"{text}."
