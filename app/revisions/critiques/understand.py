"""From a round's critiques to its scores, ranked points and conflicts, with no language model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from statistics import fmean

from app.judges.allowance import Allowance
from app.judges.opinions import similarities
from app.judges.review_judge import ReviewJudge
from app.revisions.critiques.conflicts import Clash, carried_conflicts, clashes, conflicts_of
from app.revisions.critiques.grouping import group
from app.revisions.critiques.markup import Review
from app.revisions.critiques.points import point_from, ranked
from app.revisions.critiques.prose import sort_prose
from app.revisions.critiques.reading import Reading, Remark, read, remarks_in
from app.revisions.critiques.schemas import (
    KINDS,
    Critique,
    Earlier,
    Point,
    Scores,
    Summary,
    Understanding,
    next_number,
)
from app.revisions.critiques.sections import Sections
from app.revisions.critiques.stances import Stance, stances_of
from app.run import Run
from app.settings import Settings
from app.text.language import is_english
from app.wire import enforce_limit, json_pointer

# Splitting megabytes into sentences takes seconds, and this many characters mostly show the excess.
_FIRST_LOOK = 200_000


def validate(critiques: Sequence[Critique], settings: Settings) -> None:
    """Refuses what is over a limit. It stops counting there, so a huge review is refused quickly."""
    enforce_limit(
        len(critiques),
        settings.max_critiques,
        what="critiques",
        setting="max_critiques",
        pointer="/critiques",
    )
    texts = [critique.text or "" for critique in critiques]
    if sum(map(len, texts)) > _FIRST_LOOK:
        _count_statements(critiques, [text[:_FIRST_LOOK] for text in texts], settings.max_statements)
    _count_statements(critiques, texts, settings.max_statements)


def _count_statements(critiques: Sequence[Critique], texts: list[str], limit: int) -> None:
    count = 0
    for critique, text in zip(critiques, texts, strict=True):
        for remark in remarks_in(critique, Review(text)):
            count += len(remark.sentences)
            enforce_limit(count, limit, what="statements", setting="max_statements", pointer="/critiques")


def understand(
    critiques: Sequence[Critique], sections: Sequence[tuple[str, str]], earlier: Earlier, run: Run
) -> Understanding:
    """Blocks. `sections` are the draft's titles and texts."""
    judge = ReviewJudge(run.judges)
    readings = [_checked(read(critique), index, run) for index, critique in enumerate(critiques)]
    readings.sort(key=lambda reading: (reading.critique.critic, reading.critique.model_dump_json()))
    critics = list(_critics(readings))
    remarks = sort_prose([remark for reading in readings for remark in reading.remarks], judge)

    conflicts = carried_conflicts(earlier)
    carried = earlier.open_ids | {side.point_id for conflict in conflicts for side in conflict.positions}
    known = sorted(earlier.points, key=lambda point: next_number([point.id]))
    raised: list[tuple[Point, list[Remark]]] = [(point, []) for point in known if point.id in carried]
    if not remarks:
        return Understanding(
            _scores(critics), ranked((point for point, _ in raised), earlier), conflicts, critics
        )

    draft = Sections(sections)
    stances = stances_of(remarks, known, draft, judge)
    opposed, groups = _compare(stances, earlier, draft, judge, run)
    weights = {critic.critic: critic.weight for critic in critics}
    point_of: dict[int, Point] = {}
    raised = []
    for indexes in groups:
        members = [stances[index] for index in indexes]
        point = point_from(members, weights, draft, earlier)
        said_now = [remark for member in members for remark in member.remarks]
        if said_now or point.id in carried:
            raised.append((point, said_now))
            point_of |= dict.fromkeys(indexes, point)
    points = ranked((point for point, _ in raised), earlier)

    raisers = {point.id: {remark.critic for remark in said_now} for point, said_now in raised}
    summaries = [
        _with_points(critic, [p for p in points if critic.critic in raisers[p.id]]) for critic in critics
    ]
    return Understanding(
        _scores(critics), points, conflicts_of(opposed, stances, point_of, earlier), summaries
    )


def _compare(
    stances: Sequence[Stance], earlier: Earlier, draft: Sections, judge: ReviewJudge, run: Run
) -> tuple[list[Clash], list[list[int]]]:
    """Conflicts come first, so that no two opposed stances are merged."""
    table = similarities([stance.opinion for stance in stances])
    # Enough for an ordinary round. A huge one has more near pairs per statement, and must keep its pace.
    for_conflicts, for_merging = Allowance(50 + len(stances) // 20), Allowance(100 + len(stances) // 6)
    opposed = clashes(stances, table, earlier, draft, judge, for_conflicts)
    groups = group(stances, table, {frozenset((a, b)) for a, b, _ in opposed}, draft, judge, for_merging)
    if for_conflicts.refused or for_merging.refused:
        detail = (
            f"With so many like statements, {for_merging.refused} pairs were compared by likeness alone, "
            f"and the {for_conflicts.refused} least alike were not checked for a conflict."
        )
        run.warn("comparison_budget_spent", detail, "/critiques")
    return opposed, groups


def _checked(reading: Reading, index: int, run: Run) -> Reading:
    """Warns of what cannot be read. Foreign prose counts as a weakness, so that it still gets a decision."""
    critique, pointer = reading.critique, json_pointer("critiques", index)
    if not reading.remarks and critique.score is None and not critique.verdict:
        run.warn("empty_critique", "This critique has no statement, score or verdict.", pointer)
    foreign = {remark for remark in reading.remarks if not is_english(remark.text)}
    if foreign:
        detail = "The judges read only English: other statements merge only when their words are the same."
        run.warn("critique_not_english", detail, pointer)
    remarks = [replace(r, kind=r.kind or "weakness") if r in foreign else r for r in reading.remarks]
    return replace(reading, remarks=remarks)


def _critics(readings: Sequence[Reading]) -> Iterator[Summary]:
    by_name: dict[str, list[Critique]] = defaultdict(list)
    for reading in readings:
        by_name[reading.critique.critic].append(reading.critique)
    for name, critiques in by_name.items():
        scores = [critique.score for critique in critiques if critique.score is not None]
        yield Summary(
            critic=name,
            role=next((critique.role for critique in critiques if critique.role), None),
            weight=max(critique.weight for critique in critiques),
            score=round(fmean(scores), 2) if scores else None,
            verdict=next((critique.verdict for critique in critiques if critique.verdict), None),
            point_ids={kind: [] for kind in KINDS},
        )


def _with_points(critic: Summary, points: Sequence[Point]) -> Summary:
    return replace(critic, point_ids={kind: [p.id for p in points if p.kind == kind] for kind in KINDS})


def _scores(critics: Sequence[Summary]) -> Scores:
    scores = {critic.critic: critic.score for critic in critics if critic.score is not None}
    if not scores:
        return Scores()
    given = scores.values()
    return Scores(mean=round(fmean(given), 2), min=min(given), max=max(given), by_critic=scores)
