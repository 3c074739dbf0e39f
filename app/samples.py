"""The requests in examples/, which the API's description and the dashboard show too."""

import json
from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).parent
# The wheel carries the folder inside the package; a checkout has it beside.
_FOLDER = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parent / "examples"


def sample_request(name: str) -> dict[str, Any]:
    request: dict[str, Any] = json.loads((_FOLDER / f"{name}.json").read_bytes())
    return request
