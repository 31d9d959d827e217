"""Who a request is from, and the local user's way in: the launch link, the session that it starts, and the token."""

import secrets
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from chainlit.auth.cookie import get_token_from_cookies, set_auth_cookie
from chainlit.auth.jwt import create_jwt, decode_jwt
from chainlit.user import User
from fastapi import FastAPI
from jwt import InvalidTokenError
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from agent.service import LOCAL_USER
from agent.workspace.render import template


@dataclass(frozen=True)
class Visitor:
    name: str
    """The owner of their cases."""
    is_reviewer: bool = False
    cookie: str = field(default="", repr=False)
    """Empty for a bearer token."""


class Access(ABC):
    """A way of signing in."""

    async def identify(self, request: HTTPConnection) -> Visitor | None:
        """By a right bearer token or a browser's session. A wrong token is not saved by a session."""
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return await self.by_token(offered.strip())
        return await self.by_cookie(get_token_from_cookies(request.cookies) or "")

    @abstractmethod
    async def by_token(self, token: str) -> Visitor | None: ...

    @abstractmethod
    async def by_cookie(self, cookie: str) -> Visitor | None: ...

    @abstractmethod
    async def reviewers(self) -> list[str]:
        """Those who can read everyone's cases."""

    @abstractmethod
    def install(self, app: FastAPI) -> None:
        """Add the way to sign in."""

    @abstractmethod
    def turn_away(self, request: HTTPConnection) -> Response | None:
        """What a stranger gets in place of one of Chainlit's routes, or None if they need it to sign in."""


def signed_user(cookie: str) -> User | None:
    try:
        return decode_jwt(cookie)
    except InvalidTokenError:
        return None


@dataclass(frozen=True)
class LinkAccess(Access):
    token: str = field(repr=False)

    async def by_token(self, token: str) -> Visitor | None:
        right = secrets.compare_digest(token.encode(errors="replace"), self.token.encode())
        return Visitor(LOCAL_USER) if right else None

    async def by_cookie(self, cookie: str) -> Visitor | None:
        return Visitor(LOCAL_USER, cookie=cookie) if signed_user(cookie) else None

    async def reviewers(self) -> list[str]:
        return []

    def install(self, app: FastAPI) -> None:
        app.add_route("/launch", self._launch)

    def turn_away(self, request: HTTPConnection) -> Response:
        return HTMLResponse(template("locked.html").render(), 401)

    async def _launch(self, request: Request) -> Response:
        if not await self.by_token(request.query_params.get("token", "")):
            return self.turn_away(request)
        response = RedirectResponse("/", 303)
        set_auth_cookie(request, response, create_jwt(User(identifier=LOCAL_USER)))
        return response
