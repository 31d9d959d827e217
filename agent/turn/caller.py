"""Makes a turn's calls to the generative model, and counts them where they happen."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from agent.errors import ModelError
from agent.models import Model, Request
from agent.settings import Mode
from agent.turn import prompts
from engine.turn_record import Calls, Diagnostics, TurnError

T = TypeVar("T")


@dataclass
class Caller:
    """A failure is kept for the record rather than raised, since the turn goes on without the model."""

    model: Model | None
    mode: Mode
    calls: Calls = field(default_factory=Calls)
    error: TurnError | None = None
    diagnostics: Diagnostics = field(default_factory=Diagnostics)

    called: bool = False

    def __post_init__(self) -> None:
        self._note(model=self.model.name if self.model else "none", mode=self.mode)

    def works_in(self, mode: Mode) -> bool:
        return self.model is not None and self.mode == mode and self.error is None

    async def call(self, stage: str, request: Request, parse: Callable[[str], T]) -> T | None:
        assert self.model
        self.called = True
        self._note(prompt_version=prompts.version(request.purpose), temperature=request.temperature)
        try:
            await self.model.prepare()
            self.calls = self.calls.model_copy(update={"model": self.calls.model + 1})
            completion = await self.model.complete(request)
            self.calls = Calls(
                model=self.calls.model,
                prompt_tokens=self.calls.prompt_tokens + completion.prompt_tokens,
                output_tokens=self.calls.output_tokens + completion.output_tokens,
            )
            reply = parse(completion.text)
        except ModelError as error:
            self._note(validation="invalid")
            self.error = TurnError(
                code=error.code,
                stage=stage,
                message=error.message,
                recoverable=error.recoverable,
                provider_available=error.provider_available,
                field=error.field,
            )
            return None
        self._note(validation="valid")
        return reply

    def timed(self, node: str, seconds: float) -> None:
        self._note(node_ms=self.diagnostics.node_ms | {node: round(seconds * 1000, 1)})

    def _note(self, **changes: object) -> None:
        self.diagnostics = self.diagnostics.model_copy(update=changes)
