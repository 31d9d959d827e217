"""Puts the chat, the workspace, the API and the review pages on one port."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import chainlit.server
from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp

from agent.api import create_api
from agent.api.gate import NO_TELEMETRY
from agent.api.problems import error_response
from agent.memory import keep_giving_back
from agent.review import create_review
from agent.settings import Settings
from agent.web.access import LinkAccess
from agent.web.chat import Chat
from agent.web.door import Door, authenticate, visitor
from agent.web.guard import Guard
from agent.web.model_choice import ModelChoice
from agent.web.panel import create_panel
from agent.web.rates import Rate
from agent.web.shell import adapt_shell
from agent.web.team import TeamAccess
from agent.web.turns import Turns

# Chainlit's API pages load from a CDN.
_CLOSED = ("/docs", "/redoc", "/openapi.json", "/mcp")
# The page uses none of these. The first is the socket over plain HTTP, where the door could not tell whose it is.
_UNUSED = (
    "/ws/{rest:path}",
    "/auth/jwt",
    "/auth/header",
    "/project/action",
    "/project/element",
    "/project/file/{file_id}",
    "/project/thread/share",
)


def create_app(settings: Settings, turns: Turns, models: ModelChoice) -> ASGIApp:
    """Chainlit's state is global, so a process can call this once."""
    service = turns.service
    access = TeamAccess(service.store) if settings.is_team else LinkAccess(settings.local_token())
    door = Door(access, Rate(settings.resolved_rate_limit))
    chat = Chat(turns, door)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        models.prepare()
        chores = [asyncio.create_task(chore) for chore in (chat.follow_the_store(), keep_giving_back())]
        yield
        for chore in chores:
            chore.cancel()
        await models.aclose()
        await service.aclose()

    app = FastAPI(lifespan=lifespan, openapi_url=None, telemetry=NO_TELEMETRY)
    access.install(app)
    for path in _CLOSED + _UNUSED:
        app.add_route(path, _closed, ["GET", "POST", "PUT", "DELETE"])
    for path in ("/api", "/review"):
        app.add_route(path, _to_folder)
    app.mount("/api", create_api(service, authenticate))
    app.mount("/review", create_review(service, authenticate, lambda _: visitor().is_reviewer))
    app.mount("/workspace", create_panel(turns, models, access))
    app.add_route("/project/file", chat.uploads.receive, ["POST"])
    chat.register()
    # Its CORS layer has no origin to allow, and over loopback compressing its bundle takes longer than sending it.
    chainlit.server.app.user_middleware.clear()
    # Under any other path, a reload would open a new chat.
    app.mount("/", door.gate(chainlit.server.app))
    return Guard(door.around(app), adapt_shell(settings.is_team), settings.public_url)


async def _closed(_: Request) -> Response:
    return error_response(404, "not_found", "There is nothing at this address.")


async def _to_folder(request: Request) -> Response:
    """The chat answers every path that no mount claims, so the router never adds the slash itself."""
    return RedirectResponse(f"{request.url.path}/?{request.url.query}".removesuffix("?"))
