import pytest

from app.settings import Settings
from harness.serving import serving


@pytest.fixture(scope="module")
def client(tmp_path_factory, judges):
    with serving(Settings(data_dir=tmp_path_factory.mktemp("data")), judges) as client:
        client.follow_redirects = True
        yield client


@pytest.fixture
def idle(settings):
    """A service with no worker, so that its jobs stay queued."""
    with serving(settings, None, worker=False) as client:
        client.follow_redirects = True
        yield client


@pytest.fixture
def locked(tmp_path):
    keys = {"docs": ["docs-key"], "shop": ["shop-key"]}
    settings = Settings(data_dir=tmp_path / "locked", api_keys=keys, rate_limit="2/hour")
    with serving(settings, None, worker=False) as client:
        client.follow_redirects = True
        yield client
