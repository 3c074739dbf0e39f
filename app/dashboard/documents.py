"""Documents, their rounds, and settling their conflicts."""

from fastapi import Request, Response

from app.dashboard.pages import page
from app.dashboard.plots import Plot, Series
from app.dashboard.routing import Form, go_to, page_router
from app.dashboard.sign_in import Visitor
from app.errors import InvalidRequest
from app.jobs.intake import check_json
from app.revisions.documents import service
from app.revisions.documents.schemas import Document

_PAGE_SIZE = 25

router = page_router()


@router.get("/documents")
async def list_documents(request: Request, visitor: Visitor, cursor: str | None = None) -> Response:
    listed = await visitor.jobs.db.read(
        lambda session: service.page(session, visitor.tenant, _PAGE_SIZE, cursor)
    )
    return await page(request, "documents.html", listed=listed, cursor=cursor)


@router.get("/documents/{document_id}")
async def show_document(
    request: Request, visitor: Visitor, document_id: str, round: int | None = None
) -> Response:
    db, tenant = visitor.jobs.db, visitor.tenant
    document = await db.read(lambda session: service.document(session, tenant, document_id))
    number = document.round if round is None else round
    result = await db.read(lambda session: service.round_of(session, tenant, document_id, number))
    may_settle = number == document.round and not document.active_job_id
    return await page(
        request,
        "document.html",
        document=document,
        result=result,
        may_settle=may_settle,
        progress=_progress(document),
    )


@router.post("/documents/{document_id}/resolutions")
async def settle_conflicts(request: Request, visitor: Visitor, document_id: str, form: Form) -> Response:
    sides = {name.removeprefix("side:"): point for name, point in form.items() if name.startswith("side:")}
    if not sides:
        raise InvalidRequest("Go back, and choose the side to follow in at least one conflict.")
    resolutions = [
        {
            "conflict_id": conflict,
            "point_id": point,
            "rationale": form.get(f"why:{conflict}", "").strip() or None,
        }
        for conflict, point in sides.items()
    ]
    body = {"document_id": document_id, "base_round": form.get("base_round"), "resolutions": resolutions}
    check_json(body, visitor.jobs.settings)
    job = await visitor.submit("revision", body)
    return go_to(request, f"/documents/{job.document_id}" if job.status == "succeeded" else f"/jobs/{job.id}")


def _progress(document: Document) -> Plot:
    rounds = document.rounds
    series = [
        Series("highest", "faint", [each.scores.max for each in rounds]),
        Series("lowest", "faint", [each.scores.min for each in rounds]),
        Series("mean score", "revision", [each.scores.mean for each in rounds]),
        Series("convergence × 100", "answer", [100 * each.convergence.score for each in rounds]),
    ]
    return Plot("Progress", "lines", [f"Round {each.round}" for each in rounds], series, ceiling=100)
