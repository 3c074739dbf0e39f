"""Which changes answer which points, by the local judges. When in doubt, there is no link."""

from collections import defaultdict
from collections.abc import Sequence

from app.revisions.attribution.estimate import estimates
from app.revisions.changes.log import is_spacing
from app.revisions.context import RoundContext
from app.revisions.critiques.findings import findings_of_points
from app.revisions.critiques.schemas import Point
from app.revisions.schemas import Change
from app.run import Run

Links = dict[int, list[str]]  # the ids of the points that each change answers

_MOST_CHANGES = 400
_LIKELY, _VOUCHED = 0.52, 0.35  # the caller's word that a point was applied needs less evidence
_CLEAR_LEAD = 0.2


def links_between(
    changes: Sequence[Change], points: Sequence[Point], context: RoundContext, run: Run
) -> Links:
    worded = [index for index, change in enumerate(changes) if not is_spacing(change) and not change.reverts]
    if not worded or not points:
        return {}
    if len(worded) > _MOST_CHANGES:
        detail = (
            f"Of {len(worded):,} changes, only the {_MOST_CHANGES} largest were compared with the points."
        )
        run.warn("budget_spent", detail, "/revised_draft")
        worded = sorted(worded, key=lambda at: -len(changes[at].before + changes[at].after))[:_MOST_CHANGES]
    found = estimates([changes[at] for at in worded], findings_of_points(points, run.judges), run.judges)
    chances = {(worded[row], points[column].id): chance for (row, column), chance in found.items()}
    rivals = defaultdict[str, list[str]](list)
    for ours, theirs in (each.sides for each in (*context.conflicts, *context.start.settlements)):
        rivals[ours].append(theirs)
        rivals[theirs].append(ours)
    links: Links = defaultdict(list)
    for (index, id), chance in sorted(chances.items()):
        # One change cannot answer both sides of a conflict, and a wrong guess would settle it.
        lead = min((chance - chances.get((index, rival), 0) for rival in rivals[id]), default=1)
        if chance >= (_VOUCHED if context.is_ordered(id) else _LIKELY) and lead >= _CLEAR_LEAD:
            links[index].append(id)
    return links
