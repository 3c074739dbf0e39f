import itertools
import os

import pytest

from app.settings import Settings
from tests.jobs.toy import EchoModel, serving_toys
from tests.servers import MissingProgram, PgBouncer, Postgres, Redis

KEYS = {f"team-{number}": [f"key-{number}"] for number in range(300)}
_unused_keys = (keys[0] for keys in itertools.cycle(KEYS.values()))


def _server(kind, *arguments):
    try:
        return kind(*arguments)
    except MissingProgram as missing:
        (pytest.fail if os.getenv("CI") == "true" else pytest.skip)(str(missing))


@pytest.fixture(scope="session")
def postgres():
    with _server(Postgres) as server:
        yield server


@pytest.fixture
def pgbouncer(postgres):
    with _server(PgBouncer, postgres) as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    with _server(Redis) as server:
        yield server


@pytest.fixture(scope="module", params=["sqlite", "postgres+redis"])
def new_storage(request, tmp_path_factory):
    """Gives the settings for an empty database: first those of a laptop, then those of production."""
    if request.param == "sqlite":
        return lambda: {"data_dir": tmp_path_factory.mktemp("data")}
    postgres, redis = request.getfixturevalue("postgres"), request.getfixturevalue("redis")
    return lambda: {"database_url": postgres.new_database(), "redis_url": redis.url}


@pytest.fixture
def storage(new_storage):
    return new_storage()


@pytest.fixture(scope="module")
def _echo_model():
    with EchoModel() as model:
        yield model


@pytest.fixture
def model(_echo_model):
    _echo_model.reset()
    yield _echo_model
    _echo_model.reset()


@pytest.fixture(scope="module")
def _service(new_storage, judges, _echo_model):
    settings = Settings(**new_storage(), **_echo_model.settings, api_keys=KEYS, drain_seconds=0)
    with serving_toys(settings, judges) as client:
        yield client


@pytest.fixture
def stranger():
    return {"Authorization": f"Bearer {next(_unused_keys)}"}


@pytest.fixture
def client(_service, model):
    """The module's one service, as a tenant that has no jobs yet."""
    _service.headers["Authorization"] = f"Bearer {next(_unused_keys)}"
    return _service
