"""What three local changes to a long draft cost in output, against retyping it.

    python -m benchmarks.edit_size DATA

The writer is scripted, so this measures the form of the edits and no model. Its edits pass the same checks.
"""

import asyncio
import json
import re
import sys
from pathlib import Path

from app.judges.panel import Judges
from app.llm.interface import Written
from app.llm.prompting import estimate_tokens, prompt_tokens
from app.revisions.outline import outline_of
from app.revisions.pipeline import revise
from app.revisions.schemas import RevisionRequest
from app.run import Run
from app.settings import Settings

CREDIT = "Papers from F1000RD (Kuznetsov et al. 2022; CC BY-SA 4.0, articles CC BY)."
LENGTH = 40_000

# What is asked, the sentence that is planted for it, and what that should become.
WISHES = [
    (
        "Say which funder paid for the study.",
        "The study was funded.",
        "The study was funded by the university.",
    ),
    ("Give the storage temperature of the samples.", "Samples were stored.", "Samples were stored frozen."),
    ("Name the licence of the source code.", "The code is open.", "The code is open, under the MIT licence."),
]


def long_draft(data):
    papers = [json.loads(line)["draft"] for line in (data / "review_cases.jsonl").read_text().splitlines()]
    draft = "\n\n".join(papers)[:LENGTH]
    paragraphs = [block.span for block in outline_of(draft).blocks if block.span.end - block.span.start > 500]
    for third, (_, planted, _) in reversed(list(enumerate(WISHES))):
        end = paragraphs[(2 * third + 1) * len(paragraphs) // 6].end
        draft = f"{draft[:end]} {planted}{draft[end:]}"
    return draft


class ScriptedWriter:
    def __init__(self, context_tokens, retypes_blocks):
        self.context_tokens, self.retypes_blocks = context_tokens, retypes_blocks
        self.calls = self.read = self.wrote = 0

    async def write(self, prompt):
        blocks = re.findall(r"(?ms)^\[(b\d+)\]\n(.*?)(?=\n\n\[b\d+\]$|\n</draft-)", prompt.user)
        reply = {"decisions": [], "edits": []}
        for wish, old, new in WISHES:
            asked = re.search(rf"(?m)^- (p\d+) .*{re.escape(wish)}", prompt.user)
            if not asked:
                continue
            edits = [self._edit(asked[1], label, text, old, new) for label, text in blocks if old in text]
            rationale = "The critic is right that a reader needs this detail, and it takes only a few words."
            outcome = "applied" if edits else "deferred"
            reply["decisions"].append({"point": asked[1], "rationale": rationale, "outcome": outcome})
            reply["edits"] += edits
        self.calls += 1
        self.read += prompt_tokens(prompt)
        self.wrote += estimate_tokens(json.dumps(reply, ensure_ascii=False))
        return Written(reply, "scripted")

    def _edit(self, point, label, block, old, new):
        find, text = ("", block.replace(old, new)) if self.retypes_blocks else (old, new)
        return {"points": [point], "block": label, "action": "replace", "find": find, "text": text}


def main(data):
    draft, settings = long_draft(data), Settings()
    expected = draft
    for _, old, new in WISHES:
        expected = expected.replace(old, new)
    critiques = [{"critic": "editor", "suggestions": [wish for wish, _, _ in WISHES]}]
    request = RevisionRequest(topic={"title": "Papers"}, draft=draft, critiques=critiques)
    judges, retyping = Judges(settings), estimate_tokens(expected)
    print(f"{CREDIT}\nRetyping {len(draft):,} characters takes {retyping:,} tokens, as estimated.\n")
    print("| Edits | Context | Calls | Tokens read | Tokens written | Of retyping | Draft as expected |")
    print("|---|---|---|---|---|---|---|")
    for context in (16_000, 4_000):
        for retypes_blocks in (False, True):
            writer = ScriptedWriter(context, retypes_blocks)
            revision = asyncio.run(revise(request, Run(settings, judges, writer)))
            cells = ["whole paragraphs" if retypes_blocks else "sentences", f"{context:,}", str(writer.calls)]
            cells += [f"{writer.read:,}", f"{writer.wrote:,}", f"{writer.wrote / retyping:.1%}"]
            print(f"| {' | '.join(cells)} | {'yes' if revision.improved_draft == expected else 'NO'} |")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
