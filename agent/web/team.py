"""A team's way in: Chainlit's sign-in page, with sessions and tokens that the database can end."""

import asyncio
from asyncio import to_thread

from chainlit.auth.cookie import get_token_from_cookies
from chainlit.config import config
from chainlit.user import User
from fastapi import FastAPI, HTTPException
from starlette.requests import HTTPConnection, Request
from starlette.responses import JSONResponse, RedirectResponse, Response

from agent.accounts import SESSION_LIFE, Credentials, People, Person
from agent.accounts.people import canonical
from agent.errors import StoreError, TooFast
from agent.store import Store
from agent.web.access import Access, Visitor, signed_user
from agent.web.door import client_address
from agent.web.rates import Rate

ATTEMPTS_ON_A_NAME, NAME_SECONDS = 10, 600
ATTEMPTS_FROM_AN_ADDRESS = 120
_FOR_SIGNING_IN = ("/login", "/logout", "/auth/config", "/project/translations")


class TeamAccess(Access):
    def __init__(self, store: Store) -> None:
        self._people, self._credentials = People(store), Credentials(store)
        self._by_name, self._by_address = Rate(ATTEMPTS_ON_A_NAME, NAME_SECONDS), Rate(ATTEMPTS_FROM_AN_ADDRESS)
        # Each check takes 64 MiB and one of the threads that turns need.
        self._checking = asyncio.Semaphore(2)

    async def by_token(self, token: str) -> Visitor | None:
        return _visitor(await to_thread(self._credentials.holder, "token", token))

    async def by_cookie(self, cookie: str) -> Visitor | None:
        if not (user := signed_user(cookie)):
            return None
        person = await to_thread(self._credentials.holder, "session", _session(user))
        return _visitor(person, cookie) if person and person.name == user.identifier else None

    async def reviewers(self) -> list[str]:
        return await to_thread(self._people.reviewers)

    def install(self, app: FastAPI) -> None:
        config.project.user_session_timeout = int(SESSION_LIFE.total_seconds())
        # Chainlit's decorators would swallow the errors that give these their status.
        config.code.password_auth_callback = self._sign_in
        config.code.on_logout = self._sign_out

    def turn_away(self, request: HTTPConnection) -> Response | None:
        if request.scope["path"] in _FOR_SIGNING_IN:
            return None
        if "text/html" in request.headers.get("accept", ""):
            return RedirectResponse("/login", 303)
        return JSONResponse({"detail": "Sign in first."}, 401)

    async def _sign_in(self, name: str, password: str) -> User:
        name = canonical(name)
        try:
            self._by_address.spend(client_address())
            self._by_name.spend(name)
            async with self._checking:
                session = await to_thread(self._credentials.sign_in, name, password)
        except TooFast as error:
            raise HTTPException(429, error.message, {"Retry-After": str(error.seconds)}) from None
        except StoreError:
            raise HTTPException(503) from None
        if session is None:
            raise HTTPException(401, "That name and password do not match.")
        self._by_name.forgive(name)
        return User(identifier=name, metadata={"session": session})

    async def _sign_out(self, request: Request, response: Response) -> dict[str, bool]:
        if user := signed_user(get_token_from_cookies(request.cookies) or ""):
            await to_thread(self._credentials.sign_out, _session(user))
        return {"success": True}


def _session(user: User) -> str:
    return str(user.metadata.get("session"))


def _visitor(person: Person | None, cookie: str = "") -> Visitor | None:
    return Visitor(person.name, person.role == "reviewer", cookie) if person else None
