"""What a request must pass before its body is read."""

from collections.abc import Callable, Coroutine
from typing import Annotated, Any

from fastapi import Depends, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from fastapi.telemetry import TelemetryConfig
from starlette.exceptions import HTTPException
from starlette.types import Message, Receive

from agent.api.problems import LARGEST_BODY, Unauthorised, too_large
from agent.errors import ConfidenceError, unexpected
from agent.service import Conversations

Authenticate = Callable[[Request], str | None]
NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
"""For every application here: FastAPI's telemetry would report validation errors with their input."""


class GatedRoute(APIRoute):
    """A dependency would be too late: FastAPI reads and parses the body first."""

    largest = LARGEST_BODY

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        handle = super().get_route_handler()

        async def gated(request: Request) -> Response:
            request.state.owner = request.app.state.authenticate(request)
            if request.state.owner is None:
                raise Unauthorised("Send 'Authorization: Bearer TOKEN', or sign in to the page.")
            try:
                response = await handle(Request(request.scope, bounded(request.receive, self.largest)))
            except (ConfidenceError, HTTPException, RequestValidationError):
                raise
            except Exception as error:
                # Left to the server, its message would be logged, and that may quote the person.
                raise unexpected(error, self.name, "Something unexpected went wrong.") from None
            response.headers["Cache-Control"] = "no-store"
            return response

        return gated


def bounded(receive: Receive, largest: int) -> Receive:
    """Starlette's own limit replies in plain text, past the handler that gives errors their shape."""
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        if size > largest:
            raise HTTPException(413, too_large(largest))
        return message

    return counting


# The bearer dependency only declares the scheme in the OpenAPI document.
async def _owner(request: Request, _: Annotated[object, Depends(HTTPBearer(auto_error=False))]) -> str:
    owner: str = request.state.owner
    return owner


async def _service(request: Request) -> Conversations:
    service: Conversations = request.app.state.service
    return service


Owner = Annotated[str, Depends(_owner)]
Service = Annotated[Conversations, Depends(_service)]
