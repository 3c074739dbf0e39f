"""One look at a document: its faults, after the repairs that invent nothing if those are wanted.

As a program it does the same for a request on standard input, so that the look can be cut short.
"""

import contextlib
import copy
import json
import sys
from itertools import islice
from typing import Any, NamedTuple

import jsonschema_rs as rs

from app.proposals.validation.compiling import Schema, compile_schema
from app.proposals.validation.faults import Fault, Path, faults_of, value_at
from app.proposals.validation.wording import must_have

CPU_SECONDS = 5
_MEMORY_BYTES = 1_500_000_000
_MOST_ERRORS = 5_000
_MENDING_ROUNDS = 4  # one repair can switch on an `if`, which shows the next


class Inspection(NamedTuple):
    document: Any
    faults: list[Fault]
    schema_is_broken: bool = False  # the faults then point into the schema


def inspect(schema: Schema, document: Any, mend: bool) -> Inspection:
    try:
        validator = compile_schema(schema)
    except rs.ValidationError as error:
        return Inspection(document, _schema_faults(error, schema), schema_is_broken=True)

    def look(candidate: Any) -> Inspection:
        errors = (
            () if validator.is_valid(candidate) else islice(validator.iter_errors(candidate), _MOST_ERRORS)
        )
        return Inspection(candidate, faults_of(errors, schema, candidate))

    found = look(document)
    for _ in range(_MENDING_ROUNDS if mend else 0):
        meant = {fault.path: fault.meant[0] for fault in found.faults if len(fault.meant) == 1}
        nulls = _null_properties(found)
        if not meant and not nulls:
            break
        mended = look(_edited(found.document, meant, nulls))
        if needed := _still_needed(nulls, mended.faults):
            mended = look(_edited(found.document, meant, nulls - needed))
        if mended.document == found.document:
            break
        found = mended
    return found


def _schema_faults(error: rs.ValidationError, schema: Schema) -> list[Fault]:
    if isinstance(error.kind, rs.ValidationErrorKind.Referencing):
        cause = error.message.split(" is not present in a registry")[0].split(". Custom meta-schemas")[0]
        return [Fault((), "$ref", f"must be of draft 4 to 2020-12, and refer only to its own parts: {cause}")]
    return faults_of([error], {}, schema)


def _null_properties(found: Inspection) -> set[Path]:
    """The nulls that are at fault, or that stand in an object that fits none of its alternatives."""
    paths = {fault.path for fault in found.faults}
    for fault in found.faults:
        if fault.rule in ("anyOf", "oneOf") and isinstance(
            part := value_at(found.document, fault.path), dict
        ):
            paths |= {(*fault.path, name) for name in part}
    return {
        path
        for path in paths
        if path and isinstance(path[-1], str) and value_at(found.document, path) is None
    }


def _still_needed(nulls: set[Path], faults: list[Fault]) -> set[Path]:
    """A required property keeps its null, so that the fault says what belongs there."""
    demands = {(fault.path, fault.demand) for fault in faults if fault.rule == "required"}
    return {path for path in nulls if (path[:-1], must_have(str(path[-1]))) in demands}


def _edited(document: Any, meant: dict[Path, Any], dropped: set[Path]) -> Any:
    holder = [copy.deepcopy(document)]
    for path, value in meant.items():
        *parent, last = (0, *path)
        value_at(holder, tuple(parent))[last] = value
    for path in dropped:
        del value_at(holder[0], path[:-1])[path[-1]]
    return holder[0]


def _bound_this_process() -> None:
    with contextlib.suppress(
        ImportError, ValueError
    ):  # Windows and macOS lack some; the parent's clock remains
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))
        resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_BYTES, _MEMORY_BYTES))


if __name__ == "__main__":
    _bound_this_process()
    json.dump(inspect(*json.load(sys.stdin)), sys.stdout, default=float)
