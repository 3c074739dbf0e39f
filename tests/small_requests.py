"""A small request of each kind. All of them mention a zebra, so that tests can look for leftovers."""

SOURCE = {"url": "https://zoo.example/news", "title": "Zoo news", "text": "The zebra house opened in 1932."}
ANSWER = {"query": "When did the zebra house open?", "sources": [SOURCE]}
CHECK = {"text": "The zebra house opened in 1932.[1]", "sources": [SOURCE]}
REVISION = {
    "topic": {"title": "Zebra care"},
    "draft": "# Feeding\n\nEach zebra is fed once a week.\n",
    "critiques": [{"critic": "vet", "score": 40, "suggestions": ["Feed each zebra twice a day."]}],
    "revised_draft": "# Feeding\n\nEach zebra is fed twice a day.\n",
}
PROPOSAL = {
    "idea": "Adopt a zebra",
    "schema": {"type": "object", "required": ["animal"]},
    "original_proposal": {"animal": "zebra"},
}
REQUESTS = {"answer": ANSWER, "check": CHECK, "revision": REVISION, "proposal": PROPOSAL}


def run_each_kind(client, wait=100, **extra):
    return {
        kind: client.post(f"/v1/{kind}s", params={"wait": wait}, json=request | extra).json()
        for kind, request in REQUESTS.items()
    }
