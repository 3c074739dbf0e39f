"""What jobs are about, in a few words, so that a list of them is more than ids."""

from collections.abc import Sequence

import sqlalchemy as sa
from sqlalchemy.orm import Session

from app.jobs.schemas import JobSummary
from app.jobs.tables import InputRow
from app.revisions.documents.tables import DocumentRow
from app.text.escape import one_line
from app.text.plain import plain_text

_LONGEST = 100
_PLACES = [("query",), ("topic", "title"), ("idea",), ("text",), ("claims", 0)]


def subjects_of(session: Session, jobs: Sequence[JobSummary]) -> dict[str, str]:
    """The database picks the words out, since a request can hold megabytes."""
    words = sa.func.coalesce(*(InputRow.request[place].as_string() for place in _PLACES))
    requests = sa.select(InputRow.job_id, sa.func.substr(words, 1, 2 * _LONGEST))
    documents = sa.select(DocumentRow.id, DocumentRow.title)
    found: dict[str | None, str | None] = {
        key: text
        for query in (
            requests.where(InputRow.job_id.in_([job.id for job in jobs])),
            documents.where(DocumentRow.id.in_([job.document_id for job in jobs if job.document_id])),
        )
        for key, text in session.execute(query)
    }
    return {
        job.id: _shortened(found.get(job.id) or found.get(job.document_id) or "", job.kind) for job in jobs
    }


def _shortened(text: str, kind: str) -> str:
    words = plain_text(text) if kind == "check" else one_line(text)
    return words[:_LONGEST].rsplit(" ", 1)[0] + "…" if len(words) > _LONGEST else words or kind.capitalize()
