"""Turns a report into text for people."""

from collections.abc import Sequence
from typing import Literal

from app.reports.blocks import Block, Bullets, Panel, Paragraph, Report, Span
from app.reports.html import to_html
from app.reports.markdown import to_markdown
from app.reports.plain import to_plain
from app.reports.terminal import to_terminal
from app.wire import Notice

Format = Literal["markdown", "terminal", "html"]


def render(report: Report, format: Format, *, colour: bool = True, width: int = 100) -> str:
    """`colour` and `width` are the terminal's. Without colour its text is plain."""
    if format == "markdown":
        return to_markdown(report)
    if format == "html":
        return to_html(report)
    return to_terminal(report, width) if colour else to_plain(report)


def with_outcome(report: Report, warnings: Sequence[Notice], error: tuple[str, str] | None = None) -> Report:
    """Puts a job's error, as (code, detail), before its result, and its warnings after it."""
    blocks: list[Block] = list(report.blocks)
    if error:
        code, detail = error
        blocks.insert(0, Panel("Error", [Paragraph([detail, Span(f" ({code})", "muted")])], "bad"))
    if warnings:
        blocks.append(Panel("Warnings", [Bullets([_warning(notice) for notice in warnings])], "warn"))
    return Report(report.title, blocks)


def _warning(notice: Notice) -> list[Span]:
    place = f" at {notice.pointer}" if notice.pointer else ""
    return [Span(notice.detail), Span(f" ({notice.code}{place})", "muted")]
