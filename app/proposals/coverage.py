"""Whether a proposal speaks of the risks and the earlier work. Whether it answers them well is not judged."""

import re
from collections.abc import Sequence

from app.proposals.evidence import ProposalSentence
from app.proposals.findings import Findings
from app.proposals.notes import Note
from app.run import Run
from app.text.words import terms

_MOST_NOTES = 30
_CANDIDATES = 6
_EMPTY_TERMS = frozenset(
    terms(
        "risk high low large small strategy proposal idea approach plan use make not no need problem concern"
    )
)
_CONTRAST = re.compile(
    r"\b(?:unlike|differ\w*|whereas|while|instead|rather than|in contrast|compared|versus|beyond|improv\w+ on"
    r"|extend\w*|depart\w*|adds?|lacks?|but|only|not|no|without)\b",
    re.IGNORECASE,
)
_NAME = re.compile(r"[^:;,(]{2,60}?(?=[:;,(]| [-–—] )|(?:[A-Z][\w.-]*+ ?){1,4}(?= [a-z])|\S+$")
_COMPARISON = re.compile(
    r"\b(?:unlike|differ|whereas|instead|rather than|in contrast|compared|prior|earlier|existing|previous)",
    re.IGNORECASE,
)


def warn_of_what_is_ignored(statements: Sequence[ProposalSentence], findings: Findings, run: Run) -> None:
    """Blocks."""
    # "limitOrderDepth" is three words.
    texts = dict.fromkeys(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", each.text[:1_000]) for each in statements)
    said = {text: frozenset(terms(text)) for text in texts}
    shared_anyway = _EMPTY_TERMS | set(terms(findings.idea))
    for risk in _checked(findings.risks, "risks", "/criticism", run):
        if not _speaks_of(risk.text, said, shared_anyway, run):
            run.warn(
                "risk_ignored", f"The proposal does not take up this risk: {_short(risk.text)}", "/criticism"
            )
    contrasts = {text: words for text, words in said.items() if _CONTRAST.search(text)}
    for work in _checked(findings.earlier_works, "earlier works", "/prior_art_results", run):
        named = bool(contrasts) and _is_named(work, said, shared_anyway)
        if not named and not _speaks_of(work.text, _about_others(contrasts), shared_anyway, run):
            detail = f"The proposal does not say how it differs from: {_short(work.text)}"
            run.warn("prior_art_ignored", detail, "/prior_art_results")


def _checked(notes: list[Note], what: str, pointer: str, run: Run) -> list[Note]:
    if len(notes) > _MOST_NOTES:
        detail = f"The proposal was compared with the first {_MOST_NOTES} of {len(notes):,} {what}."
        run.warn("budget_spent", detail, pointer)
    return notes[:_MOST_NOTES]


def _speaks_of(matter: str, said: dict[str, frozenset[str]], shared_anyway: frozenset[str], run: Run) -> bool:
    """Everything here is about the idea, so only the words that the idea lacks can tell."""
    own = set(terms(matter[:1_000]))
    telling = (own - shared_anyway) or own
    shared = {text: len(telling & words) for text, words in said.items() if telling & words}
    closest = sorted(shared, key=lambda text: -shared[text])[:_CANDIDATES]
    if not closest:
        return False
    if 3 * shared[closest[0]] >= len(telling):
        return True
    target, *others = run.judges.embed([matter[:1_000], *closest])
    # The smaller the share of its words that a sentence has, the closer its meaning must be.
    needed = (min(0.5, 0.1 + 0.05 * len(telling) / shared[text]) for text in closest)
    return any(target @ vector >= least for vector, least in zip(others, needed, strict=True))


def _is_named(work: Note, said: dict[str, frozenset[str]], shared_anyway: frozenset[str]) -> bool:
    opening = _NAME.match(work.text)
    name = (work.name or (opening[0] if opening else "")).strip()
    name = name if " " in name else name.rpartition("/")[2]  # a repository, without its owner
    parts = set(terms(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))
    # A name made of the idea's own words proves nothing, except in a sentence that sets it apart.
    among = said if parts - shared_anyway else _about_others(said)
    return bool(parts) and any(parts <= words for words in among.values())


def _about_others(said: dict[str, frozenset[str]]) -> dict[str, frozenset[str]]:
    return {text: words for text, words in said.items() if _COMPARISON.search(text)}


def _short(text: str) -> str:
    return text if len(text) <= 240 else text[:239] + "…"
