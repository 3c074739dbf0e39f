"""A fetched page, or a fragment of one."""

import re
from typing import Any, NamedTuple

from app.sources.footnotes import read_superscripts


class Page(NamedTuple):
    text: str
    title: str | None
    published_at: str | None


_NEVER_TEXT = "//script|//style|//noscript|//template|//svg|//nav|//head|//sup[contains(@class, 'reference')]"
_PUBLISHED = (
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date'"
    " or @name='citation_publication_date' or @name='DC.date.issued']/@content"
    "|//time[@itemprop='datePublished' or @pubdate]/@datetime"
)
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BLOCKS = "p div section blockquote h1 h2 h3 h4 h5 h6 ul ol dl table figure header footer aside"
_MARKS = dict.fromkeys(_BLOCKS.split(), ("\n\n", "\n\n")) | {
    "br": ("\n", ""),
    "dt": ("\n", ""),
    "dd": ("\n", ""),
    "li": ("\n- ", ""),
    "tr": ("\n|", ""),
    "td": (" ", " |"),
    "th": (" ", " |"),
    "code": ("`", "`"),
    "pre": ("\n\n```\n", "\n```\n\n"),
}


def read_page(markup: str) -> Page:
    # Slow to import, and most requests have no page.
    import trafilatura
    from lxml import etree
    from lxml.html import HTMLParser, document_fromstring

    parser = HTMLParser(encoding="utf-8", huge_tree=True, remove_comments=True, remove_pis=True)
    try:
        tree = document_fromstring(read_superscripts(markup).encode(errors="replace"), parser)
    except etree.ParserError:
        return Page("", None, None)
    for element in tree.iter():  # lxml reads these characters, but fails when it has to move them
        element.text = element.text and _NOT_XML.sub("", element.text)
        element.tail = element.tail and _NOT_XML.sub("", element.tail)
    title = tree.xpath("string(//head/title)") or tree.xpath("string(//h1)")
    # Only a date that the page declares: one that is found in its text may be about anything.
    declared = tree.xpath(_PUBLISHED) or re.findall(r'"datePublished" ?: ?"([^"]{8,40})"', markup)
    for element in tree.xpath(_NEVER_TEXT):
        element.drop_tree()
    is_whole_page = re.search(r"<(?:html|body|article|main)\b", markup, re.I)
    text = is_whole_page and trafilatura.extract(tree, output_format="markdown", include_comments=False)
    return Page(text or _all_text(tree), str(title) or None, str(declared[0]) if declared else None)


def _all_text(tree: Any) -> str:
    """A fragment has no surroundings to tell its main text from."""
    for element in tree.iter():
        if element.tag != "pre" and next(element.iterancestors("pre"), None) is None:
            element.text = re.sub(r"\s+", " ", element.text or "")
            element.tail = re.sub(r"\s+", " ", element.tail or "")
    for element in tree.iter(*_MARKS):
        if element.tag != "code" or element.getparent().tag != "pre":
            before, after = _MARKS[element.tag]
            element.text = before + (element.text or "").lstrip(" ")
            element.tail = after + (element.tail or "")
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^ (?=\S)| $", "", tree.text_content()))
