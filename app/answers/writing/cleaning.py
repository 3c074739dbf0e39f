"""Makes a model's words plain text: no link, HTML or marker of its own gets into an answer."""

import re
from collections.abc import Sequence
from functools import cached_property

from app.sources.planted import gives_orders
from app.sources.source import Passage
from app.text.escape import escape_markdown, one_line

LINK_REMOVED = "(link removed)"

_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\((?:[^()]|\([^()]{0,200}\)){0,2000}\)")
_TAG = re.compile(r"</?[A-Za-z][\w-]*(?:\s[^<>]{0,2000})?/?>")
_MARKER = re.compile(
    r"(\w{0,30})( ?[\[(【]\^?k[\da-f]{3,}(?:[,; ]+k[\da-f]{3,})*[\])】]| ?[\[【]\^?\d+(?:[-–,; ]+\d+)*[\]】])"
)
_ADDRESS = re.compile(
    r"""(?P<opening>\ ?[(<])?
        (?P<address>
            (?:\b[a-z][a-z\d+]{1,15}://|\bwww\.|\b(?:javascript|data|mailto):)[^\s<>]{0,2000}[^\s<>.,;:!?)"'”’]
          | (?<![\w.@-])(?:[\w.+-]{1,64}@)?(?:[\w-]{1,63}\.){1,9}(?-i:[a-z]{2,24}|[A-Z]{3,4})\b
            (?:[/?\#][^\s<>]{0,2000}[^\s<>.,;:!?)"'”’])?
        )(?P<closing>[)>])?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_DECORATION = re.compile(r"^(?:[-*•>]|\#{1,6}) |\*\*(?=\S)(.{1,500}?)\*\*")
_CODE = re.compile(r"(?<!`)(`[^`]+`)(?!`)")


class Cleaner:
    """What the sources hold themselves, such as `items[1]`, `<div>` or an address, stays as text."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        self.removed_links = False

    @cached_property
    def _known(self) -> str:
        sources = dict.fromkeys(passage.source for passage in self._passages)
        honest = {
            source.id: source for source in sources if not gives_orders(f"{source.title}. {source.text}")
        }
        about = [
            part for source in honest.values() for part in (source.url, source.site, source.title) if part
        ]
        texts = [passage.text for passage in self._passages if passage.source.id in honest]
        return "\n".join([*about, *texts]).casefold()

    def clean(self, text: str) -> str:
        text = one_line(text)
        text, links = _LINK.subn(lambda link: f"[{link[1]}]" if link[1].isdecimal() else link[1], text)
        self.removed_links |= bool(links)
        text = _DECORATION.sub(lambda found: found[1] or "", text)
        text = _TAG.sub(lambda tag: tag[0] if tag[0].casefold() in self._known else "", text)
        text = _MARKER.sub(self._marker, text)
        return one_line(_ADDRESS.sub(self._address, text))

    def _marker(self, found: re.Match[str]) -> str:
        is_index = found[1] and found[2].startswith("[") and self._is_known(found[0])
        return found[0] if is_index else found[1]

    def _address(self, found: re.Match[str]) -> str:
        if self._is_known(found["address"].rstrip("/")):
            return found[0]
        self.removed_links = True
        if found["opening"] and found["closing"]:
            return ""
        return f"{found['opening'] or ''}{LINK_REMOVED}{found['closing'] or ''}"

    def _is_known(self, text: str) -> bool:
        """Whole, so that "example.co" does not pass for "example.com"."""
        places = re.finditer(rf"{re.escape(text.casefold())}(?![\w-]|\.\w)", self._known, re.ASCII)
        return any(
            not re.match(r"[a-z\d-]", self._known[place.start() - 1 : place.start()]) for place in places
        )


def as_markdown(sentence: str) -> str:
    """Inline code stays code; everything else is escaped."""
    parts = _CODE.split(sentence)
    return "".join(
        part if place % 2 else escape_markdown(part, starts_line=place == 0)
        for place, part in enumerate(parts)
    )
