"""From a round's critiques to its scores, ranked points and conflicts."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean

from app.judges.roles import review_sentences
from app.llm.interface import ModelError, Writer
from app.revisions.critiques.draft import DraftIndex
from app.revisions.critiques.findings import ReviewFinding, findings_in, findings_of_points
from app.revisions.critiques.layout import Layout
from app.revisions.critiques.local_reader import RoundReading, read_locally
from app.revisions.critiques.model_reader import Unusable, checked_reading, reading_prompt
from app.revisions.critiques.points import carried_conflicts, conflicts_of, groups_of, point_from, ranked
from app.revisions.critiques.reviews import Review, review_of
from app.revisions.critiques.schemas import (
    KINDS,
    Critique,
    Earlier,
    Point,
    Scores,
    Statement,
    Summary,
    Understanding,
    next_number,
)
from app.revisions.outline import Outline
from app.run import Run
from app.settings import Settings
from app.text.phrases import counted, listed, quoted
from app.wire import enforce_limit

# Splitting megabytes into sentences takes seconds, and this many characters mostly show the excess.
_FIRST_LOOK = 200_000


def validate(critiques: Sequence[Critique], settings: Settings) -> None:
    """Refuses what is over a limit. It stops counting there, so a huge review is refused quickly."""
    limit = settings.max_critiques
    enforce_limit(len(critiques), limit, what="critiques", setting="max_critiques", pointer="/critiques")
    texts = [critique.text or "" for critique in critiques]
    if sum(map(len, texts)) > _FIRST_LOOK:
        _count_statements(critiques, [text[:_FIRST_LOOK] for text in texts], settings.max_statements)
    _count_statements(critiques, texts, settings.max_statements)


def _count_statements(critiques: Sequence[Critique], texts: list[str], limit: int) -> None:
    count = 0
    for critique, text in zip(critiques, texts, strict=True):
        sent = len([*critique.strengths, *critique.weaknesses, *critique.suggestions, *critique.comments])
        written = (1 if each.is_whole else len(review_sentences(each.text)) for each in Layout(text).passages)
        for more in chain([sent], written):
            count += more
            enforce_limit(count, limit, what="statements", setting="max_statements", pointer="/critiques")


async def understand(
    critiques: Mapping[str, Critique],
    outline: Outline,
    earlier: Earlier,
    run: Run,
    reader: Writer | None = None,
) -> Understanding:
    """`critiques` are keyed by their pointers into the request. Without `reader`, the local judges read."""
    draft = await asyncio.to_thread(DraftIndex, outline)
    reviews, local, known = await asyncio.to_thread(_findings, critiques, draft, earlier, run)
    reading = None
    # One critic's lists are read already, unless there are earlier points to compare them with.
    has_prose = any(not finding.is_labelled for own in local for finding in own)
    if reader and any(local) and (has_prose or known or sum(map(bool, local)) > 1):
        try:
            written = await reader.write(reading_prompt(reviews, draft, earlier, reader.context_tokens))
            reading, dropped = await asyncio.to_thread(checked_reading, written.value, local, known, draft)
        except (ModelError, Unusable) as error:
            run.warn(
                "reading_failed", f"The local judges read the critiques, since the model did not. {error}"
            )
        else:
            if dropped:
                detail = f"Left out, for lack of a true quote: {counted(dropped, 'finding')} of the model's."
                run.warn("quote_not_found", detail)
    if reading is None:
        reading = await asyncio.to_thread(_read_locally, reviews, local, known, draft, run)
    return await asyncio.to_thread(_understanding, reviews, reading, outline, earlier)


def _findings(
    critiques: Mapping[str, Critique], draft: DraftIndex, earlier: Earlier, run: Run
) -> tuple[list[Review], list[list[ReviewFinding]], list[ReviewFinding]]:
    """The reviews in an order of their own, the findings of each, and the earlier points as findings."""
    reviews = [review_of(critique, pointer, draft) for pointer, critique in critiques.items()]
    for review in reviews:
        _warn_of_gaps(review, draft, run)
    reviews.sort(key=lambda review: (review.critique.critic, review.critique.model_dump_json()))
    local = [findings_in(review, draft.sections, run.judges) for review in reviews]
    points = sorted(earlier.points, key=lambda point: next_number([point.id]))
    return reviews, local, findings_of_points(points, run.judges) if any(local) else []


def _warn_of_gaps(review: Review, draft: DraftIndex, run: Run) -> None:
    critique = review.critique
    if review.unread:
        detail = f"No overall score can be read in {quoted(review.unread)}. Give one as `score`."
        run.warn("score_unreadable", detail, review.pointer)
    elif not review.passages and critique.score is None and not critique.verdict:
        run.warn("empty_critique", "This critique has no statement, score or verdict.", review.pointer)
    lost = [quoted(each.quote) for each in review.passages if each.quote and not draft.has(each.quote)]
    anchors = (*critique.comments, *critique.suggestions)
    lost += [
        f"line {each.line}" for each in anchors if each.line is not None and draft.line(each.line) is None
    ]
    if lost:
        detail = f"The draft does not have {listed(lost, 3)}. What was said of it is kept."
        run.warn("anchor_not_found", detail, review.pointer)


def _read_locally(
    reviews: list[Review],
    local: list[list[ReviewFinding]],
    known: list[ReviewFinding],
    draft: DraftIndex,
    run: Run,
) -> RoundReading:
    for review, own in zip(reviews, local, strict=True):
        if any(finding.is_foreign for finding in own):
            detail = (
                "The judges read only English: other statements merge only when their words are the same."
            )
            run.warn("critique_not_english", detail, review.pointer)
    reading = read_locally([*known, *chain(*local)], draft, run.judges)
    if unchecked := reading.relations.unchecked:
        detail = f"With so many like statements, {counted(unchecked, 'pair')} went unchecked for a conflict."
        run.warn("comparison_budget_spent", detail, "/critiques")
    return reading


def _understanding(
    reviews: list[Review], reading: RoundReading, outline: Outline, earlier: Earlier
) -> Understanding:
    critics = list(_critics(reviews))
    weights = {critic.critic: critic.weight for critic in critics}
    carried = earlier.open_ids | {
        side.point_id for each in carried_conflicts(earlier) for side in each.positions
    }
    point_of: dict[int, Point] = {}
    raised: list[tuple[Point, set[str]]] = []
    if not reading.findings:
        known = sorted(earlier.points, key=lambda point: next_number([point.id]))
        raised = [(point, set()) for point in known if point.id in carried]
    for group in groups_of(reading, outline.titles):
        members = [reading.findings[at] for at in group]
        point = point_from(members, reading, weights, earlier)
        raisers = {each.critic for each in members if not each.earlier}
        if raisers or point.id in carried:
            raised.append((point, raisers))
            point_of |= dict.fromkeys(group, point)
    points = ranked((point for point, _ in raised), earlier)
    raised_by = {point.id: raisers for point, raisers in raised}
    summaries = [
        _with_points(each, [p for p in points if each.critic in raised_by[p.id]]) for each in critics
    ]
    waiting = {point.id: point for point in points if point.needs_decision and not raised_by[point.id]}
    fixed = {
        id: Statement(critic=finding.critic, text=finding.text)
        for finding, id in reading.fixed
        if id in waiting and finding.critic in waiting[id].supporters
    }
    return Understanding(_scores(critics), points, conflicts_of(reading, point_of, earlier), summaries, fixed)


def _critics(reviews: Sequence[Review]) -> Iterator[Summary]:
    by_name: dict[str, list[Review]] = defaultdict(list)
    for review in reviews:
        by_name[review.critique.critic].append(review)
    for name, own in by_name.items():
        critiques = [review.critique for review in own]
        scores = [critique.score for critique in critiques if critique.score is not None]
        yield Summary(
            critic=name,
            role=next((critique.role for critique in critiques if critique.role), None),
            weight=max(critique.weight for critique in critiques),
            score=round(fmean(scores), 2) if scores else None,
            verdict=next((critique.verdict for critique in critiques if critique.verdict), None),
            point_ids={kind: [] for kind in KINDS},
            text="\n\n".join(review.text for review in own).strip(),
            has_unread_score=not scores and any(review.unread for review in own),
        )


def _with_points(critic: Summary, points: Sequence[Point]) -> Summary:
    return replace(critic, point_ids={kind: [p.id for p in points if p.kind == kind] for kind in KINDS})


def _scores(critics: Sequence[Summary]) -> Scores:
    return Scores.of({critic.critic: critic.score for critic in critics if critic.score is not None})
