from fastapi import APIRouter

from app.answers.kind import AnswerKind
from app.http.job_routes import add_job_routes

router = APIRouter()
add_job_routes(router, AnswerKind(), summary="Answer a question from search results")
