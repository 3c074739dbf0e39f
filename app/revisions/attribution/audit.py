"""The decisions that a rewrite seems to have taken, from the points that its changes answer."""

from app.revisions.attribution.links import Links
from app.revisions.changes.log import based_on
from app.revisions.context import Rewrite, RoundContext
from app.revisions.critiques.schemas import Conflict, Point
from app.revisions.decisions import left_open, lost
from app.revisions.schemas import Change, Decision
from app.revisions.start import following
from app.text.phrases import counted, listed, section_name


def audit(context: RoundContext, draft: str, changes: list[Change], links: Links) -> Rewrite:
    requests = [point.id for point in context.requests]
    changes = [
        change if change.reverts else based_on(change, [id for id in requests if id in links.get(index, ())])
        for index, change in enumerate(changes)
    ]
    answered = {id for change in changes for id in change.based_on}
    conflicts = [_settled(conflict, answered) for conflict in context.conflicts]
    decisions = {point.id: _decision(point, changes, conflicts, answered) for point in context.requests}
    return Rewrite(draft, conflicts, changes, decisions)


def _settled(conflict: Conflict, answered: set[str]) -> Conflict:
    followed = [side for side in conflict.sides if side in answered]
    if not conflict.escalated or len(followed) != 1:
        return conflict
    return following(conflict, followed, "Inferred: the rewrite answers this side, and not the other.")


def _decision(point: Point, changes: list[Change], conflicts: list[Conflict], answered: set[str]) -> Decision:
    answers = [change for change in changes if point.id in change.based_on]
    own = [conflict for conflict in conflicts if point.id in conflict.sides]
    if own and not answers and not any(each.escalated or answered.isdisjoint(each.sides) for each in own):
        return lost(point.id, f"The rewrite seems to follow the other side of {own[0].id}.")
    if not answers:
        return left_open(point.id, "No change in the rewrite was found to answer it.")
    where = listed(list(dict.fromkeys(section_name(change.section) for change in answers)), 4)
    why = f"It seems to be answered by {counted(len(answers), 'change')} in {where}."
    return Decision(point_id=point.id, outcome="applied", rationale=why, by="inferred")
