"""Every kind of job that the service offers. Its routes, MCP tool and command follow from this list."""

from app.answers.kind import AnswerKind
from app.checks.kind import CheckKind
from app.feedback.routes import router as feedback_router
from app.http.job_routes import job_router
from app.jobs.kind import AnyKind
from app.proposals.kind import ProposalKind
from app.revisions.kind import RevisionKind
from app.revisions.refinement.kind import RefinementKind
from app.revisions.routes import router as document_router

KINDS: tuple[AnyKind, ...] = (AnswerKind(), CheckKind(), RevisionKind(), ProposalKind(), RefinementKind())
ROUTERS = (*map(job_router, KINDS), document_router, feedback_router)
