"""What jobs are about, in a few words, so that a list of them is more than ids."""

import re
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from sqlalchemy.orm import Session

from app.jobs.schemas import JobSummary
from app.jobs.tables import InputRow, ResultRow
from app.text.plain import plain_text

_LONGEST = 120
_IN_REQUESTS = [("query",), ("topic", "title"), ("idea",), ("text",)]
_IN_RESULTS = [("query",), ("title",), ("final_proposal", "title"), ("claims", 0, "text")]


def subjects_of(session: Session, jobs: Sequence[JobSummary]) -> dict[str, str]:
    """The database picks the words out, since a result can hold megabytes. A request is kept only until its
    job ends."""
    ids = [job.id for job in jobs]
    requests = sa.select(InputRow.job_id, _first(InputRow.request, _IN_REQUESTS)).where(
        InputRow.job_id.in_(ids)
    )
    results = sa.select(ResultRow.job_id, _first(ResultRow.result, _IN_RESULTS)).where(
        ResultRow.job_id.in_(ids)
    )
    found = {job_id: text for job_id, text in session.execute(requests.union_all(results)) if text}
    return {job.id: _shortened(found.get(job.id, ""), job.kind) for job in jobs}


def _first(column: Any, paths: Sequence[tuple[str | int, ...]]) -> Any:
    return sa.func.substr(sa.func.coalesce(*(column[path].as_string() for path in paths)), 1, 2 * _LONGEST)


def _shortened(text: str, kind: str) -> str:
    words = plain_text(text) if kind == "check" else re.sub(r"\s+", " ", text).strip()
    return words[:_LONGEST].rstrip() + "…" if len(words) > _LONGEST else words or kind.capitalize()
