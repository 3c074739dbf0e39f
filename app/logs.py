"""Logs as JSON lines on standard error, and traces. Neither holds a caller's text."""

import logging
import os
import traceback
from pathlib import Path
from typing import Any

import structlog
from opentelemetry import trace
from structlog.typing import EventDict

from app import __version__
from app.errors import StartupError

# These are never handed a caller's text. Of any other library, only the place that spoke is logged.
_QUOTED_LIBRARIES = ("dbos", "uvicorn", "opentelemetry")


def _without_exception_message(logger: object, method: str, event: EventDict) -> EventDict:
    """The message of an exception often quotes its input, so only its type and its frames are kept."""
    info = event.pop("exc_info", None)
    error = info[1] if isinstance(info, tuple) else info
    causes: list[dict[str, Any]] = []
    while isinstance(error, BaseException) and len(causes) < 5:
        frames = traceback.extract_tb(error.__traceback__)[-20:]
        places = [f"{Path(*Path(frame.filename).parts[-3:])}:{frame.lineno} {frame.name}" for frame in frames]
        causes.append({"type": type(error).__name__, "frames": places})
        error = error.exceptions[0] if isinstance(error, BaseExceptionGroup) else error.__cause__
    return {**event, "exception": causes} if causes else event


_STAMPS: list[Any] = [
    structlog.contextvars.merge_contextvars,
    structlog.processors.add_log_level,
    structlog.processors.TimeStamper(fmt="iso", key="time"),
    _without_exception_message,
]
_OURS = logging.getLogger("synthesis")

# Without `configure_logs`, as on the command line, only warnings and errors are written.
log: structlog.stdlib.BoundLogger = structlog.wrap_logger(
    _OURS,
    [structlog.stdlib.filter_by_level, *_STAMPS, structlog.processors.JSONRenderer()],
    structlog.stdlib.BoundLogger,
    cache_logger_on_first_use=True,
)


def configure_logs(level: str) -> None:
    number = logging.getLevelNamesMapping().get(level.strip().upper())
    if number is None:
        raise StartupError("SYNTHESIS_LOG_LEVEL must be debug, info, warning, error or critical.")
    libraries = logging.StreamHandler()
    libraries.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            processor=structlog.processors.JSONRenderer(), foreign_pre_chain=[_from_library, *_STAMPS]
        )
    )
    libraries.addFilter(_is_news)
    logging.basicConfig(handlers=[libraries], level=max(number, logging.WARNING), force=True)
    logging.captureWarnings(True)
    _OURS.handlers, _OURS.propagate = [logging.StreamHandler()], False
    _OURS.setLevel(number)
    # DBOS adds a handler of its own unless it finds one.
    logging.getLogger("dbos").handlers = [logging.NullHandler()]


def configure_traces() -> None:
    if not (os.getenv("OTEL_EXPORTER_OTLP_ENDPOINT") or os.getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT")):
        return
    from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    service = {"service.name": os.getenv("OTEL_SERVICE_NAME", "synthesis"), "service.version": __version__}
    provider = TracerProvider(resource=Resource.create(service))
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))
    trace.set_tracer_provider(provider)


def _from_library(logger: object, method: str, event: EventDict) -> EventDict:
    record = event["_record"]
    event["logger"] = record.name
    if not record.name.startswith(_QUOTED_LIBRARIES):
        event["event"] = f"message from {record.filename}:{record.lineno}"
    return event


def _is_news(record: logging.LogRecord) -> bool:
    """DBOS logs every cancel, and every job that is handed over at a stop, as if it were a fault."""
    error = record.exc_info and record.exc_info[1]
    expected = type(error).__name__ in ("DBOSAwaitedWorkflowCancelledError", "DBOSNonExistentWorkflowError")
    return not (record.name == "dbos" and (expected or "cancelled" in str(record.msg)))
