import pytest

from app.text.language import is_english


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1932",
        "Jón Daði Böðvarsson plays for Millwall.",
        "José María Olazábal defeated Jean van de Velde.",
        "Ibuprofen inhibits cyclooxygenase.",
        "The word 橋 means bridge.",
    ],
)
def test_english(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Die Brücke wurde 1932 eröffnet.",
        "Paris est la capitale de la France.",
        "Amsterdam is de hoofdstad van Nederland.",
        "Мост открыли в 1932 году.",
        "橋は1932年に開通した。",
    ],
)
def test_other_languages(text):
    assert not is_english(text)
