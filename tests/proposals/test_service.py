import pytest

from app.settings import Settings
from harness.scripted import SCRIPTED, Scripted
from harness.serving import serving
from tests.proposals.samples import BAD, GOOD, SHOP, example


def reply(asked):
    repairing = "Its errors" in asked.user
    return BAD if "hopeless" in asked.user or ("second try" in asked.user and not repairing) else GOOD


@pytest.fixture(scope="module")
def client(tmp_path_factory, judges):
    settings = Settings(data_dir=tmp_path_factory.mktemp("data"), **SCRIPTED)
    with Scripted(reply).serving(), serving(settings, judges) as client:
        yield client


def post(client, idea="A bakery.", **fields):
    return client.post("/v1/proposals?wait=120", json={"idea": idea, **fields})


def test_a_failed_job_keeps_its_attempts(client):
    job = post(client, "A hopeless bakery.", schema=SHOP).json()
    stored = client.get(f"/v1/proposals/{job['id']}").json()
    assert (stored["status"], stored["error"]["code"]) == ("failed", "proposal_invalid")
    assert [attempt["proposal"] for attempt in stored["result"]["attempts"]] == [BAD] * 4
    assert "must be at least 1" in client.get(f"/v1/jobs/{job['id']}/report?format=markdown").text


def test_the_report_shows_what_a_repair_changed(client):
    job = post(client, "A bakery, at the second try.", schema=SHOP).json()
    report = client.get(f"/v1/jobs/{job['id']}/report?format=markdown").text
    assert "Valid after 1 repair." in report
    assert "| `/staff` | `0` | `3` |" in report


def test_each_outcome_is_counted_in_the_stats(client):
    def counts():
        figures = client.get("/v1/stats").json()["kinds"]["proposal"]
        return [figures[name] for name in ("valid_at_first", "valid_after_repair", "invalid")]

    before = counts()
    for idea in ("A shop.", "A shop, at the second try.", "A hopeless shop."):
        post(client, idea, schema=SHOP, component_research_results={"ovens": None})
    assert counts() == [count + 1 for count in before]


def test_a_proposal_stays_text_in_the_html_report(client):
    job = post(client, schema=SHOP, original_proposal={"<script>": 1}, model="none").json()
    page = client.get(f"/v1/jobs/{job['id']}/report?format=html").text
    assert "&lt;script&gt;" in page
    assert "<script>" not in page


def test_the_example_succeeds_with_no_model(client):
    job = post(client, **example("proposal"), model="none").json()
    assert job["result"]["final_proposal"] == example("proposal")["original_proposal"]
    assert (job["status"], job["usage"]["model_calls"]) == ("succeeded", 0)


@pytest.mark.parametrize(
    ("fields", "code", "pointer"),
    [
        ({"model": "none"}, "model_required", "/model"),
        ({"schema": {"required": "name"}}, "invalid_schema", "/schema/required"),
        ({"schema": SHOP, "alpha_only": True}, "invalid_request", ""),
        ({"schema": 5}, "invalid_request", "/schema"),
        ({"max_repairs": 4}, "invalid_request", "/max_repairs"),
        ({"component_names": ["weather"]}, "invalid_request", "/component_names/0"),
        (
            {"web_search_results": [{"id": "a"}], "component_research_results": {"risk": [{"id": "a"}]}},
            "duplicate_source_id",
            "/component_research_results/risk/0/id",
        ),
    ],
)
def test_what_cannot_work_is_refused_at_once(client, fields, code, pointer):
    response = post(client, **fields)
    assert (response.status_code, response.json()["code"]) == (422, code)
    assert response.json()["errors"][0]["pointer"] == pointer
