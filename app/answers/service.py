"""What an answer reads from storage."""

from sqlalchemy.orm import Session

from app.answers.schemas import SourceText
from app.errors import Conflict, NotFound
from app.jobs.store.queries import result_of


def sources_of_answer(session: Session, tenant: str, answer_id: str) -> list[SourceText]:
    try:
        result = result_of(session, tenant, answer_id, "answer")
    except NotFound:
        raise NotFound("`previous_answer_id` names no answer.") from None
    if result is None:
        detail = "The answer in `previous_answer_id` is still under way, or ended without a result."
        raise Conflict(detail, code="no_result")
    return [SourceText.model_validate(source) for source in result["sources"]]
