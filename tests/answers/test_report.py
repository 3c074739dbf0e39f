import lxml.html
import pytest
from markdown_it import MarkdownIt

from app.answers.report import answer_report
from app.answers.schemas import AnswerResult, CheckResult
from app.checks.report import check_report
from app.grounding.checker import Finding, SourceQuote
from app.grounding.citations import compose
from app.reports.render import render
from app.sources.source import Source

URL = "https://lights.example/skerry"
SOURCE = Source("1", "The lamp was lit in 1871.", url=URL, title="Skerry Light")


def cited(source=SOURCE, verdict="supported"):
    quote = SourceQuote(source, 0, len(source.text))
    return compose([Finding("It was lit in 1871.", verdict, cited=(source,), quotes=(quote,))], [source], {})


def answer(text, **fields):
    factors = dict.fromkeys(["support", "corroboration", "authority", "recency", "agreement"])
    usual = {
        "query": "When was it lit?",
        "answered": True,
        "dropped_claims": [],
        "confidence": {"level": "medium", "score": 0.6, "reasons": ["One source."], "factors": factors},
        "disagreements": [],
        "related_queries": ["Who built it?"],
        "search_suggestions_html": None,
    }
    return answer_report(AnswerResult(**dict(text), **usual | fields))


def test_markdown_links_markers_and_lists_sources():
    assert render(answer(cited()), "markdown").split("\n\n") == [
        "# When was it lit?",
        f"It was lit in 1871.[[1]]({URL})",
        "**Confidence: medium** (0.60)",
        "- One source.",
        "## Sources",
        f"1. [**Skerry Light**]({URL})  \n   [{URL}]({URL})",
        "   > The lamp was lit in 1871.",
        "## Related queries",
        "- Who built it?\n",
    ]


def test_a_terminal_gets_colour_and_links_and_a_pipe_neither():
    assert f";{URL}\x1b\\\x1b[1;36m[1]" in render(answer(cited()), "terminal")
    plain = render(answer(cited()), "terminal", colour=False)
    assert "It was lit in 1871.[1]\n" in plain
    assert URL in plain
    assert "\x1b" not in plain


@pytest.mark.parametrize("verdict", ["uncertain", "unsupported", "contradicted", "unchecked"])
def test_every_verdict_but_supported_is_marked(verdict):
    assert f"1871.[1] ({verdict})" in render(answer(cited(verdict=verdict)), "terminal", colour=False)


def test_disagreements_and_dropped_claims_are_shown():
    sides = [{"statement": "In **1871**.", "citations": [1], "standing": "split"}]
    dropped = [{"text": "It is \\*red.", "verdict": "unsupported", "reason": "No source says so."}]
    report = answer(
        cited(), disagreements=[{"about": "The year", "positions": sides}], dropped_claims=dropped
    )
    plain = render(report, "terminal", colour=False)
    assert "The year\n\n- (split) In 1871.[1]" in plain
    assert "- (unsupported) It is *red. No source says so." in plain


@pytest.mark.parametrize("format", ["markdown", "html"])
def test_a_hostile_title_and_address_stay_text(format):
    title = "a](https://evil.example) <script>x</script>"
    text = render(answer(cited(Source("1", "Lit.", url="javascript:alert(1)", title=title))), format)
    page = lxml.html.document_fromstring(MarkdownIt().render(text) if format == "markdown" else text)
    assert not page.xpath("//a | //script")
    assert title in page.text_content()


def test_a_check_shows_quotes_and_wrong_markers():
    faults = [{"claim": 0, "marker": 9, "reason": "out_of_range"}]
    report = check_report(CheckResult(**dict(cited()), support=1, citation_faults=faults))
    plain = render(report, "terminal", colour=False)
    assert "1 of 1 supported" in plain
    assert "(supported) It was lit in 1871.\n   > “The lamp was lit in 1871.” — Skerry Light" in plain
    assert "Claim 1 cited source 9, which does not exist." in plain
