"""The outermost layer: which requests are let in, and what a page may load.

It is plain ASGI because HTTP middleware never sees a WebSocket.
"""

import ipaddress
from collections.abc import Sequence
from urllib.parse import urlsplit

from fastapi.telemetry import TelemetryConfig
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

LARGEST_BODY = 1024 * 1024
NO_TELEMETRY: TelemetryConfig = {"tracing": False, "metrics": False, "logs": False, "auto_configure": False}
_CACHED = {"assets": "max-age=86400", "public": "no-cache"}


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def error_response(status: int, code: str, message: str) -> JSONResponse:
    return JSONResponse({"error": {"code": code, "message": message}}, status)


class Guard:
    """`script_hashes` names the only inline scripts that may run."""

    def __init__(self, app: ASGIApp, script_hashes: Sequence[str] = ()) -> None:
        self._app = app
        scripts = " ".join(["'self'", *(f"'sha256-{digest}'" for digest in script_hashes)])
        self._headers = {
            "content-security-policy": f"default-src 'self'; script-src {scripts}; style-src 'self' 'unsafe-inline'; "
            "img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
            "x-content-type-options": "nosniff",
            "referrer-policy": "same-origin",
            "cross-origin-opener-policy": "same-origin",
            "cross-origin-resource-policy": "same-origin",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        refusal = _stranger(headers)
        if scope["type"] == "websocket":
            return await (
                send({"type": "websocket.close", "code": 1008}) if refusal else self._app(scope, receive, send)
            )

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                # The browser's disk cache would keep a case's words after it was deleted.
                caching = _CACHED.get(scope["path"][1:].partition("/")[0], "no-store")
                for name, value in {**self._headers, "cache-control": caching}.items():
                    sent.setdefault(name, value)
            await send(message)

        if refusal:
            return await refusal(scope, receive, send_guarded)
        first = await _whole_body(headers, receive)
        if first is None:
            limit = f"A request may hold at most {LARGEST_BODY:,} bytes."
            return await error_response(413, "too_large", limit)(scope, receive, send_guarded)
        unread = [first]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send_guarded)


def _stranger(headers: Headers) -> JSONResponse | None:
    """A foreign Host is a site that has pointed its own name here. A foreign Origin is a site calling from a tab."""
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    if "@" in host or not is_loopback(name):
        return error_response(403, "foreign_host", "Use localhost or 127.0.0.1 as the address.")
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return error_response(403, "foreign_origin", "Requests from other sites are refused.")
    return None


async def _whole_body(headers: Headers, receive: Receive) -> Message | None:
    """The body as one message, or None as soon as it is known to be too large."""
    declared = headers.get("content-length", "0")
    if not declared.isdecimal() or len(declared) > 18 or int(declared) > LARGEST_BODY:
        return None
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > LARGEST_BODY:
            return None
        if not message.get("more_body"):
            return {"type": "http.request", "body": bytes(body)}
    return message
