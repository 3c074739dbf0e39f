import json

import pytest

from app.samples import sample_request
from harness.serving import eventually
from tests.interfaces.conftest import KEY
from tests.interfaces.tools import python_tool, run

pytestmark = pytest.mark.clients

CHECKS = (
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
)


def configuration(client):
    """Made-up ids only ever get a 404, so each route that takes an id is given a real one."""

    def job(kind):
        return client.post(f"/v1/{kind}s?wait=120", json=sample_request(kind)).json()

    read = {f"/v1/{kind}s/": job(kind)["id"] for kind in ("answer", "check", "revision", "proposal")}
    read |= {"/v1/jobs/": job("answer")["id"], "/v1/documents/": job("revision")["document_id"]}
    erased = {"/v1/jobs/": job("answer")["id"], "/v1/documents/": job("revision")["document_id"]}
    return "".join(
        f'[[operations]]\ninclude-path-regex = "^{prefix}"\nexclude-method = {json.dumps(excluded)}\n'
        f'parameters = {{ "path.id" = "{found}" }}\n'
        for ids, excluded in [(read, ["DELETE"]), (erased, ["GET", "POST"])]
        for prefix, found in ids.items()
    )


def all_jobs(client):
    page = {"next_cursor": ""}
    while page["next_cursor"] is not None:
        cursor = {"cursor": page["next_cursor"]} if page["next_cursor"] else {}
        page = client.get("/v1/jobs", params=cursor).json()
        yield from page["items"]


def test_no_request_gets_a_crash_or_a_reply_outside_the_description(client, settings, tmp_path):
    assert not any([settings.model, settings.allowed_models, settings.webhook_hosts, settings.mcp_servers])
    (tmp_path / "schemathesis.toml").write_text(configuration(client))
    command = [
        python_tool("schemathesis") / "schemathesis",
        "run",
        str(client.base_url.join("/openapi.json")),
    ]
    command += ["--header", f"Authorization: Bearer {KEY}", "--checks", ",".join(CHECKS)]
    command += ["--phases", "examples,coverage,fuzzing", "--max-examples", "30", "--seed", "1"]
    command += ["--generation-database", "none", "--suppress-health-check", "all"]
    command += ["--request-timeout", "130", "--max-redirects", "0", "--no-color"]
    print(run(*command, cwd=tmp_path, NO_PROXY="127.0.0.1"))

    eventually(lambda: all(job["finished_at"] for job in all_jobs(client)))
    jobs = list(all_jobs(client))
    assert len(jobs) > 10
    assert [job for job in jobs if job["error"] and job["error"]["code"] != "proposal_invalid"] == []
