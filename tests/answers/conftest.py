import pytest

from app.errors import StartupError


@pytest.fixture
def english_only(judges, monkeypatch):
    """As on a machine that cannot reach the hub."""
    encoder = judges.encoder

    def offline(role):
        if role.startswith("multilingual"):
            raise StartupError("It could not be had.")
        return encoder(role)

    monkeypatch.setattr(judges, "encoder", offline)
