"""Validation that cannot stall the service.

With references, a schema of twenty lines can take hours and all memory, and the validator cannot be
interrupted. So whatever could be costly is validated in a process of its own, with limits.
"""

import json
import pathlib
import re
import subprocess
import sys
from typing import Any

import app
from app.proposals.validation import validating
from app.proposals.validation.compiling import Schema
from app.proposals.validation.validating import Validation, validate
from app.proposals.validation.violations import Violation

TOO_COSTLY = "too_costly"

_CAN_MULTIPLY_WORK = re.compile(
    r'"(?:\$ref|\$dynamicRef|\$recursiveRef|unevaluated\w+)"|\(\?|\\\\[1-9k]|\d{3},?\}'
)
_SMALL_DOCUMENT = 30_000  # characters
_SMALL_PRODUCT = 1_000_000  # characters of schema times characters of document
_WALL_SECONDS = 12 * validating.CPU_SECONDS


def validate_bounded(
    schema: Schema, document: Any, *, repair: bool = False, trusted: bool = False
) -> Validation:
    """Returns what `validate` does, or one `too_costly` violation. Blocks.

    `trusted` is for a schema of our own, whose references are known to be harmless.
    """
    schema_text, document_text = json.dumps(schema), json.dumps(document)
    small = len(schema_text) * max(len(document_text), 100) <= _SMALL_PRODUCT
    harmless = trusted or (small and not _CAN_MULTIPLY_WORK.search(schema_text))
    if harmless and len(document_text) <= _SMALL_DOCUMENT:
        return validate(schema, document, repair)
    try:
        reply = subprocess.run(
            [sys.executable, "-m", validating.__name__],
            input=f"[{schema_text}, {document_text}, {json.dumps(repair)}]".encode(),
            cwd=pathlib.Path(app.__file__).parent.parent,
            capture_output=True,
            timeout=_WALL_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        demand = f"could not be validated within the limits of {validating.CPU_SECONDS} seconds and memory"
        return Validation(document, [Violation((), TOO_COSTLY, demand)])
    document, violations, schema_is_broken = json.loads(reply.stdout)
    return Validation(
        document, [Violation(tuple(path), *rest) for path, *rest in violations], schema_is_broken
    )
