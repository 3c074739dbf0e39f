import asyncio

import pytest

from app.revisions.critiques.schemas import Critique, Earlier
from app.revisions.critiques.understand import understand
from app.revisions.outline import outline_of


@pytest.fixture
def read(run):
    """Understands critiques given as `critic=fields`, or as whole objects."""

    def read(*whole, sections=(), earlier=None, reader=None, **by_critic):
        critiques = [*whole, *({"critic": name, **fields} for name, fields in by_critic.items())]
        keyed = {f"/critiques/{at}": Critique(**fields) for at, fields in enumerate(critiques)}
        outline = outline_of("".join(f"## {title}\n\n{text}\n\n" for title, text in sections))
        return asyncio.run(understand(keyed, outline, earlier or Earlier(), run, reader))

    return read
