"""Finds a judge on disk, downloading and converting it the first time."""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

from filelock import FileLock

from app.errors import StartupError
from app.judges.checkpoint import CHECKPOINT_FILES

_FORMAT = 2  # raise it when `convert` writes something else


def converted_folder(judge: str, store: Path) -> Path:
    """`judge` is `name@revision` on the Hugging Face hub, or a folder that holds a checkpoint."""
    try:
        folder = store / _folder_name(judge)
        if not folder.is_dir():
            store.mkdir(parents=True, exist_ok=True)
            with FileLock(store / "lock"):
                if not folder.is_dir():
                    _prepare(judge, folder)
    except Exception as error:
        raise StartupError(
            f"The judge {judge} could not be had: {error}\n"
            "Run `synthesis prepare` once with access to huggingface.co, or name a folder with its "
            f"{', '.join(CHECKPOINT_FILES)} in the judge's SYNTHESIS_*_JUDGE variable."
        ) from error
    return folder


def _folder_name(judge: str) -> str:
    identity = f"{_FORMAT} {judge}"
    if Path(judge).is_dir():
        weights = (Path(judge) / "model.safetensors").stat()
        identity += f" {weights.st_size} {weights.st_mtime_ns}"
    return f"{Path(judge.partition('@')[0]).name}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"


def _prepare(judge: str, folder: Path) -> None:
    print(f"Preparing the judge {judge.partition('@')[0]} (once only)", file=sys.stderr)
    # The rename is the last act, so a start that is interrupted leaves no half of a model.
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        checkpoint = Path(judge) if Path(judge).is_dir() else _download(judge, Path(scratch) / "checkpoint")
        converted = Path(scratch) / "converted"
        converted.mkdir()
        # In a process of its own, which gives its gigabytes back when it ends.
        command = [sys.executable, "-P", "-m", "app.judges.convert", str(checkpoint), str(converted)]
        ended = subprocess.run(command, capture_output=True, text=True)
        if ended.returncode:
            raise ValueError(ended.stderr.strip().rpartition("\n")[2] or "its conversion was killed")
        # An image is built by one user and run by another.
        for file in converted.iterdir():
            file.chmod(0o644)
        converted.chmod(0o755)
        converted.rename(folder)


def _download(judge: str, target: Path) -> Path:
    from huggingface_hub import hf_hub_download  # slow to import, and needed only once

    name, _, revision = judge.partition("@")
    for file in CHECKPOINT_FILES:
        hf_hub_download(name, file, revision=revision or None, local_dir=target)
    return target
