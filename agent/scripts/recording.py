"""Keeps a run's model calls in a file, and plays them back. Anything that differs from the recording fails."""

import hashlib
import json
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from agent.errors import BadInput, ConfidenceError, ModelError, ModelErrorCode
from agent.models import Completion, Message, Model, OnProgress, Progress, Request, ScriptedModel
from agent.scripts.loading import Loaded
from agent.settings import Mode
from engine.steps import Step
from engine.vocabulary import Frozen


class StaleRecording(ConfidenceError):
    code = "stale_recording"

    def __init__(self, reason: str) -> None:
        super().__init__(f"The recording is stale: {reason}. Record it again with --record.")


class Failure(Frozen):
    code: ModelErrorCode
    message: str
    recoverable: bool


class Call(Frozen):
    purpose: str
    request: str
    """A digest of everything that was sent."""
    reply: Completion | Failure


class RecordedTurn(BaseModel):
    step: Step
    calls: list[Call] = []


class RecordedRun(BaseModel):
    script: str
    """Its path from the recording's folder."""
    run: int
    turns: list[RecordedTurn] = []


class Recording(BaseModel):
    version: Literal[1]
    model: str
    mode: Mode
    runs: list[RecordedRun] = []


@dataclass
class Tape:
    """A recording, and the folder that its scripts' paths start from."""

    recording: Recording
    folder: Path

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls(Recording.model_validate_json(path.read_bytes()), path.parent)
        except OSError as error:
            raise BadInput(f"The recording {path} cannot be read: {error.strerror}.") from None
        except ValidationError:
            raise BadInput(f"{path} is not a recording, or is damaged. Give --record a new file's name.") from None

    def add(self, loaded: Loaded, run: int) -> RecordedRun:
        self.recording.runs.append(RecordedRun(script=self._name(loaded), run=run))
        return self.recording.runs[-1]

    def find(self, loaded: Loaded, run: int) -> RecordedRun:
        """By path, or by file name where that is unique, so that a recording can be moved."""
        name = self._name(loaded)
        runs = [recorded for recorded in self.recording.runs if recorded.run == run]
        namesakes = [recorded for recorded in runs if Path(recorded.script).name == Path(name).name]
        found = [recorded for recorded in namesakes if recorded.script == name] or namesakes
        if len(found) != 1:
            raise StaleRecording(f"it has no run {run} of this script" if run > 1 else "it does not have this script")
        return found[0]

    def _name(self, loaded: Loaded) -> str:
        return Path(os.path.relpath(loaded.name, self.folder)).as_posix()


class RecordingModel:
    """Passes each call on to a real model, and notes what came back."""

    def __init__(self, model: Model, turn: RecordedTurn) -> None:
        self.name, self._model, self._turn = model.name, model, turn

    @property
    def progress(self) -> Progress | None:
        return self._model.progress

    async def prepare(self, progress: OnProgress | None = None) -> None:
        await self._model.prepare(progress)

    async def warm(self, messages: Sequence[Message]) -> None:
        await self._model.warm(messages)

    async def complete(self, request: Request) -> Completion:
        try:
            completion = await self._model.complete(request)
        except ModelError as error:
            self._note(request, Failure(code=error.code, message=error.message, recoverable=error.recoverable))
            raise
        self._note(request, completion)
        return completion

    async def aclose(self) -> None:
        await self._model.aclose()

    def _note(self, request: Request, reply: Completion | Failure) -> None:
        self._turn.calls.append(Call(purpose=request.purpose, request=_digest(request), reply=reply))


class ReplayedModel(ScriptedModel):
    """Gives one turn's recorded replies, each only to the very request that it answered."""

    def __init__(self, name: str, recorded: RecordedRun, turn: int, step: Step) -> None:
        super().__init__(())
        if turn >= len(recorded.turns):
            raise StaleRecording(f"it ends before turn {turn}")
        if recorded.turns[turn].step != step:
            raise StaleRecording(f"turn {turn} is not the one that was recorded")
        self.name, self._calls = name, list(recorded.turns[turn].calls)

    async def complete(self, request: Request) -> Completion:
        if not self._calls:
            raise StaleRecording(f"this turn now makes a call ({request.purpose}) that was not recorded")
        call = self._calls.pop(0)
        if call.request != _digest(request):
            raise StaleRecording(f"the prompt for '{request.purpose}' has changed")
        if isinstance(call.reply, Failure):
            raise ModelError(call.reply.code, call.reply.message, recoverable=call.reply.recoverable)
        return call.reply

    def check_spent(self) -> None:
        if self._calls:
            raise StaleRecording(f"this turn no longer makes its recorded call ({self._calls[0].purpose})")


def _digest(request: Request) -> str:
    return hashlib.sha256(json.dumps(asdict(request), sort_keys=True).encode()).hexdigest()[:32]
