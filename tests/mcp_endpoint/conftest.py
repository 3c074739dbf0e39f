from tests.interfaces.conftest import client, settings  # noqa: F401
