"""A fetched page, or a fragment of one."""

import re
from typing import Any, NamedTuple

from app.sources.footnotes import read_superscripts


class Page(NamedTuple):
    text: str
    title: str | None
    published_at: str | None
    complete: bool = True


_NEVER_TEXT = (
    "//script|//style|//noscript|//template|//svg|//nav|//head|//body/footer"
    "|//sup[contains(@class, 'reference')]"
)
_PUBLISHED = (
    "//meta[@property='article:published_time' or @itemprop='datePublished' or @name='date'"
    " or @name='citation_publication_date' or @name='DC.date.issued']/@content"
    "|//time[@itemprop='datePublished' or @pubdate]/@datetime"
)
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_SPACE = re.compile(r"\s+")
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
    _as_displayed(tree)
    title = tree.xpath("string(//head/title)") or tree.xpath("string(//h1)")
    # Only a date that the page declares: one that is found in its text may be about anything.
    declared = tree.xpath(_PUBLISHED) or re.findall(r'"datePublished" ?: ?"([^"]{8,40})"', markup)
    for element in tree.xpath(_NEVER_TEXT):
        element.drop_tree()
    is_whole_page = re.search(r"<(?:html|body|article|main)\b", markup, re.I)
    text = ""
    if is_whole_page:
        # A lost paragraph may be the evidence, while a stray menu only becomes fragments that nobody quotes.
        main = trafilatura.extract(tree, output_format="markdown", include_comments=False, favor_recall=True)
        text = re.sub(r"(?m)(?<=[^`\n])```$", "\n```", main or "")  # it may open a fence in mid-line
    published_at = str(declared[0]) if declared else None
    return Page(
        text or _all_text(tree), str(title) or None, published_at, not parser.error_log.filter_from_fatals()
    )


def _as_displayed(tree: Any) -> None:
    """Line breaks in markup are spaces. Control characters go too: lxml fails when it has to move them."""
    preformatted = set(tree.xpath("//pre//*"))
    for element in tree.iter():
        text, tail = (_NOT_XML.sub("", piece or "") for piece in (element.text, element.tail))
        if element not in preformatted:
            tail = _SPACE.sub(" ", tail)
            text = text if element.tag == "pre" else _SPACE.sub(" ", text)
        element.text, element.tail = text or None, tail or None


def _all_text(tree: Any) -> str:
    """A fragment has no surroundings to tell its main text from."""
    for element in tree.iter(*_MARKS):
        if element.tag != "code" or element.getparent().tag != "pre":
            before, after = _MARKS[element.tag]
            element.text = before + (element.text or "").lstrip(" ")
            element.tail = after + (element.tail or "")
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^ (?=\S)| $", "", tree.text_content()))
