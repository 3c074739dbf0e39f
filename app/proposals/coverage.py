"""Whether a proposal speaks of the risks and the earlier work. Whether it answers them well is not judged."""

import re
from collections.abc import Sequence

import numpy as np

from app.judges.encoder import Floats
from app.judges.panel import Judges
from app.proposals.evidence import ProposalSentence
from app.proposals.findings import Findings
from app.proposals.notes import Note
from app.run import Run
from app.text.language import language_of
from app.text.terms import keys_of

_MOST_NOTES = 30
_CANDIDATES = 100  # sentences that are compared with each note: those that share the most words
_LONGEST = 1_000
# Set on the cases of benchmarks/coverage.toml that are not set aside.
_WORD_WEIGHT, _CLOSE = 0.5, 0.4
_NAME = re.compile(r"[^:;,(]{2,60}?(?=[:;,(]| [-–—] )|(?:[A-Z][\w.-]*+ ?){1,4}(?= [a-z])|\S+$")


def warn_of_what_is_ignored(sentences: Sequence[ProposalSentence], findings: Findings, run: Run) -> None:
    """Warns of each risk and each earlier work that no sentence speaks of. Blocks."""
    if not (findings.risks or findings.earlier_works):
        return
    proposal = _Proposal([each.text[:_LONGEST] for each in sentences], findings.idea, run.judges)
    for risk in _checked(findings.risks, "risks", "/criticism", run):
        if not proposal.speaks_of(risk.text):
            detail = f"The proposal does not take up this risk: {_short(risk.text)}"
            run.warn("risk_ignored", detail, "/criticism")
    for work in _checked(findings.earlier_works, "earlier works", "/prior_art_results", run):
        is_described = work.text != work.name
        if not (proposal.names(work) or (is_described and proposal.speaks_of(work.text))):
            detail = f"The proposal does not say how it differs from: {_short(work.text)}"
            run.warn("prior_art_ignored", detail, "/prior_art_results")


class _Proposal:
    """Every note and sentence is about the idea, so its words and its meaning are left out of both."""

    def __init__(self, sentences: Sequence[str], idea: str, judges: Judges) -> None:
        self._judges = judges
        self._idea = idea[:_LONGEST]
        self._language = language_of(" ".join([self._idea, *sentences[:50]]))
        self._idea_keys = keys_of(idea, self._language)
        self._keys = {text: keys_of(text, self._language) for text in sentences}

    def names(self, work: Note) -> bool:
        opening = _NAME.match(work.text)
        name = (work.name or (opening[0] if opening else "")).strip()
        name = name if " " in name else name.rpartition("/")[2]  # a repository, without its owner
        keys = keys_of(name, self._language)
        return bool(keys - self._idea_keys) and any(keys <= said for said in self._keys.values())

    def speaks_of(self, note: str) -> bool:
        """Whether some sentence is close to the note, in meaning and in words taken together."""
        keys = keys_of(note[:_LONGEST], self._language)
        own = (keys - self._idea_keys) or keys
        shares = {text: len(own & said) / max(1, len(own)) for text, said in self._keys.items()}
        ranked = sorted(shares, key=lambda text: -shares[text])[:_CANDIDATES]
        vectors = self._beside_the_idea([note[:_LONGEST], *ranked])
        closeness = vectors[1:] @ vectors[0] + _WORD_WEIGHT * np.array([shares[text] for text in ranked])
        return bool(closeness.max(initial=0) >= _CLOSE)

    def _beside_the_idea(self, texts: Sequence[str]) -> Floats:
        """Returns their embeddings at length 1, without the direction of the idea."""
        vectors = self._judges.embed([self._idea, *texts], multilingual=self._language != "en")
        rest = vectors[1:] - np.outer(vectors[1:] @ vectors[0], vectors[0])
        unit: Floats = rest / np.linalg.norm(rest, axis=1, keepdims=True).clip(1e-3)
        return unit


def _checked(notes: list[Note], what: str, pointer: str, run: Run) -> list[Note]:
    if len(notes) > _MOST_NOTES:
        detail = f"The proposal was compared with the first {_MOST_NOTES} of {len(notes):,} {what}."
        run.warn("budget_spent", detail, pointer)
    return notes[:_MOST_NOTES]


def _short(text: str) -> str:
    return text if len(text) <= 240 else text[:239] + "…"
