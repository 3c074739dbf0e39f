from fastapi import APIRouter

from app.http.job_routes import add_job_routes
from app.proposals.kind import ProposalKind

router = APIRouter()
add_job_routes(router, ProposalKind(), summary="Turn research findings into valid JSON")
