"""What a proposal asks of the operator's MCP tools, and how their replies and a caller's errors are read."""

import re
from contextlib import suppress
from typing import Any

from pydantic import ValidationError

from app.errors import InvalidRequest
from app.llm.tools import Tools
from app.proposals.schemas import ProposalError, ProposalRequest
from app.proposals.validation.compiling import Schema
from app.proposals.validation.documents import compact
from app.run import Run
from app.sources.schemas import SourceInput
from app.sources.search.response import read_response
from app.wire import json_pointer

_MOST_SEARCHES = 3
_MOST_HITS = 10
_LONGEST_QUERY = 300
_PLACES = (
    "pointer",
    "instancePath",
    "instance_path",
    "instanceLocation",
    "json_path",
    "path",
    "loc",
    "field",
)
_MESSAGES = ("detail", "message", "msg", "error", "description")
_LONGEST_DETAIL = 3_000


async def search_with_tool(request: ProposalRequest, tools: Tools, run: Run) -> list[SourceInput]:
    """Searches for the idea, and for the parts that have no findings yet."""
    idea = " ".join(request.idea.split())[:_LONGEST_QUERY]
    researched = {part.casefold() for part, found in request.component_research_results.items() if found}
    parts = dict.fromkeys(map(str.casefold, [*request.component_research_results, *request.component_names]))
    queries = [idea, *(f"{idea} {part[:60]}" for part in parts if part not in researched)]
    spare = tools.calls_left - request.max_repairs - 1  # each attempt should still be validated
    calls = [{"query": query} for query in queries[: max(1, min(_MOST_SEARCHES, spare))]]
    tool = run.settings.mcp_search_tool
    sources = []
    for reply in await tools.call(tool, calls):
        hits = _hits_in(reply)
        if not hits:
            run.warn("tool_found_nothing", f"A reply of `{tool}` held no results that could be read.")
        elif len(hits) > _MOST_HITS:
            run.warn(
                "source_skipped",
                f"Only the first {_MOST_HITS} of {len(hits):,} results of `{tool}` were read.",
            )
        sources += [hit.model_copy(update={"id": None}) for hit in hits[:_MOST_HITS]]
    return sources


def _hits_in(reply: Any) -> list[SourceInput]:
    if isinstance(reply, str):
        return [SourceInput(text=reply)] if reply.strip() else []
    if isinstance(reply, list):
        return [hit for entry in reply for hit in _hits_in(entry)]
    if not isinstance(reply, dict):
        return []
    with suppress(ValidationError):
        if (source := SourceInput.model_validate(reply)).text or source.html:
            return [source]
    with suppress(InvalidRequest):
        if hits := read_response(reply, "").hits:
            return [hit.source for hit in hits]
    lists = (value for value in reply.values() if isinstance(value, list))
    return _hits_in([entry for entries in lists for entry in entries if isinstance(entry, dict)])


async def validate_with_tool(proposal: Any, schema: Schema, tools: Tools, run: Run) -> list[ProposalError]:
    tool = run.settings.mcp_validation_tool
    for reply in await tools.call(tool, [{"proposal": proposal, "schema": schema}]):
        if (entries := _errors_in(reply)) is not None:
            return [reported_error(entry, "tool") for entry in entries]
        run.warn("tool_failed", f"A reply of `{tool}` was ignored: it gave neither `errors` nor `valid`.")
    return []


def _errors_in(reply: Any) -> list[Any] | None:
    if isinstance(reply, bool):
        reply = {"valid": reply}
    if isinstance(reply, list):
        return reply
    if not isinstance(reply, dict):
        return None
    verdict = next((reply[name] for name in ("valid", "is_valid", "ok") if name in reply), None)
    errors = reply.get("errors", reply.get("validation_errors"))
    if errors:
        return errors if isinstance(errors, list) else [errors]
    if verdict is False:
        return [reply.get("message") or "The validation tool rejected the proposal, and gave no reason."]
    return [] if verdict is True or errors == [] else None


def reported_error(entry: Any, rule: str) -> ProposalError:
    fields = entry if isinstance(entry, dict) else {}
    place = next((fields[name] for name in _PLACES if name in fields), "")
    whole = entry if isinstance(entry, str) else compact(entry)
    message = next((fields[name] for name in _MESSAGES if isinstance(fields.get(name), str)), "") or whole
    return ProposalError(pointer=_as_pointer(place), rule=rule, detail=message[:_LONGEST_DETAIL])


def _as_pointer(place: Any) -> str:
    """Reads `/a/0`, `#/a/0`, `$.a[0]`, `a.0` and `["a", 0]`."""
    if isinstance(place, list):
        return json_pointer(*place)
    if not isinstance(place, str):
        return ""
    if place.startswith(("/", "#")):
        return place.removeprefix("#")
    return json_pointer(*re.findall(r"[^./\[\]'\"]+", place.removeprefix("$")))
