import copy
import json
from pathlib import Path

SHOP = {
    "type": "object",
    "required": ["name", "staff"],
    "additionalProperties": False,
    "properties": {
        "name": {"type": "string"},
        "staff": {"type": "integer", "minimum": 1},
        "plan": {"type": "string"},
    },
}
GOOD = {"name": "Crumb", "staff": 3}
BAD = {"name": "Crumb", "staff": 0}

_ALPHA_ONLY = {
    "alpha-only": True,
    "instruments": ["stocks"],
    "universe": {"existing": [{"symbol": "GLD", "name": "SPDR Gold Shares", "description": "A gold fund."}]},
    "alphas": {"new": [{"name": "Trend", "text": "Expect a rise while the close is above its average."}]},
}


def alpha_only(**alpha):
    proposal = copy.deepcopy(_ALPHA_ONLY)
    proposal["alphas"]["new"][0] |= alpha
    return proposal


def example(name):
    return json.loads((Path(__file__).parents[2] / "examples" / f"{name}.json").read_bytes())
