"""The words of inline Markdown, without its markup."""

import re

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("js-default")
_MARKUP = re.compile(r"[\\*_`\[<&~]")


def plain_text(markdown: str) -> str:
    if _MARKUP.search(markdown):
        tokens = _PARSER.parseInline(markdown)[0].children or []
        markdown = "".join(" " if token.type.endswith("break") else token.content for token in tokens)
    return " ".join(markdown.split())
