from app.answers.pipeline import answer
from app.answers.schemas import AnswerRequest
from harness.contract import broken_promises


async def ask(run, query, *sources, inherited=(), **fields):
    """A string is a source on a site of its own. Every answer is held to the contract."""
    pages = [
        {"text": source, "url": f"https://site{place}.example/page"} if isinstance(source, str) else source
        for place, source in enumerate(sources)
    ]
    request = AnswerRequest.model_validate({"query": query, "sources": pages, **fields})
    result = await answer(request, run, inherited)
    assert broken_promises(result.model_dump(mode="json")) == []
    return result
