"""Fits the classifiers of non-claims: python -m benchmarks.checker.fit_not_claims DATA_FOLDER"""

import random
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file
from sklearn.model_selection import GroupKFold
from sklearn.neural_network import MLPClassifier

import app.grounding
from app.grounding.not_claims import sentence_states
from app.judges.panel import Judges
from app.settings import Settings
from app.text.language import is_english
from benchmarks.checker.data import DOCUMENTS, grounding, work_documents

WEIGHTS = Path(app.grounding.__file__).with_name("weights")
CLAIMS_SKIPPED = 0.01  # in cross-validation


def examples(folder):
    """Each is (text, asserts nothing, group)."""
    rows = [
        (each.text, each.label == "none", case.id) for case in work_documents("fit") for each in case.texts[0]
    ]
    lines = (DOCUMENTS / "sentences.txt").read_text(encoding="utf-8").splitlines()
    rows += [(line[2:], line[0] == "-", line) for line in lines]
    # These have no chatter, and show claims in other styles.
    for name in ("summedits", "infotabs", "tabfact", "factcheck", "ragtruth-data"):
        cases = [case for case in grounding(folder, name) if not case.aside]
        claims = [(each.text, False, case.id) for case in cases for each in case.texts[0]]
        rows += random.Random(0).sample(claims, min(150, len(claims)))
    return rows


def fitted(states, labels):
    return MLPClassifier((32,), alpha=0.3, max_iter=25, random_state=0).fit(states, labels)


def main(folder):
    judges, rows = Judges(Settings()), examples(folder)
    for role in ("similarity", "multilingual_similarity"):
        texts, labels, groups = zip(
            *(row for row in rows if role != "similarity" or is_english(row[0])), strict=True
        )
        states, labels = sentence_states(texts, judges.encoder(role)), np.array(labels)
        mean, spread = states.mean(axis=0), 2 * states.std(axis=0) + 0.01
        states, chances = (states - mean) / spread, np.zeros(len(labels))
        for train, test in GroupKFold(4).split(states, labels, groups):
            chances[test] = fitted(states[train], labels[train]).predict_proba(states[test])[:, 1]
        threshold = max(0.5, np.quantile(chances[~labels], 1 - CLAIMS_SKIPPED))
        print(f"{role}: from {threshold:.2f}, {np.mean(chances[labels] >= threshold):.3f} of non-claims go")
        model = fitted(states, labels)
        hidden = model.coefs_[0].T / spread
        weights = {
            "hidden.weight": hidden,
            "hidden.bias": model.intercepts_[0] - hidden @ mean,
            "output.weight": model.coefs_[1].T,
            "output.bias": model.intercepts_[1],
            "threshold": np.array([threshold]),
        }
        save_file(
            {name: np.ascontiguousarray(each, np.float16) for name, each in weights.items()},
            WEIGHTS / f"{role}.safetensors",
        )


if __name__ == "__main__":
    main(sys.argv[1])
