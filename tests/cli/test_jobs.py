import json
import socket

import pytest
import respx

from app.settings import Settings
from harness.serving import serving

ANSWER = {
    "query": "When did the Skerry Point lighthouse open?",
    "sources": [{"url": "https://lights.example/a", "text": "The Skerry Point lighthouse opened in 1871."}],
}
CHECK = {"sources": ANSWER["sources"], "text": "The Skerry Point lighthouse opened in 1905."}
REVISION = {
    "topic": {"title": "Keeper's rules"},
    "draft": "Wind the clock.",
    "critiques": [{"critic": "ana", "weaknesses": ["It does not say when to wind the clock."]}],
}
INVALID_PROPOSAL = {"idea": "A tea room", "schema": {"required": ["cost"]}, "original_proposal": {}}


@pytest.fixture(scope="module")
def server(tmp_path_factory, judges):
    settings = Settings(data_dir=tmp_path_factory.mktemp("data"), api_keys={"team": ["right-key"]})
    with serving(settings, judges) as client:
        yield str(client.base_url)


def test_a_piped_answer_is_plain_and_nothing_is_stored(synthesis, tmp_path):
    (tmp_path / "ask.json").write_text(json.dumps(ANSWER), encoding="utf-8-sig")
    status, out, _ = synthesis("answer", tmp_path / "ask.json")
    assert status == 0
    assert "opened in 1871.[1]" in out
    assert "\x1b" not in out
    assert not (tmp_path / "unused").exists()


def test_json_is_the_job_with_nothing_that_steers_a_terminal(synthesis):
    metadata = {"note": "灯台\u202e\x9b"}
    out = synthesis("check", "-", "--format", "json", stdin=CHECK | {"metadata": metadata}).out
    assert '"灯台\\u202e\\u009b"' in out
    assert json.loads(out)["result"]["claims"][0]["verdict"] == "contradicted"


def test_a_failed_job_shows_its_best_attempt(synthesis):
    status, out, err = synthesis("propose", "-", "--format", "markdown", stdin=INVALID_PROPOSAL)
    assert status == 1
    assert "## Error" in out
    assert "cost" in out
    assert "synthesis: The job failed: " in err


@pytest.mark.parametrize(
    ("command", "request_", "options", "shown"),
    [
        ("answer", ANSWER, [], "\x1b]8;"),
        ("check", CHECK, ["--format", "HTML"], '<span class="tag bad">contradicted</span>'),
        ("revise", REVISION, ["--format", "markdown"], "It does not say when to wind the clock."),
    ],
)
def test_a_server_runs_the_job(synthesis, server, command, request_, options, shown):
    environment = {"SYNTHESIS_API_KEY": "right-key\n", "FORCE_COLOR": "1", "TERM": "xterm"}
    status, out, _ = synthesis(command, "-", "--server", server, *options, stdin=request_, **environment)
    assert status == 0
    assert shown in out


@pytest.mark.parametrize("remote", [False, True])
@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"query": "Why?", "sauces\x1b": []}, "/sauces\ufffd: unknown field"),
        (b"{\n,", "line 2"),
        (b"", "empty"),
    ],
)
def test_a_bad_request_names_its_cause(synthesis, server, remote, body, cause):
    options = ["--server", server] if remote else []
    status, out, err = synthesis("answer", "-", *options, stdin=body, SYNTHESIS_API_KEY="right-key")
    assert (status, out) == (2, "")
    assert cause in err


@pytest.mark.parametrize("key", ["wrong-key", "wrong\nkey", "wrong-clé"])
def test_a_wrong_key_is_not_shown(synthesis, server, key):
    status, out, err = synthesis("answer", "-", "--server", server, stdin=ANSWER, SYNTHESIS_API_KEY=key)
    assert status == 3
    assert "SYNTHESIS_API_KEY" in err
    assert "wrong" not in out + err


def test_a_server_that_is_down(synthesis):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        status, _, err = synthesis("answer", "-", "--server", f"http://me:secret@{address}", stdin=ANSWER)
    assert status == 3
    assert err.startswith(f"synthesis: No reply from {address}")


@respx.mock
def test_a_server_that_fails_while_the_job_runs_leaves_its_id(synthesis):
    respx.post("http://proxy.test/in/v1/answers").respond(
        202, json={"id": "j1", "kind": "answer", "status": "queued"}
    )
    respx.get("http://proxy.test/in/v1/jobs/j1").respond(502, text="<h1>Bad Gateway</h1>")
    status, _, err = synthesis("answer", "-", "--server", "http://proxy.test/in/", stdin=ANSWER)
    assert status == 3
    assert "502" in err
    assert "/v1/jobs/j1" in err


@pytest.mark.parametrize("address", ["", "server.test:8000", "ftp://server.test", "http://server.test:x"])
def test_an_address_that_is_none(synthesis, address):
    assert synthesis("answer", "-", "--server", address, stdin=ANSWER).status == 2
