from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.text.values import Date, Name, Quantity, compatible, values


def spellings(text):
    return [(type(value), text[value.start : value.end]) for value in values(text)]


def agree(a, b):
    [first], [second] = values(a), values(b)
    assert compatible(first, second) == compatible(second, first)
    return compatible(first, second)


def test_values_come_in_order_with_their_offsets():
    assert spellings("The Bank of Norvia lent $1.2m to Dr. Ana Petrova on 4 July 1961, at 3-5%.") == [
        (Name, "Bank of Norvia"),
        (Quantity, "$1.2m"),
        (Name, "Ana Petrova"),
        (Date, "4 July 1961"),
        (Quantity, "3-5%"),
    ]


@pytest.mark.parametrize("text", ["it is one of them", "no one came", "at first it may march on"])
def test_words_that_only_look_like_values(text):
    assert values(text) == []


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("1.2 million", "1,200,000"),
        ("1.2 million", "1,234,567"),
        ("twelve", "12"),
        ("two hundred and five", "205"),
        ("twenty-first", "21st"),
        ("30%", "thirty per cent"),
        ("$4bn", "4 billion dollars"),
        ("5 km", "5,000 metres"),
        ("about 300", "310"),
        ("between 10 and 20 million", "15 million"),
        ("1932", "19 March 1932"),
        ("March 19th, 1932", "1932-03-19"),
        ("the 1930s", "1932"),
        ("M. Curie", "Marie Curie"),
        ("the U.S.", "the United States"),
    ],
)
def test_compatible(a, b):
    assert agree(a, b)


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("1.2 million", "1.2 billion"),
        ("300", "310"),
        ("-5 °C", "5 °C"),
        ("5 km", "5 miles"),
        ("$5", "€5"),
        ("third", "three"),
        ("over 30", "under 30"),
        ("1932", "1934"),
        ("19 March 1932", "19 May 1932"),
        ("Pierre Curie", "Marie Curie"),
    ],
)
def test_incompatible(a, b):
    assert not agree(a, b)


def test_a_short_span_of_years_is_two_dates():
    assert [date.year for date in values("1998–02")] == [1998, 2002]


_PARTS = [
    "1",
    "1932",
    "9" * 400,
    ",000",
    ".5",
    "May",
    "ſix",
    "İ",
    "one",
    "hundred",
    "$",
    "%",
    "-",
    " ",
    "km",
    "K",
    "Ana",
    "٣",
]


@given(st.lists(st.sampled_from(_PARTS), max_size=12).map("".join) | st.text())
def test_values_never_overlap(text):
    found = values(text)

    assert all(0 <= value.start < value.end <= len(text) for value in found)
    assert all(a.end <= b.start for a, b in pairwise(found))
