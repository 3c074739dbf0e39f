"""The `synthesis` command as an operator runs it."""

import json
import os
import subprocess
import sys
from contextlib import suppress

import httpx


def start(*arguments, log, **variables):
    """Lower-case keywords are settings; upper-case ones are variables as they stand."""
    environment = os.environ | {
        name if name.isupper() else f"SYNTHESIS_{name.upper()}": value
        if isinstance(value, str)
        else json.dumps(value)
        for name, value in variables.items()
    }
    command = [sys.executable, "-c", "from app.cli import main; main()", *map(str, arguments)]
    with log.open("a") as output:
        return subprocess.Popen(command, env=environment, stdout=output, stderr=output)


def answers(url):
    with suppress(httpx.TransportError):
        return httpx.get(url, trust_env=False).is_success
