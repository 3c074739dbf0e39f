from hypothesis import given
from hypothesis import strategies as st

from app.dashboard.quotes import quoted_sources
from app.grounding.checker import Finding, SourceQuote
from app.grounding.citations import compose
from app.sources.source import Source

SOURCE = Source("1", " ".join(f"word{number}" for number in range(400)))
spans = st.lists(st.integers(0, len(SOURCE.text)), min_size=2, max_size=2, unique=True).map(sorted)


@given(st.lists(spans, min_size=1, max_size=4))
def test_every_quote_is_marked_whole_even_where_quotes_overlap(spans):
    quotes = [SourceQuote(SOURCE, *span) for span in spans]
    findings = [Finding("So.", "supported", cited=(SOURCE,), quotes=(quote,)) for quote in quotes]
    [shown], _ = quoted_sources(compose(findings, [SOURCE], {}))
    for claim, quote in enumerate(quotes):
        assert "".join(text for text, claims, _ in shown.excerpts if claim in claims) == quote.text
    assert all(len(text) < 330 for text, claims, _ in shown.excerpts if not claims)
