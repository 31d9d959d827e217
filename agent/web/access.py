"""Who a request is from: the launch link, the session that it starts, and the bearer token."""

import secrets
from dataclasses import dataclass, field

from chainlit.auth.cookie import get_token_from_cookies, set_auth_cookie
from chainlit.auth.jwt import create_jwt, decode_jwt
from chainlit.user import User
from jwt import InvalidTokenError
from starlette.requests import HTTPConnection, Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from agent.service import LOCAL_USER
from agent.workspace.render import template


@dataclass(frozen=True)
class Access:
    token: str = field(repr=False)

    def authenticate(self, request: HTTPConnection) -> str | None:
        """The owner, for a right bearer token or a browser's session. A wrong token is not saved by a session."""
        scheme, _, offered = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return LOCAL_USER if self._is_token(offered.strip()) else None
        try:
            return decode_jwt(get_token_from_cookies(request.cookies) or "").identifier
        except InvalidTokenError:
            return None

    async def launch(self, request: Request) -> Response:
        if not self._is_token(request.query_params.get("token", "")):
            return _locked()
        response = RedirectResponse("/", 303)
        set_auth_cookie(request, response, create_jwt(User(identifier=LOCAL_USER)))
        return response

    def gate(self, app: ASGIApp) -> ASGIApp:
        """Several of Chainlit's routes check nobody, so a stranger reaches none of them."""

        async def gated(scope: Scope, receive: Receive, send: Send) -> None:
            is_asset = scope["path"] == "/favicon" or scope["path"].startswith("/public/")
            if is_asset or self.authenticate(HTTPConnection(scope)):
                await app(scope, receive, send)
            elif scope["type"] == "websocket":
                await send({"type": "websocket.close", "code": 1008})
            else:
                await _locked()(scope, receive, send)

        return gated

    def _is_token(self, offered: str) -> bool:
        return secrets.compare_digest(offered.encode(errors="replace"), self.token.encode())


def _locked() -> Response:
    return HTMLResponse(template("locked.html").render(), 401)
