import httpx
import pytest

from app.answers.finding import Finding, Quote
from app.answers.writing.opinion import second_opinion
from app.sources.source import Source
from tests.scripted import Scripted

pytestmark = pytest.mark.anyio

SOURCE = Source("1", "Traffic first crossed the Varna Bridge, by Ilse Brandt, in 1932.")


def uncertain(text="The Varna Bridge opened in 1932."):
    return Finding(text, "uncertain", "entailment", 0.4, quotes=(Quote(SOURCE, 0, len(SOURCE.text)),))


def verdicts(*words):
    return {"verdicts": [{"number": number, "verdict": word} for number, word in enumerate(words, start=1)]}


async def test_the_model_decides_only_what_was_uncertain():
    model = Scripted([verdicts("supported", "Contradicted", "supported")])
    findings = [uncertain(), uncertain(), Finding("It is cheese.", "unsupported"), uncertain()]
    settled = await second_opinion(findings, model.run(None))
    assert [(each.verdict, each.basis, each.cited) for each in settled[:2]] == [
        ("supported", "model", (SOURCE,)),
        ("contradicted", "model", ()),
    ]
    assert settled[2:] == findings[2:]


@pytest.mark.parametrize(
    "text",
    [
        "The Varna Bridge opened in May 1932.",
        "The Varna Bridge carried 400 cars in 1932.",
        "The Varna Bridge was built by Otto Brandt.",
        "The Varna Bridge is made of cheese.",
        "Napoleon opened the Varna Bridge in 1932.",
    ],
)
async def test_a_yes_rescues_nothing_that_the_source_lacks(text):
    model = Scripted([verdicts("supported", "supported")])
    settled = await second_opinion([uncertain(text), uncertain()], model.run(None))
    assert [each.verdict for each in settled] == ["uncertain", "supported"]


async def test_a_failed_call_leaves_the_claims_uncertain():
    run = Scripted([httpx.Response(401)]).run(None)
    assert await second_opinion([uncertain()], run) == [uncertain()]
    assert ([warning.code for warning in run.warnings], run.cacheable) == (["second_opinion_failed"], False)


async def test_the_calls_are_bounded():
    run = Scripted([verdicts()] * 2).run(None)
    await second_opinion([uncertain()] * 100, run, max_calls=2)
    assert "20 of the uncertain claims" in run.warnings[0].detail
