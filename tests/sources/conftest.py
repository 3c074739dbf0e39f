import pytest

from app.sources.collect import collect
from app.sources.schemas import SourceInput


@pytest.fixture
def warned():
    """The code and pointer of each warning."""
    return []


@pytest.fixture
def gather(settings, warned):
    def gather(*sources, responses=(), inherited=()):
        return collect(
            [SourceInput.model_validate(source) for source in sources],
            responses,
            [SourceInput.model_validate(source) for source in inherited],
            settings=settings,
            warn=lambda code, detail, pointer: warned.append((code, pointer)),
        )

    return gather


@pytest.fixture
def read(gather):
    """The one source that these fields make."""

    def read(**fields):
        [source] = gather({"text": "The ferry runs daily."} | fields).sources
        return source

    return read
