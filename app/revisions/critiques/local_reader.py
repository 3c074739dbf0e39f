"""A round's findings and their relations, with no language model."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from app.judges.encoder import Floats
from app.judges.panel import Judges
from app.revisions.critiques.draft import DraftIndex
from app.revisions.critiques.findings import ReviewFinding
from app.revisions.critiques.labels import severities_in
from app.revisions.critiques.pairs import Pair, Relations, relations
from app.revisions.critiques.schemas import DEFAULT_PRIORITY

_ABOUT, _STANDS_OUT = 0.3, 0.07  # similarities


@dataclass(frozen=True)
class RoundReading:
    findings: list[ReviewFinding]  # earlier points too
    relations: Relations
    fixed: list[tuple[ReviewFinding, str]]  # each with the id of the earlier point that it calls fixed
    sections: dict[ReviewFinding, str] = field(
        default_factory=dict
    )  # likely ones, where the critic named none


def read_locally(findings: list[ReviewFinding], draft: DraftIndex, judges: Judges) -> RoundReading:
    # A finding that is said again word for word is merged anyway, and would hide its other neighbours.
    distinct: dict[tuple[str, bool, str | None], int] = {}
    for at, finding in enumerate(findings):
        if finding.kind != "note" and not finding.is_foreign:
            key = (finding.text, finding.is_request, finding.section)
            # Two earlier points are never compared, so the new finding stands for both.
            if key not in distinct or findings[distinct[key]].earlier:
                distinct[key] = at
    places = list(distinct.values())
    judged = [findings[at] for at in places]
    if not judged:
        return RoundReading(findings, Relations([], []), [])
    titles, sentences = draft.embedded([finding.text for finding in judged], judges)
    to_draft = np.einsum("fd,sd->fs", np.stack([finding.vector for finding in judged]), sentences)
    found = relations(judged, sentences, judges)
    same, opposed = ([Pair(places[a], places[b], chance) for a, b, chance in pairs] for pairs in found[:2])
    sections = {
        finding: title
        for finding, row in zip(judged, to_draft, strict=True)
        if (title := draft.sections.opened_with(finding.sentences[0].text) or _likeliest(titles, row))
    }
    return RoundReading(findings, Relations(same, opposed, found.unchecked), called_fixed(findings), sections)


def _likeliest(titles: list[str], similarities: Floats) -> str | None:
    best = int(similarities.argmax())
    elsewhere = similarities[[title != titles[best] for title in titles]].max(initial=0)
    return titles[best] if similarities[best] >= max(_ABOUT, elsewhere + _STANDS_OUT) else None


def called_fixed(findings: Sequence[ReviewFinding]) -> list[tuple[ReviewFinding, str]]:
    """Each statement that something is fixed, with those of its critic's earlier points that it means."""
    pairs = []
    for finding in (each for each in findings if each.says_fixed):
        own = {
            each.earlier.id: (each.earlier.priority or DEFAULT_PRIORITY, _closeness(finding, each))
            for each in findings
            if each.earlier and each.is_request and finding.critic in each.earlier.supporters
        }
        ranked = sorted(own, key=lambda id: -own[id][1])
        best, second = [*(own[id][1] for id in ranked), 0, 0][:2]
        if best >= max(_ABOUT, second + _STANDS_OUT):
            pairs.append((finding, ranked[0]))
        if general := [each for each in finding.sentences if each.chance("all fixed") > 0.6]:
            # "All blocking issues are fixed" says nothing of the others.
            limit = max(severities_in(general[0].text), default=5)
            pairs += [(finding, id) for id, (priority, _) in own.items() if priority <= limit]
    return pairs


def _closeness(a: ReviewFinding, b: ReviewFinding) -> float:
    return max(float(ours.vector @ theirs.vector) for ours in a.sentences for theirs in b.sentences)
