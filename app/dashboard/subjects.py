"""What jobs are about, in a few words, so that a list of them is more than ids."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session

from app.jobs.schemas import JobSummary
from app.jobs.store.tables import JobRow
from app.text.escape import one_line
from app.text.plain import plain_text

_LONGEST = 100


def subjects_of(session: Session, jobs: Sequence[JobSummary]) -> dict[str, str]:
    query = sa.select(JobRow.id, JobRow.title).where(JobRow.id.in_([job.id for job in jobs]))
    titles = {row.id: row.title for row in session.execute(query)}
    return {job.id: _shortened(titles.get(job.id) or "", job.kind) for job in jobs}


def _shortened(text: str, kind: str) -> str:
    words = plain_text(text) if kind == "check" else one_line(text)
    return words[:_LONGEST].rsplit(" ", 1)[0] + "…" if len(words) > _LONGEST else words or kind.capitalize()
