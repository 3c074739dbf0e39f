import json
from pathlib import Path

import pytest

DUMPS = json.loads((Path(__file__).parent / "samples/frameworks.json").read_text())
TEXT = "The pier opened in 1932."


@pytest.mark.parametrize("name", DUMPS)
def test_a_frameworks_document_gives_its_text_title_and_metadata(gather, warned, name):
    [source] = gather(DUMPS[name]).sources
    assert (source.text, source.title, source.url, warned) == (TEXT, "The pier", None, [])
    assert source.metadata == {"source": "s3://archive/pier.pdf", "title": "The pier", "page": 4}


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (TEXT, TEXT),
        ({"pageContent": TEXT}, TEXT),
        ({"data": TEXT}, TEXT),
        ({"data": {"café": [1, True], "note": "**a** [1]"}}, '{"café": [1, true], "note": "**a** [1]"}'),
        ({"data": 0}, "0"),
        ({"data": []}, "[]"),
        ({"text": TEXT, "data": 1, "file": {"name": "a.pdf", "data": "?"}, "page_content": "Other."}, TEXT),
        ({"html": TEXT, "data": 1}, TEXT),
        ({"text": TEXT, "file": "pier.pdf", "metadata": ["a"], "node": 1, "blob": 2, "kwargs": 3}, TEXT),
        ({"data": TEXT, "file": {"name": "pier.pdf", "data": 7}}, TEXT),
    ],
)
def test_each_form_gives_its_text(gather, warned, given, text):
    [source] = gather(given).sources
    assert (source.text, source.metadata, warned) == (text, None, [])


@pytest.mark.parametrize(
    ("metadata", "url"),
    [
        ({"source": "https://port.example/pier"}, "https://port.example/pier"),
        ({"file_path": "/a/pier.html", "source": "http://port.example/"}, "http://port.example/"),
        ({"source": "notes.md"}, None),
        ({"url": "javascript:alert(1)//.", "title": 7}, None),
        ({"url": "file:///etc/pier.txt"}, None),
    ],
)
def test_only_a_web_address_in_the_metadata_becomes_the_url(read, metadata, url):
    source = read(metadata=metadata)
    assert (source.url, source.title, source.metadata) == (url, None, metadata)


def test_chunks_of_one_document_are_cited_apart_and_count_once(gather):
    chunks = [
        {"page_content": text, "metadata": {"source": address, "page": page}}
        for address in ("https://port.example/a.pdf", "s3://port/b.pdf")
        for page, text in enumerate([TEXT, "It is long."])
    ]
    sources = gather(*chunks).sources
    assert [(source.duplicate_of, source.related_to) for source in sources] == [
        (None, voice) for voice in "1133"
    ]


def test_a_nul_or_half_an_emoji_is_removed_with_a_warning(gather, warned):
    response = {"items": [{"link": "https://port.example/", "snippet": "It is\x00 old.\ud83d"}]}
    sources = gather({"text": "It is long.", "metadata": {"a\x00": ["b\x00"]}}, responses=[response]).sources
    assert [(source.text, source.metadata) for source in sources] == [
        ("It is long.", {"a": ["b"]}),
        ("It is old.", None),
    ]
    assert warned == [("characters_removed", "/sources/0"), ("characters_removed", "/search_responses/0")]
