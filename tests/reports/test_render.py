import re

import lxml.html
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from app.reports import blocks as b
from app.reports.commonmark import read_markdown
from app.reports.render import render, with_outcome
from app.reports.word_diff import word_diff
from app.wire import Notice

HOME = "https://home.example/"
PIECES = [
    *"[]()!*`~#|\\:- \n",
    *["```", "<script>", "<img src=x>", "](https://evil.example)", "![a](https://evil.example)", "[1]: /x"],
    *["\x1b[2J", "\x1b]8;;x\x07", "\u202e", "[/bold]", "word", "\u2e000\u2e00", "&#x2e00;9&#x2e00;"],
]
hostile = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def everywhere(text):
    line = [text, b.Marker(1, HOME), text, b.Marker(2), text, b.Span(text, bold=True), b.Tag(text)]
    line += [b.Span(text, url=HOME), b.Span(text, code=True), b.Span(text, url="javascript:alert(1)")]
    blocks = [
        b.Heading(line),
        b.Paragraph(line),
        b.Badge(text, "good", line),
        b.Bullets([line, b.Group([b.Quote([b.Paragraph(line)]), b.Code(text, text)])], start=1),
        b.Table([text, text], [[line, text]]),
        b.Diff(text, "other " + text[::-1]),
    ]
    return b.Report(text, [b.Panel(text, blocks)])


def page_of(report, format):
    text = render(report, format)
    html = MarkdownIt("commonmark").enable("table").render(text) if format == "markdown" else text
    return lxml.html.document_fromstring(html).body


@pytest.mark.parametrize("format", ["markdown", "html"])
@settings(max_examples=150)
@given(hostile)
def test_text_never_becomes_markup(format, text):
    page = page_of(everywhere(text), format)
    assert set(page.xpath("//@href")) == {HOME}
    assert not page.xpath("//script | //img")
    assert len(page.xpath("//h1 | //h2")) == 3


@given(hostile)
def test_text_never_steers_a_terminal(text):
    report = b.Report("", [*everywhere(text).blocks, b.MarkdownText(text.replace("https:", ""))])
    ours = rf"\x1b\[[\d;]*m|\x1b\]8;(id=\d+;{HOME}|;)\x1b\\"
    assert not re.search("[\x1b\x07\u202e]", re.sub(ours, "", render(report, "terminal")))
    assert not re.search("[\x1b\x07\u202e]", render(report, "terminal", colour=False))


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_callers_markdown_keeps_its_shape_but_not_its_html(format):
    text = "# Plan\n\n- **one** <script>\n- ![two](https://a.example/i.png) [x](javascript:1) [y](https://y.example)"
    page = page_of(b.Report("T", read_markdown([text])), format)
    assert page.xpath("//h3/text() | //strong/text()") == ["Plan", "one"]
    assert page.xpath("//@href | //@src") == ["https://y.example"]
    assert "<script>" in page.text_content()


def test_a_marker_keeps_its_place_in_markdown():
    blocks = read_markdown(["**Yes.**", b.Marker(1, HOME), " Use `a[1]`!", b.Marker(2, HOME)])
    assert (
        render(b.Report("T", blocks), "markdown")
        == f"# T\n\n**Yes.**[[1]]({HOME}) Use `a[1]`\\![[2]]({HOME})\n"
    )


@pytest.mark.parametrize(
    "text", ["> " * 500 + "deep", "- " * 9 + "deep", "*a **b " * 900 + "deep" + "** c*" * 900], ids=len
)
@pytest.mark.parametrize("format", ["markdown", "html", "terminal"])
def test_deep_nesting_is_shown(text, format):
    assert "deep" in render(b.Report("T", read_markdown([text])), format)


def test_a_callers_table_keeps_its_cells():
    table = "| Port | Use |\n| --- | --- |\n| 80 | a \\| b |\n"
    assert render(b.Report("T", read_markdown([table])), "markdown") == f"# T\n\n{table}"


def test_a_draft_can_be_copied_from_markdown():
    draft = "# Title\n\n```py\nx = 1\n```\n"
    tokens = MarkdownIt().parse(render(b.Report("T", [b.MarkdownText(draft)]), "markdown"))
    assert tokens[-1].content == draft


@given(*[st.text("ab \n", max_size=30)] * 2)
def test_a_diff_holds_both_texts(before, after):
    stretches = word_diff(before, after)
    assert "".join(text for kind, text in stretches if kind != "added") == before
    assert "".join(text for kind, text in stretches if kind != "removed") == after


def test_a_diff_shows_only_the_words_near_a_change():
    filler = "word " * 100
    report = b.Report("T", [b.Diff(f"{filler}keep ten old days", f"{filler}keep thirty new days")])
    shown = render(report, "terminal", colour=False)
    assert shown.endswith("\n… " + "word " * 10 + "keep [-ten old-]{+thirty new+} days\n")
    assert "ten old\x1b[0m \x1b[1;32mthirty new" in render(report, "terminal", width=200)


def test_an_error_comes_first_and_warnings_last():
    warning = Notice(code="source_skipped", detail="It is empty.", pointer="/sources/1")
    report = with_outcome(b.Report("T", [b.Paragraph("Result")]), [warning], ("late", "Too slow."))
    assert render(report, "markdown").split("\n\n")[1:] == [
        "## Error",
        "Too slow. (late)",
        "Result",
        "## Warnings",
        "- It is empty. (source_skipped at /sources/1)\n",
    ]
