"""Sets checked sentences out as paragraphs that still read well when some are gone."""

import re
from collections.abc import Sequence
from dataclasses import replace

from app.answers.draft import Draft
from app.answers.sides import state_sides
from app.answers.writing.checking import Sentence, rejected
from app.answers.writing.disputes import Disagreement
from app.grounding.checker import Finding
from app.text.pronouns import opens_with_pronoun
from app.text.sentences import Span
from app.text.words import words

_CONNECTIVE = re.compile(
    r"""(?:(?:However|Also|Additionally|Furthermore|Moreover|Therefore|Thus|Consequently|Meanwhile|Nevertheless
        |Still|Similarly|Likewise|Instead|Conversely|In\ addition|In\ contrast|By\ contrast|As\ a\ result
        |On\ the\ other\ hand|For\ example),|But|And|Yet)\ (?=\w)""",
    re.VERBOSE,
)
_POINTS_BACK = re.compile(r"(?:This|That|These|Those|Such)\b")


def without_orphans(findings: Sequence[Finding]) -> list[Finding]:
    """A sentence whose "he" or "this" means something in a failed one would now mean something else."""
    kept: list[Finding] = []
    for finding in findings:
        leans = opens_with_pronoun(finding.text) or _POINTS_BACK.match(finding.text)
        if kept and kept[-1].failed and leans and not finding.failed:
            finding = rejected(finding, "It refers to the sentence before it, which did not hold.")
        kept.append(finding)
    return kept


def lay_out(
    sentences: Sequence[Sentence],
    findings: Sequence[Finding],
    disagreements: Sequence[Disagreement],
    *,
    keep_failed: bool,
    english: bool,
) -> Draft:
    draft = Draft(disputes=[disagreement.dispute for disagreement in disagreements])
    taken = {place: disagreement for disagreement in disagreements for place in disagreement.places}
    paragraphs: list[list[str | Finding]] = [[]]
    said: set[tuple[str, ...]] = set()
    follows_on = False
    for place, (sentence, finding) in enumerate(zip(sentences, findings, strict=True)):
        wording = tuple(words(finding.text))
        repeated = wording in said
        said.add(wording)
        if sentence.new_paragraph:
            paragraphs.append([])
        if place in taken:
            if place == min(taken[place].places):
                paragraphs += [*_sides(taken[place], english), []]
        elif finding.failed and not keep_failed and not repeated:
            draft.dropped.append(finding)
        elif not repeated:
            paragraphs[-1] += [" ", finding if follows_on else _unconnected(finding)]
            follows_on = True
            continue
        follows_on = False
    for disagreement in disagreements:
        if not disagreement.places:
            paragraphs += _sides(disagreement, english)
    draft.pieces = [piece for paragraph in paragraphs if paragraph for piece in ["\n\n", *paragraph[1:]]][1:]
    # Confidence rests on how well the direct answer is corroborated, not some aside.
    leading = [found.sides[0].claim for found in draft.disputes] + [
        claim for claim in draft.claims if claim.cited
    ]
    draft.agreeing = leading[0].cited if leading else ()
    return draft


def _sides(disagreement: Disagreement, english: bool) -> list[list[str | Finding]]:
    claims = [_unconnected(claim) for claim in disagreement.claims]
    return [[" ", *state_sides(disagreement.dispute, claims, english=english)]]


def _unconnected(finding: Finding) -> Finding:
    connective = _CONNECTIVE.match(finding.text)
    if not connective:
        return finding
    first, space, rest = finding.text[connective.end() :].partition(" ")
    cut = connective.end()
    spans = tuple(Span(max(0, start - cut), end - cut) for start, end in finding.spans if end > cut)
    return replace(
        finding, text=(first.capitalize() if first.islower() else first) + space + rest, spans=spans
    )
