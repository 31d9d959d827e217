"""What the rest of the product knows about a generative model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from pydantic import JsonValue

Schema = dict[str, JsonValue]


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    """One call. A last message from the assistant is a prefill: local models continue it, and others never see it."""

    purpose: str
    messages: tuple[Message, ...]
    schema: Schema | None
    max_tokens: int
    temperature: float
    stop: tuple[str, ...] = ()

    @property
    def without_prefill(self) -> tuple[Message, ...]:
        return self.messages[:-1] if self.messages and self.messages[-1].role == "assistant" else self.messages


@dataclass(frozen=True)
class Completion:
    """`text` is what the model wrote, without any prefill. `prompt_tokens` includes those read from a cache."""

    text: str
    prompt_tokens: int
    output_tokens: int


@dataclass(frozen=True)
class Progress:
    """How far `prepare` has come. `done` and `total` are bytes, and `total` is 0 where there is nothing to count."""

    stage: Literal["waiting", "downloading", "verifying", "converting", "loading"]
    model: str
    done: int = 0
    total: int = 0

    def __str__(self) -> str:
        if self.stage == "waiting":
            return f"Waiting for another process to fetch {self.model}"
        if self.stage == "downloading" and self.total:
            size = f"{self.total / 1e9:.1f} GB" if self.total >= 1e9 else f"{self.total / 1e6:.0f} MB"
            return f"Downloading {self.model} ({size}, once)"
        return f"{self.stage.capitalize()} {self.model}"


OnProgress = Callable[[Progress], None]


class Model(Protocol):
    """Every method raises only ModelError, and none blocks the event loop."""

    @property
    def name(self) -> str: ...

    @property
    def progress(self) -> Progress | None:
        """The state of `prepare` while it runs, else None."""

    async def prepare(self, progress: OnProgress | None = None) -> None:
        """Download, convert and load. Safe to call again or concurrently; a call after a failure tries afresh."""

    async def warm(self, messages: Sequence[Message]) -> None:
        """Read the opening messages that later requests share, so that those requests need not."""

    async def complete(self, request: Request) -> Completion:
        """Make exactly one request. It waits for `prepare`, and then the deadline runs. Cancelling frees the model."""

    async def aclose(self) -> None: ...
