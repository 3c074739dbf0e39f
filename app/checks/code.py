"""Identifiers in a text's blocks of code that no source has."""

import re
from collections.abc import Iterator

from app.grounding.checker import Finding, SourceQuote, Warn
from app.grounding.claims import CodeBlock
from app.grounding.guards import IDENTIFIER, is_in_sources
from app.grounding.index import Index
from app.sources.source import Source
from app.text.sentences import Span, trimmed
from app.text.terms import keys_of

_MOST_IDENTIFIERS = 200
# What the code names itself, and what is not code: a fence, a comment, a string or a placeholder.
_DEFINED = re.compile(
    r"(?m)(?:\b(?:def|class|function|fn|func|const|let|var|for|as) +|^ *(?=\w+ :?= ))"
    r"(\w+)(?:\(([^)\n]*)\))?"
)
_NOT_CODE = re.compile(
    r"""(?m)^ *(?:```|~~~).*|(?:^|\s)(?:\#|//)\ .*|(["'])[^"'\n]*\1(?!\s*:)|\$\{?\w+|<[\w-]+>"""
)


def checked_code(code: CodeBlock, sources: list[Source], index: Index, warn: Warn) -> Iterator[str | Finding]:
    """The block in pieces. A line becomes a failed claim when a source spells its name otherwise."""
    own = {
        name
        for found in _DEFINED.finditer(code)
        for name in re.findall(r"\w+", f"{found[1]} {found[2] or ''}")
    }
    bare = _NOT_CODE.sub(lambda found: " " * len(found[0]), code)
    done = 0
    for name in list(IDENTIFIER.finditer(bare))[:_MOST_IDENTIFIERS]:
        if name[0] in own or is_in_sources(name[0], sources):
            continue
        own.add(name[0])
        rival = _rival(name[0], code, index)
        reason = f"No source has `{name[0]}`" + (f"; one has `{rival[0]}`." if rival else ".")
        warn("identifier_not_in_sources", reason)
        line = trimmed(code, code.rfind("\n", 0, name.start()) + 1, (code + "\n").index("\n", name.end()))
        if rival and line.start >= done:
            span = Span(name.start() - line.start, name.end() - line.start)
            place = Span(code.start + line.start, code.start + line.end)
            yield code[done : line.start]
            yield Finding(
                line.of(code), "unsupported", "quote", 0.0, (), (), reason, (span,), (rival[1],), place
            )
            done = line.end
    yield code[done:]


def _rival(name: str, code: str, index: Index) -> tuple[str, SourceQuote] | None:
    """A source's identifier that shares a word with this one, and that the code does not use."""
    keys = keys_of(name)
    scores = index.scores(dict.fromkeys(sorted(keys_of(code[:2_000])), 0.1) | dict.fromkeys(keys, 1.0))
    for place in (-scores).argsort(kind="stable")[:10]:
        unit = index.units[place]
        for other in IDENTIFIER.finditer(unit.quote):
            if other[0] not in code and keys & keys_of(other[0]):
                return other[0], SourceQuote(unit.source, unit.start, unit.end)
    return None
