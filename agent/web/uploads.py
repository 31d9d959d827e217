"""The chat's upload button. Chainlit's own route would keep each file on disk, so this one reads it and lets it go."""

import uuid
from asyncio import to_thread
from collections.abc import Iterable
from weakref import WeakKeyDictionary

from chainlit.session import WebsocketSession
from starlette.datastructures import UploadFile
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from agent.errors import BadInput
from agent.files.attachments import attachment
from agent.web.door import authenticate
from engine.steps import Attach

MOST_WAITING = 10
"""Files that one tab has uploaded and not yet sent. The page does not say when one is taken off the message."""


class Uploads:
    def __init__(self) -> None:
        self._waiting: WeakKeyDictionary[WebsocketSession, dict[str, Attach]] = WeakKeyDictionary()

    async def receive(self, request: Request) -> Response:
        """The page shows an error's `detail`."""
        session = WebsocketSession.get_by_id(request.query_params.get("session_id", ""))
        if not (session and session.user and session.user.identifier == authenticate(request)):
            return JSONResponse({"detail": "This page has lost its connection. Reload it."}, 404)
        try:
            async with request.form(max_files=1) as form:
                if not isinstance(file := form.get("file"), UploadFile):
                    raise BadInput("No file was sent.")
                step = await to_thread(attachment, file.filename or "", await file.read())
        except BadInput as error:
            return JSONResponse({"detail": error.message}, 400)
        key, waiting = str(uuid.uuid4()), self._waiting.setdefault(session, {})
        waiting[key] = step
        for old in list(waiting)[:-MOST_WAITING]:
            del waiting[old]
        return JSONResponse({"id": key})

    def claim(self, session: WebsocketSession, keys: Iterable[str]) -> list[Attach]:
        waiting = self._waiting.get(session, {})
        try:
            return [waiting.pop(key) for key in keys]
        except KeyError:
            raise BadInput("A file did not arrive, so nothing was sent. Attach it again.") from None
