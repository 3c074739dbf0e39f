"""Every kind of job that the service offers, and the routes of each."""

from app.answers import routes as answer_routes
from app.answers.kind import AnswerKind
from app.checks import routes as check_routes
from app.checks.kind import CheckKind
from app.feedback import routes as feedback_routes
from app.jobs.kind import AnyKind
from app.proposals import routes as proposal_routes
from app.proposals.kind import ProposalKind
from app.revisions import routes as revision_routes
from app.revisions.kind import RevisionKind
from app.revisions.refinement.kind import RefinementKind

KINDS: tuple[AnyKind, ...] = (AnswerKind(), CheckKind(), RevisionKind(), ProposalKind(), RefinementKind())
ROUTERS = (
    answer_routes.router,
    check_routes.router,
    revision_routes.router,
    proposal_routes.router,
    feedback_routes.router,
)
