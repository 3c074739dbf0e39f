"""The requests in examples/, which the API's description and the dashboard show too."""

import json
from importlib.resources import files
from typing import Any


def sample_request(name: str) -> dict[str, Any]:
    request: dict[str, Any] = json.loads((files("app") / "examples" / f"{name}.json").read_bytes())
    return request
