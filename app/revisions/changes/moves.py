"""Text that stands in both drafts, in different places."""

from collections import defaultdict, deque
from collections.abc import Iterator

from app.revisions.changes.alignment import MOST_COMPARISONS, Pair, likeness
from app.revisions.changes.regions import Difference, Side, length, text_start
from app.revisions.outline import Outline
from app.text.sentences import Span

_SHORTEST_MOVE = 20  # a shorter block may well have been written twice
_NEARLY_THE_SAME = 0.8


def moved_blocks(before: Side, after: Side, pairs: list[Pair]) -> dict[int, int]:
    gone = sorted(set(range(len(before.keys))) - {i for i, _ in pairs})
    come = sorted(set(range(len(after.keys))) - {j for _, j in pairs})

    def key(side: Side, block: int) -> object:
        return side.texts[block] if len(side.texts[block]) >= _SHORTEST_MOVE else side.keys[block]

    waiting = defaultdict[object, deque[int]](deque)
    for j in come:
        waiting[key(after, j)].append(j)
    return {i: waiting[key(before, i)].popleft() for i in gone if waiting[key(before, i)]}


def moved_runs(before: Side, after: Side, moves: dict[int, int]) -> Iterator[Difference]:
    runs: list[list[int]] = []
    for i, j in moves.items():
        if moves.get(i - 1) == j - 1:
            runs[-1].append(i)
        else:
            runs.append([i])
    for run in runs:
        yield Difference(before.cover(run), after.cover([moves[i] for i in run]), moved=True)


def rejoined(old: Outline, new: Outline, found: list[Difference]) -> list[Difference]:
    """Text that was edited as it moved would otherwise read as a deletion and an addition."""
    moved = {title for each in found if each.moved for title in _titles_in(old, each.old)}
    arrivals = [each for each in found if not length(each.old) and each.new.of(new.text).strip()]
    departures = [each for each in found if not length(each.new) and each.old.of(old.text).strip()]
    if len(arrivals) * len(departures) > 4 * MOST_COMPARISONS:
        return found
    taken, joined = set(), []
    for departure in departures:
        text, title = departure.old.of(old.text), old.title_at(text_start(departure.old, old.text))
        for arrival in (each for each in arrivals if each not in taken):
            same_title = title == new.title_at(text_start(arrival.new, new.text))
            went_along = same_title and title in moved
            least = (
                _NEARLY_THE_SAME / 2
                if same_title and _opens_section(old, departure.old)
                else _NEARLY_THE_SAME
            )
            if went_along or (
                len(text) >= _SHORTEST_MOVE and likeness(text, arrival.new.of(new.text)) >= least
            ):
                is_same = text == arrival.new.of(new.text)
                joined.append(Difference(departure.old, arrival.new, moved=is_same or not went_along))
                taken |= {departure, arrival}
                break
    return [each for each in found if each not in taken] + joined


def _opens_section(outline: Outline, span: Span) -> bool:
    start = text_start(span, outline.text)
    return outline.sections[outline.index_at(start)].span.start == start


def _titles_in(outline: Outline, span: Span) -> list[str]:
    first, last = outline.index_at(text_start(span, outline.text)), outline.index_at(span.end - 1)
    return [section.title for section in outline.sections[first : last + 1]]
