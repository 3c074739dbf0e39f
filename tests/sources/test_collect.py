from datetime import date

import pytest

from app.errors import InvalidRequest
from app.settings import Settings
from app.sources.collect import validate
from app.sources.schemas import SourceInput

TAVILY = {"results": [{"url": "https://port.example/", "content": "The port is deep."}]}


def test_other_names_are_read_and_the_longest_text_wins(read):
    source = read(
        text="Short.",
        snippet="Longer.",
        raw_content="The longest.",
        link="https://a.example",
        date="2020-03-04",
    )
    assert (source.text, source.url, source.published_at) == (
        "The longest.",
        "https://a.example",
        date(2020, 3, 4),
    )


def test_a_stored_source_reads_the_same_again():
    source = SourceInput.model_validate({"id": 7, "content": "Timed out", "source": "error", "rank": 1})
    assert SourceInput.model_validate_json(source.model_dump_json()) == source


def test_ids_count_through_sources_responses_and_inherited_ones(gather):
    found = gather(
        {"text": "One.", "id": "3"},
        {"text": "Two."},
        responses=[TAVILY],
        inherited=[{"id": "2", "text": "Old."}],
    )
    assert [(source.id, source.position) for source in found.sources] == [
        ("3", 1),
        ("2", 2),
        ("3-2", 3),
        ("4", 4),
    ]


def test_errors_and_blanks_are_skipped_and_keep_their_position(gather, warned):
    [source] = gather(
        {"source": "error", "content": "Timed out"}, {"text": " \ufeff"}, {"text": "Three."}
    ).sources
    assert (source.id, source.position) == ("3", 3)
    assert warned == [("source_skipped", "/sources/0"), ("source_skipped", "/sources/1")]


def test_an_address_alone_is_kept_with_a_warning(read, warned):
    assert read(text=None, url="https://a.example/").text == ""
    assert warned == [("source_without_text", "/sources/0")]


def test_inherited_text_is_not_cleaned_again(gather):
    text = "Mar 4, 2020 ... The tide was high."
    assert gather(inherited=[{"text": text}]).sources[0].text == text


def test_inherited_sources_give_way_at_the_limit(gather, settings, warned):
    settings.max_sources = 2
    found = gather({"text": "New."}, inherited=[{"text": "Old."}, {"text": "Older."}])
    assert [source.text for source in found.sources] == ["New.", "Old."]
    assert warned == [("source_skipped", "/previous_answer_id")]


@pytest.mark.parametrize(
    ("sources", "responses", "code", "pointer"),
    [
        ([{"id": "a"}, {"id": "a"}], [], "duplicate_source_id", "/sources/1/id"),
        ([{}, {}, {}], [], "limit_exceeded", "/sources"),
        ([{}], [TAVILY, TAVILY], "limit_exceeded", "/search_responses/1"),
        ([], [{"results": [{}] * 10_001}], "limit_exceeded", "/search_responses/0"),
        ([], [TAVILY, {"hits": []}], "unknown_search_response", "/search_responses/1"),
        ([], [TAVILY["results"]], "unknown_search_response", "/search_responses/0"),
    ],
)
def test_what_is_refused_at_once(sources, responses, code, pointer):
    with pytest.raises(InvalidRequest) as refused:
        validate([SourceInput(**source) for source in sources], responses, Settings(max_sources=2))
    assert (refused.value.code, refused.value.faults[0][0]) == (code, pointer)


@pytest.mark.parametrize(
    "url", ["javascript:alert(1)", "N/A", "unknown", "ftp://a.example/x", "http://[", "https://"]
)
def test_only_web_addresses_are_kept(read, warned, url):
    assert read(url=url).url is None
    assert warned == [("url_ignored", "/sources/0")]


@pytest.mark.parametrize(
    ("given", "url"),
    [
        ("www.example.org/a", "https://www.example.org/a"),
        (" HTTPS://ana:pw@a.example/a b\x1b ", "https://a.example/a%20b%1B"),
    ],
)
def test_addresses_are_made_safe_to_link(read, given, url):
    assert read(url=given).url == url


def test_a_title_is_one_plain_line(read):
    assert read(title="[1] <b>Ports</b> &amp;\n\x1b[2Jpiers]").title == "[1] Ports & piers]"
