"""A round's changes as two columns, each with the points that it answers."""

from dataclasses import dataclass

from app.dashboard.quotes import abridged
from app.reports.word_diff import Stretch, word_diff
from app.revisions.critiques.schemas import Point
from app.revisions.schemas import Change, Revision


@dataclass(frozen=True)
class ShownChange:
    change: Change
    lead: str  # the unchanged words before it on its line
    trail: str
    stretches: list[Stretch]
    points: list[Point]


def side_by_side(revision: Revision) -> list[ShownChange]:
    draft, changes = revision.improved_draft, revision.changes
    points = {point.id: point for point in revision.points}
    shown = []
    for place, change in enumerate(changes):
        # Only the text between two changes is the same in both drafts.
        since = changes[place - 1].after_end if place else 0
        until = changes[place + 1].after_start if place + 1 < len(changes) else len(draft)
        lead = draft[since : change.after_start].rpartition("\n")[2]
        trail = draft[change.after_end : until].partition("\n")[0]
        before, after = change.before, change.after
        if change.type == "restructure" or "\n" in (before[-1:], after[-1:]):
            trail = ""
        if change.type == "restructure" or "\n" in (before[:1], after[:1]):
            lead = ""
        stretches = word_diff(before.strip("\r\n"), after.strip("\r\n"))
        answered = [points[point_id] for point_id in change.based_on if point_id in points]
        shown.append(
            ShownChange(
                change, abridged(lead, False, True), abridged(trail, True, False), stretches, answered
            )
        )
    return shown
