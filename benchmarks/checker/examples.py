"""Stores what the judges see of the labelled sentences: python -m benchmarks.checker.examples DATA_FOLDER OUT

Nothing that is set aside is read. A set that is already in OUT is not made again.
"""

import pickle
import random
import sys
from pathlib import Path

import numpy as np

from app.grounding.features import claim_features, token_features
from app.grounding.hypotheses import Hypothesis
from app.grounding.premise import Candidates
from app.grounding.scoring import LAYERS, claim_tokens, encode
from app.judges.encoder import Head
from app.judges.panel import Judges
from app.run import Run
from app.settings import Settings
from app.text.language import language_of
from benchmarks.checker import data

# How many true and false sentences each case gives.
PUBLIC = {
    "ragtruth-qa": (7, 8),
    "ragtruth-summary": (5, 6),
    "ragtruth-data": (7, 7),
    "summedits": (5, 7),
    "infotabs": (1, 1),
    "tabfact": (2, 2),
    "factcheck": (1, 1),
}


def sets(folder):
    """(role, name, cases, sample size). The multilingual judge also learns from some English."""
    work = data.work_documents("fit")
    foreign = [case for case in work if case.id[0] in "mn"]
    english = [case for case in work if case.id[0] not in "mn"]
    yield "entailment", "work", english, (12, 13)
    yield "entailment", "plain", data.plain_claims() + unrelated(english), (9, 9)
    yield "entailment", "wice", data.claim_support(folder, "wice"), (1, 1)
    for name, size in PUBLIC.items():
        yield "entailment", name, data.grounding(folder, name), size
    yield "multilingual_entailment", "work", foreign, (7, 8)
    yield "multilingual_entailment", "short", [case for case in english if case.id[0] == "s"], (2, 2)
    yield "multilingual_entailment", "ragtruth-qa", data.grounding(folder, "ragtruth-qa"), (2, 2)
    yield "multilingual_entailment", "ragtruth-summary", data.grounding(folder, "ragtruth-summary"), (1, 1)


def unrelated(cases, count=100):
    """True sentences beside another document's sources."""
    chosen = random.Random(0).sample(cases, count + 1)
    texts = [case.sample(1, 0)[0].text for case in chosen[1:]]
    return [
        case._replace(texts=[[data.Sentence(text, "unsupported", ((0, len(text)),))]])
        for case, text in zip(chosen, texts, strict=False)
    ]


def example(case, sentence, index, judges, role):
    context = (*sentence.previous[::-1], case.query or "")
    language = language_of(sentence.text, language_of(" ".join([*context, sentence.text])))
    premise = Candidates(
        Hypothesis(sentence.text, language, context), (), index, judges, lambda: True
    ).premise()
    encoder = judges.encoder(role)
    tokens, offsets = encode(premise, encoder)
    if not offsets or (premise.multilingual and role == "entailment"):
        return None
    [(logits, *layers)] = encoder.run([tokens], Head("all", ("logits", *LAYERS), lambda _, each: each))
    faults = [any(a < end and start < b for a, b in sentence.wrong) for start, end in offsets]
    return {
        "case": case.id,
        "origin": case.origin,
        "label": "contradicted" if (case.origin, sentence.label) == ("tabfact", "false") else sentence.label,
        "faults": np.array(faults if sentence.wrong or sentence.label == "true" else [-1] * len(faults), "f"),
        "logits": logits,
        "states": np.hstack([layer[claim_tokens(tokens)] for layer in layers]).astype(np.float16),
        "by_token": token_features(premise, tokens, offsets),
        "by_claim": claim_features(premise),
    }


def main(folder, out):
    settings = Settings(judge_memo_size=0)
    run = Run(settings, Judges(settings))
    for role, name, cases, size in sets(folder):
        path = Path(out, role, f"{name}.pickle")
        if not path.exists():
            made = [
                example(case, sentence, index, run.judges, role)
                for case in cases
                if not case.aside and (index := run.local_checker(case.read_sources()).index).units
                for sentence in case.sample(*size)
            ]
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(pickle.dumps(list(filter(None, made))))
            print(f"{role}, {name}: {len(made)} sentences", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
