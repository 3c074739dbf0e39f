"""Commands and flags. Each command imports what it needs, so that `--help` is quick."""

import json
import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from app import __version__
from app.cli.exits import Exit, Stop, refused
from app.errors import InvalidRequest, SynthesisError, TooLarge
from app.text.escape import one_line

if TYPE_CHECKING:
    from app.settings import Settings

cli = typer.Typer(
    help="Cited answers, revised drafts and valid JSON, each checked before it is returned.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_JOBS = {
    "answer": ("answer", "Answer a query from search results, with citations."),
    "check": ("check", "Check the claims of a text against sources."),
    "revise": ("revision", "Merge the critiques of a draft, and revise it."),
    "propose": ("proposal", "Turn research findings into JSON that is valid against a schema."),
}
_ARGUMENT = "The request as JSON, or - for standard input."
_WITH_SOURCES = {
    "answer": " With --source, the query itself.",
    "check": " With --source, the file whose text is checked.",
    "proposal": "",
}


class Format(StrEnum):
    terminal = "terminal"
    markdown = "markdown"
    html = "html"
    json = "json"


def main(arguments: list[str] | None = None) -> None:
    try:
        cli(arguments, prog_name="synthesis")
    except (Stop, SynthesisError) as error:
        stop = error if isinstance(error, Stop) else _stop_for(error)
        for line in stop.lines:
            print(f"synthesis: {one_line(line)}", file=sys.stderr)
        sys.exit(stop.status.value)


def _stop_for(error: SynthesisError) -> Stop:
    if isinstance(error, InvalidRequest):
        return refused(error.detail, error.faults)
    return Stop(Exit.BAD_INPUT if isinstance(error, TooLarge) else Exit.CANNOT_RUN, error.detail)


def _settings() -> "Settings":
    from app.cli.environment import read_settings

    return read_settings()


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def _add_job_command(command: str, kind: str, summary: str) -> None:
    @cli.command(command, help=summary, rich_help_panel="Jobs")
    def run_job(
        file: Annotated[str, typer.Argument(help=_ARGUMENT + _WITH_SOURCES.get(kind, ""))],
        source: Annotated[
            list[str] | None,
            typer.Option(
                metavar="PATH",
                hidden=kind not in _WITH_SOURCES,
                help="A file, a folder or a quoted pattern to add to the sources. It can be repeated.",
            ),
        ] = None,
        format: Annotated[
            Format, typer.Option(case_sensitive=False, help="json prints the whole job.")
        ] = Format.terminal,
        server: Annotated[
            str | None,
            typer.Option(
                metavar="URL",
                help="Send the job there, with the key in SYNTHESIS_API_KEY. "
                "Without it, the job runs in this process and nothing is stored.",
            ),
        ] = None,
    ) -> None:
        from app.cli.jobs import run_here, show
        from app.cli.remote import run_on_server
        from app.cli.sources import read_argument, request_with_sources

        if source and kind not in _WITH_SOURCES:
            raise Stop(Exit.BAD_INPUT, f"`{command}` takes no --source.")
        body = request_with_sources(kind, file, source, _settings()) if source else read_argument(file)
        if server is None:
            # The limit on a body protects a server. Files have limits of their own.
            lifted = {"max_body_bytes": len(body)} if source else {}
            job = run_here(kind, body, _settings().model_copy(update=lifted))
        else:
            job = run_on_server(kind, body, server)
        show(job, format.value)


for _command, (_kind, _summary) in _JOBS.items():
    _add_job_command(_command, _kind, _summary)


@cli.command(rich_help_panel="Service")
def serve(
    host: Annotated[str, typer.Option(help="Any but a loopback address needs keys.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port to listen on.")] = 8000,
    worker: Annotated[bool, typer.Option(help="Also run the jobs in this process.")] = True,
) -> None:
    """Migrate the database, then serve the API and the dashboard."""
    settings = _settings()
    from app import main

    main.serve(settings, host, port, worker)


@cli.command(rich_help_panel="Service")
def worker() -> None:
    """Run queued jobs, and serve nothing."""
    settings = _settings()
    from app import main

    main.work(settings)


@cli.command(rich_help_panel="Service")
def migrate() -> None:
    """Bring the database up to date."""
    from app import db

    db.migrate(_settings())


@cli.command(rich_help_panel="Service")
def prepare() -> None:
    """Fetch every local model now, for an image or a machine with no network."""
    settings = _settings()
    from app.judges import panel

    panel.prepare(settings)


@cli.command(rich_help_panel="Service")
def doctor() -> None:
    """Try the database, Redis, the judges, each model and each MCP server, and say what is wrong."""
    settings = _settings()
    from app.cli.doctor import diagnose

    diagnose(settings)


@cli.command(rich_help_panel="Service")
def openapi() -> None:
    """Print the OpenAPI description."""
    from app import main

    print(json.dumps(main.openapi(), indent=2))
