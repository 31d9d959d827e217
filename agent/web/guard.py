"""The outermost layer: which requests are let in, and what a page may load.

It is plain ASGI because HTTP middleware never sees a WebSocket.
"""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from urllib.parse import SplitResult, urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from agent.api.gate import bounded
from agent.api.problems import LARGEST_BODY, error_response, too_large
from agent.files.limits import LARGEST_EXPORT, LARGEST_UPLOAD
from agent.settings import is_loopback

LARGER_BODIES = {
    "/project/file": LARGEST_UPLOAD,
    "/api/cases/*/attachments": LARGEST_UPLOAD,
    "/api/cases/import": LARGEST_EXPORT,
}
"""The paths that may take more, each with its own limit in bytes."""
PROBES = ("/api/health", "/api/ready")
_CACHED = {"assets": "max-age=86400", "public": "no-cache"}


async def refuse(response: Response, scope: Scope, receive: Receive, send: Send) -> None:
    """A socket is closed instead."""
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": 1008})
    else:
        await response(scope, receive, send)


class Guard:
    """`script_hashes` names the only inline scripts that may run. `public_url` is where a proxy serves the app."""

    def __init__(self, app: ASGIApp, script_hashes: Sequence[str] = (), public_url: str | None = None) -> None:
        self._app, self._public = app, urlsplit(public_url or "")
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
        # A proxy checks each process by an address of its own choosing.
        refusal = None if self._public.netloc and scope["path"] in PROBES else _stranger(headers, self._public)
        if scope["type"] == "websocket":
            return await (refuse(refusal, scope, receive, send) if refusal else self._app(scope, receive, send))

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                # The browser's disk cache would keep a case's words after it was deleted.
                caching = _CACHED.get(scope["path"][1:].partition("/")[0], "no-store")
                for name, value in {**self._headers, "cache-control": caching}.items():
                    sent.setdefault(name, value)
                if self._public.scheme == "https":
                    # Chainlit marks a cookie Secure only if it also lets other sites send it.
                    message["headers"] = [(k, v + b"; Secure" if k == b"set-cookie" else v) for k, v in sent.raw]
            await send(message)

        if refusal:
            return await refusal(scope, receive, send_guarded)
        larger = (size for path, size in LARGER_BODIES.items() if fnmatchcase(scope["path"], path))
        largest = next(larger, LARGEST_BODY) if scope["method"] == "POST" else LARGEST_BODY
        fits = _declared_to_fit(headers, largest)
        if fits and largest > LARGEST_BODY:
            # These routes find out who is asking before they read, so a stranger's body is never held.
            return await self._app(scope, bounded(receive, largest), send_guarded)
        first = await _whole_body(receive, largest) if fits else None
        if first is None:
            return await error_response(413, "too_large", too_large(largest))(scope, receive, send_guarded)
        unread = [first]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, replay, send_guarded)


def _stranger(headers: Headers, public: SplitResult) -> JSONResponse | None:
    """A foreign Host is a site that has pointed its own name here. A foreign Origin is a site calling from a tab."""
    host = headers.get("host", "")
    try:
        name = urlsplit(f"//{host}").hostname or ""
    except ValueError:
        name = ""
    if public.netloc and host.lower() == public.netloc:
        origin = public.geturl()
    elif "@" not in host and is_loopback(name):
        origin = f"http://{host}"
    else:
        return error_response(403, "foreign_host", f"Use {public.geturl() or 'localhost or 127.0.0.1'} as the address.")
    if headers.get("origin", origin) != origin:
        return error_response(403, "foreign_origin", "Requests from other sites are refused.")
    return None


def _declared_to_fit(headers: Headers, largest: int) -> bool:
    declared = headers.get("content-length", "0")
    return declared.isdecimal() and len(declared) <= 18 and int(declared) <= largest


async def _whole_body(receive: Receive, largest: int) -> Message | None:
    """The body as one message, or None as soon as it is known to be too large."""
    body = bytearray()
    while (message := await receive())["type"] == "http.request":
        body += message.get("body", b"")
        if len(body) > largest:
            return None
        if not message.get("more_body"):
            return {"type": "http.request", "body": bytes(body)}
    return message
