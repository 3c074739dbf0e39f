"""Whatever arrives gives the result of its clean form, or a 4xx that names the cause."""

import socket

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.jobs.toy import post


@pytest.mark.parametrize(
    ("content", "content_type"),
    [
        ('{"text": "é"}'.encode("utf-8-sig"), "application/json"),
        ('{"text": "é"}'.encode("utf-16"), "application/json"),
        ('{"text": "é"}'.encode(), "application/x-www-form-urlencoded"),
        ('{"text": "é"}'.encode(), ""),
        ('{"text": "é", "ask": null, "metadata": null, "times": "1"}'.encode(), "text/plain"),
    ],
)
def test_read_as_its_clean_form(client, content, content_type):
    response = client.post("/v1/toys?wait=60", content=content, headers={"Content-Type": content_type})
    assert response.json()["result"] == {"text": "É", "replies": []}


@pytest.mark.parametrize(
    ("content", "pointer", "cause"),
    [
        (b"", "", "empty"),
        (b'{"text": "a",}', "", "line 1, column"),
        (b'{"text": "caf\xe9"}', "", "UTF-8 at byte 13"),
        (b"[]", "", "JSON object"),
        (b'{"text": "a", "text": "b"}', "", '"text" twice'),
        (b'{"text": "a\\u0000"}', "/text", "NUL"),
        (b'{"text": "a", "ask": ["\\ud83d"]}', "/ask/0", "surrogate"),
        (b'{"text": "a", "metadata": {"\\ud83d": "b"}}', "/metadata", "surrogate"),
        (b'{"text": "a", "temperature": NaN}', "/temperature", "NaN"),
        (b'{"text": "a", "temperature": 1e999}', "/temperature", "Infinity"),
        (b'{"times": ' + 5000 * b"9" + b"}", "", "digits"),
        (b'{"text": " "}', "/text", "blank"),
        (b"{}", "/text", "required"),
        (b'{"text": "a", "a/b": 1}', "/a~1b", "unknown field"),
        (b'{"text": "a", "model": "openai:other"}', "/model", "not configured"),
        (b'{"text": "a", "webhook_url": "http://localhost/"}', "/webhook_url", "SYNTHESIS_WEBHOOK_HOSTS"),
        (b'{"text": "a", "metadata": {"a": "' + 20_000 * b"b" + b'"}}', "/metadata", "MAX_METADATA"),
        (b'{"text": "a", "ask": [' + 30_000 * b"1," + b"1]}", "", "30,001 faults"),
        (65 * b"[" + 65 * b"]", 64 * "/0", "SYNTHESIS_MAX_JSON_DEPTH"),
        (100_000 * b"[", "", "SYNTHESIS_MAX_JSON_DEPTH"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refused_with_its_cause(client, content, pointer, cause):
    response = client.post("/v1/toys", content=content, headers={"Content-Type": "application/json"})
    assert (response.status_code, response.headers["content-type"]) == (422, "application/problem+json")
    [fault] = response.json()["errors"]
    assert fault["pointer"] == pointer
    assert cause in fault["detail"]
    assert client.get("/v1/jobs").json()["items"] == []


def test_a_body_that_is_too_large_is_refused_before_it_is_sent(client):
    head = f"POST /v1/toys HTTP/1.1\r\nHost: localhost\r\nContent-Length: {10**7 + 1}\r\n\r\n"
    with socket.create_connection((client.base_url.host, client.base_url.port), timeout=30) as connection:
        connection.sendall(head.encode())
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


def test_a_body_of_unknown_length_is_refused_at_the_limit(client):
    response = client.post("/v1/toys", content=(b" " * 10**6 for _ in range(11)))
    assert response.status_code == 413
    assert "SYNTHESIS_MAX_BODY_BYTES" in response.json()["detail"]


@pytest.mark.parametrize(
    ("method", "path", "status"), [("GET", "/v1/nothing", 404), ("PUT", "/v1/toys", 405)]
)
def test_the_router_answers_with_problems_too(client, method, path, status):
    response = client.request(method, path)
    assert (response.json()["status"], response.headers["content-type"]) == (
        status,
        "application/problem+json",
    )


_text = st.text(st.characters(codec="utf-8", exclude_characters="\x00"), max_size=12)


@given(st.dictionaries(_text, _text, min_size=1, max_size=3))
def test_any_metadata_comes_back_and_finds_its_job(client, metadata):
    job = post(client, metadata=metadata)
    labels = [f"{key}:{value}" for key, value in metadata.items()]
    found = client.get("/v1/jobs", params={"metadata": labels}).json()["items"][0]
    assert (found["id"], found["metadata"]) == (job["id"], metadata)
