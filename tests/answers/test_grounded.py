import pytest

from tests.answers.asking import ask

pytestmark = pytest.mark.anyio

REDIRECT = "https://vertexaisearch.cloud.google.com/grounding-api-redirect/"
WHEN = "When did the Zorvath bridge open?"


def gemini(parts, *supports, sites=("bridges.org", "rivers.com")):
    """Each support is (the words, the chunks behind them), and is found in whichever part holds it."""
    anchored = []
    for words, chunks in supports:
        part = next(place for place, text in enumerate(parts) if words in text)
        start = parts[part].encode().index(words.encode())
        segment = {
            "partIndex": part,
            "startIndex": start,
            "endIndex": start + len(words.encode()),
            "text": words,
        }
        anchored.append({"segment": segment, "groundingChunkIndices": chunks})
    metadata = {
        "groundingChunks": [{"web": {"uri": REDIRECT + site[:3], "title": site}} for site in sites],
        "groundingSupports": anchored,
        "searchEntryPoint": {"renderedContent": "<div>chips</div>"},
    }
    return {
        "candidates": [
            {"content": {"parts": [{"text": text} for text in parts]}, "groundingMetadata": metadata}
        ]
    }


async def test_markers_stand_right_after_their_sentences(run):
    parts = ["橋は1932年に開通した🌉。 It is red. ", "It is long."]
    response = gemini(parts, ("橋は1932年に開通した🌉。", [1]), ("It is long.", [0, 1]))
    result = await ask(run, WHEN, search_responses=[response])
    assert result.formatted_text == "橋は1932年に開通した🌉。[1] It is red. It is long.[1][2]"
    assert [citation.site for citation in result.citations] == ["rivers.com", "bridges.org"]
    assert {claim.verdict for claim in result.claims} == {"unchecked"}
    assert result.confidence.level == "low"
    assert result.search_suggestions_html == "<div>chips</div>"
    assert not run.cacheable


async def test_overlapping_anchors_each_keep_their_end(run):
    response = gemini(["It is red. It is long."], ("It is red. It is long.", [0]), ("It is red.", [1]))
    result = await ask(run, WHEN, search_responses=[response])
    assert result.formatted_text == "It is red.[1] It is long.[2]"


async def test_the_providers_own_brackets_are_no_markers(run):
    response = gemini(["Read `items[1]` first [9]."], ("Read `items[1]` first [9].", [0]))
    result = await ask(run, WHEN, search_responses=[response])
    assert result.formatted_text == "Read `items[1]` first \\[9\\].[1]"


async def test_text_with_no_grounding_is_kept_without_citations(run):
    response = {"candidates": [{"content": {"parts": [{"text": "It opened in 1932."}]}}]}
    result = await ask(run, WHEN, search_responses=[response])
    assert (result.formatted_text, result.citations) == ("It opened in 1932.", [])
    assert result.confidence.level == "uncertain"


async def test_a_later_round_adds_only_what_is_new(run):
    opened, toll = "The Zorvath bridge opened in 1932.", "A toll was charged until 1960."
    rounds = [gemini([opened], (opened, [0])), gemini([f"{opened} {toll}"], (opened, [0]), (toll, [1]))]
    result = await ask(run, WHEN, search_responses=rounds)
    assert result.formatted_text == f"{opened}[1]\n\n{toll}[2]"


@pytest.mark.parametrize("unsupported", ["drop", "flag"])
async def test_beside_a_real_source_the_providers_sentences_are_checked(run, unsupported):
    wrong = "The Zorvath bridge opened in 1934."
    result = await ask(
        run,
        WHEN,
        "The Zorvath bridge opened in 1932.",
        search_responses=[gemini([wrong], (wrong, [0]))],
        unsupported=unsupported,
    )
    failed = result.dropped_claims if unsupported == "drop" else result.claims[1:]
    assert [(claim.text, claim.verdict) for claim in failed] == [(wrong, "contradicted")]
    assert (wrong in result.formatted_text) == (unsupported == "flag")
    assert [citation.source_ids for citation in result.citations] == [["1"]]
