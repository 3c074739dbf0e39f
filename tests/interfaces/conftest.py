import pytest

from app.settings import Settings
from harness.serving import serving

KEY = "key-of-ours"
OTHER_KEY = "key-of-theirs"


@pytest.fixture(scope="module")
def settings(tmp_path_factory):
    """No model, no webhook hosts and no MCP servers: the service has nobody to call."""
    return Settings(data_dir=tmp_path_factory.mktemp("data"), api_keys={"ours": [KEY], "theirs": [OTHER_KEY]})


@pytest.fixture(scope="module")
def client(settings, judges):
    with serving(settings, judges) as client:
        client.headers["Authorization"] = f"Bearer {KEY}"
        yield client
