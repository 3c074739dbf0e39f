"""Reads files in a process of their own, where a costly or malformed one can be stopped."""

import json
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields
from pathlib import Path

import app
from app.preemption import preemption_point
from app.settings import Settings
from app.sources.files.document import OUT_OF_MEMORY, ExtractedText, Limits, Unreadable
from app.sources.schemas import SourceFile

_WALL_SECONDS_PER_CPU_SECOND = 10  # the reader times its own CPU; this is for one that hangs idle


def read_files(files: Sequence[SourceFile], settings: Settings) -> list[ExtractedText | Unreadable]:
    """Blocks. Returns one outcome for each file."""
    limits = Limits(*(getattr(settings, f"max_file_{field.name}") for field in fields(Limits)))
    outcomes: list[ExtractedText | Unreadable] = []
    while len(outcomes) < len(files):
        used = sum(len(outcome.text) for outcome in outcomes if isinstance(outcome, ExtractedText))
        lines, status = _run_reader(files[len(outcomes) :], limits, used)
        for line in lines:
            outcome = json.loads(line)
            outcomes.append(Unreadable(outcome) if isinstance(outcome, str) else ExtractedText(**outcome))
        if len(outcomes) < len(files):  # the reader died on this one, and a new one takes the rest
            outcomes.append(_cause(status, limits))
    return outcomes


def _cause(status: int | None, limits: Limits) -> Unreadable:
    if status is None or -status == getattr(signal, "SIGPROF", None):
        return limits.exceeded("seconds")
    if status == OUT_OF_MEMORY:
        return limits.exceeded("memory_bytes")
    return Unreadable("it is broken, or needs more memory than SYNTHESIS_MAX_FILE_MEMORY_BYTES allows")


def _run_reader(files: Sequence[SourceFile], limits: Limits, used: int) -> tuple[list[bytes], int | None]:
    """Returns the whole lines that the reader wrote, and its exit status unless it had to be killed."""
    task = [asdict(limits), used, [(file.name, file.data) for file in files]]
    with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as written:
        given.write(json.dumps(task).encode())
        given.seek(0)
        with subprocess.Popen(
            [sys.executable, "-m", "app.sources.files.formats"],
            stdin=given,
            stdout=written,
            stderr=subprocess.DEVNULL,
            cwd=Path(app.__file__).parent.parent,
        ) as reader:
            deadline = time.monotonic() + len(files) * limits.seconds * _WALL_SECONDS_PER_CPU_SECOND
            try:
                while (status := reader.poll()) is None and time.monotonic() < deadline:
                    preemption_point()
                    with suppress(subprocess.TimeoutExpired):
                        reader.wait(0.05)
            finally:
                reader.kill()
        written.seek(0)
        return written.read().split(b"\n")[:-1], status
