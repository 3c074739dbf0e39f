"""Checks whose words are new each time, so that neither the cache nor the judges' memory knows them."""

import itertools

_numbers = itertools.count(1000)


def new_check(claims):
    numbers = list(itertools.islice(_numbers, claims))
    source = " ".join(f"Depot {n} was shut for repairs after the flood." for n in numbers)
    return {
        "sources": [{"text": source}],
        "claims": [f"Flooding closed depot {n} for a while." for n in numbers],
    }
