"""One round: critiques to points, points to a draft, and the draft to its change log."""

import asyncio
from contextlib import suppress

from app.llm.interface import WriteWithoutModel
from app.revisions.audit import audit
from app.revisions.brief import brief
from app.revisions.case import Case, Rewrite
from app.revisions.cautions import warn_of_changed_praise, warn_of_unexplained
from app.revisions.changes.unified import unified_diff
from app.revisions.convergence import convergence
from app.revisions.critiques.schemas import Earlier
from app.revisions.critiques.understand import understand
from app.revisions.decisions import decide, with_upheld_as_strengths
from app.revisions.outline import outline_of
from app.revisions.schemas import Revision, RevisionRequest, Start
from app.revisions.start import first_start
from app.revisions.writing.write import write
from app.run import Run


async def revise(request: RevisionRequest, run: Run, start: Start | None = None) -> Revision:
    """Without `start`, the request begins a document."""
    await run.progress("reading")
    case = await asyncio.to_thread(_case, request, start or first_start(request), run)
    rewrite = Rewrite(case.outline.text, case.conflicts)
    if request.revised_draft is not None:
        await run.progress("auditing")
        rewrite = await asyncio.to_thread(audit, case, request.revised_draft, run)
    elif run.writer and case.requests:
        with suppress(WriteWithoutModel):  # the writer has warned of it
            rewrite = await write(case, run.writer, run)
    return await asyncio.to_thread(_revision, request, case, rewrite, run)


def _case(request: RevisionRequest, start: Start, run: Run) -> Case:
    outline = outline_of(start.draft, is_code=start.topic.output_type == "code")
    earlier = Earlier(start.round, start.points, start.conflicts, frozenset(start.open_ids))
    return Case(start, outline, understand(request.critiques, outline.titled_texts(), earlier, run))


def _revision(request: RevisionRequest, case: Case, rewrite: Rewrite, run: Run) -> Revision:
    case = with_upheld_as_strengths(case, rewrite)
    start, decisions = case.start, decide(case, rewrite, run)
    warn_of_unexplained(rewrite.changes, run)
    warn_of_changed_praise(case, rewrite.changes, run)
    return Revision(
        document_id=start.document_id,
        round=start.round,
        from_round=start.from_round,
        title=start.topic.title,
        output_type=start.topic.output_type,
        scores=case.understanding.scores,
        points=case.understanding.points,
        conflicts=rewrite.conflicts,
        decisions=decisions,
        changes=rewrite.changes,
        improved_draft=rewrite.draft,
        diff=unified_diff(start.draft, rewrite.draft, start.from_round, start.round),
        brief=brief(case, request.max_context_tokens or run.settings.max_context_tokens, run),
        convergence=convergence(case, rewrite, decisions),
    )
