"""The words of inline Markdown, without its markup."""

import re

from markdown_it import MarkdownIt

_PARSER = MarkdownIt("js-default")
_MARKUP = re.compile(r"[\\*_`\[<&~]")


def plain_text(markdown: str, *, code_marks: bool = False) -> str:
    if _MARKUP.search(markdown):
        tokens = _PARSER.parseInline(markdown)[0].children or []
        marks = {"code_inline": "`" * code_marks, "softbreak": " ", "hardbreak": " "}
        markdown = "".join(token.content.join([marks.get(token.type, "")] * 2) for token in tokens)
    return " ".join(markdown.split())
