"""The things to compare: each distinct remark of this round, and each earlier point."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from app.judges.opinions import Opinion
from app.judges.review_judge import ReviewJudge
from app.revisions.critiques.reading import Remark
from app.revisions.critiques.schemas import Kind, Point
from app.revisions.critiques.sections import Sections
from app.text.language import is_english

Side = Literal["for", "against", "neither"]

SIDES: dict[Kind, Side] = {
    "strength": "for",
    "weakness": "against",
    "suggestion": "against",
    "note": "neither",
}
# A sentence of prose may be merged as any kind that is at least this likely.
_PLAUSIBLE = 0.04


@dataclass(frozen=True, eq=False)
class Stance:
    text: str
    kind: Kind
    opinion: Opinion
    sides: frozenset[Side]
    section: str | None  # only where the critic pointed at one
    remarks: list[Remark]  # in the same words
    earlier: Point | None
    is_judged: bool  # false for a caption or another language: those merge only with the same words

    @property
    def critics(self) -> set[str]:
        said_now = {remark.critic for remark in self.remarks}
        return said_now or set(self.earlier.supporters if self.earlier else ())


def stances_of(
    remarks: Sequence[Remark], earlier: Sequence[Point], sections: Sections, judge: ReviewJudge
) -> list[Stance]:
    """Earlier points first, and then an order that does not depend on that of the critiques."""
    alike: dict[tuple[str, Side, str], list[Remark]] = defaultdict(list)
    for remark in sorted(remarks, key=lambda remark: (remark.position, remark.text, repr(remark))):
        section = sections.named(remark.section) or sections.pointed_at(remark.text, remark.heading)
        alike[_folded(remark.text), SIDES[remark.kind or "note"], section or ""].append(remark)

    said_before: dict[tuple[str, Side], list[Point]] = defaultdict(list)
    for point in earlier:
        for text in {_folded(point.text), *(_folded(said.text) for said in point.statements)}:
            said_before[text, SIDES[point.kind]].append(point)
    repeated: dict[str, list[Remark]] = defaultdict(list)
    drafts: list[tuple[str, Kind, str | None, list[Remark], Point | None]] = [
        (point.text, point.kind, None, repeated[point.id], point) for point in earlier
    ]
    for (text, side, section), same in alike.items():
        points = (p for p in said_before[text, side] if not section or p.section in (None, section))
        if known := next(points, None):
            repeated[known.id] += same
        else:
            drafts.append((same[0].text, same[0].kind or "note", section or None, same, None))

    guessed = [not point and not any(remark.is_listed for remark in same) for *_, same, point in drafts]
    opinions = judge.read(
        [(text, None if guess else kind) for (text, kind, *_), guess in zip(drafts, guessed, strict=True)]
    )
    return [
        Stance(
            text,
            kind,
            opinion,
            _sides(kind, opinion, guess),
            section,
            same,
            point,
            _is_judged(text, kind, guess),
        )
        for (text, kind, section, same, point), opinion, guess in zip(drafts, opinions, guessed, strict=True)
    ]


def _is_judged(text: str, kind: Kind, is_guessed: bool) -> bool:
    leads_in = kind == "note" and (text.endswith(":") or not is_guessed)
    return not leads_in and is_english(text)


def _sides(kind: Kind, opinion: Opinion, is_guessed: bool) -> frozenset[Side]:
    plausible = [role for role, chance in opinion.roles.items() if is_guessed and chance >= _PLAUSIBLE]
    return frozenset(SIDES[role] for role in (kind, *plausible))


def _folded(text: str) -> str:
    return " ".join(text.casefold().split()).rstrip(".! ")


def are_comparable(a: Stance, b: Stance, sections: Sections) -> bool:
    """Not when either is kept from the judges, or the critics point at two different sections."""
    elsewhere = a.section != b.section and a.section in sections and b.section in sections
    return a.is_judged and b.is_judged and not elsewhere
