"""Fits the weights in app/judges/weights: `python -m benchmarks.fit_critiques DATA_FOLDER`."""

import json
import sys
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

import app.judges
from app.judges.conflict import conflict_features, may_conflict
from app.judges.fitted import Fitted
from app.judges.opinions import opposed_verdicts, read_opinions
from app.judges.panel import Judges
from app.judges.review_judge import ReviewJudge
from app.judges.roles import ROLES, role_features
from app.judges.same_point import inference_features, likeness_features, may_be_same
from app.settings import Settings

EXAMPLES = Path(__file__).parent / "critique_examples"
# F1000RD's tags, as our kinds.
TAGS = {"Strength": "strength", "Weakness": "weakness", "Todo": "suggestion"}


def load(folder):
    """The public rows and our own examples, each with a `group` to split by."""
    names = ("same_point_pairs", "review_pairs", "stance_pairs", "review_cases")
    lines = {name: (Path(folder) / f"{name}.jsonl").read_text("utf-8").splitlines() for name in names}
    data = {name: [json.loads(line) for line in lines[name]] for name in names}
    return data | {f"own_{name}": list(_examples(name)) for name in ("roles", "same_point", "conflicts")}


def _examples(name):
    label = None
    for number, line in enumerate((EXAMPLES / f"{name}.txt").read_text("utf-8").splitlines()):
        if line.startswith("["):
            label = line.strip("[]")
        elif not line.startswith("#"):
            a, _, b = line.partition(" | ")
            yield {"a": a, "b": b, "label": label, "origin": "own examples", "group": f"{name}{number}"}


def tagged_sentences(paper):
    for review in paper["reviews"]:
        for sentence in review["sentences"]:
            text, tag = sentence.values()
            yield review["critic"], " ".join(text.split()), TAGS.get(tag, "note")


def fit(judges, data):
    roles = _fit_roles(judges, data)

    def read(texts, listed=None):
        return read_opinions(judges, [(text, listed) for text in texts], roles)

    def labelled(name, yes, listed=None):
        sides = (read([row[side] for row in data[name]], listed) for side in "ab")
        return [((a, b), row["label"] == yes) for a, b, row in zip(*sides, data[name], strict=True)]

    same = labelled("same_point_pairs", "same") + labelled("own_same_point", "same")
    opposed = labelled("own_conflicts", "conflict")
    same += [(pair, False) for pair, conflicts in opposed if conflicts]
    # Nearly all pairs in real reviews are no conflict, and the model has to know that.
    opposed += labelled("own_same_point", None) + labelled("own_same_point", None, "suggestion")
    for paper in data["review_cases"]:
        opinions = read([text for _, text, kind in tagged_sentences(paper) if kind != "note"])
        opposed += [(pair, False) for pair in combinations(opinions, 2)]
    same = [(pair, label) for pair, label in same if may_be_same(*pair)]
    opposed = [
        (pair, label) for pair, label in opposed if may_conflict(*pair) and not opposed_verdicts(*pair)
    ]

    (same_pairs, is_same), (opposed_pairs, is_opposed) = zip(*same, strict=True), zip(*opposed, strict=True)
    likeness = likeness_features(judges, same_pairs)
    with_inference = np.hstack([likeness, inference_features(judges, same_pairs)])
    return ReviewJudge(
        judges,
        roles,
        _fit_yes_or_no(likeness, is_same, flexibility=0.15),
        _fit_yes_or_no(with_inference, is_same, flexibility=0.15),
        _fit_yes_or_no(conflict_features(judges, opposed_pairs), is_opposed, flexibility=1),
    )


def _fit_roles(judges, data):
    rows = [(row["a"], row["label"]) for row in data["own_roles"]]
    rows += [(text, kind) for paper in data["review_cases"] for _, text, kind in tagged_sentences(paper)]
    texts = [text[:400] for text, _ in rows]
    model = LogisticRegression(C=4, max_iter=1000)
    model.fit(role_features(texts, judges.embed(texts)), [ROLES.index(kind) for _, kind in rows])
    return Fitted(model.coef_, model.intercept_)


def _fit_yes_or_no(features, labels, *, flexibility):
    mean, spread = features.mean(axis=0), features.std(axis=0) + 1e-6
    model = LogisticRegression(C=flexibility, max_iter=1000).fit((features - mean) / spread, labels)
    weights = model.coef_[0] / spread
    bias = model.intercept_[0] - weights @ mean
    return Fitted(np.stack([np.zeros_like(weights), weights]), np.array([0, bias]))


def save(judge):
    models = {
        "roles": judge.role_model,
        "likeness": judge.likeness_model,
        "same_point": judge.same_point_model,
        "conflict": judge.conflict_model,
    }
    for name, model in models.items():
        stored = {
            part: np.round(getattr(model, part).astype(float), 4).tolist() for part in ("weights", "bias")
        }
        (Path(app.judges.__file__).parent / "weights" / f"{name}.json").write_text(json.dumps(stored) + "\n")


if __name__ == "__main__":
    save(fit(Judges(Settings()), load(sys.argv[1])))
