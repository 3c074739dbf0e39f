import httpx
import pytest

from app.checks.pipeline import check
from app.checks.schemas import CheckRequest
from app.errors import InvalidRequest
from app.grounding.checker import ClaimText, Finding, SourceQuote
from app.llm.interface import ModelError
from app.sources.source import Source
from harness.contract import broken_promises
from harness.scripted import Scripted

pytestmark = pytest.mark.anyio

CROSSED = "Traffic first crossed the Varna Bridge in 1932."
SOURCE = Source("1", f"{CROSSED}\nIt has four\nlanes.")
OPENED = "The Varna Bridge opened in 1932."


def reply(*verdicts):
    entries = [each if isinstance(each, dict) else {"verdict": each} for each in verdicts]
    return {"verdicts": [{"number": number, **each} for number, each in enumerate(entries, start=1)]}


def uncertain(text=OPENED):
    return Finding(text, "uncertain", "entailment", 0.4, quotes=(SourceQuote(SOURCE, 0, len(CROSSED)),))


async def second_opinion(findings, run, max_calls=5):
    checker = run.model_checker(run.local_checker([SOURCE]))
    return await checker.review([ClaimText(each.text) for each in findings], findings, max_calls=max_calls)


async def judged(run, *claims, judge="model"):
    result = await check(CheckRequest(claims=claims, sources=[{"text": SOURCE.text}], judge=judge), run)
    assert broken_promises(result.model_dump()) == []
    return result.claims


async def test_a_second_opinion_decides_only_what_was_uncertain(judges):
    model = Scripted([reply("supported", "Contradicted", "supported")])
    findings = [uncertain(), uncertain(), Finding("It is cheese.", "unsupported"), uncertain()]
    settled = await second_opinion(findings, model.run(judges))

    assert [(each.verdict, each.basis, each.cited) for each in settled[:2]] == [
        ("supported", "model", (SOURCE,)),
        ("contradicted", "model", ()),
    ]
    assert settled[2:] == findings[2:]


@pytest.mark.parametrize("text", ["The Varna Bridge opened in May 1932.", "It carried 400 cars in 1932."])
async def test_a_yes_rescues_no_figure_that_the_source_lacks(judges, text):
    model = Scripted([reply("supported", "supported")])
    settled = await second_opinion([uncertain(text), uncertain()], model.run(judges))

    assert [each.verdict for each in settled] == ["uncertain", "supported"]


async def test_a_failed_second_opinion_leaves_the_claims_uncertain(judges):
    run = Scripted([httpx.Response(401)]).run(judges)

    assert await second_opinion([uncertain()], run) == [uncertain()]
    assert ([warning.code for warning in run.warnings], run.cacheable) == (["second_opinion_failed"], False)


async def test_the_calls_are_bounded(judges):
    run = Scripted([reply()] * 2).run(judges)
    await second_opinion([uncertain()] * 100, run, max_calls=2)

    assert "20 of the claims" in run.warnings[0].detail


async def test_as_judge_the_model_decides_every_claim_and_its_quotes_are_located(judges):
    contradicted = {"verdict": "contradicted", "quotes": ["has four lanes", "invented"], "wrong_words": "six"}
    model = Scripted([reply({"verdict": "supported", "quotes": [CROSSED]}, contradicted, "unsupported")])
    first, second, third = await judged(model.run(judges), OPENED, "It has six lanes.", CROSSED)

    assert (first.verdict, first.basis, first.evidence[0].quote) == ("supported", "model", CROSSED)
    assert [each.quote for each in second.evidence] == ["has four\nlanes"]
    assert second.text[second.spans[0].start - second.start : second.spans[0].end - second.start] == "six"
    assert (third.verdict, third.closest[0].quote) == ("unsupported", CROSSED)


@pytest.mark.parametrize(
    ("claim", "quotes"), [(OPENED, []), (OPENED, [OPENED]), ("It opened in 1934.", [CROSSED])]
)
async def test_supported_needs_a_real_quote_and_the_claims_figures(judges, claim, quotes):
    [found] = await judged(Scripted([reply({"verdict": "supported", "quotes": quotes})]).run(judges), claim)

    assert (found.verdict, found.citations) == ("uncertain", [])


async def test_as_judge_a_model_that_fails_fails_the_job(judges):
    with pytest.raises(ModelError):
        await judged(Scripted([httpx.Response(401)]).run(judges), OPENED)


async def test_the_judge_model_is_asked_in_the_writers_place_and_local_asks_none(judges):
    writer, judge = Scripted([]), Scripted([reply("unsupported")])
    run = writer.run(judges)
    run.judge = judge.run(judges).writer

    assert (await judged(run, CROSSED))[0].verdict == "unsupported"
    assert (await judged(run, CROSSED, judge="local"))[0].verdict == "supported"
    assert (len(writer.prompts), len(judge.prompts)) == (0, 1)


async def test_with_no_model_it_is_refused(run):
    with pytest.raises(InvalidRequest) as refusal:
        await judged(run, OPENED)

    assert refusal.value.code == "model_required"


async def test_a_json_field_may_be_quoted_as_it_was_shown(judges):
    def quote_the_last_line(asked):
        line = [each for each in asked.user.splitlines() if '"lanes"' in each][-1]
        return reply({"verdict": "supported", "quotes": [line]})

    bridges = {"data": [{"name": "Varna", "lanes": 4}, {"name": "Orla", "lanes": 4}]}
    request = CheckRequest(claims=["Orla has 4 lanes."], sources=[bridges], judge="model")
    result = await check(request, Scripted(quote_the_last_line).run(judges))

    assert result.claims[0].verdict == "supported"
    assert result.claims[0].evidence[0].start == result.sources[0].text.rindex('"lanes"')
