from tests.jobs.conftest import new_storage, postgres, redis, storage  # noqa: F401
