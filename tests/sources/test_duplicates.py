import pytest

STORY = (
    "The north pier was opened by Mara Holt in 1932 and is safe for large ships. "
    "Its builders brought the stone by barge from a quarry up the river. "
    "Fishing boats still tie up along its eastern side during the winter storms. "
    "A small museum at the landward end tells how the work was done. "
    "Visitors can walk the whole length on any day when the sea is calm. "
    "The lamp at the far end is lit from dusk until the first ferry leaves."
)


@pytest.fixture
def relation(gather):
    def relation(one, other):
        first, second = gather({"text": "One."} | one, {"text": "Other."} | other).sources
        assert first.duplicate_of is None
        assert second.text
        if second.duplicate_of == first.id and first.related_to == second.related_to:
            return "one page"
        return "related" if first.related_to == second.related_to else "independent"

    return relation


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("https://a.org/p", "http://www.A.org:80/p/?utm_source=x#top", "one page"),
        ("https://en.wikipedia.org/wiki/Café", "https://en.m.wikipedia.org/wiki/Caf%C3%A9", "one page"),
        ("https://a.org/?x=1&y=2", "https://a.org/index.html?y=2&x=1", "one page"),
        ("https://a.org/?id=1", "https://a.org/?id=2", "related"),
        ("https://a.org/#/one", "https://a.org/#/two", "related"),
        ("https://news.bbc.co.uk/a", "https://www.bbc.co.uk/b", "related"),
        ("https://a.co.uk/", "https://b.co.uk/", "independent"),
        ("https://ana.github.io/", "https://bo.github.io/", "independent"),
        ("https://a.example/", "https://b.example/", "independent"),
        ("N/A", "N/A", "independent"),
        (None, None, "independent"),
    ],
)
def test_by_address(relation, one, other, expected):
    assert relation({"url": one}, {"url": other}) == expected


@pytest.mark.parametrize(
    ("copy", "expected"),
    [
        (STORY.upper().replace(". ", ".\n"), "one page"),
        (STORY + " Share this story.", "one page"),
        (STORY[:-20] + " ...", "one page"),
        (STORY[:144], "related"),
        (STORY + " None of that is true, and it did not happen.", "related"),
        (STORY.replace("1932", "1934"), "independent"),
        (STORY.replace("Mara Holt", "Ivo Brandt"), "independent"),
        (STORY.replace("is safe", "is not safe"), "independent"),
        (STORY.replace("large", "small"), "independent"),
    ],
)
def test_by_content(relation, copy, expected):
    assert relation({"text": STORY, "site": "a.org"}, {"text": copy, "site": "b.org"}) == expected


def test_two_sites_may_write_the_same_short_sentence(relation):
    text = {"text": "The pier opened in 1932."}
    assert relation(text | {"site": "a.org"}, text | {"site": "b.org"}) == "independent"
    assert relation(text, text) == "one page"


def test_every_duplicate_points_to_the_first(gather):
    found = gather(
        {"text": STORY},
        {"text": "Other.", "url": "https://a.org"},
        inherited=[{"text": STORY, "url": "https://a.org"}],
    )
    assert [source.duplicate_of for source in found.sources] == [None, "1", "1"]
