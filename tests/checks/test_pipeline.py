import pytest

from app.answers.check import check, validate
from app.answers.schemas import CheckRequest
from app.errors import InvalidRequest
from benchmarks.contract import broken_promises

pytestmark = pytest.mark.anyio

BRIDGE = "The Karsten Bridge opened in 1932. It is 503 metres long."
FRUIT = "Bananas are rich in potassium."


async def checked(run, sources, **request):
    sources = [{"text": source} if isinstance(source, str) else source for source in sources]
    result = await check(CheckRequest(sources=sources, **request), run)
    assert broken_promises(result.model_dump()) == []
    return result


def faults(result):
    return [(fault.claim, fault.marker, fault.reason) for fault in result.citation_faults]


def cited(result, claim=0):
    return [result.citations[number - 1].source_ids for number in result.claims[claim].citations]


def warnings(run):
    return [warning.code for warning in run.warnings]


async def test_a_wrong_marker_moves_to_the_source_that_has_the_fact(run):
    result = await checked(run, [FRUIT, BRIDGE], text="The bridge was opened in 1932 [1].")

    assert result.formatted_text == "The bridge was opened in 1932.[1]"
    assert cited(result) == [["2"]]
    assert faults(result) == [(0, 1, "does_not_support")]


async def test_groups_are_read_and_markers_out_of_range_are_listed(run):
    result = await checked(run, [BRIDGE, FRUIT], text="Bananas are rich in potassium [1, 2].[999][0]")

    assert cited(result) == [["2"]]
    assert faults(result) == [(0, 1, "does_not_support"), (0, 999, "out_of_range"), (0, 0, "out_of_range")]


async def test_a_marker_counts_sources_whatever_their_ids_and_even_skipped_ones(run):
    sources = [{"source": "error", "text": "timeout"}, {"id": "1", "text": FRUIT}]

    assert faults(await checked(run, sources, text=f"{FRUIT}[2]")) == []


async def test_every_source_that_backs_a_claim_is_cited(run):
    result = await checked(
        run, [BRIDGE, FRUIT, "In 1932 the city opened the Karsten Bridge."], claims=[BRIDGE[:34]]
    )

    assert cited(result) == [["1"], ["3"]]
    assert result.claims[0].basis == "quote"


async def test_two_sources_may_each_support_half(run):
    sources = ["The Karsten Bridge opened in 1932.", FRUIT, "The Karsten Bridge was designed by Ellen Voss."]
    result = await checked(
        run, sources, text="The Karsten Bridge was designed by Ellen Voss and opened in 1932.[1][3]"
    )

    assert result.claims[0].verdict == "supported"
    assert faults(result) == []


async def test_halves_about_different_things_do_not_add_up(run):
    sources = ["The Karsten Bridge opened in 1932.", "The Orlen Tunnel opened in 1961."]
    result = await checked(run, sources, claims=["The Karsten Bridge opened in 1961."])

    assert result.claims[0].verdict == "contradicted"


async def test_a_contradiction_is_quoted_and_not_cited(run):
    result = await checked(run, [BRIDGE], text="The Karsten Bridge opened in 1934.[1] It is 503 metres long.")

    assert [claim.verdict for claim in result.claims] == ["contradicted", "supported"]
    assert result.claims[0].evidence[0].quote == "The Karsten Bridge opened in 1932."
    assert (result.claims[0].citations, result.support) == ([], 0.5)


async def test_an_uncertain_claim_keeps_its_marker_and_gains_none(run):
    sources = [
        "The supplement may improve memory.",
        "Doctors say that the supplement may improve memory in adults.",
    ]
    result = await checked(run, sources, text="The supplement improves memory.[1]")

    assert result.claims[0].verdict == "uncertain"
    assert (cited(result), faults(result)) == ([["1"]], [])


async def test_a_claim_of_several_sentences_is_as_good_as_its_weakest(run):
    result = await checked(run, [BRIDGE], claims=[BRIDGE, f"{BRIDGE} Trams are painted green."])

    assert [claim.verdict for claim in result.claims] == ["supported", "unsupported"]


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ({"title": "Karsten Bridge", "text": "It opened in 1932."}, "The Karsten Bridge opened in 1932."),
        ("Ana Petrova is a poet. She lives in Varna.", "Ana Petrova lives in Varna."),
        (
            "| City | Population |\n|---|---|\n| Marden | 48,000 |\n| Kell | 9,500 |",
            "Kell has a population of 9,500.",
        ),
    ],
)
async def test_a_passage_is_read_with_its_title_previous_sentence_or_header(run, source, claim):
    assert (await checked(run, [source], claims=[claim])).support == 1


async def test_a_pronoun_does_not_borrow_facts_about_something_else(run):
    result = await checked(run, [BRIDGE], text="The Orlen Tunnel is famous. It is 503 metres long.")

    assert result.support == 0


async def test_a_pronoun_is_not_matched_word_for_word_with_another_subject(run):
    text = "The Karsten Bridge opened in 1932. It is 503 metres long. It is red."
    result = await checked(run, [BRIDGE, "The barn is old. It is red."], claims=[text])

    assert result.claims[0].verdict == "uncertain"


async def test_a_source_with_half_a_claim_is_cited_only_where_it_is_needed(run):
    opened = "The Karsten Bridge opened in 1932."
    result = await checked(run, [BRIDGE, opened, FRUIT], claims=[BRIDGE, f"{BRIDGE}[1][2]"])
    assert [cited(result, 0), cited(result, 1)] == [[["1"]], [["1"], ["2"]]]

    result = await checked(run, [opened, FRUIT], claims=[f"{opened} {FRUIT}"])
    assert cited(result) == [["1"], ["2"]]


@pytest.mark.parametrize("more", [". It is red.", " and it is red.", " and is red."])
async def test_a_partly_supported_claim_is_unsupported(run, more):
    result = await checked(run, [BRIDGE], claims=[f"In 1932 the Karsten Bridge was opened{more}"])

    assert result.claims[0].verdict == "unsupported"


async def test_a_leading_marker_or_a_footnote_is_no_figure(run):
    result = await checked(run, [FRUIT], claims=[f"[1] {FRUIT}", "Bananas are rich in potassium[^4]."])

    assert result.support == 1
    assert result.claims[0].text == FRUIT


async def test_a_fact_is_found_in_a_long_page(run):
    filler = " ".join(f"Pier {number} of the bridge was inspected in spring." for number in range(2_000))

    assert (
        await checked(run, [f"{filler} {BRIDGE} {filler}"], claims=["The bridge was opened in 1932."])
    ).support == 1


async def test_another_language_counts_only_word_for_word(run):
    source = "Die Brücke wurde 1932 eröffnet. Sie ist sehr lang und wird jeden Tag befahren."
    result = await checked(
        run, [source], text="Die Brücke wurde 1932 eröffnet. Die Brücke ist schon lange offen.[1]"
    )

    assert [claim.verdict for claim in result.claims] == ["supported", "unchecked"]
    assert (faults(result), warnings(run)) == ([], ["language_not_read"])


@pytest.mark.parametrize("sources", [[], [{"url": "https://example.org/bridge"}]])
async def test_without_source_text_a_claim_is_unchecked(run, sources):
    result = await checked(run, sources, text="The bridge opened in 1932.")

    assert result.claims[0].verdict == "unchecked"
    assert "no_source_text" in warnings(run)


async def test_a_text_without_claims_comes_back_with_a_warning(run):
    result = await checked(run, [BRIDGE], text="# Notes\n\n`items[1]`\n")

    assert (result.formatted_text, result.support, warnings(run)) == (
        "# Notes\n\n`items[1]`\n",
        None,
        ["no_claims"],
    )


async def test_claims_without_words_are_not_supported(run):
    assert (await checked(run, [BRIDGE], claims=["...", "[1]", "😀", "It is."])).support == 0


async def test_markers_that_are_too_many_to_read_stay_with_a_warning(run):
    sources = [f"Pier {number} was inspected." for number in range(30)]
    result = await checked(run, sources, text=f"{FRUIT}[1-30]")

    assert result.claims[0].verdict == "unchecked"
    assert warnings(run) == ["budget_spent"]


@pytest.mark.parametrize("request_", [{"text": "Owls hunt. " * 501}, {"claims": ["Owls hunt."] * 501}])
def test_too_many_claims_are_refused_at_once(settings, request_):
    with pytest.raises(InvalidRequest, match="501 claims"):
        validate(CheckRequest(**request_), settings)


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        ("The daily dose is .5 mg.", "The daily dose is 5 mg."),
        (".5 mg is the daily dose.", "5 mg is the daily dose."),
        ("The grid has 2*3 cells.", "The grid has 23 cells."),
    ],
)
async def test_a_mark_inside_a_figure_is_part_of_it(run, source, claim):
    assert (await checked(run, [source], claims=[claim])).claims[0].verdict != "supported"
