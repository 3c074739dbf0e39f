import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

REDIRECT = "https://vertexaisearch.cloud.google.com/grounding-api-redirect/"
CHUNKS = [{"web": {"uri": REDIRECT + site, "title": site}} for site in ("noaa.gov", "reddit.com")]
FIRST, SECOND = "橋は開通した🎉。", "It is 503 m long."


def support(text, start, chunks=(0,), **segment):
    fields = {"startIndex": start, "endIndex": start + len(text.encode()), "text": text} | segment
    return {
        "segment": {name: value for name, value in fields.items() if value},
        "groundingChunkIndices": [*chunks],
    }


def response(parts, supports=(), chunks=CHUNKS, **metadata):
    content = {"parts": [{"text": part} if isinstance(part, str) else part for part in parts]}
    grounding = {"groundingChunks": chunks, "groundingSupports": [*supports]} | metadata
    return {"candidates": [{"content": content, "groundingMetadata": grounding}]}


@pytest.fixture
def anchored(gather):
    def anchored(body):
        [answer] = gather(responses=[body]).grounded
        return [(answer.text[anchor.start : anchor.end], *anchor.source_ids) for anchor in answer.anchors]

    return anchored


@given(st.lists(st.text("aé橋🎉", min_size=4, max_size=6), min_size=1, max_size=5), st.integers(-1, 1))
def test_anchors_land_on_their_sentences_even_a_byte_off(gather, words, error):
    sentences = [f"{word}. " for word in words]
    before = ["".join(sentences[:place]) for place in range(len(words))]
    supports = [
        support(f"{word}.", max(0, len(text.encode()) + error))
        for word, text in zip(words, before, strict=True)
    ]
    [answer] = gather(responses=[response(["".join(sentences)], supports)]).grounded
    assert [anchor.start for anchor in answer.anchors] == [len(text) for text in before]
    assert [answer.text[anchor.start : anchor.end] for anchor in answer.anchors] == [
        f"{word}." for word in words
    ]


def test_offsets_count_within_their_part_and_thoughts_are_skipped(gather):
    parts = [{"text": SECOND, "thought": True}, f"{SECOND} ", SECOND]
    [answer] = gather(responses=[response(parts, [support(SECOND, 0, partIndex=2)])]).grounded
    assert answer.text == f"{SECOND} {SECOND}"
    assert [(anchor.start, anchor.end) for anchor in answer.anchors] == [(len(SECOND) + 1, len(answer.text))]


def test_a_segment_without_text_goes_by_its_bytes(anchored):
    segment = {"segment": {"endIndex": len(FIRST.encode()) - 1}, "groundingChunkIndices": [1, 0]}
    assert anchored(response([FIRST + SECOND], [segment])) == [(FIRST, "2", "1")]


def test_a_stream_counts_over_the_joined_text(anchored):
    supports = [support(FIRST, 0), support(SECOND, len(FIRST.encode()), [1])]
    events = [
        response([FIRST + SECOND[:5]], chunks=[]),
        response([SECOND[5:]], supports),
        {"usageMetadata": {}},
    ]
    assert anchored(events) == [(FIRST, "1"), (SECOND, "2")]


@pytest.mark.parametrize("later_chunks", [CHUNKS, CHUNKS[1:]])
def test_a_stream_may_repeat_its_chunks_or_add_to_them(anchored, later_chunks):
    last = response([SECOND], [support(SECOND, len(FIRST.encode()), [1])], later_chunks)
    assert anchored([response([FIRST], [support(FIRST, 0)], CHUNKS[:1]), last]) == [
        (FIRST, "1"),
        (SECOND, "2"),
    ]


def test_the_python_sdks_dump_reads_the_same(gather):
    extras = {"webSearchQueries": ["bridge"], "searchEntryPoint": {"renderedContent": "<div>bridge</div>"}}
    body = response([FIRST, SECOND], [support(SECOND, 0, partIndex=1)], **extras)
    dump = json.loads(re.sub(r"(?<=[a-z])[A-Z]", lambda letter: "_" + letter[0].lower(), json.dumps(body)))
    found = gather(responses=[dump | {"prompt_feedback": None}])
    assert found == gather(responses=[body])
    assert (found.grounded[0].queries, found.grounded[0].suggestions_html) == (
        ("bridge",),
        "<div>bridge</div>",
    )


def test_the_site_is_the_publishers_and_never_googles(gather):
    untitled = [
        {"web": {"uri": uri, "title": "Tides today"}}
        for uri in (REDIRECT, "https://www.google.com/search?q=a b")
    ]
    sources = gather(responses=[response([SECOND], chunks=CHUNKS + untitled)]).sources
    assert [(source.site, source.authority, source.text) for source in sources] == [
        ("noaa.gov", 0.9, ""),
        ("reddit.com", 0.25, ""),
        (None, None, ""),
        (None, None, ""),
    ]
    assert len({source.related_to for source in sources}) == 4


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ({"candidates": [{"content": {"parts": [{"text": SECOND}]}}]}, "not_grounded"),
        (response([SECOND], [support(SECOND, 0)], [{}]), "source_skipped"),
        (response([SECOND], [support(SECOND, 0, [9, -1])]), "anchor_dropped"),
        (response([SECOND], [support("Other words.", 0)]), "anchor_dropped"),
    ],
)
def test_text_without_usable_grounding_has_no_anchors(anchored, warned, body, code):
    assert anchored(body) == []
    assert [found for found, _ in warned] == [code]
