import pytest

from app.revisions.critiques.schemas import Critique, Earlier
from app.revisions.critiques.understand import understand


@pytest.fixture
def read(run):
    """Understands critiques given as `critic=fields`, or as whole objects."""

    def read(*whole, sections=(), earlier=None, **by_critic):
        critiques = [*whole, *({"critic": name, **fields} for name, fields in by_critic.items())]
        return understand([Critique(**fields) for fields in critiques], sections, earlier or Earlier(), run)

    return read
