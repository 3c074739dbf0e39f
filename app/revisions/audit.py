"""A rewrite that was made elsewhere: its change log, and the decisions that it seems to have taken."""

from app.revisions.case import Case, Rewrite
from app.revisions.changes.log import based_on, change_log
from app.revisions.critiques.schemas import Conflict, Point
from app.revisions.decisions import left_open, lost
from app.revisions.links import Links, links_between
from app.revisions.outline import outline_of
from app.revisions.rulings import following, sides_of
from app.revisions.schemas import Change, Decision
from app.revisions.syntax import language_of, syntax_error
from app.revisions.wording import counted, listed, place
from app.run import Run


def audit(case: Case, draft: str, run: Run) -> Rewrite:
    old, new = case.outline, outline_of(draft, is_code=case.outline.is_code)
    if (language := language_of(old)) and (error := syntax_error(draft, language)):
        run.warn(
            "no_longer_parses",
            f"The draft parsed as {language}; the rewrite does not ({error}).",
            "/revised_draft",
        )
    changes = change_log(old, new)
    links = links_between(case, changes, new, run)
    conflicts = [_settled(conflict, links) for conflict in case.conflicts]
    changes = [based_on(change, list(links.get(index, ()))) for index, change in enumerate(changes)]
    decisions = {point.id: _decision(point, changes, conflicts) for point in case.requests}
    return Rewrite(draft, conflicts, changes, decisions)


def _settled(conflict: Conflict, links: Links) -> Conflict:
    """One change cannot answer both sides, so the side with less evidence loses it."""
    sides = sides_of(conflict)
    for answered in links.values():
        if all(side in answered for side in sides):
            del answered[min(sides, key=answered.__getitem__)]
    followed = [side for side in sides if any(side in answered for answered in links.values())]
    if not conflict.escalated or len(followed) != 1:
        return conflict
    return following(conflict, followed, "Inferred: the rewrite answers this side, and not the other.")


def _decision(point: Point, changes: list[Change], conflicts: list[Conflict]) -> Decision:
    answers = [change for change in changes if point.id in change.based_on]
    own = [conflict for conflict in conflicts if point.id in sides_of(conflict)]
    answered = {id for change in changes for id in change.based_on}
    if own and not answers and not any(each.escalated or answered.isdisjoint(sides_of(each)) for each in own):
        return lost(point.id, f"The rewrite seems to follow the other side of {own[0].id}.")
    if not answers:
        return left_open(point.id, "No change in the rewrite was found to answer it.")
    where = listed(list(dict.fromkeys(place(change.section) for change in answers)), 4)
    why = f"It seems to be answered by {counted(len(answers), 'change')} in {where}."
    return Decision(point_id=point.id, outcome="applied", rationale=why, by="inferred")
