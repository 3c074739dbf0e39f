"""Turns each type of file into clean text. As a program, it writes a line of JSON for each file."""

import base64
import io
import json
import os
import re
import signal
import sys
import zipfile
from contextlib import suppress
from pathlib import PurePosixPath

from app.sources.cleaning.characters import visible
from app.sources.cleaning.html import as_markdown, parse
from app.sources.cleaning.text import clean_line, clean_text
from app.sources.files.document import OUT_OF_MEMORY, ExtractedText, Limits, Unreadable
from app.sources.files.web_page import read_page
from app.sources.structure.records import is_json
from app.text.jsonc import plain_json

_TEXT = (".txt", ".text", ".md", ".markdown", ".mdx", ".rst", ".log")
_JSON = (".json", ".jsonl", ".ndjson")
_HTML = (".html", ".htm", ".xhtml")
_CSV = (".csv", ".tsv")
_OFFICE = (".docx", ".xlsx", ".xlsm")
SUFFIXES = (".pdf", *_OFFICE, *_CSV, *_HTML, *_JSON, *_TEXT)

_UNKNOWN = "its type is none of PDF, DOCX, XLSX, CSV, HTML, Markdown, JSON and text"
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a]")
_FENCED = re.compile(r"(?s)```\w*\n(.*)```")
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # how Office stores its older formats, and anything encrypted


def read_file(name: str, data: bytes, limits: Limits) -> ExtractedText:
    suffix = PurePosixPath(name.strip().lower()).suffix
    if not data:
        raise Unreadable("it is empty")
    if data.startswith(b"%PDF-") or suffix == ".pdf":
        from app.sources.files.pdf import read_pdf

        return read_pdf(data, limits)
    if data.startswith(_COMPOUND_FILE):
        encrypted = "EncryptedPackage".encode("utf-16-le") in data
        raise Unreadable(
            "it is encrypted" if encrypted else "it is in an old format; save it as DOCX or XLSX"
        )
    if data.startswith(b"PK\x03\x04") or suffix in _OFFICE:
        return _office(data, limits)
    if suffix and suffix not in SUFFIXES:
        raise Unreadable(_UNKNOWN)
    text, encoding = decoded(data)
    document = _plain(text, suffix, limits)
    if not encoding.startswith("utf"):
        document.warnings.append(("encoding_assumed", "is not UTF-8, and was read as Western European"))
    return document


def decoded(data: bytes) -> tuple[str, str]:
    """Returns the text and its encoding."""
    from ftfy import guess_bytes

    text, encoding = guess_bytes(data)
    if len(_CONTROL.findall(text[:10_000])) > 2 + len(text[:10_000]) / 20:
        raise Unreadable("it is not text")
    return text, encoding


def _plain(text: str, suffix: str, limits: Limits) -> ExtractedText:
    if suffix in _HTML:
        return read_page(text)
    if suffix not in (*_CSV, *_JSON):
        return ExtractedText(clean_text(text))
    text = visible(text)
    if fenced := _FENCED.fullmatch(text.strip()):  # saved from a chat
        text = fenced[1]
    if suffix in _CSV:
        from app.sources.files.spreadsheets import read_csv

        return read_csv(text, limits)
    if is_json(strict := plain_json(text).strip()):
        return ExtractedText(strict)
    warning = ("file_partly_read", "is not a whole JSON object or array, and was read as plain text")
    return ExtractedText(clean_text(text), warnings=[warning])


def _office(data: bytes, limits: Limits) -> ExtractedText:
    # zipfile unpacks no member beyond the size that it declares.
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.enforce("unpacked_bytes", sum(member.file_size for member in archive.infolist()))
        folders = {name.partition("/")[0] for name in archive.namelist()}
        if "word" in folders:
            return _docx(data)
        if "xl" in folders:
            from app.sources.files.spreadsheets import read_xlsx

            return read_xlsx(data, archive, limits)
    raise Unreadable(_UNKNOWN)


def _docx(data: bytes) -> ExtractedText:
    import mammoth

    styles = "p[style-name='Title'] => h1:fresh\nstrike => !"
    markup = mammoth.convert_to_html(io.BytesIO(data), style_map=styles, convert_image=lambda _: []).value
    tree, _ = parse(markup)
    if tree is None:
        return ExtractedText("")
    for link in tree.xpath("//a[starts-with(@href, '#footnote-') or starts-with(@href, '#endnote-')]"):
        link.drop_tree()
    for raised in tree.xpath("//sup[string-length() > 0 and translate(., '0123456789-', '') = '']"):
        raised.text = "^" + (raised.text or "")
    return ExtractedText(visible(as_markdown(tree)))


def _outcome(name: str, encoded: str, limits: Limits, used: int) -> ExtractedText | str:
    try:
        # A data URL, line breaks, missing padding and the URL-safe alphabet are all in use.
        bare = "".join(encoded.rpartition("base64,")[2].split()).rstrip("=")
        data = base64.b64decode(bare + "=" * (-len(bare) % 4), altchars="-_", validate=True)
    except ValueError:
        return "its `data` is not base64"
    try:
        document = read_file(name, data, limits)
        limits.enforce("characters", used + len(document.text))
    except Unreadable as error:
        return str(error)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)  # what it still holds would be missing for the next file
    except Exception as error:  # the libraries raise whatever a malformed file happens to cause
        return f"it is broken ({clean_line(str(error)[:200]) or type(error).__name__})"
    return document if document.text.strip() else "it holds no text"


def _main() -> None:
    settings, used, files = json.load(sys.stdin)
    limits = Limits(**settings)
    results, sys.stdout = sys.stdout, sys.stderr  # a library may print
    with suppress(ImportError, ValueError):  # Windows and macOS lack some; the parent's clock remains
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (limits.memory_bytes, limits.memory_bytes))
    for name, encoded in files:
        if hasattr(signal, "setitimer"):
            signal.setitimer(signal.ITIMER_PROF, limits.seconds)  # its signal ends the process
        outcome = _outcome(name, encoded, limits, used)
        used += 0 if isinstance(outcome, str) else len(outcome.text)
        print(json.dumps(outcome if isinstance(outcome, str) else vars(outcome)), file=results, flush=True)


if __name__ == "__main__":
    _main()
