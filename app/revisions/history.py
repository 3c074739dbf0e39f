"""What a round hands on to the next."""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import TypeVar

from app.revisions.critiques.schemas import Conflict, Point, Scores
from app.revisions.rulings import sides_of
from app.revisions.schemas import Revision, Ruling, Start

_Item = TypeVar("_Item", Point, Conflict)


def next_start(start: Start, revision: Revision) -> Start:
    """Where the round after `revision` starts from. `start` is where `revision` did."""
    decisions = {decision.point_id: decision for decision in revision.decisions}
    closed = {id: each for id, each in (start.closed | decisions).items() if not each.is_open}
    escalated = [conflict.id for conflict in revision.conflicts if conflict.escalated]
    reverted = {id for change in revision.changes for id in change.reverts}
    # A settlement ends when a person rules on a side, its change is undone, or the loser has its way.
    ended = {id for id, each in decisions.items() if each.by == "caller"}
    ended |= {id for change in start.upheld if change.id in reverted for id in change.based_on}
    ended |= {id for id, each in decisions.items() if each.outcome == "applied" and id in start.lost_ids}
    standing = [conflict for conflict in start.settlements if ended.isdisjoint(sides_of(conflict))]
    settled = [conflict for conflict in merged(standing, revision.conflicts) if not conflict.escalated]
    sides = {side for conflict in settled for side in sides_of(conflict)}
    rejected = {id for id, decision in decisions.items() if decision.outcome == "rejected"}
    decided = sides | {id for id, decision in closed.items() if decision.by == "caller"}
    return start.model_copy(
        update={
            "draft": revision.improved_draft,
            "round": revision.round + 1,
            "from_round": revision.round,
            "scores": standing_scores(start.scores, revision.scores, revision.critics),
            "was_reviewed": start.was_reviewed or revision.scores.mean is not None or bool(revision.points),
            "points": merged(start.points, revision.points),
            "conflicts": merged(start.conflicts, revision.conflicts),
            "open_ids": [id for id, decision in decisions.items() if decision.is_open] + escalated,
            "applied_ids": [id for id, decision in closed.items() if decision.outcome == "applied"],
            "rulings": {ruling.point_id: ruling for ruling in rulings_in_force(start, revision)},
            "settlements": settled,
            "lost_ids": sorted(sides & ({*start.lost_ids} - ended | rejected)),
            "closed": closed,
            "open_reasons": {id: each.rationale for id, each in decisions.items() if each.is_open},
            "upheld": [
                change
                for change in (*start.upheld, *revision.changes)
                if decided.intersection(change.based_on) and change.id not in reverted
            ],
            "undone": [],
            "reverted_draft": None,
        }
    )


def merged(earlier: Iterable[_Item], later: Iterable[_Item]) -> list[_Item]:
    """The latest form of each."""
    return list({each.id: each for each in chain(earlier, later)}.values())


def rulings_in_force(start: Start, revision: Revision) -> list[Ruling]:
    still_open = {decision.point_id for decision in revision.decisions if decision.is_open}
    return [
        ruling
        for ruling in start.rulings.values()
        if ruling.outcome == "rejected" or (ruling.outcome == "applied" and ruling.point_id in still_open)
    ]


def standing_scores(earlier: Scores, given: Scores, critics: Collection[str]) -> Scores:
    """A round's own scores. If it has none, the earlier ones of those critics who have not spoken again."""
    if given.mean is not None:
        return given
    return Scores.of({critic: score for critic, score in earlier.by_critic.items() if critic not in critics})
