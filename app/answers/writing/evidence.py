"""The passages that a model is shown, each under an opaque key."""

import hashlib
import re
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import groupby

from app.answers.writing.replies import WrittenClaim
from app.grounding.checker import Quote
from app.llm.interface import Prompt
from app.llm.prompting import fit, prompt_tokens
from app.sources.planted import gives_orders
from app.sources.source import Passage, Source
from app.text.escape import one_line
from app.text.pronouns import refers_back
from app.text.words import words

_FEWEST_QUOTED_WORDS = 3
_TITLE_CHARACTERS = 200


class Evidence:
    def __init__(self, ranked: Iterable[Passage]) -> None:
        self._by_key: dict[str, Passage] = {}
        self._keys: dict[tuple[str, int], str] = {}
        for passage in ranked:
            # Unlike a running number, a key cannot be guessed or be confused with a source's own footnote.
            digest = hashlib.sha256(f"{passage.source.id} {passage.start}".encode()).hexdigest()
            key = next(key for length in range(3, 65) if (key := f"k{digest[:length]}") not in self._by_key)
            self._by_key[key] = passage
            self._keys[passage.source.id, passage.start] = key
        self.passages = list(self._by_key.values())

    def keys_of(self, quotes: Iterable[Quote]) -> list[str]:
        return list(
            dict.fromkeys(key for quote in quotes if (key := self._keys.get((quote.source.id, quote.start))))
        )

    def with_keys(self, keys: Iterable[str]) -> list[Passage]:
        named = (name for key in keys for name in re.findall(r"\w+", key.lower()))
        return [self._by_key[name] for name in dict.fromkeys(named) if name in self._by_key]

    def cited_by(self, claim: WrittenClaim) -> list[Passage]:
        """Those that its keys name or, when it has no real key, the first that holds its quote."""
        if keyed := self.with_keys(claim.keys):
            return keyed
        quote = words(claim.quote)
        if len(quote) < _FEWEST_QUOTED_WORDS:
            return []
        wanted = " ".join(quote)
        return next(([passage] for passage, wording in self._wordings if wanted in wording), [])

    @cached_property
    def _wordings(self) -> list[tuple[Passage, str]]:
        return [(passage, " ".join(words(passage.text))) for passage in self.passages]

    def fill(
        self, prompt_with: Callable[[str], Prompt], budget: int, first: Iterable[Passage] = ()
    ) -> tuple[Prompt, list[Passage]]:
        """The prompt with as many passages as fit, by relevance after `first`, and those passages."""
        ranked = list({self._key(passage): passage for passage in [*first, *self.passages]}.values())
        openers = {passage.source.id: passage for passage in reversed(ranked)}

        def cost(passage: Passage) -> str:
            heading = _heading(passage.source) if openers[passage.source.id] is passage else ""
            return heading + self._line(passage, "")

        room = budget - prompt_tokens(prompt_with(""))
        while True:
            shown, _ = fit(ranked, room, cost)
            prompt = prompt_with(self._listing(shown))
            # A source's heading is paid for by its best passage, which may itself have been left out.
            excess = prompt_tokens(prompt) - budget
            if excess <= 0 or not shown:
                return prompt, shown
            room -= excess

    def _key(self, passage: Passage) -> str:
        return self._keys[passage.source.id, passage.start]

    def _listing(self, shown: list[Passage]) -> str:
        order = {
            source_id: place for place, source_id in enumerate(dict.fromkeys(one.source.id for one in shown))
        }
        in_order = sorted(shown, key=lambda passage: (order[passage.source.id], passage.start))
        lines = []
        for source, passages in groupby(in_order, key=lambda passage: passage.source):
            lines.append(_heading(source))
            before = ""
            for passage in passages:
                lines.append(self._line(passage, before))
                before = passage.text
        return "\n".join(lines).strip()

    def _line(self, passage: Passage, before: str) -> str:
        leans = passage.context not in ("", before) and (passage.fragment or refers_back(passage.text))
        context = f"(after: {one_line(passage.context)}) " if leans else ""
        return f"{self._key(passage)}: {context}{one_line(passage.text)}"


def _heading(source: Source) -> str:
    title = None if gives_orders(source.title or "") else (source.title or "")[:_TITLE_CHARACTERS]
    facts = (title, source.site, source.published_at)
    return "\nSource: " + one_line(", ".join(str(fact) for fact in facts if fact))
