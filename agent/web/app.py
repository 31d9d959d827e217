"""Puts the chat, the workspace, the API and the review pages on one port."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import chainlit.server
from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp

from agent.api import create_api
from agent.review import create_review
from agent.service import LOCAL_USER
from agent.settings import Settings
from agent.web.access import Access
from agent.web.chat import Chat
from agent.web.guard import NO_TELEMETRY, Guard, error_response
from agent.web.model_choice import ModelChoice
from agent.web.panel import create_panel
from agent.web.shell import adapt_shell
from agent.web.turns import Turns

# Chainlit's API pages load from a CDN, and its upload route reads a file before it checks that uploads are off.
_CLOSED = ("/docs", "/redoc", "/openapi.json", "/project/file", "/mcp")


def create_app(settings: Settings, turns: Turns, models: ModelChoice) -> ASGIApp:
    """Chainlit's state is global, so a process can call this once."""
    service, access = turns.service, Access(settings.local_token())

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        models.prepare()
        yield
        await models.aclose()
        await service.aclose()

    app = FastAPI(lifespan=lifespan, openapi_url=None, telemetry=NO_TELEMETRY)
    app.add_route("/launch", access.launch)
    for path in _CLOSED:
        app.add_route(path, _closed, ["GET", "POST", "DELETE"])
    for path in ("/api", "/review"):
        app.add_route(path, _to_folder)
    app.mount("/api", create_api(service, access.authenticate))
    app.mount("/review", create_review(service, access.authenticate))
    app.mount("/workspace", create_panel(turns, models, access.authenticate))
    Chat(turns, LOCAL_USER).register()
    # Its CORS layer has no origin to allow, and over loopback compressing its bundle takes longer than sending it.
    chainlit.server.app.user_middleware.clear()
    # Under any other path, a reload would open a new chat.
    app.mount("/", access.gate(chainlit.server.app))
    return Guard(app, adapt_shell())


async def _closed(_: Request) -> Response:
    return error_response(404, "not_found", "There is nothing at this address.")


async def _to_folder(request: Request) -> Response:
    """The chat answers every path that no mount claims, so the router never adds the slash itself."""
    return RedirectResponse(request.url.replace(path=f"{request.url.path}/"))
