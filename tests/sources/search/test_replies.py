"""One answer, as each provider that searches for its model would return it."""

import pytest

PIER, TOLL = (
    {"url": "https://port.example/pier", "title": "Pier"},
    {"url": "https://toll.example/", "title": "Toll"},
)
FIRST, SECOND, THIRD = "The café pier 😀 opened in 1932.", "It is long.", "The toll is €4."
TEXT = f"{FIRST} {SECOND} {THIRD}"
LINKS = [f"([a.example]({page['url']}))" for page in (PIER, TOLL)]
LINKED = f"{FIRST} {LINKS[0]} {SECOND} {THIRD[:-1]} {LINKS[1]}."
KIND = {"type": "url_citation"}


def notes(text, pieces):
    return [
        page | {"start_index": text.index(piece), "end_index": text.index(piece) + len(piece)}
        for page, piece in zip((PIER, TOLL), pieces, strict=True)
    ]


GEMINI = {
    "id": "i",
    "status": "completed",
    "steps": [
        {"type": "user_input", "content": [{"type": "text", "text": "When?"}]},
        {"type": "google_search_call", "id": "c", "arguments": {"queries": ["pier"]}},
        {"type": "google_search_result", "call_id": "c", "result": [{"search_suggestions": "<div>"}]},
        {
            "type": "model_output",
            "content": [
                {
                    "type": "text",
                    "text": TEXT,
                    "annotations": [
                        KIND | note for note in notes(TEXT.encode(), [FIRST.encode(), THIRD.encode()])
                    ],
                }
            ],
        },
    ],
}
OPENAI = {
    "status": "completed",
    "error": None,
    "output": [
        {
            "type": "web_search_call",
            "id": "c",
            "status": "completed",
            "action": {"type": "search", "query": "pier"},
        },
        {
            "type": "message",
            "id": "m",
            "role": "assistant",
            "status": "completed",
            "content": [
                {
                    "type": "output_text",
                    "text": LINKED,
                    "annotations": [KIND | note for note in notes(LINKED, LINKS)],
                }
            ],
        },
    ],
}
OPENAI_CHAT = {
    "choices": [
        {
            "index": 0,
            "finish_reason": "stop",
            "message": {
                "role": "assistant",
                "content": LINKED,
                "annotations": [KIND | {"url_citation": note} for note in notes(LINKED, LINKS)],
            },
        }
    ]
}
PERPLEXITY = {
    "id": "p",
    "created": 0,
    "model": "sonar",
    "choices": [
        {
            "index": 0,
            "delta": {"role": "assistant", "content": ""},
            "message": {
                "role": "assistant",
                "content": f"<think>Hm.</think>\n{FIRST}[1] {SECOND} {THIRD[:-1]} [2].",
            },
        }
    ],
    "citations": [PIER["url"], TOLL["url"]],
    "search_results": [PIER | {"snippet": "Opened 1932."}, TOLL],
}
QUOTED = {"type": "web_search_result_location", "encrypted_index": "x"}
ANTHROPIC = {
    "role": "assistant",
    "stop_reason": "end_turn",
    "content": [
        {"type": "text", "text": "I will search."},
        {"type": "server_tool_use", "id": "c", "name": "web_search", "input": {"query": "pier"}},
        {
            "type": "web_search_tool_result",
            "tool_use_id": "c",
            "content": [
                page | {"type": "web_search_result", "encrypted_content": "x"} for page in (PIER, TOLL)
            ],
        },
        {"type": "text", "text": FIRST, "citations": [QUOTED | PIER | {"cited_text": "Opened 1932."}]},
        {"type": "text", "text": f" {SECOND} ", "citations": None},
        {"type": "text", "text": THIRD, "citations": [QUOTED | TOLL | {"cited_text": ""}]},
    ],
}


@pytest.mark.parametrize(
    ("body", "quoted"),
    [
        (GEMINI, ""),
        (OPENAI, ""),
        (OPENAI_CHAT, ""),
        (PERPLEXITY, "Opened 1932."),
        (ANTHROPIC, "Opened 1932."),
    ],
    ids=["gemini", "openai", "openai-chat", "perplexity", "anthropic"],
)
def test_the_models_words_are_claims_tied_to_their_pages(gather, warned, body, quoted):
    found = gather(responses=[body])
    [answer] = found.grounded
    assert (answer.text, warned) == (TEXT, [])
    assert [(TEXT[each.start : each.end], each.source_ids) for each in answer.anchors] == [
        (FIRST, ("1",)),
        (THIRD, ("2",)),
    ]
    assert [(each.url, each.title, each.text) for each in found.sources] == [
        (*PIER.values(), quoted),
        (*TOLL.values(), ""),
    ]


def test_geminis_searches_and_suggestions_are_kept(gather):
    [answer] = gather(responses=[GEMINI]).grounded
    assert (answer.queries, answer.suggestions_html) == (("pier",), "<div>")


def test_an_answer_that_is_cut_off_or_cites_nothing_says_so(gather, warned):
    gather(responses=[{"choices": [{"finish_reason": "length", "message": {"content": "It is"}}]}])
    assert [code for code, _ in warned] == ["answer_cut_off", "not_grounded"]
