"""How often the checker is right on rows set aside: python -m benchmarks.checker.quality DATA_FOLDER"""

import argparse
import asyncio
import json
import re
from pathlib import Path
from statistics import fmean

from app.checks.pipeline import check
from app.checks.schemas import CheckRequest
from app.grounding.checker import ClaimText
from app.judges.panel import Judges
from app.run import Run
from app.settings import Settings
from benchmarks.checker import data
from harness.contract import broken_promises

SENTENCES_PER_SET = 240
SCORES = []  # of every public sentence that was judged
_AUXILIARY = re.compile(r"\b(?:is|are|was|were|has|have|had|will|would|can|could|should|may|must)\b(?= )")
_NEGATIVE = re.compile(r"(?i)\b(?:not|no|never|cannot)\b|n['’]t\b")
_NUMBER = re.compile(r"(?<![\w.,-])\d+(?:,\d{3})*")


def judged(cases, run, of_each_label):
    """(sentence, finding) for a sample of each case's sentences, as many true as false where it has them."""
    pairs = []
    for case in cases:
        sentences = case.sample(of_each_label, of_each_label)
        checker = run.local_checker(case.read_sources(), query=case.query or "")
        statements = [ClaimText(each.text, context=each.previous[::-1]) for each in sentences]
        pairs += (found := list(zip(sentences, checker.verify(statements), strict=True)))
        SCORES.extend(
            {"set": case.origin, "case": case.id, "score": finding.score, "true": each.label == "true"}
            for each, finding in found
        )
    return pairs


def accuracy(name, pairs):
    true, false = (
        [found.verdict == "supported" for each, found in pairs if (each.label == "true") == side]
        for side in (True, False)
    )
    balanced = (fmean(true) + 1 - fmean(false)) / 2
    print(
        f"{name}: {balanced:.3f}; of {len(true)} true {fmean(true):.2f} pass, "
        f"of {len(false)} false {fmean(false):.2f}",
        flush=True,
    )
    return balanced


def english(folder, run):
    pairs, figures = [], []
    for name in data.ENGLISH_SETS:
        cases = [case for case in data.grounding(folder, name) if case.aside]
        pairs += (found := judged(cases, run, max(1, round(SENTENCES_PER_SET / 2 / len(cases)))))
        figures.append(accuracy(name, found))
    print(f"Mean balanced accuracy: {fmean(figures):.3f}")
    reliability([(found.score, each.label == "true") for each, found in pairs if found.score is not None])


def reliability(scored):
    for low, high in ((0, 0.1), (0.1, 0.3), (0.3, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 0.95), (0.95, 1.01)):
        if inside := [true for score, true in scored if low <= score < high]:
            print(f"  scored {low} to {min(high, 1)}: {fmean(inside):.2f} of {len(inside)} are true")


def other_languages(folder, run):
    """Nothing is fitted on MEMERAG, so all of it counts."""
    cases = data.grounding(folder, "memerag")
    figures = [
        accuracy(f"memerag-{language}", judged([case for case in cases if case.language == language], run, 2))
        for language in ("de", "es", "fr", "hi")
    ]
    print(f"Mean balanced accuracy: {fmean(figures):.3f}")


def wice(folder, run):
    cases = [case for case in data.claim_support(folder, "wice") if case.aside]
    accuracy("wice", judged(cases, run, 1))
    spoiled = [
        case._replace(origin="spoiled", texts=[[data.Sentence(text, "false")]])
        for case in cases
        for spoil in (negated, renumbered)
        if case.texts[0][0].label == "true" and (text := spoil(case.texts[0][0].text))
    ]
    caught = [found.verdict != "supported" for _, found in judged(spoiled, run, 1)]
    print(f"  spoiled claims caught: {sum(caught)} of {len(caught)}")


def negated(claim):
    """With a "not" after its first auxiliary verb; None when it has no such verb, or a negation already."""
    verb = _AUXILIARY.search(claim)
    return f"{claim[: verb.end()]} not{claim[verb.end() :]}" if verb and not _NEGATIVE.search(claim) else None


def renumbered(claim):
    """With its first number raised by a little: by 3, or by a fifth if that is more and it is not a year."""
    number = _NUMBER.search(claim)
    if not number:
        return None
    old = int(number[0].replace(",", ""))
    new = old + (3 if re.fullmatch(r"(1\d|20)\d\d", number[0]) else max(3, old // 5))
    return f"{claim[: number.start()]}{new:{',' if ',' in number[0] else ''}}{claim[number.end() :]}"


def whole_reply(case, sentences, run, judge="auto"):
    """For each sentence, the worst claim in it or None, and that claim's spans in the sentence."""
    request = CheckRequest(
        text=" ".join(each.text for each in sentences), sources=case.sources, query=case.query, judge=judge
    )
    result = asyncio.run(check(request, run))
    if broken := broken_promises(result.model_dump()):
        raise SystemExit(f"{case.id} breaks the contract: {broken}")
    start = 0
    for sentence in sentences:
        end = start + len(sentence.text)
        inside = [claim for claim in result.claims if claim.input_start < end and start < claim.input_end]
        claim = min(inside, key=lambda claim: claim.score or 0, default=None)
        shift = claim and claim.input_start - claim.start - start
        yield (
            sentence,
            claim,
            [(span.start + shift, span.end + shift) for span in claim.spans] if claim else [],
        )
        start = end + 1


def work(folder, run):
    for name, cases in (
        ("Work documents", data.work_documents("aside")),
        ("workplace.jsonl", [case for case in data.workplace(folder) if case.aside]),
    ):
        rows = [row for case in cases for row in whole_reply(case, case.texts[0], run)]
        print_work(f"{name}, {len(cases)} whole replies", rows)


def print_work(name, rows):
    true, none = ([claim for each, claim, _ in rows if each.label == label] for label in ("true", "none"))
    false = [row for row in rows if row[0].label not in ("true", "none")]
    marked = [(each, spans) for each, _, spans in false if each.wrong and spans]
    print(f"{name} (model-written and model-labelled)")
    for what, outcomes in {
        "true sentences pass": [bool(claim) and claim.verdict == "supported" for claim in true],
        "false ones pass or are skipped": [
            not claim or claim.verdict == "supported" for _, claim, _ in false
        ],
        "true ones fail": [
            bool(claim) and claim.verdict in ("unsupported", "contradicted") for claim in true
        ],
        "false ones fail": [
            bool(claim) and claim.verdict in ("unsupported", "contradicted") for _, claim, _ in false
        ],
        "non-claims are skipped": [claim is None for claim in none],
        "true claims are skipped": [claim is None for claim in true],
        "spans touch the wrong words, in under half the sentence": [span_share(*each) > 0 for each in marked],
        "spans hold all of them, in under half": [span_share(*each) == 1 for each in marked],
    }.items():
        print(f"  {what}: {fmean(outcomes):.3f} of {len(outcomes)}", flush=True)
    reliability(
        [(claim.score, each.label == "true") for each, claim, _ in rows if claim and claim.score is not None]
    )


def span_share(sentence, spans):
    """Of the wrong words' letters, the share that is marked; 0 if half of the sentence is."""
    marked = {place for start, end in spans for place in range(start, end)}
    wrong = {
        place
        for start, end in sentence.wrong
        for place in range(start, end)
        if sentence.text[place].isalnum()
    }
    return len(marked & wrong) / max(1, len(wrong)) * (len(marked) < len(sentence.text) / 2)


def main():
    measures = {each.__name__: each for each in (work, english, wice, other_languages)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--only", nargs="+", choices=measures, default=measures)
    parser.add_argument("--scores", type=Path, help="write each public sentence's score and label there")
    arguments = parser.parse_args()
    settings = Settings()
    run = Run(settings, Judges(settings))
    for name in arguments.only:
        measures[name](arguments.folder, run)
    if arguments.scores:
        rows = (row for row in SCORES if row["set"] != "spoiled" and row["score"] is not None)
        arguments.scores.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


if __name__ == "__main__":
    main()
