import jsonschema_rs
import pytest

from app.llm.schema_transformer import Dialect, transform_schema
from app.proposals.lean.profile import lean_profile
from tests.proposals.samples import alpha_only, example

pytestmark = pytest.mark.anyio


def rules(outcome):
    return [(error.pointer, error.rule) for error in outcome.result.validation_errors]


async def test_a_full_and_an_alpha_only_proposal_are_valid(proposing):
    assert (await proposing(original_proposal=example("proposal")["original_proposal"])).result.valid
    assert (await proposing(original_proposal=alpha_only(), alpha_only=True)).result.valid


@pytest.mark.parametrize(
    "alphas", [{}, {"new": []}, {"new": [{"name": "A"}]}, {"new": [{"name": "A", "text": ""}]}]
)
async def test_an_alpha_with_its_logic_is_needed(proposing, alphas):
    outcome = await proposing(
        original_proposal={"instruments": ["stocks"], "inspiration": "x", "alphas": alphas}
    )
    assert [pointer[:7] for pointer, _ in outcome.errors] == ["/alphas"]


@pytest.mark.parametrize(
    ("part", "name"),
    [("alphas", "new"), ("alphas", "existing"), ("universe", "existing"), ("universe", "new")],
)
async def test_alpha_only_means_one_of_each_in_all(proposing, part, name):
    proposal = alpha_only()
    (first,) = proposal[part].values()
    proposal[part][name] = [*proposal[part].get(name, []), *first]
    assert rules(await proposing(original_proposal=proposal)) == [(f"/{part}/{name}", "maxItems")]


async def test_no_ticker_is_made_up(proposing):
    proposal = alpha_only()
    del proposal["universe"]["existing"][0]["symbol"]
    stubborn = await proposing(lambda asked: proposal, alpha_only=True)
    assert stubborn.errors == [("/universe/existing/0", 'This item must have the property "symbol".')]
    assert (await proposing([proposal, alpha_only()], alpha_only=True)).result.final_proposal == alpha_only()


async def test_what_the_request_settles_is_filled_in(proposing):
    reply = {part: alpha_only()[part] for part in ("universe", "alphas")}
    outcome = await proposing([reply], alpha_only=True, instruments=["Stocks"])
    assert outcome.result.final_proposal == alpha_only()


async def test_instruments_and_components_bind_the_proposal(proposing):
    proposal = example("proposal")["original_proposal"] | {"risk": {"new": []}}
    outcome = await proposing(
        original_proposal=proposal, instruments=["crypto"], component_names=["ALPHA", "RISK"]
    )
    assert sorted(rules(outcome)) == [("/instruments/0", "enum"), ("/risk/new", "minItems")]


@pytest.mark.parametrize(
    "code",
    [
        "```python\nx = 1\n```",
        "def Update(self, algorithm, data): pass",
        "import numpy as np\n",
        "Call self.SetHoldings('GLD', 1).",
        "if (close > average) { Buy(); }",
        "signal = prices.rolling(20).mean()",
        "if rsi < 30:\n    buy(symbol)",
        "return [Insight(s) for s in symbols]",
        "var price = Securities[symbol].Price;",
        "SELECT close FROM prices",
    ],
)
async def test_code_is_refused(proposing, code):
    outcome = await proposing(original_proposal=alpha_only(text=f"Follow the trend, like so:\n{code}"))
    assert rules(outcome) == [("/alphas/new/0/text", "no_code")]


@pytest.mark.parametrize(
    "prose",
    [
        "Each morning,\nif the close is above its average:\n  buy at the open (never later).",
        "Buy when RSI(14) < 30; sell if (and only if) it is above 70.",
        "Watch the data on import prices from China, for the asset class Equity: they lead.",
        "The signal = fast average - slow average, as a function of (log) price.",
    ],
)
async def test_a_traders_notation_is_not_code(proposing, prose):
    assert (await proposing(original_proposal=alpha_only(text=prose))).result.valid


@pytest.mark.parametrize(
    ("parameter", "valid"),
    [
        ({"type": "int", "minimum": 5, "maximum": 5}, False),
        ({"type": "int", "minimum": "9", "maximum": "10"}, True),
        ({"type": "int", "minimum": "10", "maximum": 9}, False),
        ({"type": "int", "minimum": "low"}, False),
        ({"type": "int", "value": 11, "minimum": 1, "maximum": 10}, False),
        ({"type": "int", "value": 0, "minimum": 1}, False),
        ({"type": "datetime", "minimum": "2021-01-01", "maximum": "2020-06-01T00:00Z"}, False),
        ({"type": "datetime", "minimum": "09:30", "maximum": "16:00"}, True),
        ({"type": "float", "minimum": 0, "maximum": 1, "tuning": {"distribution": "log"}}, False),
        ({"type": "enum", "value": "Sun", "enumValues": ["Mon"]}, False),
        ({"type": "enum"}, False),
    ],
    ids=str,
)
async def test_a_parameter_must_be_tunable(proposing, parameter, valid):
    outcome = await proposing(original_proposal=alpha_only(params=[{"name": "p"} | parameter]))
    assert outcome.result.valid == valid


@pytest.mark.parametrize("junk", [5, "text", [], {"alphas": []}, {"alphas": {"new": [1, {"params": [2]}]}}])
async def test_the_rules_cope_with_any_shape(proposing, junk):
    assert (await proposing(original_proposal=junk)).failure.code == "proposal_invalid"


@pytest.mark.parametrize("symbol", ["N/A", "TBD", "unknown"])
async def test_a_placeholder_is_no_ticker(proposing, symbol):
    proposal = alpha_only()
    proposal["universe"]["existing"][0]["symbol"] = symbol
    assert rules(await proposing(original_proposal=proposal)) == [("/universe/existing/0/symbol", "ticker")]


def test_a_model_is_held_to_give_an_enum_its_values():
    proposal = alpha_only()
    choice = {"name": "side", "type": "enum", "value": "long"}
    proposal["universe"]["existing"][0]["assetClass"] = "equity"
    proposal["alphas"]["new"] = [{"name": "A", "description": "B", "text": "C" * 20, "params": [choice]}]
    held_to = transform_schema(lean_profile(alpha_only=True).reply_schema, Dialect()).schema
    assert not jsonschema_rs.is_valid(held_to, proposal)
    choice["enumValues"] = ["long", "short"]
    jsonschema_rs.validate(held_to, proposal)


async def test_a_blank_name_is_called_that(proposing):
    proposal = alpha_only()
    proposal["universe"]["existing"][0]["name"] = " "
    outcome = await proposing(original_proposal=proposal)
    assert outcome.errors == [("/universe/existing/0/name", '"name" must not be blank.')]
