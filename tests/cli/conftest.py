import io
import json
import logging
import sys
from typing import NamedTuple

import pytest
import structlog

from app.cli import main


class Ended(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def synthesis(capsys, monkeypatch, tmp_path):
    """Runs the command. `stdin` is bytes or a JSON value, and other keywords are environment variables."""
    monkeypatch.setenv("SYNTHESIS_DATA_DIR", str(tmp_path / "unused"))
    for name in ("FORCE_COLOR", "NO_COLOR", "TTY_COMPATIBLE"):
        monkeypatch.delenv(name, raising=False)

    def run(*arguments, stdin=b"", **environment):
        body = stdin if isinstance(stdin, bytes) else json.dumps(stdin).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(body)))
        for name, value in environment.items():
            monkeypatch.setenv(name, value)
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Ended(ended.value.code, *capsys.readouterr())

    # The command sends logs to the captured stream, which closes with the test.
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root, "level", logging.root.level)
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    yield run
    logging.captureWarnings(False)
    structlog.reset_defaults()
