import json

import pytest

from tests.jobs.toy import post


def listed(client, **params):
    return [job["id"] for job in client.get("/v1/jobs", params=params).json()["items"]]


def events_of(lines):
    event = {}
    for line in lines:
        if line:
            name, _, value = line.partition(": ")
            event[name] = value
        elif "event" in event:
            yield event["id"], event["event"], json.loads(event["data"])
            event = {}


def test_pages_hold_every_job_once_newest_first(client):
    ids = [post(client)["id"] for _ in range(5)]
    pages = [client.get("/v1/jobs?limit=2").json()]
    post(client)
    while cursor := pages[-1]["next_cursor"]:
        pages.append(client.get("/v1/jobs", params={"limit": 2, "cursor": cursor}).json())
    assert [job["id"] for page in pages for job in page["items"]] == ids[::-1]
    assert "result" not in pages[0]["items"][0]


def test_filters(client):
    old = post(client, metadata={"url": 'https://x.test/"a"', "team": "docs"})
    new = post(client, then="give up", metadata={"team": "docs"})
    assert listed(client, metadata='url:https://x.test/"a"') == [old["id"]]
    assert listed(client, metadata=["team:docs", "url:other"]) == []
    assert listed(client, metadata="team:docs", kind="Toy") == [new["id"], old["id"]]
    assert listed(client, status="FAILED") == [new["id"]]
    assert listed(client, created_after=old["created_at"]) == [new["id"]]
    assert listed(client, created_before=new["created_at"]) == [old["id"]]
    assert listed(client, document_id="doc_none") == []
    assert listed(client, created_after=old["created_at"].replace("Z", " 00:00")) == [new["id"]]


@pytest.mark.parametrize(
    "path",
    [
        *("/v1/jobs?limit=0", "/v1/jobs?cursor=abc", "/v1/jobs?cursor=é", "/v1/jobs?kind=poem"),
        *("/v1/jobs?metadata=team", "/v1/jobs?document_id=%00", "/v1/jobs/%00", "/v1/jobs/x?wait=121"),
        *("/v1/jobs/x?wait=nan", "/v1/jobs?created_after=0001-01-01T00:00:00%2B02:00"),
        *("/v1/stats?from=2031-01-01&to=2030-01-01", "/v1/stats?bucket=year", "/v1/jobs/x/report?format=pdf"),
    ],
)
def test_a_bad_parameter_is_a_422_that_says_where(client, path):
    response = client.get(path)
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    assert response.json()["errors"][0].keys() == {"pointer", "detail"}


def test_stats(client):
    post(client, ask=["a"]), post(client, ask=["a"]), post(client, then="crash")
    stats = client.get("/v1/stats?bucket=Month").json()
    toys = stats["kinds"]["toy"]
    assert 0 < toys["p50_seconds"] <= toys["p95_seconds"]
    assert toys["statuses"] == {"queued": 0, "running": 0, "succeeded": 2, "failed": 1, "cancelled": 0}
    assert (toys["cache_hits"], toys["input_tokens"], toys["confidence"]) == (1, 100, {"high": 2})
    assert sum(bucket["kinds"]["toy"]["valid_at_first"] for bucket in stats["buckets"]) == 2
    assert client.get("/v1/stats?to=0001-01-02").json()["kinds"]["toy"]["total"] == 0


def test_reports(client):
    report = f"/v1/jobs/{post(client, text='<b>', then='warn')['id']}/report"
    assert "It could be louder." in client.get(report).text
    assert "\x1b[" in client.get(report, params={"format": "terminal"}).text
    page = client.get(report, params={"format": "HTML"})
    assert "&lt;B&gt;" in page.text
    assert "default-src 'none'" in page.headers["content-security-policy"]


def test_events_come_as_they_happen_and_can_be_resumed(client, model):
    path = f"/v1/jobs/{post(client, 0, ask=['hold'])['id']}/events"
    with client.stream("GET", path) as stream:
        events = events_of(stream.iter_lines())
        early = [next(events) for _ in range(3)]
        model.let("hold")
        late = list(events)
    assert early == [
        ("1", "status", {"status": "queued"}),
        ("2", "status", {"status": "running"}),
        ("3", "progress", {"stage": "asking"}),
    ]
    assert [name for _, name, _ in late] == ["progress", "status", "done"]
    assert late[-1][2]["result"]["text"] == "HEY"
    assert list(events_of(client.get(path, headers={"Last-Event-ID": "3"}).iter_lines())) == late
    resumed = [client.get(path, headers={"Last-Event-ID": number}) for number, _, _ in late[-2:]]
    assert [(each.status_code, each.text[:11]) for each in resumed] == [(200, "event: done"), (204, "")]


def test_metrics_count_and_name_no_tenant(client):
    post(client, ask=["a"]), post(client, ask=["a"])
    metrics = client.get("/metrics", headers={"Authorization": ""}).text
    for name in (
        "queue_depth ",
        "queue_age_seconds ",
        "cache_hits_total{",
        "tokens_total{",
        'stage_seconds_sum{kind="toy"',
    ):
        assert f"\nsynthesis_{name}" in metrics
    assert "team-" not in metrics
    assert "job_" not in metrics
