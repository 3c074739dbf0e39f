"""Runs one converted model over many inputs."""

import hashlib
import json
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import ctranslate2
import numpy as np
from tokenizers import Tokenizer, Truncation

from app.judges.head import Head
from app.judges.layer import Floats

__all__ = ["Encoder", "Floats", "Tokens"]

# Larger batches are no faster on a CPU. Small ones also let a short job in between those of a long one.
_BATCH_TOKENS = 128
# No token is this long, so the cut changes nothing but the tokenizer's time on a huge text.
_CHARACTERS_PER_TOKEN = 20


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int]


class Encoder:
    def __init__(self, folder: Path, pool: Executor, *, threads: int, memo_size: int) -> None:
        # A thread for each batch beats many threads on one, above all when the cores are shared.
        self._engine = ctranslate2.Encoder(
            str(folder), compute_type="int8", inter_threads=threads, intra_threads=1
        )
        self._pool = pool
        self._threads = threads
        config = json.loads((folder / "checkpoint.json").read_bytes())
        head = Head(folder, config)
        self.linear, self.classify = head.linear, head.classify
        self._memo: OrderedDict[bytes, Floats] = OrderedDict()
        self._memo_size = memo_size
        self._memo_lock = Lock()
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self.labels: dict[str, str] = config.get("id2label", {})

    def tokenize(self, texts: Sequence[str], max_tokens: int) -> Tokens:
        """One text or a pair. A caller's `[SEP]` or `</s>` is read as text."""
        cut = [text[: max_tokens * _CHARACTERS_PER_TOKEN] for text in texts]
        encoding = self.tokenizer.encode(
            cut if len(cut) == 2 else cut[0],
            encode_special_tokens=True,
            padding=None,
            truncation=Truncation(max_tokens),
        )
        return Tokens(encoding.ids, encoding.type_ids)

    def run(self, inputs: Sequence[Tokens], head: Callable[[Floats], Floats]) -> list[Floats]:
        """Apply `head` to each input's hidden states. An encoder is always used with the same head."""
        keys = [hashlib.blake2b(repr(tokens).encode(), digest_size=16).digest() for tokens in inputs]
        with self._memo_lock:
            known = {key: self._memo[key] for key in keys if key in self._memo}
        missing = {key: tokens for key, tokens in zip(keys, inputs, strict=True) if key not in known}
        order = sorted(missing, key=lambda key: (-len(missing[key].ids), key))
        batches = list(_batches([missing[key] for key in order], self._threads))
        outputs: list[Floats] = []
        # A few batches at a time: queuing them all would make every other job wait for this one.
        for first in range(0, len(batches), 4 * self._threads):
            wave = batches[first : first + 4 * self._threads]
            for batch in self._pool.map(lambda batch: self._forward(batch, head), wave):
                outputs += batch
        known.update(zip(order, outputs, strict=True))
        self._remember(known)
        return [known[key] for key in keys]

    def _forward(self, batch: list[Tokens], head: Callable[[Floats], Floats]) -> list[Floats]:
        output = self._engine.forward_batch(
            [tokens.ids for tokens in batch], token_type_ids=[tokens.types for tokens in batch]
        )
        states = np.asarray(output.last_hidden_state)
        return [head(row[: len(tokens.ids)]) for row, tokens in zip(states, batch, strict=True)]

    def _remember(self, outputs: dict[bytes, Floats]) -> None:
        with self._memo_lock:
            for key, output in outputs.items():
                self._memo[key] = output
                self._memo.move_to_end(key)
            while len(self._memo) > self._memo_size:
                self._memo.popitem(last=False)


def _batches(longest_first: list[Tokens], threads: int) -> Iterator[list[Tokens]]:
    # Even a few short inputs are shared out, or one thread would work while the others wait.
    room = min(_BATCH_TOKENS, sum(len(tokens.ids) for tokens in longest_first) // (2 * threads))
    first = 0
    while first < len(longest_first):
        size = max(1, room // len(longest_first[first].ids))
        yield longest_first[first : first + size]
        first += size
