import shutil
import subprocess
import sys
from pathlib import Path

import pytest


def python_chosen(folder, **programs):
    """What `make` would run with only these commands on PATH. False stands for a Python that is too old."""
    for name, is_recent in programs.items():
        (folder / name).symlink_to(sys.executable if is_recent else shutil.which("false"))
    command = [shutil.which("make"), "--dry-run", "--no-print-directory", "test-install"]
    root = Path(__file__).parents[1]
    done = subprocess.run(command, cwd=root, env={"PATH": str(folder)}, capture_output=True, text=True)
    return done.stdout.partition(" ")[0] or done.stderr


@pytest.mark.parametrize("name", ["python3", "python", "python3.13"])
def test_any_recent_python_is_found(tmp_path, name):
    assert python_chosen(tmp_path, **{"python3.11": False, "python3": False, name: True}) == name


def test_an_old_python_is_refused_by_name(tmp_path):
    assert "No Python 3.11 or later" in python_chosen(tmp_path, python3=False)
