"""Starts and stops the server."""

import errno
import gc
import socket
import threading
import webbrowser
from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager, suppress
from urllib.parse import urlencode

import uvicorn
from filelock import FileLock

from agent.accounts import People
from agent.api.problems import LARGEST_BODY
from agent.errors import BadSetting
from agent.service import Conversations
from agent.settings import Settings, is_loopback
from agent.web.confinement import confine_chainlit
from agent.web.logs import keep_words_out_of_logs
from agent.web.model_choice import ModelChoice
from agent.web.turns import Turns


def serve(settings: Settings, host: str, port: int, open_browser: bool) -> None:
    """Serve the chat, the review pages and the API until interrupted. Port 0 takes any free one. Raises BadSetting."""
    _check_exposure(settings, host)
    with _listen(host, port) as listener, suppress(KeyboardInterrupt):
        service = Conversations.open(settings)
        if settings.is_team and not People(service.store).everyone():
            raise BadSetting("Nobody could sign in. Add someone first: confidence people add NAME")
        turns = Turns(service)
        # Processes that share a data folder would otherwise read each other's half-written files.
        with _starting(settings):
            confine_chainlit(settings, service.store)
            # Chainlit reads its settings as it is imported, so this cannot come earlier.
            from agent.web.app import create_app

            app = create_app(settings, turns, ModelChoice(service, settings))
        keep_words_out_of_logs()
        # What has been imported stays, and a full collection would hold every turn up while it walked through it.
        gc.freeze()
        address = f"[{host}]" if ":" in host else host
        link = f"http://{address}:{listener.getsockname()[1]}"
        if not settings.is_team:
            link += f"/launch?{urlencode({'token': settings.local_token()})}"

        def announce() -> None:
            use = f"Point {settings.public_url} at this address" if settings.public_url else "Open this link"
            print(f"Confidence Engine is ready. {use}, and press Ctrl-C here to stop:\n\n  {link}\n", flush=True)
            if open_browser and not settings.public_url:
                threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()

        # An access log would hold the launch link's token.
        config = uvicorn.Config(
            app,
            log_config=None,
            log_level="warning",
            access_log=False,
            # Believed only from loopback, or from the addresses in FORWARDED_ALLOW_IPS.
            proxy_headers=settings.public_url is not None,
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


def _check_exposure(settings: Settings, host: str) -> None:
    exposed = "--public-url" if is_loopback(host) else f"--host {host}"
    if not settings.is_team and (settings.public_url or not is_loopback(host)):
        raise BadSetting(
            f"{exposed} would open your cases to the network, without sign-in. "
            "Use 127.0.0.1 and an SSH tunnel, or serve a team with --sign-in password."
        )
    if not (is_loopback(host) or settings.public_url):
        raise BadSetting(f"{exposed} needs a proxy that encrypts. Give its https address as --public-url.")


def _starting(settings: Settings) -> AbstractContextManager[object]:
    file = settings.ensure_home() / "starting.lock"
    try:
        return FileLock(file, mode=0o600).acquire()
    except OSError as error:
        raise BadSetting(f"{file} cannot be written: {error.strerror}. Check CONFIDENCE_HOME (--home).") from error


def _listen(host: str, port: int) -> socket.socket:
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
