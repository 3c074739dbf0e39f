"""Pinned tools, each in a folder of its own under .tools/."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
PINS = Path(__file__).parent / "pins"


def run(*command, cwd, **variables):
    done = subprocess.run(command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True)
    if done.returncode:
        raise AssertionError(done.stdout + done.stderr)
    return done.stdout


def python_tool(name):
    """The folder of its programs."""
    create = [sys.executable, "-m", "venv", "."]
    install = ["bin/pip", "install", "--requirement", f"{name}.txt"]
    return _installed(name, f"{name}.txt", create, install) / "bin"


def node_modules():
    install = ["npm", "install", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
    return _installed("typescript-client", "package.json", install) / "node_modules"


def _installed(name, pins, *commands):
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
