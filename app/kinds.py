"""Every kind of job that the service offers, and the routes of each."""

from app.answers import routes as answer_routes
from app.answers.kind import AnswerKind, CheckKind
from app.jobs.kind import AnyKind

KINDS: tuple[AnyKind, ...] = (AnswerKind(), CheckKind())
ROUTERS = (answer_routes.router,)
