"""What the rest of the service knows about language models."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Protocol, runtime_checkable

from pydantic import BaseModel

from app.errors import JobFailed

# Listeners are called on the event loop, in the call's own time: they note or queue, and return.
OnText = Callable[[str], None]
OnPartial = Callable[[Any], None]


@dataclass(frozen=True)
class Turn:
    role: Literal["user", "assistant"]
    content: str


@dataclass(frozen=True)
class Prompt:
    purpose: str  # names the call in a job's record, such as "write" or "repair"
    system: str
    user: str
    schema: dict[str, Any] | bool | None = None  # the JSON Schema that the reply should follow
    max_output_tokens: int | None = None
    temperature: float | None = None
    history: tuple[Turn, ...] = ()  # the conversation between `system` and `user`, oldest first
    expected_output_tokens: int = 0  # raises the model's default limit for a reply known to be long


@dataclass(frozen=True)
class Reply:
    text: str
    model: str
    stop_reason: str | None  # in the provider's own word
    outcome: str  # "complete", "cut_off", "refused", "filtered" or "unknown"
    input_tokens: int = 0
    output_tokens: int = 0


class ModelError(JobFailed):
    """What a `Model` raises is told apart by `code` alone, since the queue rebuilds it from its record."""

    code = "model_failed"


class Model(Protocol):
    """One model of one provider. The queue wraps this to record each call and make it durable."""

    @property
    def name(self) -> str: ...

    async def complete(self, prompt: Prompt) -> Reply:
        """Return whatever the provider answered, a cut-off reply too; raise ModelError if it did not."""


@runtime_checkable
class StreamingModel(Model, Protocol):
    async def stream(self, prompt: Prompt, on_text: OnText) -> Reply:
        """Like `complete`. `on_text` gets the whole text so far, and "" when the reply begins again."""


@dataclass(frozen=True)
class Written:
    value: Any  # parsed JSON, not validated against the prompt's schema; or an instance of `shape`
    model: str
    calls: int = 1  # 2 when its first reply was cut off


class UnreadableReply(ModelError):
    """The model finished, but wrote no JSON."""

    code = "model_unreadable"


class CutOffReply(ModelError):
    code = "model_cut_off"


class RefusedReply(ModelError):
    code = "model_refused"


class FilteredReply(ModelError):
    code = "model_filtered"


class WriteWithoutModel(ModelError):
    """Every model failed, and the operator's last fallback is `none`: the pipeline goes on without one."""

    code = "model_unavailable"


class Writer(Protocol):
    """What a pipeline holds: a model with its fallbacks, and the caller's options already applied."""

    @property
    def context_tokens(self) -> int:
        """The most that one prompt may hold, as `prompting.prompt_tokens` counts it."""

    async def write(
        self, prompt: Prompt, shape: type[BaseModel] | None = None, *, more_room: bool = True
    ) -> Written:
        """Return a complete reply, or raise ModelError. One that does not fit `shape` is unreadable.

        With `more_room`, a reply that is cut off is asked for once more.
        """


@runtime_checkable
class StreamingWriter(Writer, Protocol):
    async def stream(
        self,
        prompt: Prompt,
        on_partial: OnPartial,
        shape: type[BaseModel] | None = None,
        *,
        more_room: bool = True,
    ) -> Written:
        """Like `write`. `on_partial` gets the JSON so far whenever it grows, and last of all the whole.

        A string appears once it is closed, so only the last item of a list can be unfinished. None withdraws
        all that came before: a retry, a cut-off or a fallback begins again. Nothing here is validated.
        """


async def stream_from(
    writer: Writer,
    prompt: Prompt,
    on_partial: OnPartial,
    shape: type[BaseModel] | None = None,
    *,
    more_room: bool = True,
) -> Written:
    """The reply of any writer. One that cannot stream never calls `on_partial`."""
    if isinstance(writer, StreamingWriter):
        return await writer.stream(prompt, on_partial, shape, more_room=more_room)
    return await writer.write(prompt, shape, more_room=more_room)


async def reply_from(model: Model, prompt: Prompt, on_text: OnText | None) -> Reply:
    """The reply of any model, streamed if it can stream and someone listens."""
    if on_text and isinstance(model, StreamingModel):
        return await model.stream(prompt, on_text)
    return await model.complete(prompt)
