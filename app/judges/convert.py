"""Turns a checkpoint into an int8 ONNX model and a table of embeddings, with no PyTorch."""

import shutil
import sys
from pathlib import Path

import numpy as np
import onnx
from tokenizers import Tokenizer

from app.judges.checkpoint import Checkpoint, Floats
from app.judges.encoder import session_of
from app.judges.graph import Graph

# Any ordinary text shows which channels are large.
_SAMPLE = [
    (
        "The council approved the new harbour tunnel in March 2019, after engineers had reported that "
        "traffic on the old ferry was falling. It opened two years later, and cost $412 million (about 8% "
        "more than planned).",
        "The tunnel was approved in 2019.",
    ),
    ("Plan: Basic; Seats: 5; Storage: 20 GB. Refunds are not given.", "You can't have more than 50 seats!"),
    ("Der Zug fährt täglich um 7:15 Uhr. 列车每天发车。", "Who drives it, and why? Nobody knows."),
]


def convert(source: Path, target: Path) -> None:
    checkpoint = Checkpoint.read(source)
    # Looked up outside the graph, in a mapped file: only the rows in use take memory.
    words = checkpoint.weights["embeddings.word_embeddings.weight"].astype(np.float16)
    np.save(target / "words.npy", words)
    onnx.save(Graph(checkpoint, _sample(checkpoint, source)).model(), target / "model.onnx")
    for name in ("tokenizer.json", "config.json"):
        shutil.copyfile(source / name, target / name)


def _sample(checkpoint: Checkpoint, source: Path) -> dict[str, Floats]:
    """What each linear layer is given for the sample, in float32."""
    session = session_of(Graph(checkpoint).model().SerializeToString())
    tokenizer = Tokenizer.from_file(str(source / "tokenizer.json")).compile()
    words = checkpoint.weights["embeddings.word_embeddings.weight"]
    encodings = [tokenizer.encode(list(pair), padding=None, truncation=None) for pair in _SAMPLE]
    runs = [
        session.run(None, {"words": words[each.ids].astype(np.float32), "types": np.array(each.type_ids)})
        for each in encodings
    ]
    names = [output.name for output in session.get_outputs()]
    return {name: np.concatenate(values) for name, *values in zip(names, *runs, strict=True)}


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:]))
