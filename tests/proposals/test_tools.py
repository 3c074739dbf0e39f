import socket
import subprocess
import sys
from pathlib import Path

import httpx
import psutil
import pytest

from app.errors import StartupError
from app.llm.tools import check_servers, tools_of
from app.settings import Settings
from tests.proposals.samples import GOOD, SHOP

pytestmark = pytest.mark.anyio

SCRIPT = str(Path(__file__).with_name("mcp_server.py"))
STDIO = {"command": sys.executable, "args": [SCRIPT]}
RENAMED = {"name": "Crust", "staff": 3, "plan": "Rye bread keeps for five days."}


@pytest.fixture(scope="module")
def http_server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        number, url = listener.fileno(), f"http://127.0.0.1:{listener.getsockname()[1]}"
        with subprocess.Popen([sys.executable, SCRIPT, str(number)], pass_fds=[number]) as process:
            try:
                httpx.get(url, timeout=120)
                yield {"url": f"{url}/mcp"}
            finally:
                process.kill()


@pytest.fixture
def with_tools(proposing):
    async def go(servers, replies, **settings):
        settings = {"mcp_servers": servers, "mcp_timeout_seconds": 120} | settings
        return await proposing(replies, settings, schema=SHOP, use_tools=True)

    return go


async def test_results_join_the_findings_and_errors_join_ours(with_tools, http_server):
    outcome = await with_tools({"bakery": http_server}, [GOOD, RENAMED])
    assert "Rye bread keeps for five days." in outcome.prompts[0].user
    assert "/name: That name is taken." in outcome.prompts[1].user
    assert [found.url for found in outcome.result.evidence] == ["https://example.org/bread"]
    assert (outcome.result.valid, outcome.run.cacheable, outcome.run.warnings) == (True, False, [])


async def test_a_stdio_server_works_and_calls_are_bounded(with_tools):
    outcome = await with_tools({"bakery": STDIO}, [GOOD], mcp_max_calls=1)
    assert "Rye bread" in outcome.prompts[0].user
    assert outcome.result.valid
    assert outcome.warnings("tool_budget_spent")


@pytest.mark.parametrize(
    ("path", "fields"), [("/old/sse", {"type": "sse"}), ("/old/sse", {}), ("/mcp", {"type": "sse"})]
)
async def test_either_http_transport_works_whatever_the_type_says(with_tools, http_server, path, fields):
    outcome = await with_tools(
        {"bakery": {"url": http_server["url"].replace("/mcp", path)} | fields}, [RENAMED]
    )
    assert "Rye bread" in outcome.prompts[0].user
    assert outcome.run.warnings == []


async def test_a_servers_tools_can_be_listed(http_server):
    settings = Settings(mcp_servers={"bakery": http_server}, mcp_search_tool="absent")
    assert await tools_of(settings, "bakery") == ["validation"]


async def test_tools_may_have_other_names_and_parameters(with_tools, http_server):
    outcome = await with_tools({"bakery": http_server}, lambda asked: GOOD, mcp_validation_tool="lint")
    assert outcome.errors == [("", "Crumb is too short.")]


async def test_tools_are_called_only_on_request(proposing, http_server):
    outcome = await proposing([GOOD], {"mcp_servers": {"bakery": http_server}}, schema=SHOP)
    assert (outcome.result.valid, outcome.run.cacheable) == (True, True)


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"mcp_search_tool": "slow", "mcp_timeout_seconds": 1}, "did not answer within 1 seconds"),
        ({"mcp_search_tool": "failing"}, "with an error"),
        ({"mcp_search_tool": "absent"}, "offers `absent`"),
        ({"mcp_validation_tool": "chatty"}, "neither `errors` nor `valid`"),
    ],
)
async def test_a_tool_that_does_not_work_gives_a_warning(with_tools, http_server, settings, said):
    outcome = await with_tools({"bakery": http_server}, [RENAMED], **settings)
    assert outcome.result.valid
    assert any(said in warning.detail for warning in outcome.run.warnings)


async def test_a_server_that_dies_gives_a_warning(with_tools):
    outcome = await with_tools({"bakery": STDIO}, [RENAMED], mcp_search_tool="dying", mcp_max_calls=1)
    assert outcome.result.valid
    assert "broke off" in outcome.warnings("tool_failed")[0]


async def test_broken_servers_are_passed_over_and_their_keys_stay_secret(with_tools, http_server, tmp_path):
    servers = {
        "missing": {"command": str(tmp_path / "nothing")},
        "empty": {},
        "lost": {"url": http_server["url"] + "-elsewhere?key=s3cret"},
        "bakery": http_server,
    }
    outcome = await with_tools(servers, [RENAMED])
    assert "Rye bread" in outcome.prompts[0].user
    assert len(outcome.warnings("tool_failed")) == 3
    assert "s3cret" not in str(outcome.run.warnings)


async def test_with_no_server_the_job_goes_on(with_tools):
    outcome = await with_tools({}, [GOOD])
    assert outcome.result.valid
    assert len(outcome.warnings("tool_unavailable")) == 2


async def test_a_server_that_never_speaks_is_stopped(with_tools):
    mute = {"command": sys.executable, "args": ["-c", "import time; time.sleep(600)"]}
    before = set(psutil.Process().children())
    outcome = await with_tools({"mute": mute}, [GOOD], mcp_timeout_seconds=0.5)
    assert outcome.result.valid
    assert "did not answer" in outcome.warnings("tool_failed")[0]
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ({"search": STDIO}, "neither a `url` nor a `command`"),
        ({"url": "localhost/mcp?key=s3cret"}, "`url`"),
        ({"command": ["search", "s3cret"]}, "`command`"),
        ({"command": "search", "args": "--key s3cret"}, "`args`"),
        ({"command": "search", "env": {"KEY": "s3cret", "PORT": 80}}, "`env`"),
    ],
)
def test_a_server_that_is_written_wrongly_is_named_without_its_values(config, said):
    with pytest.raises(StartupError) as caught:
        check_servers(Settings(mcp_servers={"fine": STDIO, "odd": config}))
    assert "'odd'" in caught.value.detail
    assert said in caught.value.detail
    assert "s3cret" not in caught.value.detail
