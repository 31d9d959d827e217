"""Starts and stops the server."""

import errno
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import suppress
from urllib.parse import urlencode

import uvicorn

from agent.errors import BadSetting
from agent.service import Conversations
from agent.settings import Settings
from agent.web.confinement import confine_chainlit
from agent.web.guard import LARGEST_BODY, is_loopback
from agent.web.model_choice import ModelChoice
from agent.web.turns import Turns


def serve(settings: Settings, host: str, port: int, open_browser: bool) -> None:
    """Serve the chat, the review pages and the API until interrupted. Port 0 takes any free one. Raises BadSetting."""
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        service = Conversations.open(settings)
        confine_chainlit(settings)
        # Chainlit reads its settings as it is imported, so this cannot come earlier.
        from agent.web.app import create_app

        turns = Turns(service)
        address = f"[{host}]" if ":" in host else host
        link = f"http://{address}:{listener.getsockname()[1]}/launch?{urlencode({'token': settings.local_token()})}"

        def announce() -> None:
            print(
                f"Confidence Engine is ready. Open this link, and press Ctrl-C here to stop:\n\n  {link}\n", flush=True
            )
            if open_browser:
                threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

        # An access log would hold the launch link's token.
        config = uvicorn.Config(
            create_app(settings, turns, ModelChoice(service, settings)),
            log_level="warning",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            ws_max_size=LARGEST_BODY,
            timeout_graceful_shutdown=3,
        )
        _Server(config, announce, turns.aclose).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, ready: Callable[[], None], ending: Callable[[], Awaitable[None]]):
        super().__init__(config)
        self._ready, self._ending = ready, ending

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        if self.started:
            self._ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Turns are stopped first, since uvicorn would wait for the requests that wait for them."""
        await self._ending()
        await super().shutdown(sockets)


def _listen(host: str, port: int) -> socket.socket:
    if not is_loopback(host):
        raise BadSetting(
            f"--host {host} would open your cases to the network, without encryption. "
            "Use 127.0.0.1, and reach it from elsewhere through an SSH tunnel."
        )
    if not 0 <= port <= 65535:
        raise BadSetting(f"--port {port} is not a port. Choose one from 1024 to 65535.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            raise BadSetting(
                f"Port {port} is already in use. Stop the program that has it, or choose another with --port."
            ) from None
        raise BadSetting(f"Cannot listen on port {port}: {error.strerror}. Check --host and --port.") from None
    # asyncio leaves Nagle's algorithm on for a socket made this way, which holds each response back by 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
