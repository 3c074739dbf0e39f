import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from app.text.escape import escape_markdown, link_target, one_line, printable

MARKUP = [
    *"[]()<>!*_`~#&;:|=+-.\\/@ \n\t17aé",
    "**",
    "```",
    "&amp;",
    "[sic]",
    "<b>",
    "http://a.example",
    "    ",
]
markup = st.lists(st.sampled_from(MARKUP), max_size=14).map("".join)


def as_read(markdown):
    tokens = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(markdown)
    assert {token.type for token in tokens} <= {"paragraph_open", "inline", "paragraph_close"}
    inline = [child for token in tokens for child in token.children or []]
    assert {child.type for child in inline} <= {"text", "softbreak", "hardbreak"}
    return "".join("".join(child.content for child in inline).split())


@pytest.mark.parametrize(
    "text",
    [
        "It opened in 1932 (some say 1931), at a cost of $6.25 million!",
        "5 * 3 = 15, p<0.05, x > 2 and ~40% more",
        "AT&T, R&D and C# call snake_case_names in C:\\Users",
        "He wrote 'recieve' [sic] twice.",
        "-5 degrees",
        "3.14 is near #1",
    ],
)
def test_prose_is_left_alone(text):
    assert escape_markdown(text) == text


@settings(max_examples=600)
@given(markup)
def test_escaped_text_reads_as_itself(text):
    assert as_read(escape_markdown(text)) == "".join(text.split())


@settings(max_examples=300)
@given(markup, markup)
def test_two_escaped_sentences_make_no_markup_together(first, second):
    joined = f"A {escape_markdown(first, starts_line=False)}[1] {escape_markdown(second)}"
    assert as_read(joined) == "".join(f"A{first}[1]{second}".split())


@pytest.mark.parametrize("text", ["It is long.[7]", "see [1, 2] and [3] here"])
def test_a_footnote_is_no_marker(text):
    assert not re.search(r"\[[\d, ]+\]", escape_markdown(text))


def test_nothing_steers_a_terminal():
    assert printable("a\x1b[2J\x9bb\u202ec\r\nd\te\ud800") == "a\ufffd[2J\ufffdbc\nd\te\ufffd"
    assert one_line(" a\r\n b\u2028c ") == "a b c"


@pytest.mark.parametrize(
    "url", [None, "", "javascript:alert(1)", "data:text/html,x", "//a.example", "http://"]
)
def test_only_web_addresses_are_links(url):
    assert link_target(url) is None


def test_a_link_target_cannot_end_its_markup():
    assert (
        link_target('https://a.example/x_(y) "\x1b>?q=%20') == "https://a.example/x_%28y%29%20%22%1B%3E?q=%20"
    )
