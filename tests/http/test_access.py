import re

import httpx
import pytest

from app.errors import StartupError
from app.main import create_app, openapi, serve
from app.samples import sample_request
from app.settings import Settings
from harness.scripted import BASE_URL, SCRIPTED, Scripted
from harness.serving import serving
from tests.small_requests import ANSWER, run_each_kind

OPEN_ROUTES = {"/healthz", "/readyz", "/metrics"}
OPERATIONS = [(method, path) for path, methods in openapi()["paths"].items() for method in methods]
KEYS = {"ours": ["old-key", "new-key"], "theirs": ["their-key"]}


def bearer(key):
    return {"Authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def keyed(tmp_path_factory, judges):
    # The model refuses every call, so the refinement exists, and fails at once.
    models = {"allowed_models": [SCRIPTED["model"]], "openai_base_url": BASE_URL}
    settings = Settings(data_dir=tmp_path_factory.mktemp("data"), api_keys=KEYS, **models)
    with Scripted(lambda _: httpx.Response(401)).serving(), serving(settings, judges) as client:
        client.headers.update(bearer("old-key"))
        client.jobs = run_each_kind(client)
        refinement = sample_request("refinement") | {"model": SCRIPTED["model"]}
        client.jobs["refinement"] = client.post("/v1/refinements?wait=100", json=refinement).json()
        del client.headers["Authorization"]
        yield client


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    with serving(Settings(data_dir=tmp_path_factory.mktemp("data")), None, worker=False) as client:
        yield client


def filled(path, jobs):
    folder = path.split("/")[2] if path.startswith("/v1/") else ""
    own_id = (
        jobs["revision"]["document_id"]
        if folder == "documents"
        else jobs.get(folder[:-1], jobs["check"])["id"]
    )
    return re.sub(r"{\w+}", "1", re.sub(r"{\w+}", own_id, path.replace("{index}", "0"), count=1))


@pytest.mark.parametrize(("method", "path"), OPERATIONS)
def test_every_route_needs_a_key(keyed, method, path):
    for headers in (
        {},
        bearer("old-ke"),
        {"Authorization": "Basic old-key"},
        {"Authorization": b"Bearer \xe9"},
    ):
        response = keyed.request(method, filled(path, keyed.jobs), headers=headers, content="not even JSON")
        expected = (200, None) if path in OPEN_ROUTES else (401, "Bearer")
        assert (response.status_code, response.headers.get("www-authenticate")) == expected


@pytest.mark.parametrize(("method", "path"), [each for each in OPERATIONS if each[1] not in OPEN_ROUTES])
def test_no_route_shows_or_touches_what_is_another_tenants(keyed, method, path):
    url = filled(path, keyed.jobs)
    label = {"supported": True} if path.endswith("{index}/feedback") else None
    response = keyed.request(method, url, headers=bearer("their-key"), json=label)
    assert response.status_code == (404 if "{" in path else 422 if method == "post" else 200)
    assert not re.search(r'job_[0-9a-f]{8}|doc_[0-9a-f]{8}|ebra|"total":[1-9]', response.text)
    if label:
        assert keyed.request(method, url, headers=bearer("new-key"), json=label).is_success
    elif method != "post":
        assert keyed.get(url, headers=bearer("new-key")).status_code == 200


def test_a_request_cannot_build_on_another_tenants(keyed):
    answer = {"query": "Why?", "previous_answer_id": keyed.jobs["answer"]["id"]}
    revision = {"document_id": keyed.jobs["revision"]["document_id"]}
    assert keyed.post("/v1/answers", json=answer, headers=bearer("their-key")).status_code == 404
    assert keyed.post("/v1/revisions", json=revision, headers=bearer("their-key")).status_code == 404


def test_with_keys_any_host_and_any_site_may_send_one(keyed):
    headers = {"Host": "synthesis.example", "Origin": "https://app.example"}
    assert keyed.post("/v1/answers", json=ANSWER, headers=headers | bearer("new-key")).is_success
    assert keyed.post("/v1/answers", json=ANSWER, headers=headers).status_code == 403


@pytest.mark.parametrize("path", ["/v1/jobs", "/docs", "/"])
def test_without_keys_only_loopback_names_are_answered(keyless, path):
    for host in ("localhost:8000", "LOCALHOST", "127.0.0.1", "[::1]:8000"):
        assert keyless.get(path, headers={"Host": host}).status_code < 400
    for host in ("site.example", "localhost.site.example", "127.0.0.1.site.example", "a@localhost", "["):
        assert keyless.get(path, headers={"Host": host}).json()["code"] == "foreign_host"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "https://site.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site", "Authorization": "Bearer anything"},
    ],
)
def test_another_sites_page_cannot_post(keyless, headers):
    assert keyless.post("/v1/answers", json=ANSWER, headers=headers).json()["code"] == "cross_site"


def test_our_own_page_can(keyless):
    origin = str(keyless.base_url).rstrip("/")
    assert keyless.post("/v1/answers", json=ANSWER, headers={"Origin": origin}).status_code == 202


def test_docs_load_nothing_from_elsewhere(keyless):
    addresses = re.findall(r'(?:src|href)="([^"]+)"', keyless.get("/docs").text)
    assert addresses
    assert all(re.match("/[^/]", address) and keyless.get(address).is_success for address in addresses)


@pytest.mark.parametrize("host", ["0.0.0.0", "::", ""])
def test_without_keys_it_does_not_listen_beyond_loopback(settings, host):
    with pytest.raises(StartupError, match="SYNTHESIS_API_KEYS"):
        serve(settings, host, 0)


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("api_keys", {"a": ["same"], "b": ["same"]}),
        ("api_keys", {"a": [" "]}),
        ("rate_limit", "plenty"),
        ("redis_url", "localhost:6379"),
        ("database_url", "mysql://me:hush@localhost/db"),
        ("database_url", "hush"),
        ("database_url", "sqlite://"),
        ("webhook_hosts", ["https://hooks.example"]),
        ("model", "gpt"),
    ],
)
def test_a_setting_that_cannot_work_stops_the_start(tmp_path, setting, value):
    with pytest.raises(StartupError, match=f"SYNTHESIS_{setting.upper()}") as raised:
        create_app(Settings(data_dir=tmp_path, **{setting: value}), worker=False)
    assert "hush" not in raised.value.detail
