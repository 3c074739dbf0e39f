import copy
import json
import subprocess
from pathlib import Path

import pytest

from app.main import openapi
from tests.interfaces.breaks import breaks

ROOT = Path(__file__).parents[2]
CURRENT = "openapi/openapi.json"
BASELINE = "openapi/released.json"


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], capture_output=True, text=True).stdout


def released(folder):
    """The baseline, and every description that main has held since the baseline was committed."""
    yield json.loads((folder / BASELINE).read_bytes())
    if not (folder / ".git").exists():
        return
    main = git(folder, "rev-parse", "--verify", "--quiet", "main").strip() or "HEAD"
    since = git(folder, "log", "-1", "--format=%H", "--", BASELINE).strip()
    for commit in git(folder, "log", "--format=%H", f"{since}..{main}", "--", CURRENT).split():
        yield json.loads(git(folder, "show", f"{commit}:{CURRENT}"))


@pytest.fixture(scope="module")
def spec():
    return openapi()


def test_nothing_that_was_released_is_broken(spec):
    assert [fault for old in released(ROOT) for fault in breaks(old, spec)] == []


def test_a_route_is_released_by_landing_on_main(tmp_path, spec):
    grown = spec | {"paths": spec["paths"] | {"/new": spec["paths"]["/healthz"]}}
    (tmp_path / "openapi").mkdir()
    git(tmp_path, "init", "--initial-branch=main")
    for name, content in [(BASELINE, spec), (CURRENT, grown), (CURRENT, spec)]:
        (tmp_path / name).write_text(json.dumps(content))
        git(tmp_path, "add", name)
        git(tmp_path, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", name)
    faults = [fault for old in released(tmp_path) for fault in breaks(old, spec)]
    assert faults == ["GET /new: the route is gone"]


GONE = object()
CHECKS = ("paths", "/v1/checks", "post")
SCHEMAS = ("components", "schemas")
ASKED = (*SCHEMAS, "AnswerRequest", "properties")
CITED = (*SCHEMAS, "Citation", "properties")


def changed(spec, path, value):
    spec = holder = copy.deepcopy(spec)
    for step in path[:-1]:
        holder = holder[step]
    if value is GONE:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value(holder[path[-1]]) if callable(value) else value
    return spec


@pytest.mark.parametrize(
    ("path", "value", "fault"),
    [
        (CHECKS, GONE, "POST /v1/checks: the route is gone"),
        ((*CHECKS, "operationId"), "check", "POST /v1/checks: `operationId` has changed"),
        ((*CHECKS, "parameters", 0), GONE, "POST /v1/checks parameters.wait (query): the field is gone"),
        ((*CHECKS, "responses", "202"), GONE, "POST /v1/checks 202: the response is gone"),
        ((*CHECKS, "responses", "202", "headers"), GONE, "POST /v1/checks 202: the header Location is gone"),
        ((*ASKED, "as_of"), GONE, "AnswerRequest.as_of: the field is gone"),
        ((*ASKED, "as_of", "anyOf", 1), GONE, "AnswerRequest.as_of: no longer takes null"),
        ((*ASKED, "query", "maxLength"), 99, "AnswerRequest.query: `maxLength` has changed"),
        ((*ASKED, "unsupported", "enum"), ["drop"], "AnswerRequest.unsupported: `enum` has changed"),
        ((*ASKED[:-1], "required"), ["query", "sources"], "AnswerRequest.sources: is now required"),
        ((*CITED, "url"), GONE, "Citation.url: the field is gone"),
        ((*CITED, "index", "type"), ["integer", "null"], "Citation.index: may now be null"),
        ((*CITED, "source_ids", "items", "type"), "integer", "Citation.source_ids[]: may now be integer"),
        ((*CITED[:-1], "required"), lambda names: names[1:], "Citation.index: may now be missing"),
        ((*SCHEMAS, "JobStatus", "enum"), lambda values: [*values, "held"], "JobStatus: `enum` has changed"),
        (
            (*SCHEMAS, "SourceInput", "additionalProperties"),
            False,
            "SourceInput: unknown fields are now refused",
        ),
    ],
)
def test_a_break_is_found(spec, path, value, fault):
    assert breaks(spec, changed(spec, path, value)) == [fault]


@pytest.mark.parametrize(
    ("path", "value"),
    [
        ((*ASKED, "language"), {"type": "string"}),
        ((*ASKED, "unsupported", "enum"), ["drop", "flag", "keep"]),
        ((*ASKED, "temperature", "anyOf", 0, "maximum"), 3),
        ((*ASKED[:-1], "required"), []),
        ((*CITED, "language"), {"type": "string"}),
        ((*CITED, "url", "anyOf", 1), GONE),
        ((*CITED, "url", "description"), "Other words."),
        (
            (*SCHEMAS, "Claim", "properties", "verdict", "x-extensible-enum"),
            lambda values: [*values, "stale"],
        ),
    ],
)
def test_growth_is_no_break(spec, path, value):
    assert breaks(spec, changed(spec, path, value)) == []
