from fastapi import APIRouter

from app.answers.kind import AnswerKind, CheckKind
from app.http.job_routes import add_job_routes

router = APIRouter()
add_job_routes(router, AnswerKind(), summary="Answer a question from search results")
add_job_routes(router, CheckKind(), summary="Check a text against sources")
