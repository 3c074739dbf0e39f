"""The programs of docs/clients.md, run through clients that are generated from the live service."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.interfaces.conftest import KEY

pytestmark = pytest.mark.clients

ROOT = Path(__file__).parents[2]
PINS = Path(__file__).parent / "generators"
PRINTED = [
    "The ferry service began in 1932.[1] https://example.org/ferry",
    "supported",
    "1 Say when the last ferry leaves.",
    "valid",
]


def run(*command, cwd, **variables):
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def installed(name, pins, *commands):
    """A folder under .tools/, set up again when its pins change."""
    folder = ROOT / ".tools" / name
    stamp, wanted = folder / "installed", (PINS / pins).read_text()
    if not stamp.exists() or stamp.read_text() != wanted:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        shutil.copy(PINS / pins, folder)
        for command in commands:
            run(*command, cwd=folder)
        stamp.write_text(wanted)
    return folder


def program(language):
    [code] = re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs/clients.md").read_text(), re.DOTALL)
    assert not re.search(r"\bcast\b|\bas\b|\bany\b|ignore|@ts-", code, re.IGNORECASE)
    return code


@pytest.fixture
def service(client, tmp_path):
    (tmp_path / "openapi.json").write_bytes(client.get("/openapi.json").content)
    return {"SYNTHESIS_URL": str(client.base_url), "SYNTHESIS_API_KEY": KEY, "NO_PROXY": "127.0.0.1"}


def test_python(service, tmp_path):
    create = [sys.executable, "-m", "venv", "."]
    install = ["bin/pip", "install", "--requirement", "requirements.txt"]
    tools = installed("python-client", "requirements.txt", create, install) / "bin"
    generate = "generate --path openapi.json --meta none --output-path synthesis_client --fail-on-warning"
    path = f"{tools}{os.pathsep}{os.environ['PATH']}"  # the generator runs its own ruff
    run(tools / "openapi-python-client", *generate.split(), cwd=tmp_path, PATH=path)
    (tmp_path / "program.py").write_text(program("python"))

    mypy = [sys.executable, "-m", "mypy", "--strict", "--follow-imports=silent"]
    run(*mypy, "--python-executable", tools / "python", "program.py", cwd=tmp_path)
    assert run(tools / "python", "program.py", cwd=tmp_path, **service).splitlines() == PRINTED


def test_typescript(service, tmp_path):
    install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
    modules = installed("typescript-client", "package.json", install) / "node_modules"
    (tmp_path / "node_modules").symlink_to(modules)
    shutil.copy(PINS / "package.json", tmp_path)
    run(modules / ".bin/openapi-typescript", "openapi.json", "--output", "synthesis.d.ts", cwd=tmp_path)
    (tmp_path / "program.ts").write_text(program("ts"))
    # Were the results untyped, this would compile, and its expectation would fail.
    mistake = "// @ts-expect-error\nanswer.data.result?.citations[0].address;\n"
    (tmp_path / "mistaken.ts").write_text(program("ts") + mistake)

    options = ["--strict", "--skipLibCheck", "--module", "nodenext", "--target", "es2022"]
    run(modules / ".bin/tsc", *options, "program.ts", "mistaken.ts", cwd=tmp_path)
    assert run("node", "program.js", cwd=tmp_path, **service).splitlines() == PRINTED
