"""A fetched page, or a fragment of one."""

import re
from copy import deepcopy
from typing import Any

from app.sources.cleaning.footnotes import read_superscripts
from app.sources.cleaning.html import HEADINGS, LINE_BREAK, as_markdown, holds_data, parse
from app.sources.cleaning.markdown import FENCED_CODE
from app.sources.cleaning.text import clean_line, clean_text
from app.sources.files.document import ExtractedText

_NEVER_TEXT = (
    "//script|//style|//noscript|//template|//svg|//nav|//head|//body/footer"
    "|//sup[contains(@class, 'reference')]"
)
_PUBLISHED = (
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date'"
    " or @name='citation_publication_date' or @name='DC.date.issued']/@content"
    "|//time[@itemprop='datePublished' or @pubdate]/@datetime"
)
# The extractor flattens tables and drops headings, so it is shown a numbered paragraph in the place of each.
_PLACEHOLDER = re.compile(r"⟦⟦(\d{1,9}) [^⟧]{0,2000}⟧⟧")
_ESCAPED = re.compile(rf"({FENCED_CODE.pattern}|(?<!\\)`[^`\n]+`)|\\([!-/:-@\[-`{{-~])")


def read_page(markup: str) -> ExtractedText:
    tree, complete = parse(read_superscripts(markup))
    if tree is None:
        return ExtractedText("")
    title = tree.xpath("string(//head/title)") or tree.xpath("string(//h1)")
    # Only a date that the page declares: one that is found in its text may be about anything.
    declared = tree.xpath(_PUBLISHED) or re.findall(r'"datePublished" ?: ?"([^"]{8,40})"', markup)
    for element in tree.xpath(_NEVER_TEXT):
        element.drop_tree()
    is_whole_page = re.search(r"<(?:html|body|article|main)\b", markup, re.I)
    # A fragment has no surroundings to tell its main text from.
    text = (_main_text(deepcopy(tree)) if is_whole_page else "") or as_markdown(tree)
    warnings = [] if complete else [("page_cut_off", "is too broken to be read to its end")]
    return ExtractedText(
        clean_text(text),
        [],
        clean_line(title.replace(LINE_BREAK, " ")),
        str(declared[0]) if declared else None,
        warnings,
    )


def _main_text(tree: Any) -> str:
    import trafilatura  # slow to import, and most requests have no page

    kept: list[str] = []
    for block in [*filter(holds_data, tree.xpath("//table")), *tree.iter(*HEADINGS)]:
        kept.append(as_markdown(block))
        block.clear(keep_tail=True)
        block.tag, block.text = "p", f"⟦⟦{len(kept) - 1} {kept[-1][:1000].replace('⟧', '')}⟧⟧"
    # A lost paragraph may be the evidence, while a stray menu only becomes fragments that nobody quotes.
    main = trafilatura.extract(tree, output_format="markdown", include_comments=False, favor_recall=True)
    text = re.sub(r"(?m)(?<=[^`\n])```$", "\n```", main or "")  # it may open a fence in mid-line
    text = _ESCAPED.sub(lambda found: found[1] or found[3], text)
    text = re.sub(f"{LINE_BREAK} ?", "\n", text.replace(" " + LINE_BREAK, LINE_BREAK))
    return _PLACEHOLDER.sub(lambda found: "\n\n" + "".join(kept[int(found[1]) :][:1]) + "\n\n", text)
