"""Times sentence-transformers for benchmarks.check_speed. It runs in an environment of its own."""

import json
import sys
import time

import torch
from sentence_transformers import CrossEncoder


def main():
    job = json.load(sys.stdin)
    torch.set_num_threads(job["threads"])
    name, _, revision = job["model"].partition("@")
    model = CrossEncoder(name, revision=revision or None, max_length=256, device="cpu")
    model.predict(job["pairs"][:8])
    seconds = []
    for batch_size in (8, 32):  # it gets the better of a small batch and its default
        start = time.perf_counter()
        logits = model.predict(job["pairs"], batch_size=batch_size)
        seconds.append(time.perf_counter() - start)
    labels = [model.model.config.id2label[int(column)].lower() for column in logits.argmax(axis=1)]
    print(json.dumps({"seconds": min(seconds), "labels": labels}))


if __name__ == "__main__":
    main()
