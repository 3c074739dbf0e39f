import pytest

from app.errors import InvalidRequest, StartupError
from app.llm.interface import Prompt
from app.llm.setup import check_configuration, choose_model
from app.settings import Settings
from app.wire import JobRequest
from harness.scripted import Scripted


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "openai:m"}, "OPENAI_API_KEY is not set"),
        ({"repair_model": "anthropic:m", "anthropic_api_key": " "}, "ANTHROPIC_API_KEY is not set"),
        ({"fallback_models": ["gemini:m"]}, "GEMINI_API_KEY is not set"),
        ({"model": "openai:m", "openai_api_key": "“key”"}, "a character that no key has"),
        ({"allowed_models": ["acme:m"]}, "SYNTHESIS_ALLOWED_MODELS names 'acme:m'.*openai, anthropic"),
        ({"model": "llama3"}, "provider:name"),
        ({"model": "openai:m", "openai_base_url": "localhost:8080/v1"}, "OPENAI_BASE_URL must be an address"),
        ({"model_headers": {"claude": {"a": "b"}}}, "SYNTHESIS_MODEL_HEADERS are providers"),
        ({"model": "ollama:m", "model_headers": {"ollama": {"a": "b\nc"}}}, "a character that no header"),
        ({"fallback_models": ["none", "ollama:m"]}, "only be the last"),
    ],
)
def test_a_configuration_that_cannot_work_stops_the_start(settings, cause):
    with pytest.raises(StartupError, match=cause):
        check_configuration(Settings(**settings))


@pytest.mark.parametrize(
    ("requested", "chosen"),
    [
        (None, "ollama:a:7b"),
        ("none", None),
        ("None", None),
        (" Ollama:b", "ollama:b"),
        ("ollama:c", "ollama:c"),
    ],
)
def test_a_request_chooses_from_the_configured_models(requested, chosen):
    settings = Settings(
        model="ollama:a:7b", allowed_models=["ollama:b"], fallback_models=["ollama:c", "none"]
    )
    check_configuration(settings)
    assert choose_model(settings, requested) == chosen


def test_any_other_model_is_refused_with_the_choices():
    with pytest.raises(InvalidRequest, match="ollama:a, none"):
        choose_model(Settings(model="ollama:a"), "ollama:huge")


def test_without_a_model_there_is_no_repairer_either():
    run = Scripted([]).run(None, JobRequest(model="none"), repair_model="openai:fixer")
    assert (run.writer, run.repairer) == (None, None)


@pytest.mark.anyio
async def test_repairs_go_to_the_repair_model():
    run = Scripted([{}]).run(None, repair_model="openai:fixer")
    assert (await run.repairer.write(Prompt("repair", "Fix it.", "{"))).model == "openai:fixer"
