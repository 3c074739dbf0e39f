"""The whole service on a free port, in a thread of the test's process.

    with serving(settings, judges) as client:
        job = client.post("/v1/answers?wait=60", json=request).json()

For the fixture of that name, write `from harness.serving import client  # noqa: F401` in a conftest.py.
A process can hold one worker at a time, so start any further service with `worker=False`.
"""

import socket
import threading
import time
from contextlib import contextmanager

import httpx
import pytest

from app.main import Server, create_app


def eventually(condition, seconds=60):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} s."
        time.sleep(0.05)
    return value


@contextmanager
def serving(settings, judges, **options):
    """Yields an `httpx.Client`, with the application as `client.app`. CallOptions go to `create_app`."""
    app = create_app(settings, judges=judges, **options)
    server = Server(app)
    with socket.socket(proto=socket.IPPROTO_TCP) as listener:
        listener.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        try:
            eventually(lambda: server.started or not thread.is_alive())
            assert server.started, "The service did not start."
            with httpx.Client(base_url=url, timeout=130, trust_env=False) as client:
                client.app = app
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def client(settings, judges):
    with serving(settings, judges) as client:
        yield client
