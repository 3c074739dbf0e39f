"""What makes two requests the same."""

import hashlib
import json
from collections.abc import Iterator
from functools import cache
from importlib import resources
from importlib.resources.abc import Traversable
from typing import Any

from pydantic import BaseModel

from app.jobs.kind import AnyKind
from app.settings import Settings
from app.wire import JobRequest

# A setting that is added later counts as shaping results until it is listed here.
_OPERATIONAL_PREFIXES = (
    "worker_",
    "webhook_",
    "database_",
    "redis_",
    "retention_",
    "cache_",
    "drain_",
    "job_timeout_",
    "log_",
)
_OPERATIONAL_NAMES = {"api_keys", "rate_limit", "max_backlog", "data_dir", "judges_dir", "judge_threads"}
# Under app/, what a claim's score depends on.
_CHECKER_FOLDERS = ("grounding", "text", "sources/cleaning", "sources/structure")
_CHECKER_FILES = ("sources/units.py", "judges/convert.py", "judges/encoder.py", "judges/graph.py")


def folded_label_digest(label: str) -> str:
    """Returns one digest for all spellings of `key:value` that differ only in case or spacing."""
    return digest([" ".join(part.split()) for part in label.casefold().split(":")])


def digest(*parts: Any, sort_keys: bool = False) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=sort_keys).encode()).hexdigest()


def service_digest(settings: Settings) -> str:
    """Changes with the code, the prompts, the data files, the judges and the configured models."""
    shaping = {
        name: value
        for name, value in settings.model_dump(mode="json").items()
        if name not in _OPERATIONAL_NAMES and not name.startswith(_OPERATIONAL_PREFIXES)
    }
    whole = hashlib.sha256(digest(shaping).encode())
    for file in _files(resources.files("app")):
        whole.update(file.read_bytes())
    if settings.authority_file and settings.authority_file.is_file():
        whole.update(settings.authority_file.read_bytes())
    return whole.hexdigest()


def checker_digest(settings: Settings) -> str:
    """Returns the checker's version. Scores of two versions do not compare."""
    judges = {name: value for name, value in settings if name.endswith("_judge") and name != "reader_judge"}
    return digest(_checker_code(), judges)[:16]


@cache
def _checker_code() -> list[str]:
    package = resources.files("app")
    files = [file for folder in _CHECKER_FOLDERS for file in _files(package / folder)]
    files += [package / name for name in _CHECKER_FILES]
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]


def cache_key(
    service: str, tenant: str, kind: AnyKind, request: JobRequest, state: BaseModel, model: str | None
) -> str:
    asked = request.model_dump(
        mode="json", exclude={"metadata", "webhook_url", "service_tier", "model", *kind.resolved_fields}
    )
    return digest(service, tenant, kind.name, asked, state.model_dump(mode="json"), model)


def _files(folder: Traversable) -> Iterator[Traversable]:
    for entry in sorted(folder.iterdir(), key=lambda entry: entry.name):
        if entry.is_file():
            yield entry
        elif entry.name != "__pycache__":
            yield from _files(entry)
