"""A GGUF model run on this machine by llama.cpp."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import replace

from agent.errors import ModelError
from agent.models.child import Child
from agent.models.http import Body, Endpoint, HttpModel, deadline, wire_messages
from agent.models.openai import Compatible
from agent.models.seam import Completion, Message, OnProgress, Progress, Request
from agent.models.weights import Weights


class _LlamaCpp(Compatible):
    def body(self, request: Request) -> Body:
        return super().body(request) | {"messages": wire_messages(request.messages), "cache_prompt": True}


class LocalModel:
    """Requests are served one at a time, in the order of their arrival."""

    def __init__(self, name: str, weights: Weights, context: int, timeout: float) -> None:
        self.name = name
        self.progress: Progress | None = None
        self._weights = weights
        self._context = context
        self._timeout = timeout
        self._watchers: list[OnProgress] = []
        self._starting: asyncio.Task[HttpModel] | None = None
        self._child: Child | None = None
        self._server: HttpModel | None = None
        self._queue = asyncio.Lock()
        self._requests = 0

    @property
    def waiting(self) -> int:
        """How many requests are behind the one being served."""
        return max(self._requests - 1, 0)

    async def prepare(self, progress: OnProgress | None = None) -> None:
        if progress is None:
            await self._ready()
            return
        self._watchers.append(progress)
        try:
            if self.progress is not None:
                progress(self.progress)
            await self._ready()
        finally:
            self._watchers.remove(progress)

    async def warm(self, messages: Sequence[Message]) -> None:
        # Chat templates expect the person to speak last.
        prompt = (*messages, Message("user", "")) if not messages or messages[-1].role != "user" else tuple(messages)
        try:
            await self.complete(Request("warm", prompt, None, max_tokens=1, temperature=0))
        except ModelError as error:
            if error.code != "cut_off":
                raise

    async def complete(self, request: Request) -> Completion:
        server = await self._ready()
        messages = tuple(_without_control_tokens(message) for message in request.messages)
        self._requests += 1
        try:
            async with deadline(self.name, self._timeout), self._queue:
                completion = await server.complete(replace(request, messages=messages))
        finally:
            self._requests -= 1
        prefill = "".join(message.content for message in messages[len(request.without_prefill) :])
        return replace(completion, text=completion.text.removeprefix(prefill))

    async def aclose(self) -> None:
        if self._starting is not None:
            self._starting.cancel()
            await asyncio.wait([self._starting])
        await self._stop()

    async def _ready(self) -> HttpModel:
        if self._starting is None or self._starting.done():
            if self._server is not None and self._child is not None and self._child.alive:
                return self._server
            self._starting = asyncio.create_task(self._start())
            # Nobody may be waiting when it fails, and asyncio would log the unread exception.
            self._starting.add_done_callback(lambda task: task.cancelled() or task.exception())
        # Waiting leaves the task running if this caller is cancelled: one person's Stop must not end the download.
        starting = self._starting
        await asyncio.wait([starting])
        if starting.cancelled():
            raise ModelError("provider_unavailable", f"{self.name} was shut down while it was starting. Retry.")
        return starting.result()

    async def _start(self) -> HttpModel:
        try:
            await self._stop()
            path = await self._weights.obtain(self._report)
            self._report(Progress("loading", self._weights.label))
            key = secrets.token_urlsafe(32)
            self._child = Child("serve", path=str(path), key=key, context=self._context)
            word, detail = await self._child.next_report()
            if word != "listening":
                raise ModelError(
                    "provider_unavailable",
                    f"{path} could not be loaded: {detail.rstrip('.')}. Check that it is a whole GGUF chat model and "
                    "that it fits in memory, or choose another with --model.",
                )
            endpoint = Endpoint(f"{detail}/v1", {"authorization": f"Bearer {key}"}, if_down="Retry to start it again.")
            self._server = HttpModel(self.name, _LlamaCpp("local"), endpoint, timeout=None)
            return self._server
        except BaseException as error:
            await self._stop()
            if isinstance(error, OSError):
                message = f"{self.name} could not be started: {error.strerror}. Free some memory, then retry."
                raise ModelError("provider_unavailable", message) from error
            raise
        finally:
            self.progress = None

    async def _stop(self) -> None:
        child, self._child, self._server = self._child, None, None
        if child is not None:
            await child.stop()

    def _report(self, progress: Progress) -> None:
        self.progress = progress
        for watcher in self._watchers:
            watcher(progress)


def _without_control_tokens(message: Message) -> Message:
    """llama.cpp reads `<|im_end|>` and its kin as the template's own, which would let text pose as another speaker."""
    return replace(message, content=message.content.replace("<|", "< |"))
