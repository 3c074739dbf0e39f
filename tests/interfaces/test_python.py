import importlib
import json
from pathlib import Path

import pytest

from tests.interfaces.surface import accepts, describe

RELEASED = json.loads(Path(__file__).with_name("released_python.json").read_text())


@pytest.mark.parametrize("module", RELEASED)
def test_released_names_stay_at_their_paths_with_their_arguments(module):
    for name, released in RELEASED[module].items():
        today = describe(getattr(importlib.import_module(module), name))
        for method, arguments in released.items():
            assert accepts(today[method], arguments), (name, method, today[method])


def test_the_docs_list_every_module():
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    assert [module for module in RELEASED if f"`{module}`" not in page] == []


@pytest.mark.parametrize("today", ["a", "b a *c=", "a b *c", "a b *d=", "a b *c= *d", "a *b *c="])
def test_a_lost_moved_or_newly_required_argument_is_a_break(today):
    assert accepts("a b= e= *c= *d=", "a b *c=")
    assert not accepts(today, "a b *c=")
