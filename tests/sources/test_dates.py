from datetime import date

import pytest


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
