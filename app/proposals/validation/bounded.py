"""Validation that cannot stall the service.

With references, a schema of twenty lines can take hours and all memory, and the validator cannot be
interrupted. So whatever could be costly is inspected in a process of its own, with limits.
"""

import json
import pathlib
import re
import subprocess
import sys
from typing import Any

import app
from app.proposals.validation import inspection
from app.proposals.validation.compiling import Schema
from app.proposals.validation.faults import Fault
from app.proposals.validation.inspection import Inspection, inspect

TOO_COSTLY = "too_costly"

_CAN_MULTIPLY_WORK = re.compile(
    r'"(?:\$ref|\$dynamicRef|\$recursiveRef|unevaluated\w+)"|\(\?|\\\\[1-9k]|\d{3},?\}'
)
_SMALL_DOCUMENT = 30_000  # characters
_SMALL_PRODUCT = 1_000_000  # characters of schema times characters of document
_WALL_SECONDS = 12 * inspection.CPU_SECONDS


def inspect_bounded(
    schema: Schema, document: Any, *, mend: bool = False, trusted: bool = False
) -> Inspection:
    """Blocks. `trusted` is for a schema of our own, whose references are known to be harmless."""
    schema_text, document_text = json.dumps(schema), json.dumps(document)
    small = len(schema_text) * max(len(document_text), 100) <= _SMALL_PRODUCT
    harmless = trusted or (small and not _CAN_MULTIPLY_WORK.search(schema_text))
    if harmless and len(document_text) <= _SMALL_DOCUMENT:
        return inspect(schema, document, mend)
    try:
        reply = subprocess.run(
            [sys.executable, "-m", inspection.__name__],
            input=f"[{schema_text}, {document_text}, {json.dumps(mend)}]".encode(),
            cwd=pathlib.Path(app.__file__).parent.parent,
            capture_output=True,
            timeout=_WALL_SECONDS,
            check=True,
        )
    except subprocess.SubprocessError:
        demand = f"could not be validated within the limits of {inspection.CPU_SECONDS} seconds and memory"
        return Inspection(document, [Fault((), TOO_COSTLY, demand)])
    document, faults, schema_is_broken = json.loads(reply.stdout)
    return Inspection(document, [Fault(tuple(path), *rest) for path, *rest in faults], schema_is_broken)
