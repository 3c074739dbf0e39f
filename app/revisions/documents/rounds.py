"""Adding a round: the job claims its document when it is accepted, and frees it when it ends."""

from collections.abc import Sequence

import sqlalchemy as sa
from pydantic import BaseModel
from sqlalchemy.orm import Session

from app import errors
from app.db import new_id, now
from app.jobs.kind import JobRef
from app.revisions.critiques.schemas import Conflict, Point, Scores
from app.revisions.documents.service import find, items, rounds_of
from app.revisions.documents.tables import (
    ChangeRow,
    ConflictRow,
    DecisionRow,
    DocumentRow,
    ItemRow,
    PointRow,
    RoundRow,
    RulingRow,
)
from app.revisions.schemas import Convergence, Decision, Revision, RevisionRequest, Ruling, Start, Topic
from app.revisions.start import as_asked, first_start


def claim(session: Session, job: JobRef, request: RevisionRequest) -> Start:
    if request.document_id is None:
        return first_start(request) if request.dry_run else _create(session, job, request)
    document = find(session, job.tenant, request.document_id, hold=True)
    if document.active_job_id and not (request.dry_run and document.round):
        detail = f"Job {document.active_job_id} is making the next round. Wait for it, or cancel it."
        raise errors.Conflict(detail, code="round_under_way")
    if request.base_round not in (None, document.round):
        detail = f"The latest round is {document.round}, not {request.base_round}."
        raise errors.Conflict(detail, code="stale_round")
    number = document.round if request.from_round is None else request.from_round
    if number > document.round:
        raise errors.InvalidRequest(
            f"The document has the rounds 0 to {document.round}.", pointer="/from_round"
        )
    if not request.dry_run:
        document.active_job_id = job.id
    return as_asked(_start(session, document, number), request)


def add(session: Session, job: JobRef, start: Start, revision: Revision) -> None:
    document = find(session, job.tenant, str(start.document_id), hold=True)
    still_open = {decision.point_id for decision in revision.decisions if decision.is_open}
    in_force = [
        ruling
        for ruling in start.rulings.values()
        if ruling.outcome == "rejected" or (ruling.outcome == "applied" and ruling.point_id in still_open)
    ]
    session.add(
        RoundRow(
            **revision.model_dump(
                include={"document_id", "round", "from_round", "scores", "convergence", "diff", "brief"}
            ),
            **start.model_dump(include={"threshold", "min_rounds"}),
            job_id=job.id,
            created_at=now(),
            open_points=len(still_open),
            escalated_conflicts=sum(conflict.escalated for conflict in revision.conflicts),
            change_count=len(revision.changes),
            draft=revision.improved_draft,
        )
    )
    lists: dict[type[ItemRow], Sequence[BaseModel]] = {
        PointRow: revision.points,
        ConflictRow: revision.conflicts,
        DecisionRow: revision.decisions,
        RulingRow: in_force,
        ChangeRow: revision.changes,
    }
    key = {"document_id": document.id, "round": revision.round}
    for table, models in lists.items():
        if rows := [model.model_dump() | key | {"position": at} for at, model in enumerate(models)]:
            session.execute(sa.insert(table).execution_options(render_nulls=True), rows)
    document.round, document.active_job_id, document.updated_at = revision.round, None, now()


def release(session: Session, job: JobRef) -> None:
    """A document whose first round never came goes too."""
    claimed = (DocumentRow.id == job.document_id, DocumentRow.active_job_id == job.id)
    session.execute(sa.delete(DocumentRow).where(*claimed, DocumentRow.round == 0))
    session.execute(sa.update(DocumentRow).where(*claimed).values(active_job_id=None))


def is_made_by(session: Session, job: JobRef) -> bool:
    made = (RoundRow.document_id == job.document_id, RoundRow.job_id == job.id, RoundRow.round > 0)
    return session.scalar(sa.select(RoundRow.round).where(*made)) is not None


def _create(session: Session, job: JobRef, request: RevisionRequest) -> Start:
    start, moment = first_start(request, new_id("doc")), now()
    session.add(
        DocumentRow(
            **start.topic.model_dump(exclude={"constraints"}),
            id=start.document_id,
            tenant=job.tenant,
            constraints=start.topic.rules,
            round=0,
            active_job_id=job.id,
            created_at=moment,
            updated_at=moment,
        )
    )
    session.flush()
    unrevised = Convergence(score=0, converged=False, reasons=["This is the first draft."])
    session.add(
        RoundRow(
            **start.model_dump(include={"document_id", "scores", "threshold", "min_rounds", "draft"}),
            **dict.fromkeys(("round", "from_round", "open_points", "escalated_conflicts", "change_count"), 0),
            job_id=job.id,
            created_at=moment,
            convergence=unrevised.model_dump(),
            diff="",
            brief="",
        )
    )
    return start


def _start(session: Session, document: DocumentRow, number: int) -> Start:
    rounds = rounds_of(session, document)
    lineage = [number]
    while lineage[-1]:
        lineage.append(rounds[lineage[-1]].from_round)
    # Rounds that were branched away from still own their ids, but a round's own ancestors have the last word.
    points: dict[str, Point] = {}
    conflicts: dict[str, Conflict] = {}
    for among in (sorted(set(range(len(rounds))) - set(lineage)), lineage):
        points |= {point.id: point for point in items(session, document, PointRow, Point, among)}
        conflicts |= {each.id: each for each in items(session, document, ConflictRow, Conflict, among)}
    decisions = {each.point_id: each for each in items(session, document, DecisionRow, Decision, lineage)}
    escalated = [
        each.id for each in items(session, document, ConflictRow, Conflict, [number]) if each.escalated
    ]
    given = (Scores.model_validate(rounds[ancestor].scores) for ancestor in lineage)
    scores = next((each for each in given if each.mean is not None), Scores())
    return Start(
        topic=Topic.model_validate(document, from_attributes=True),
        draft=rounds[number].draft,
        document_id=document.id,
        round=document.round + 1,
        from_round=number,
        threshold=rounds[number].threshold,
        min_rounds=rounds[number].min_rounds,
        scores=scores,
        was_reviewed=scores.mean is not None or bool(items(session, document, PointRow, Point, lineage)),
        points=list(points.values()),
        conflicts=list(conflicts.values()),
        open_ids=[id for id, decision in decisions.items() if decision.is_open] + escalated,
        applied_ids=[id for id, decision in decisions.items() if decision.outcome == "applied"],
        rulings={each.point_id: each for each in items(session, document, RulingRow, Ruling, [number])},
    )
