"""The local models. Every method blocks, so async code calls them through `asyncio.to_thread`."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from app.errors import StartupError
from app.judges.encoder import Encoder, Floats
from app.judges.reader import Reading, read
from app.judges.store import converted_folder
from app.settings import Settings

_MAX_TOKENS = 256


class Entailment(NamedTuple):
    entailment: float
    neutral: float
    contradiction: float


class Judges:
    def __init__(self, settings: Settings) -> None:
        folders = [
            converted_folder(settings.similarity_judge, settings.judges_dir),
            converted_folder(settings.relevance_judge, settings.judges_dir, classifier=True),
            converted_folder(settings.entailment_judge, settings.judges_dir, classifier=True),
            converted_folder(settings.reader_judge, settings.judges_dir),
        ]
        threads = settings.judge_threads or min(8, _cores())
        pool = ThreadPoolExecutor(threads, thread_name_prefix="judge")
        self._similarity, self._relevance, self._entailment, self._reader = (
            Encoder(folder, pool, threads=threads, memo_size=settings.judge_memo_size) for folder in folders
        )
        columns = {label.lower(): int(column) for column, label in self._entailment.labels.items()}
        if columns.keys() != set(Entailment._fields):
            raise StartupError("SYNTHESIS_ENTAILMENT_JUDGE must label entailment, neutral and contradiction.")
        self._entailment_columns = [columns[label] for label in Entailment._fields]
        self.fingerprint = " ".join(folder.name for folder in folders)

    def embed(self, texts: Sequence[str]) -> Floats:
        """One row of length 1 for each text, so the product of two rows is their cosine similarity."""
        if not texts:
            return np.zeros((0, 0), dtype=np.float32)
        tokens = [self._similarity.tokenize([text], _MAX_TOKENS) for text in texts]
        vectors = np.stack(self._similarity.run(tokens, lambda states: states.mean(axis=0)))
        unit: Floats = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        return unit

    def relevance(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """A logit for each (query, passage), from about -11 to 11. Above 0 is relevant."""
        tokens = [self._relevance.tokenize(pair, _MAX_TOKENS) for pair in pairs]
        return [float(logits[0]) for logits in self._relevance.run(tokens, self._relevance.classify)]

    def entailment(self, pairs: Sequence[tuple[str, str]]) -> list[Entailment]:
        """Three probabilities for each (premise, hypothesis). The costliest question: narrow first."""
        tokens = [self._entailment.tokenize(pair, _MAX_TOKENS) for pair in pairs]
        odds = [np.exp(logits) for logits in self._entailment.run(tokens, self._entailment.classify)]
        return [Entailment(*(row[self._entailment_columns] / row.sum()).tolist()) for row in odds]

    def read(self, question: str, passages: Sequence[str]) -> list[Reading]:
        """Where each passage answers the question best, even if it does not answer it at all."""
        return read(self._reader, question, passages)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
