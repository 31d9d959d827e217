"""Finds out once who each request is from, counts it against them, and tells the layers within."""

from contextvars import ContextVar

from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from agent.api.problems import error_response
from agent.errors import SignedOut, StoreError, TooFast
from agent.web.access import Access, Visitor
from agent.web.guard import PROBES, refuse
from agent.web.rates import Rate

# Chainlit does not tell its data layer who is asking. A socket's handlers inherit these from its opening request.
_visitor: ContextVar[Visitor | None] = ContextVar("visitor", default=None)
_address: ContextVar[str] = ContextVar("address")
_ASSETS = ("/public/", "/assets/", "/avatars/", "/review/static/")


def visitor() -> Visitor:
    """Who the request or the socket's message in hand is from."""
    if found := _visitor.get():
        return found
    raise SignedOut


def authenticate(_: HTTPConnection) -> str | None:
    found = _visitor.get()
    return found.name if found else None


def client_address() -> str:
    return _address.get()


class Door:
    def __init__(self, access: Access, rate: Rate) -> None:
        self._access, self._rate = access, rate

    def around(self, app: ASGIApp) -> ASGIApp:
        async def identified(scope: Scope, receive: Receive, send: Send) -> None:
            if scope["type"] == "lifespan":
                return await app(scope, receive, send)
            request, found = HTTPConnection(scope), None
            address = request.client.host if request.client else ""
            try:
                if not (_is_asset(scope) or scope["path"] in PROBES):
                    found = await self._access.identify(request)
                    self._rate.spend(found.name if found else f"from {address}")
            except TooFast as error:
                response = error_response(429, error.code, error.message, headers={"retry-after": str(error.seconds)})
                return await refuse(response, scope, receive, send)
            except StoreError as error:
                # A stranger may be asking, and the error's own message can name the database's address.
                response = error_response(503, error.code, "The database is not available. Try again in a moment.")
                return await refuse(response, scope, receive, send)
            _visitor.set(found)
            _address.set(address)
            return await app(scope, receive, send)

        return identified

    def gate(self, chainlit: ASGIApp) -> ASGIApp:
        """Several of Chainlit's routes check nobody, and the rest trust any signed cookie, even an ended session's."""

        async def gated(scope: Scope, receive: Receive, send: Send) -> None:
            found = _visitor.get()
            let_in = _is_asset(scope) or (found and found.cookie)
            if response := None if let_in else self._access.turn_away(HTTPConnection(scope)):
                return await refuse(response, scope, receive, send)
            return await chainlit(scope, receive, send)

        return gated

    async def admit(self) -> None:
        """For a message on an open socket. Raises SignedOut or TooFast."""
        self._rate.spend(visitor().name)
        if not await self.still_signed_in(visitor()):
            raise SignedOut

    async def still_signed_in(self, who: Visitor) -> bool:
        return await self._access.by_cookie(who.cookie) is not None


def _is_asset(scope: Scope) -> bool:
    return scope["path"] in ("/favicon", "/logo") or bool(scope["path"].startswith(_ASSETS))
