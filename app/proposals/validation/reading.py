"""A caller's schema, from an object or JSONC text, refused at once if it cannot be used."""

import json
import math
from typing import Any

from app.errors import InvalidRequest
from app.proposals.validation.bounded import TOO_COSTLY, validate_bounded
from app.proposals.validation.compiling import Schema
from app.proposals.validation.documents import depth_of
from app.settings import Settings
from app.text.jsonc import plain_json
from app.wire import enforce_limit, json_pointer


def read_schema(given: Schema | str, settings: Settings) -> Schema:
    text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, separators=(",", ":"))
    size, limit = len(text.encode(errors="replace")), settings.max_schema_bytes
    enforce_limit(size, limit, what="bytes of schema", setting="max_schema_bytes", pointer="/schema")
    if not isinstance(given, str):
        return given
    schema = _parse_jsonc(given)
    if not isinstance(schema, dict | bool):
        raise _refusal("The schema must be a JSON object.")
    depth, limit = depth_of(schema), settings.max_json_depth
    enforce_limit(depth, limit, what="levels of nesting", setting="max_json_depth", pointer="/schema")
    return schema


def check_schema(schema: Schema) -> None:
    """Raises InvalidRequest if the schema is broken or too costly to apply. Blocks."""
    if schema is False:
        raise _refusal("The schema `false` accepts nothing, so no proposal can be valid.")
    found = validate_bounded(schema, None)
    if found.schema_is_broken:
        faults = [
            (json_pointer("schema", *fault.path), f"{'This' if fault.path else 'The schema'} {fault.demand}.")
            for fault in found.violations
        ]
        detail = f"The schema cannot be used. At {faults[0][0]}: {faults[0][1]}"
        raise InvalidRequest(detail, code="invalid_schema", faults=faults)
    if any(fault.rule == TOO_COSTLY for fault in found.violations):
        raise _refusal("The schema takes too much time or memory to apply: its references multiply.")


def _parse_jsonc(text: str) -> Any:
    try:
        schema = json.loads(
            plain_json(text.removeprefix("\ufeff")), parse_float=_finite, parse_constant=_finite
        )
        json.dumps(schema, ensure_ascii=False).encode()  # an escape may have made a lone surrogate
    except (ValueError, RecursionError) as error:
        raise _refusal(f"The schema is not JSON or JSONC: {error}.") from None
    return schema


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number


def _refusal(detail: str) -> InvalidRequest:
    return InvalidRequest(detail, code="invalid_schema", pointer="/schema")
