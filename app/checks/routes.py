from fastapi import APIRouter

from app.checks.kind import CheckKind
from app.http.job_routes import add_job_routes

router = APIRouter()
add_job_routes(router, CheckKind(), summary="Check a text against sources")
