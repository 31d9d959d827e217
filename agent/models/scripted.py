"""A model that says what it is told to, for tests of logic and faults."""

from collections.abc import Awaitable, Callable, Iterable, Sequence

from agent.errors import ModelError
from agent.models.seam import Completion, Message, OnProgress, Progress, Request

Reply = str | Exception


class ScriptedModel:
    """Replies come from a list, in order, or from a function of the request, which may be async."""

    name = "scripted"
    progress: Progress | None = None

    def __init__(self, replies: Iterable[Reply] | Callable[[Request], Reply | Awaitable[Reply]]) -> None:
        self.requests: list[Request] = []
        self._replies = replies if callable(replies) else iter(replies)

    async def prepare(self, progress: OnProgress | None = None) -> None:
        pass

    async def warm(self, messages: Sequence[Message]) -> None:
        pass

    async def complete(self, request: Request) -> Completion:
        self.requests.append(request)
        spent = ModelError("provider_error", "The scripted model has no reply left. Add one to its list.")
        reply = self._replies(request) if callable(self._replies) else next(self._replies, spent)
        if isinstance(reply, Awaitable):
            reply = await reply
        if isinstance(reply, Exception):
            raise reply
        return Completion(reply, sum(len(message.content.split()) for message in request.messages), len(reply.split()))

    async def aclose(self) -> None:
        pass
