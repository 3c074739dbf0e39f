from unittest.mock import Mock

import pytest

from app.judges.support.corpus import Corpus, Excerpt
from app.judges.support.judge import Claim, judge
from app.text.sentences import sentences

BRIDGE = "The Karsten Bridge opened in 1932 and carries eight lanes."
DEAL = "Halden Systems acquired Brightline in March 2019 for $450 million."
PRIZES = "Ana Petrova won the Varna Prize for poetry in 1993 and the Varna Prize for drama in 2001."


def ruling(judges, source, claim):
    return judge([Claim(claim)], Corpus([Excerpt(text, 0) for text in sentences(source)], [""]), judges)[0]


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        (BRIDGE, "The Karsten Bridge has 8 lanes."),
        (
            "House prices dropped last month because home loans became too expensive for many purchasers.",
            "Prices of homes fell last month as fewer buyers could afford a mortgage.",
        ),
        (DEAL, "Brightline was bought by Halden Systems in 2019."),
        (PRIZES, "Ana Petrova received the 2001 Varna Prize for drama."),
        ("Norvia has a population of 1,200,000.", "Norvia has 1.2 million inhabitants."),
        ("The trail is 10 kilometres long.", "The trail is about 6 miles long."),
        ("Smoking is banned in the rooms.", "Smoking is not allowed in the rooms."),
        ("The drug does not cause drowsiness, but it upsets the stomach.", "The drug upsets the stomach."),
    ],
)
def test_a_paraphrase_is_supported(judges, source, claim):
    assert ruling(judges, source, claim).verdict == "supported"


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        (BRIDGE, "The Karsten Bridge opened in 1934."),
        (BRIDGE, "The Karsten Bridge carries six lanes."),
        (DEAL, "Halden Systems acquired Brightline in June 2019."),
        (DEAL, "Halden Systems didn't acquire Brightline."),
        ("The mill opened in 1871 and closed in 1954.", "The mill opened in 1954."),
        ("The water is safe.", "The water is not safe."),
        ("The water is not safe.", "The water is safe."),
        ("Exercise lowers the risk of heart disease.", "Exercise raises the risk of heart disease."),
        ("The capital of Veloria is Marden.", "The capital of Veloria is Kell."),
    ],
)
def test_another_figure_or_polarity_is_contradicted(judges, source, claim):
    assert ruling(judges, source, claim).verdict == "contradicted"


@pytest.mark.parametrize(
    "claim",
    [
        "The committee will vote on the budget after consulting the regions.",
        "The Karsten Bridge is made of steel.",
        "The Karsten Bridge opened in 1932 and cost $20 million.",
        "The Karsten Bridge opened in 1932 and is painted red.",
        "The Karsten Bridge was repainted in 1955.",
        "The Orlen Tunnel opened in 1961.",
    ],
)
def test_what_is_not_mentioned_is_unsupported_and_not_contradicted(judges, claim):
    assert ruling(judges, BRIDGE, claim).verdict == "unsupported"


@pytest.mark.parametrize(
    ("source", "claim"),
    [
        (DEAL, "Brightline acquired Halden Systems in March 2019 for $450 million."),
        (DEAL, "Halden Systems was acquired by Brightline."),
        (DEAL, "Halden Systems acquired Coreway in March 2019 for $450 million."),
        (DEAL, "Halden Systems acquired Brightline on 12 March 2019."),
        (PRIZES, "Ana Petrova won the Varna Prize for drama in 1993."),
        (PRIZES, "Clara Petrova won the Varna Prize for poetry in 1993."),
        ("Antibiotics kill bacteria. Viruses cause colds.", "Antibiotics kill viruses."),
        ("It is a myth that carrots sharpen eyesight.", "Carrots sharpen eyesight."),
        ("That carrots sharpen eyesight is a misconception.", "Carrots sharpen eyesight."),
        ("Carrots sharpen eyesight. That is a myth.", "Carrots sharpen eyesight."),
        ("There is no evidence that carrots sharpen eyesight.", "Carrots sharpen eyesight."),
        ("Do carrots sharpen eyesight?", "Carrots sharpen eyesight."),
        ("Carrots may sharpen eyesight.", "Carrots sharpen eyesight."),
        ("The mill closed after a fire.", "The mill closed before a fire."),
        ("The tool needs Python 3.10.", "The tool needs Python 3.1."),
    ],
)
def test_the_same_words_are_not_enough(judges, source, claim):
    assert ruling(judges, source, claim).verdict != "supported"


def test_a_mutual_relation_read_backwards_does_not_fail(judges):
    assert ruling(judges, "Erik married Sonja in Oslo.", "Sonja married Erik.").verdict in (
        "supported",
        "uncertain",
    )


def test_a_ruling_says_what_differs(judges):
    assert ruling(judges, BRIDGE, "The bridge opened in 1934.").reason == "The source has “1932”, not “1934”."


def test_sentences_beyond_the_budget_are_unchecked(judges):
    rulings = judge([Claim(BRIDGE)] * 1_001, Corpus([Excerpt(BRIDGE, 0)], [""]), judges)

    assert [(each.verdict, each.cut_short) for each in rulings[-2:]] == [
        ("supported", False),
        ("unchecked", True),
    ]


LONG_CLAIM = (
    "The regional council approved the harbour tunnel after engineers reported falling traffic on the ferry."
)


def rulings_and_reads(judges, sources, claim):
    counting = Mock(wraps=judges)
    corpus = Corpus([Excerpt(text, place) for place, text in enumerate(sources)], [""] * len(sources))
    [found] = judge([claim], corpus, counting)
    return found, [premise for call in counting.entailment.call_args_list for premise, _ in call.args[0]]


def test_of_sources_that_share_little_with_a_claim_only_the_likeliest_and_the_cited_are_read(judges):
    sources = [f"The regional council discussed {topic}." for topic in ("traffic", "parks", "taxes", "bins")]

    assert rulings_and_reads(judges, sources, Claim(LONG_CLAIM))[1] == sources[:1]
    assert rulings_and_reads(judges, sources, Claim(LONG_CLAIM, cited=(2,)))[1] == sources[:3:2]


def test_sources_that_each_say_a_part_are_still_read_together(judges):
    sources = [
        "The council approved the harbour tunnel.",
        "Engineers reported falling traffic on the island ferry.",
    ]
    claim = (
        "Engineers reported falling traffic on the island ferry, and the council approved the harbour tunnel."
    )

    found, read = rulings_and_reads(judges, sources, Claim(claim))

    assert read[-1] == " ".join(sources)
    assert (found.verdict, sorted(found.excerpts)) == ("supported", [0, 1])


def test_a_long_claim_with_most_of_its_words_in_no_source_is_not_supported(judges):
    source = "The regional council met engineers at the harbour."
    found = ruling(judges, source, LONG_CLAIM.replace("ferry", "ageing island ferry"))

    assert (found.verdict, found.reason) == ("uncertain", "The sources have less than half of its words.")


def test_a_source_that_says_half_of_a_claim_does_not_support_it(judges):
    source = "The council acted after engineers reported falling traffic on the ferry."
    found = ruling(judges, source, LONG_CLAIM)

    assert found.verdict == "uncertain"
    assert found.reason == "The sources do not mention “approved the harbour tunnel”."


def test_a_paraphrase_is_found_beside_a_source_that_shares_more_words(judges):
    sources = [
        "The airline has hundreds of pilots and its flights on Monday are the busiest.",
        "A walkout by pilots demanding higher wages made the carrier scrap hundreds of services on Monday.",
    ]
    claim = "The airline cancelled hundreds of flights on Monday because its pilots went on strike over pay."

    found, _ = rulings_and_reads(judges, sources, Claim(claim))

    assert (found.verdict, found.excerpts) == ("supported", (1,))


def test_a_short_part_of_a_claim_may_come_from_a_second_source(judges):
    sources = [
        "Norvia is based in Oslo and sells outdoor clothing across Europe.",
        "Norvia was founded in 1998.",
    ]
    claim = "Norvia, which is based in Oslo and sells outdoor clothing across Europe, was founded in 1998."

    found, _ = rulings_and_reads(judges, sources, Claim(claim))
    of_another, _ = rulings_and_reads(judges, [sources[0], "Kellex was founded in 1998."], Claim(claim))

    assert (found.verdict, sorted(found.excerpts)) == ("supported", [0, 1])
    assert of_another.verdict == "unsupported"
