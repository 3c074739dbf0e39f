from datetime import date

import pytest

from app.errors import InvalidRequest, StartupError
from app.settings import Settings
from app.sources.authority import load_authority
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
    "written",
    [
        "2020-03-14",
        "2020-03-14T23:00:00-08:00",
        "Mar. 14th, 2020",
        "Sat, 14 Mar 2020 10:00:00 GMT",
        "14/03/2020",
        "3/14/2020",
        "20200314",
        1584180000,
        "2020年3月14日",
        "14 mars 2020",
    ],
)
def test_dates_as_people_write_them(read, warned, written):
    assert (read(published_at=written).published_at, warned) == (date(2020, 3, 14), [])


@pytest.mark.parametrize("written", ["03/04/2020", "2020", "March 2020", "2 days ago", "2020-02-30", "soon"])
def test_a_doubtful_date_is_not_guessed(read, warned, written):
    assert read(published_at=written).published_at is None
    assert warned == [("date_ignored", "/sources/0")]


@pytest.mark.parametrize(
    ("opening", "day"),
    [
        ("Sept 4, 2020\xa0... ", date(2020, 9, 4)),
        ("4 Sep 2020 — ", date(2020, 9, 4)),
        ("3 days ago · ", None),
    ],
)
def test_a_snippets_date_is_taken_off(read, opening, day):
    source = read(text=opening + "The port is deep.")
    assert (source.text, source.published_at) == ("The port is deep.", day)


@pytest.mark.parametrize(
    "text",
    ["March 4, 2020 was wet.", "March 19, 1932 — The port opens.", "May 1, 2020 – June 2, 2020 was dry."],
)
def test_a_date_that_the_text_is_about_stays(read, text):
    assert (read(text=text).text, read(text=text).published_at) == (text, None)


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


@pytest.mark.parametrize(
    ("fields", "authority"),
    [
        ({"url": "https://www.noaa.gov/tides"}, 0.9),
        ({"site": "OX.ac.uk"}, 0.85),
        ({"url": "https://noaa.gov.example.com/"}, 0.5),
        ({"url": "https://someone.academia.edu/"}, 0.35),
        ({"url": "https://www.noaa.gov/", "authority": 0}, 0),
        ({"site": "The Harbour Times"}, None),
        ({}, None),
    ],
)
def test_authority(read, fields, authority):
    assert read(**fields).authority == authority


def test_an_operators_table_replaces_the_built_in_one(read, settings, tmp_path):
    settings.authority_file = tmp_path / "ours.toml"
    settings.authority_file.write_text('default = 0.1\n[domains]\n"*.Port.example" = 1', encoding="utf-8-sig")
    assert [read(site=site).authority for site in ("wiki.port.example", "noaa.gov")] == [1, 0.1]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (None, "No such file"),
        ("{}", "not TOML"),
        ("default = 2", "default: "),
        ("[domains]\na.org = 1", "quotes"),
    ],
)
def test_a_broken_table_names_its_fault(tmp_path, content, cause):
    if content:
        (tmp_path / "ours.toml").write_text(content)
    with pytest.raises(StartupError, match=f"SYNTHESIS_AUTHORITY_FILE.*{cause}"):
        load_authority(tmp_path / "ours.toml")
