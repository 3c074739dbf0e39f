"""/v1/documents."""

import asyncio
from typing import Annotated

from fastapi import Path, Query

from app.http.routing import JobsService, Tenant, api_router, problems
from app.revisions.changes.unified import unified_diff
from app.revisions.documents import service
from app.revisions.documents.schemas import ChangeList, Document, DocumentPage, DraftDiff, Round

_DocumentId = Annotated[str, Path(alias="id", description="The document's id.")]

router = api_router(prefix="/v1/documents", tags=["documents"])


@router.get("")
async def list_documents(
    tenant: Tenant,
    jobs: JobsService,
    limit: Annotated[int, Query(ge=1, le=200, description="The most documents on a page.")] = 50,
    cursor: Annotated[str | None, Query(description="The `next_cursor` of the page before.")] = None,
) -> DocumentPage:
    """Documents, newest first, without their text."""
    return await jobs.db.read(lambda session: service.page(session, tenant, limit, cursor))


@router.get("/{id}", responses=problems(404))
async def get_document(document_id: _DocumentId, tenant: Tenant, jobs: JobsService) -> Document:
    """The latest draft, and each round in figures."""
    return await jobs.db.read(lambda session: service.document(session, tenant, document_id))


@router.get("/{id}/rounds/{n}", responses=problems(404))
async def get_round(
    document_id: _DocumentId,
    number: Annotated[int, Path(alias="n", description="The round; 0 is the first draft.")],
    tenant: Tenant,
    jobs: JobsService,
) -> Round:
    """One round, as its job returned it."""
    return await jobs.db.read(lambda session: service.round_of(session, tenant, document_id, number))


@router.get("/{id}/changes", responses=problems(404))
async def list_changes(document_id: _DocumentId, tenant: Tenant, jobs: JobsService) -> ChangeList:
    """The changes of all rounds."""
    return await jobs.db.read(lambda session: service.changes(session, tenant, document_id))


@router.get("/{id}/diff", responses=problems(404))
async def get_diff(
    document_id: _DocumentId,
    tenant: Tenant,
    jobs: JobsService,
    first: Annotated[int, Query(alias="from", description="A round; 0 is the first draft.")] = 0,
    second: Annotated[int | None, Query(alias="to", description="A round. Default: the latest.")] = None,
) -> DraftDiff:
    """A unified diff between the drafts of two rounds."""
    (old_round, old), (new_round, new) = await jobs.db.read(
        lambda session: [service.draft_of(session, tenant, document_id, number) for number in (first, second)]
    )
    path = await jobs.db.read(lambda session: service.find(session, tenant, document_id).path)
    diff = await asyncio.to_thread(unified_diff, old, new, old_round, new_round, path)
    return DraftDiff(from_round=old_round, to_round=new_round, diff=diff)


@router.delete("/{id}", status_code=204, responses=problems(404))
async def delete_document(document_id: _DocumentId, tenant: Tenant, jobs: JobsService) -> None:
    """Erase the document with its rounds and its jobs. A round that is under way is cancelled."""
    await jobs.erase_document(
        tenant, document_id, lambda session: service.delete(session, tenant, document_id)
    )
