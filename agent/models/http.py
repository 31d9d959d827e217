"""One request to a model's server, with every way that it can fail turned into a ModelError."""

import asyncio
import json
import ssl
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Literal, Protocol

import httpx
from pydantic import JsonValue, ValidationError

from agent.errors import ModelError
from agent.models.seam import Completion, Message, OnProgress, Progress, Request
from agent.settings import is_loopback

Body = dict[str, JsonValue]

# Hosted models count hidden reasoning against the output limit, so a limit sized for the reply would cut it off.
REASONING_ALLOWANCE = 4096

_CONNECT_SECONDS = 10
_LARGEST_REPLY = 4_000_000


@dataclass(frozen=True)
class Reply:
    completion: Completion
    ending: Literal["finished", "cut_off", "refused"]


class Dialect(Protocol):
    """How one provider's API is spoken."""

    path: str

    def body(self, request: Request) -> Body: ...

    def read(self, content: bytes) -> Reply:
        """Raises ValidationError for anything that is not this API's reply."""


@dataclass(frozen=True)
class Endpoint:
    """A server, and what to tell a person when it is down, lacks the model or refuses the key."""

    url: str = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)
    if_down: str = "Check the connection and CONFIDENCE_MODEL_URL, then retry."
    if_missing: str = "Check the name in CONFIDENCE_MODEL and the address in CONFIDENCE_MODEL_URL."
    if_unauthorised: str = "Check the credentials in CONFIDENCE_MODEL_URL."

    def __str__(self) -> str:
        return str(httpx.URL(self.url).copy_with(userinfo=b""))


class HttpModel:
    progress: Progress | None = None

    def __init__(self, name: str, dialect: Dialect, endpoint: Endpoint, timeout: float | None) -> None:
        self.name = name
        self.endpoint = endpoint
        self.dialect = dialect
        self._timeout = timeout

    async def prepare(self, progress: OnProgress | None = None) -> None:
        pass

    async def warm(self, messages: Sequence[Message]) -> None:
        pass

    async def complete(self, request: Request) -> Completion:
        async with deadline(self.name, self._timeout):
            status, content = await self._post(self.dialect.body(request))
        if status != httpx.codes.OK:
            raise self._failure(status, content)
        try:
            reply = self.dialect.read(content)
        except ValidationError:
            message = f"{self.endpoint} did not answer in the form expected for {self.name}. {self.endpoint.if_missing}"
            raise ModelError("malformed_reply", message) from None
        # Hosted models are sent no stop sequences, since some reject them.
        text = reply.completion.text
        end = min((text.index(stop) for stop in request.stop if stop in text), default=None)
        if reply.ending == "cut_off" and end is None:
            raise ModelError("cut_off", f"{self.name} was cut off before it finished its reply. Retry.")
        if reply.ending == "refused":
            raise ModelError("refused", f"{self.name} declined to answer. Retry, or choose another model.")
        return replace(reply.completion, text=text[:end])

    async def aclose(self) -> None:
        pass

    async def _post(self, body: Body) -> tuple[int, bytes]:
        url = self.endpoint.url + self.dialect.path
        headers = {"content-type": "application/json", **self.endpoint.headers}
        # JSON cannot carry half of a surrogate pair, which pasted text sometimes holds.
        payload = json.dumps(body, ensure_ascii=False).encode(errors="replace")
        content = bytearray()
        try:
            # A new connection each time: with no retry, a kept one that the server had dropped would cost a turn.
            client = await asyncio.to_thread(client_for, url)
            async with client, client.stream("POST", url, content=payload, headers=headers) as response:
                async for chunk in response.aiter_bytes():
                    content += chunk
                    if len(content) > _LARGEST_REPLY:
                        raise ModelError("malformed_reply", f"{self.name} sent a reply of over 4 MB. Retry.")
        except httpx.DecodingError:
            raise ModelError("malformed_reply", f"The reply from {self.name} could not be decoded. Retry.") from None
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError):
            message = f"{self.name} could not be reached at {self.endpoint}. {self.endpoint.if_down}"
            raise ModelError("provider_unavailable", message) from None
        except httpx.TransportError:
            message = f"The connection to {self.name} broke before its reply was complete. {self.endpoint.if_down}"
            raise ModelError("provider_unavailable", message) from None
        return response.status_code, bytes(content)

    def _failure(self, status: int, content: bytes) -> ModelError:
        """An error's body may echo a key or the person's words, so it is classified and never repeated."""
        answered = f"{self.name} answered HTTP {status}"
        if status in (401, 403):
            return ModelError("unauthorised", f"{answered}: access was refused. {self.endpoint.if_unauthorised}")
        if status in (402, 429):
            return ModelError("rate_limited", f"{answered}: too many requests, or no credit left. Wait, then retry.")
        if status == 413 or (status == 400 and any(sign in content for sign in _SIGNS_OF_A_LONG_PROMPT)):
            return ModelError(
                "prompt_too_long",
                f"The prompt is longer than {self.name} can read. Use narrow mode or a model with a larger context, "
                "or raise CONFIDENCE_MODEL_CONTEXT for a local one.",
            )
        if status == 404 or 300 <= status < 400:
            message = f"{answered}: no such model at {self.endpoint}. {self.endpoint.if_missing}"
            return ModelError("provider_error", message, recoverable=False)
        if status == 408 or status >= 500:
            return ModelError("provider_error", f"{answered}: its server failed or is busy. Wait, then retry.")
        return ModelError(
            "provider_error",
            f"{answered}: it rejected the request. Check that the account has credit and that the model supports "
            "JSON-schema output, or use narrow mode.",
            recoverable=False,
        )


# No status code stands for this, so each server has its own wording: OpenAI, llama.cpp, vLLM, Ollama, Anthropic.
_SIGNS_OF_A_LONG_PROMPT = (
    b"context_length_exceeded",
    b"exceed_context_size_error",
    b"maximum context length",
    b"exceeds the context length",
    b"prompt is too long",
)


def wire_messages(messages: Sequence[Message]) -> list[JsonValue]:
    return [{"role": message.role, "content": message.content} for message in messages]


@asynccontextmanager
async def deadline(name: str, seconds: float | None) -> AsyncIterator[None]:
    """A limit on the whole call: a timeout on each read would let a trickling server hold a turn for ever."""
    try:
        async with asyncio.timeout(seconds):
            yield
    except TimeoutError:
        message = f"{name} did not answer within {seconds:g} seconds. Retry, or raise CONFIDENCE_MODEL_TIMEOUT."
        raise ModelError("timeout", message) from None


def client_for(url: str, read_seconds: float | None = None) -> httpx.AsyncClient:
    """A client that honours proxy variables, except that words meant for this machine never go to a proxy."""
    timeout = httpx.Timeout(None, connect=_CONNECT_SECONDS, read=read_seconds)
    try:
        return httpx.AsyncClient(timeout=timeout, verify=_certificates(), trust_env=not reaches_this_machine(url))
    except (ImportError, ValueError, httpx.InvalidURL):
        message = "A proxy variable cannot be used. Set HTTPS_PROXY and ALL_PROXY to an HTTP proxy, or unset them."
        raise ModelError("provider_unavailable", message, recoverable=False) from None


@cache
def _certificates() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError:
        message = "The certificates named by SSL_CERT_FILE or SSL_CERT_DIR cannot be read. Mend or unset it."
        raise ModelError("provider_unavailable", message, recoverable=False) from None


def reaches_this_machine(url: str) -> bool:
    """Wider than the addresses that are safe to listen on: a request to "every address" stays here too."""
    host = httpx.URL(url).host.rstrip(".")
    return is_loopback(host) or host.endswith(".localhost") or host in ("0.0.0.0", "::")
