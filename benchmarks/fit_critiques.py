"""Fits the weights in app/judges/weights: `python -m benchmarks.fit_critiques DATA_FOLDER`.

Nothing is fitted on rounds_aside.jsonl, or on the third of each set of pairs or papers that
`critique_data.split` sets aside. The later classifiers learn from roles that were predicted without the
round in hand, as they will be for a new one.

Data: ArgKP (Bar-Haim et al. 2020), Peer Review Analyze (Ghosal et al.) and F1000RD (Kuznetsov et al. 2022),
each labelled by its own annotators, and the model-labelled examples in critique_examples/.
"""

import json
import random
import sys
from collections import Counter
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy.sparse import hstack
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

import app.judges
from app.judges.classifier import classifier
from app.judges.panel import Judges
from app.judges.roles import ASKING, classify, plain, word_features
from app.revisions.attribution import estimate
from app.revisions.changes.log import change_log, is_spacing
from app.revisions.critiques import pairs
from app.revisions.critiques.draft import DraftIndex
from app.revisions.critiques.findings import (
    boundary_features,
    findings_in,
    findings_of_points,
    sentence_spans_of,
)
from app.revisions.critiques.local_reader import read_locally
from app.revisions.critiques.reviews import review_of
from app.revisions.critiques.schemas import Critique, Point
from app.revisions.outline import outline_of
from app.settings import Settings
from benchmarks.critique_data import load, own_rounds, split, tagged_sentences

WEIGHTS = Path(app.judges.__file__).parent / "weights"
FOLDS, CROWD = 4, 5
RELATIONS = {"same": "same", "conflict": "opposed"}


def fit(name, rows, labels, *, flexibility, vectors=None, weights=None, least_count=1):
    """Fits a classifier, and writes it."""
    counts = Counter(feature for row in rows for feature in row)
    rows = [{key: float(value) for key, value in row.items() if counts[key] >= least_count} for row in rows]
    names = DictVectorizer()
    table = names.fit_transform(rows)
    model = LogisticRegression(C=flexibility, max_iter=2_000)
    model.fit(table if vectors is None else hstack([table, vectors]).tocsr(), labels, sample_weight=weights)
    coefficients, bias = model.coef_.T, model.intercept_
    if len(model.classes_) == 2:
        coefficients, bias = np.hstack([0 * coefficients, coefficients]), np.array([0, *bias])
    rounded = np.round(coefficients.astype(float), 2).tolist()
    stored = {
        "labels": model.classes_.tolist(),
        "bias": np.round(bias.astype(float), 2).tolist(),
        "named": dict(zip(names.feature_names_, rounded, strict=False)),
        "embedding": rounded[len(names.feature_names_) :],
    }
    write(name, json.dumps(stored, separators=(",", ":")) + "\n")


def write(name, weights):
    (WEIGHTS / f"{name}.json").write_text(weights)
    classifier.cache_clear()


def fit_on_text(name, examples, judges, **options):
    texts = [plain(text) for text, _ in examples]
    rows, labels = [word_features(text) for text in texts], [label for _, label in examples]
    fit(name, rows, labels, vectors=judges.embed(texts), least_count=2, **options)


def with_reasons(row):
    """Each request joined to the reason beside it, as critics often write them in one sentence."""
    for pair in pairwise(row["marked"]):
        for (critic, request, role, issue), (other, reason, other_role, same) in (pair, pair[::-1]):
            is_pair = (critic, issue) == (other, same) and role in ASKING and other_role == "weakness"
            if is_pair and "**" not in request + reason:
                yield f"{request.rstrip('.,')}; {reason[0].lower()}{reason[1:]}", role


def fit_roles(examples, rounds, judges):
    marked = [(text, role) for row in rounds for _, text, role, _ in row["marked"]]
    examples = examples + [
        (span.of(text), role)
        for text, role in marked
        for span in sentence_spans_of(text)
        if not span.of(text).endswith("**")
    ]
    examples += [each for row in rounds for each in with_reasons(row)]
    counts = Counter(role for _, role in examples)
    weights = [(100 / counts[role]) ** 0.5 for _, role in examples]
    fit_on_text("roles", examples, judges, flexibility=30, weights=weights)


def polarities(rows, judges):
    """Peer Review Analyze says whether two sentences agree, and the roles say which of them praises."""
    for row in (row for row in rows if row["label"] != "unrelated"):
        a, b = (each.chance("strength") - each.request for each in classify([row["a"], row["b"]], judges))
        praises = (a > b, b >= a) if row["label"] == "contradict" else (a + b > 0,) * 2
        yield from (
            (row[side], "strength" if yes else "weakness") for side, yes in zip("ab", praises, strict=True)
        )


def issue_of(text, critic, row):
    """The issue, or else the role, of the marked text that shares most with this one."""
    said = plain_words(text)
    shared = [
        (min(len(said), len(own)), issue or role)
        for who, marked, role, issue in row["marked"]
        if who == critic and ((own := plain_words(marked)) in said or said in own)
    ]
    return max(shared, default=(0, None))[1]


def plain_words(text):
    return " ".join("".join(letter if letter.isalnum() else " " for letter in text).split())


def boundary_rows(row, judges):
    draft = DraftIndex(outline_of(row["draft"]))
    for critique in row["critiques"]:
        passages = review_of(Critique(critic="x", text=critique["text"]), "", draft).passages
        prose = [each.text for each in passages if not each.is_whole]
        # Two paragraphs run together show what a new finding looks like; a listed one, how it goes on.
        for text in [
            *prose,
            *map(" ".join, pairwise(prose)),
            *(each.text for each in passages if each.is_whole),
        ]:
            texts = [span.of(text) for span in sentence_spans_of(text)]
            issues = [issue_of(each, critique["critic"], row) for each in texts]
            sentences = classify(texts, judges)
            for at in range(1, len(texts)):
                if issues[at] and issues[at - 1] and not texts[at - 1].endswith("**"):
                    label = "new" if issues[at] != issues[at - 1] else "same"
                    yield (
                        boundary_features(sentences, at),
                        label,
                        1 if text in prose or label == "same" else 0.3,
                    )


def pair_rows(critiques, draft, label_of, judges):
    """For each shortlisted pair its features, its label, and its findings."""
    draft = DraftIndex(outline_of(draft))
    reviews = [review_of(Critique(**each), "", draft) for each in critiques]
    findings = [
        each
        for review in reviews
        for each in findings_in(review, draft.sections, judges)
        if each.kind != "note"
    ]
    if len(findings) < 2:
        return
    comparison = pairs.PairFeatures(findings, draft.embedded([each.text for each in findings], judges)[1])
    for a, b in comparison.shortlist():
        yield (
            comparison.features(a, b),
            label_of(findings[a], findings[b]),
            (findings[a], findings[b]),
        )


def round_pairs(row, judges):
    def label_of(a, b):
        issues = [issue_of(each.text, each.critic, row) or "" for each in (a, b)]
        if issues[0] == issues[1] and issues[0].isdigit():
            return "same"
        return "opposed" if sorted(issues) in map(sorted, row["conflicts"]) else "apart"

    critiques = [{"critic": each["critic"], "text": each["text"]} for each in row["critiques"]]
    return pair_rows(critiques, row["draft"], label_of, judges)


def lone_pairs(row, judges, field):
    critiques = [{"critic": side, field: row[side]} for side in "ab"]
    return pair_rows(critiques, "A draft.", lambda a, b: RELATIONS.get(row["label"], "apart"), judges)


def crowded_pairs(rows, judges):
    """Labelled pairs, a few to a round. The repeats in our rounds share few words; real ones often do."""
    rows = random.Random(0).sample(rows, len(rows))
    for first in range(0, len(rows), CROWD):
        own = rows[first : first + CROWD]
        labels = {frozenset((row["a"], row["b"])): RELATIONS.get(row["label"], "apart") for row in own}
        critiques = [{"critic": side, "comments": [{"text": row[side]} for row in own]} for side in "ab"]
        found = pair_rows(critiques, "A draft.", lambda a, b: frozenset((a.text, b.text)), judges)
        yield from ((features, labels[texts], pair) for features, texts, pair in found if texts in labels)


def point(text, section=None):
    blank = dict.fromkeys(("category", "priority")) | {"weight": 1, "consensus": False, "first_round": 1}
    return Point(
        id="p1", kind="suggestion", text=text, section=section, supporters=["x"], statements=[], **blank
    )


def link_rows(old, new, points, is_answer, judges):
    changes = [each for each in change_log(outline_of(old), outline_of(new), 1) if not is_spacing(each)]
    changes = [part for change in changes for part in estimate.by_sentence(change)]
    comparison = estimate.LinkFeatures(changes, findings_of_points(points, judges), judges)
    for row, column in comparison.shortlist():
        label = "yes" if is_answer(changes[row], column) else "no"
        yield comparison.features(row, column), label, (comparison, (row, column))


def round_links(row, judges):
    draft = DraftIndex(outline_of(row["draft"]))
    reviews = [
        review_of(Critique(critic=each["critic"], text=each["text"]), "", draft) for each in row["critiques"]
    ]
    findings = [
        each for review in reviews for each in findings_in(review, draft.sections, judges) if each.is_request
    ]
    sections = read_locally(findings, draft, judges).sections
    by_issue = {issue_of(each.text, each.critic, row): each for each in findings}
    issues = list(by_issue)

    def is_answer(change, column):
        own = [(old, new) for answers, old, new in row["edits"] if issues[column] in answers]
        return any(
            (old in change.before and new in change.after)
            or (change.after.strip() or change.before.strip()) in (new or old)
            for old, new in own
        )

    points = [point(each.text, each.section or sections.get(each)) for each in by_issue.values()]
    return link_rows(row["draft"], row["rewrite"], points, is_answer, judges)


def lone_links(row, judges):
    old, new = (f"First.\n\n{row[side]}\n\nLast." if row[side] else "First.\n\nLast." for side in "bc")
    return link_rows(old, new, [point(row["a"])], lambda change, column: row["label"] == "yes", judges)


def fit_in_two_stages(names, rows, infer, *, is_asked, flexibility):
    """The second stage sees what entailment adds, for the rows that the first would put to it."""
    features, labels, _, weights = zip(*rows, strict=True)
    fit(names[0], features, labels, flexibility=flexibility, weights=weights)
    chances = classifier(names[0]).chances(features)
    asked = [row for row, chance in zip(rows, chances, strict=True) if is_asked(row[0], chance)]
    features = [{**own, **infer(subject)[0]} for own, _, subject, _ in asked]
    fit(
        names[1],
        features,
        [row[1] for row in asked],
        flexibility=flexibility,
        weights=[row[3] for row in asked],
    )


def main(folder, judges, rounds=None):
    everything = load(folder)
    data = {name: split(rows)[0] for name, rows in everything.items()}
    rounds = own_rounds() if rounds is None else rounds
    examples = [(row["a"], row["label"]) for row in everything["own_roles"]]
    examples += [(text, kind) for paper in data["review_cases"] for _, text, kind in tagged_sentences(paper)]
    fit_roles(examples, rounds, judges)
    aspects = [(row[side], row[f"aspect_{side}"]) for row in data["review_pairs"] for side in "ab"]
    aspects += 3 * [(row["a"], row["label"]) for row in everything["own_aspects"]]
    others = [text for row in rounds for _, text, *_ in row["marked"]]
    others += [row[side] for row in data["own_same_point"] for side in "ab"]
    fit_on_text("aspects", aspects + [(text, "none") for text in others], judges, flexibility=10)
    examples += polarities(data["review_pairs"], judges)

    roles = []
    for left_out in [*(rounds[fold::FOLDS] for fold in range(FOLDS)), []]:
        fit_roles(examples, [row for row in rounds if row not in left_out], judges)
        roles.append((left_out, (WEIGHTS / "roles.json").read_text()))

    def out_of_fold(rows_of):
        rows = []
        for left_out, weights in roles:
            write("roles", weights)
            rows += [each for row in left_out for each in rows_of(row, judges)]
        return rows

    rows = out_of_fold(boundary_rows)
    for row in everything["own_boundaries"]:
        rows.append((boundary_features(classify([row["a"], row["b"]], judges), 1), row["label"], 1))
    features, labels, weights = zip(*rows, strict=True)
    fit("boundaries", features, labels, flexibility=2, weights=weights, least_count=3)

    rows = [(*row, 1) for row in out_of_fold(round_pairs)]
    for name, field, weight in (
        ("own_same_point", "text", 0.7),
        ("own_conflicts", "text", 0.7),
        ("same_point_pairs", "weaknesses", 0.7),
    ):
        rows += [(*each, weight) for row in data[name] for each in lone_pairs(row, judges, field)]
    rows += [(*each, 0.3) for each in crowded_pairs(data["own_same_point"] + data["own_conflicts"], judges)]
    fit_in_two_stages(
        ("pairs", "opposed"),
        rows,
        lambda pair: pairs.inference_features([pair], judges),
        is_asked=lambda row, chance: pairs.doubt(row, chance) >= pairs.WORTH_ASKING,
        flexibility=5,
    )

    rows = [(*row, 1) for row in out_of_fold(round_links)]
    rows += [(*each, 1) for row in everything["own_changes"] for each in lone_links(row, judges)]
    fit_in_two_stages(
        ("links", "answers"),
        rows,
        lambda subject: subject[0].inference_features([subject[1]]),
        is_asked=lambda row, chance: chance["yes"] >= estimate.WORTH_ASKING,
        flexibility=3,
    )


if __name__ == "__main__":
    main(sys.argv[1], Judges(Settings()))
