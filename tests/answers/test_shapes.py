"""Queries that one sentence does not answer, and sentences that only seem to."""

import pytest

from tests.answers.asking import ask

pytestmark = pytest.mark.anyio

DESCALE = "How do I descale a kettle?"
STEPS = "1. Fill it with vinegar.\n2. Boil it. Wait an hour.\n3. Rinse it."
GASES = "The noble gases are:\n\n- Helium\n- Neon\n- Argon\n\nNoble gases are used in lighting and welding."
TOWER = "The Orlan tower is 120 metres tall. The Orlan tower was completed in 1960."


@pytest.mark.parametrize(
    "lead_in", ["To descale a kettle:", DESCALE, "Descaling a kettle is easy. Follow these steps:"]
)
async def test_steps_are_given_in_their_order(run, lead_in):
    result = await ask(
        run, DESCALE, f"{lead_in}\n\n{STEPS}\n\nTo clean a toaster:\n\n1. Unplug it.\n2. Shake it."
    )
    assert result.formatted_text.endswith(
        "[1]\n\n1. Fill it with vinegar.[1]\n2. Boil it. Wait an hour.[1]\n3. Rinse it.[1]"
    )


async def test_a_command_is_given_unchanged(run):
    code = "```\nfor item in items[1:]:\n    print(item)\n```"
    lead_in = "To skip the first item of a list, slice it:"
    result = await ask(run, "How do I skip the first item of a list?", f"{lead_in}\n\n{code}")
    assert result.formatted_text == f"{lead_in}[1]\n\n{code}"


async def test_a_list_answers_only_the_query_that_it_is_about(run):
    listed = await ask(run, "What are the noble gases?", GASES)
    assert listed.formatted_text == "The noble gases are:[1]\n\n- Helium[1]\n- Neon[1]\n- Argon[1]"
    other = await ask(run, "What are the uses of noble gases?", GASES)
    assert other.formatted_text == "Noble gases are used in lighting and welding.[1]"


async def test_a_long_list_says_that_it_is_cut(run):
    steps = "".join(f"{number}. Scrub part {number} of the kettle with vinegar.\n" for number in range(1, 40))
    result = await ask(run, DESCALE, f"To descale a kettle:\n\n{steps}")
    assert result.formatted_text.endswith(
        "15. Scrub part 15 of the kettle with vinegar.[1]\n\nThe rest is in the source."
    )


async def test_the_choices_of_a_quiz_are_no_list(run):
    result = await ask(run, "What are the noble gases?", "Which are noble gases?\n\n- Iron\n- Neon\n- Salt")
    assert not result.answered


async def test_each_part_of_a_query_is_answered(run):
    result = await ask(run, "How tall is the Orlan tower and when was it completed?", TOWER)
    assert result.formatted_text == (
        "The Orlan tower is 120 metres tall.[1]\n\nThe Orlan tower was completed in 1960.[1]"
    )


async def test_a_part_with_no_answer_is_named(run):
    result = await ask(run, "When was the Orlan Tower completed? Who designed it?", TOWER)
    assert result.formatted_text.endswith("[1]\n\nThe sources do not answer “Who designed the Orlan Tower?”")
    assert result.confidence.level == "low"


async def test_both_sides_of_a_comparison_are_heard(run):
    result = await ask(
        run,
        "PostgreSQL vs MySQL",
        "PostgreSQL is well suited to complex queries. PostgreSQL has a permissive licence.",
        "MySQL is easier to set up and is fast for simple reads.",
        "PostgreSQL supports materialized views.",
    )
    assert "MySQL is easier" in result.formatted_text
    assert "PostgreSQL" in result.formatted_text


async def test_a_promise_to_answer_is_no_answer(run):
    assert not (await ask(run, DESCALE, "In this guide, you'll learn how to descale a kettle.")).answered


async def test_sharing_the_subject_is_no_explanation(run):
    source = "The Eiffel Tower is a wrought-iron lattice tower in Paris."
    assert not (await ask(run, "Why was the Eiffel Tower painted brown?", source)).answered


async def test_the_row_that_was_asked_for_is_quoted(run):
    table = "| Day | Opens | Closes |\n|---|---|---|\n| Monday | 9am | 6pm |\n| Saturday | 10am | 4pm |"
    result = await ask(
        run, "When does the Harwick library open on Saturdays?", {"title": "Harwick Library", "text": table}
    )
    assert result.formatted_text == "Day | Opens | Closes: “Saturday | 10am | 4pm”[1]"


async def test_a_source_is_cited_only_for_the_sentence_that_it_backs(run):
    opened = "The Zorvath bridge opened in 1932."
    result = await ask(
        run, "What colour is the Zorvath bridge?", "In 1932 the Zorvath bridge was opened. It is red.", opened
    )
    assert result.formatted_text == "In 1932 the Zorvath bridge was opened.[1][2] It is red.[1]"


async def test_keywords_that_end_in_a_measure_get_one_figure(run):
    result = await ask(
        run, "orlan tower height", TOWER, "With its mast, the Orlan tower rises 394 feet above the square."
    )
    assert len(result.claims) == 1


async def test_a_fuller_sentence_replaces_the_one_that_it_repeats(run):
    both = "Microsoft was founded by Bill Gates and Paul Allen on April 4, 1975."
    result = await ask(run, "Who founded Microsoft?", both, "Paul Allen co-founded Microsoft in 1975.")
    assert [claim.text for claim in result.claims] == [both]


async def test_a_newer_minority_is_pointed_out_when_the_latest_is_asked_for(run):
    result = await ask(
        run,
        "What is the latest version of Python?",
        {"text": "Python 3.13 is the latest stable version of Python.", "date": "2024-10-07"},
        {"text": "The latest version of Python is 3.11.", "date": "2022-11-01"},
        {"text": "Python 3.11 is the newest release of the language.", "date": "2023-01-05"},
        as_of="2024-12-01",
    )
    assert "The newest source, from 2024-10-07, holds a minority view" in result.formatted_text
    assert result.confidence.level == "low"
