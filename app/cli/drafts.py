"""`revise` and `refine`, which take a request as JSON, or a draft and its critiques as files."""

import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from app.cli.exits import Exit, Stop
from app.cli.jobs import run_here, show
from app.cli.remote import run_on_server
from app.cli.sources import read_argument
from app.reports.render import Format
from app.settings import Settings


def revision_body(file: str, critiques: list[str], revised: str | None) -> bytes:
    """A critic is named after the file, with its folder where two files have one name."""
    if not critiques:
        return _as_given(file, "--critique", has_options=revised is not None)
    stems = Counter(Path(each).stem for each in critiques)
    listed = [
        {"critic": Path(each).stem if stems[Path(each).stem] == 1 else each, "text": _text(each)}
        for each in critiques
    ]
    return json.dumps(
        _document(file) | {"critiques": listed, "revised_draft": revised and _text(revised)}
    ).encode()


def refinement_body(file: str, critics: list[str], max_rounds: int | None) -> bytes:
    """A critic is `NAME` or `NAME=ROLE`. A name alone is its role too."""
    if not critics:
        return _as_given(file, "--critic", has_options=max_rounds is not None)
    panel = [
        {"critic": name, "role": role or name} for name, _, role in (each.partition("=") for each in critics)
    ]
    return json.dumps(_document(file) | {"panel": panel, "max_rounds": max_rounds}).encode()


def run(
    kind: str,
    body: bytes,
    out: Path | None,
    format: Format | Literal["json"],
    server: str | None,
    settings: Callable[[], Settings],
) -> None:
    if out and not out.parent.is_dir():
        raise Stop(Exit.BAD_INPUT, f"--out: the folder {out.parent} does not exist.")
    job = run_here(kind, body, settings()) if server is None else run_on_server(kind, body, server)
    try:
        if out and job["result"]:
            out.write_bytes(job["result"]["improved_draft" if kind == "revision" else "draft"].encode())
    except OSError as error:
        raise Stop(Exit.CANNOT_RUN, f"{out} cannot be written: {error.strerror}.") from error
    finally:
        show(job, format)


def _as_given(file: str, option: str, *, has_options: bool) -> bytes:
    if has_options or Path(file).suffix.lower() in (".md", ".markdown"):
        raise Stop(
            Exit.BAD_INPUT, f"A draft needs at least one {option}. Without it, the file is a request in JSON."
        )
    return read_argument(file)


def _document(file: str) -> dict[str, Any]:
    """The path is relative to the working folder, so that `git apply` takes the diff there."""
    topic = {"title": "Draft" if file == "-" else Path(file).stem}
    if file != "-":
        path = Path(file).absolute()
        is_inside = path.is_relative_to(Path.cwd()) and ".." not in path.parts
        topic["path"] = path.relative_to(Path.cwd()).as_posix() if is_inside else path.name
    return {"topic": topic, "draft": _text(file)}


def _text(file: str) -> str:
    try:
        return read_argument(file).decode()
    except UnicodeDecodeError as error:
        raise Stop(
            Exit.BAD_INPUT, f"{file} is not UTF-8 text (at byte {error.start}). Save it as UTF-8."
        ) from error
