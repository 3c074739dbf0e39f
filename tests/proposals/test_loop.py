import json

import httpx
import pytest

from harness.scripted import cut_off, refusal
from tests.proposals.samples import BAD, GOOD, SHOP

pytestmark = pytest.mark.anyio


async def test_a_valid_reply_needs_one_call(proposing):
    outcome = await proposing([GOOD], schema=SHOP)
    assert (outcome.result.final_proposal, outcome.result.repair_attempts) == (GOOD, 0)
    assert outcome.result.validation_report == "Valid at the first attempt."


async def test_local_repairs_need_no_second_call_and_are_listed(proposing):
    outcome = await proposing([{"name": "Crumb", "staff": "3", "plan": None}], schema=SHOP)
    assert outcome.result.final_proposal == GOOD
    assert [(c.pointer, c.before, c.after) for c in outcome.result.attempts[0].local_repairs] == [
        ("/staff", "3", 3)
    ]


async def test_the_repair_model_is_told_the_proposal_and_each_error(proposing):
    outcome = await proposing([BAD, GOOD], {"repair_model": "openai:mender"}, schema=SHOP)
    assert [attempt.model for attempt in outcome.result.attempts] == ["openai:scripted", "openai:mender"]
    assert '{"name":"Crumb","staff":0}' in outcome.prompts[1].user
    assert '/staff: "staff" must be at least 1, not 0.' in outcome.prompts[1].user
    assert [(c.pointer, c.before, c.after) for c in outcome.result.attempts[1].changes] == [("/staff", 0, 3)]


async def test_after_three_repairs_it_fails_with_the_best_attempt(proposing):
    outcome = await proposing([{}, BAD, [], {"staff": 0}], schema=SHOP)
    assert outcome.failure.code == "proposal_invalid"
    assert (outcome.result.final_proposal, outcome.result.valid) == (BAD, False)
    assert (outcome.result.repair_attempts, len(outcome.result.attempts)) == (3, 4)
    assert '"staff":0' in outcome.prompts[3].user  # and not the list


@pytest.mark.parametrize(("most", "spent", "calls"), [(0, 0, 0), (3, 2, 1), (2, 0, 2), (3, 7, 0)])
async def test_spent_repairs_count_against_the_limit(proposing, most, spent, calls):
    fields = {"original_proposal": BAD, "max_repairs": most, "repair_attempts": spent}
    outcome = await proposing(lambda asked: BAD, schema=SHOP, **fields)
    assert (len(outcome.prompts), outcome.result.repair_attempts) == (calls, spent + calls)


@pytest.mark.parametrize("trouble", [httpx.Response(401), refusal()])
async def test_attempts_outlive_a_model_error(proposing, trouble):
    outcome = await proposing([BAD, trouble], schema=SHOP)
    assert outcome.failure.code.startswith("model_")
    assert [attempt.proposal for attempt in outcome.result.attempts] == [BAD]


async def test_cut_off_json_is_neither_accepted_nor_shown_again(proposing):
    fragment = cut_off('{"name": "Half-baked", "staff": 3')
    outcome = await proposing([fragment, GOOD], schema=SHOP)
    first, second = outcome.prompts
    assert outcome.result.final_proposal == GOOD
    assert second.body["max_tokens"] > first.body["max_tokens"]
    assert "Half-baked" not in second.user + second.system
    assert (await proposing([fragment, fragment], schema=SHOP)).failure.code == "model_cut_off"


@pytest.mark.parametrize(
    "wrapping", ["```json\n%s\n```", "As [1] says:\n%s\nEnjoy.", '<think>{"name": "no"} {</think>\n%s']
)
async def test_wrapped_json_comes_out_unchanged(proposing, wrapping):
    proposal = GOOD | {"plan": "Print this:\n```json\n{}\n```"}
    assert (await proposing([wrapping % json.dumps(proposal)], schema=SHOP)).result.final_proposal == proposal


@pytest.mark.parametrize("reply", ["What a nice idea!", "[" * 300 + "]" * 300], ids=["prose", "too deep"])
async def test_a_reply_without_usable_json_costs_one_repair(proposing, reply):
    outcome = await proposing([reply, GOOD], schema=SHOP)
    assert [error.rule for error in outcome.result.attempts[0].errors] == ["json"]
    assert (outcome.result.valid, outcome.result.repair_attempts) == (True, 1)


async def test_the_callers_errors_are_repaired_even_when_the_schema_is_met(proposing):
    errors = ["The name is taken.", {"path": "$.staff", "message": "Too few for two shifts."}]
    better = {"name": "Crust", "staff": 6}
    outcome = await proposing([better], schema=SHOP, original_proposal=GOOD, validation_errors=errors)
    assert outcome.result.final_proposal == better
    assert "The name is taken." in outcome.prompts[0].user
    assert "/staff: Too few for two shifts." in outcome.prompts[0].user


async def test_errors_without_a_proposal_steer_a_new_one(proposing):
    outcome = await proposing([GOOD], schema=SHOP, validation_errors=["The name is taken."])
    assert "The name is taken." in outcome.prompts[0].user


async def test_a_valid_original_needs_no_call(proposing):
    assert (await proposing([], schema=SHOP, original_proposal=GOOD)).result.valid


async def test_with_no_model_nothing_is_changed(proposing):
    original = {"name": "Crumb", "staff": "3"}
    outcome = await proposing(schema=SHOP, original_proposal=original, validation_errors=["Too dull."])
    assert (outcome.failure.code, outcome.result.final_proposal) == ("proposal_invalid", original)
    assert outcome.warnings("errors_not_repaired")


async def test_the_fallback_to_no_model_only_validates(proposing):
    original, settings = {"staff": "3"}, {"fallback_models": ["none"]}
    outcome = await proposing([httpx.Response(401)], settings, schema=SHOP, original_proposal=original)
    assert (outcome.failure.code, outcome.result.final_proposal) == ("proposal_invalid", original)


async def test_a_flood_of_errors_is_cut_with_a_warning(proposing):
    outcome = await proposing(schema={"items": {"type": "string"}}, original_proposal=[0] * 50_000)
    assert (len(outcome.errors), outcome.errors[0][0]) == (200, "/0")
    assert outcome.warnings("errors_left_out")
