"""Bodies that are packed, or that hold what a database cannot store."""

import base64
import gzip
import json
from pathlib import Path

import pytest

from app.settings import Settings
from harness.serving import serving

CHECK = {"text": "The pier opened in 1932.", "sources": ["The pier opened in 1932."]}
PACKED = gzip.compress(json.dumps(CHECK).encode())


@pytest.fixture(scope="module")
def client(new_storage, judges):
    with serving(Settings(**new_storage(), max_body_bytes=100_000), judges) as client:
        yield client


def post(client, body, **headers):
    return client.post("/v1/checks?wait=60", content=body, headers=headers)


def test_a_gzip_body_is_read_in_any_pieces(client):
    text = json.dumps(CHECK).encode()
    members = gzip.compress(text[:20]) + gzip.compress(text[20:])
    for body in (PACKED, (members[at : at + 7] for at in range(0, len(members), 7))):
        assert post(client, body, **{"Content-Encoding": "gzip"}).json()["result"]["support"] == 1


@pytest.mark.parametrize(
    ("body", "status", "code"),
    [
        (gzip.compress(b" " * 50_000_000), 413, "too_large"),
        (PACKED[:-9], 422, "invalid_gzip"),
        (b"{}", 422, "invalid_gzip"),
    ],
    ids=["large", "cut", "plain"],
)
def test_a_bad_gzip_body_is_refused(client, body, status, code):
    response = post(client, body, **{"Content-Encoding": "gzip"})
    assert (response.status_code, response.json()["code"]) == (status, code)


def test_a_nul_or_half_an_emoji_in_a_source_is_only_a_warning(client):
    sources = [{"text": "The pier\x00 opened in 1932.\ud83d", "title": "Pier\ude00"}]
    job = post(client, json.dumps(CHECK | {"sources": sources})).json()
    [source] = job["result"]["sources"]
    assert (source["text"], source["title"], job["result"]["support"]) == (CHECK["text"], "Pier", 1)
    assert [(each["code"], each["pointer"]) for each in job["warnings"]] == [
        ("characters_removed", "/sources/0")
    ]
    assert client.get("/").status_code == 200


def test_the_text_under_check_is_read_as_it_is_displayed(client):
    source = "Zoë opened the café in 1932. It has 40 seats."
    first, second = "Zoe\u0308 opened the cafe\u0301 in \x1b[1;31m1932\x1b[0m.", "It has 4\x000 seats."
    text = f"\ufeff\x1b[32m{first}\x1b[0m {second}"
    job = post(client, json.dumps({"text": text, "sources": [source]})).json()
    claims = job["result"]["claims"]
    assert (" ".join(claim["text"] for claim in claims), job["result"]["support"]) == (source, 1)
    assert [text[claim["input_start"] : claim["input_end"]] for claim in claims] == [first, second]
    assert [each["pointer"] for each in job["warnings"]] == ["/text"]
    nothing = post(client, json.dumps({"claims": ["\x00"], "sources": [source]})).json()
    assert nothing["result"]["support"] == 0


def test_a_follow_up_keeps_the_pages_and_metadata_of_a_file(client):
    data = base64.b64encode((Path(__file__).parent.parent / "sources/samples/handbook.pdf").read_bytes())
    source = {"file": {"name": "a.pdf", "data": data.decode()}, "metadata": {"source": "s3://crew/a.pdf"}}
    first = client.post(
        "/v1/answers?wait=60", json={"query": "What is a cook paid?", "sources": [source]}
    ).json()
    request = {"query": "When does the galley close?", "previous_answer_id": first["id"]}
    job = client.post("/v1/answers?wait=60", json=request).json()
    assert job["result"]["claims"][0]["evidence"][0]["page"] == 3
    assert job["result"]["citations"][0]["metadata"] == source["metadata"]
    assert "<span>s3://crew/a.pdf</span>" in client.get(f"/jobs/{job['id']}").text
