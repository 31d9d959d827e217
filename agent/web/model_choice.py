"""The model in use: getting it ready, saying where it sends words, and changing it from the page."""

import asyncio
import os
import sys
from urllib.parse import urlsplit

from agent.errors import BadSetting, ModelError
from agent.models import open_model, terminal_progress
from agent.models.anthropic import ANTHROPIC_URL
from agent.models.local import LocalModel
from agent.models.ollama import OLLAMA_URL
from agent.models.openai import OPENAI_URL
from agent.service import Conversations
from agent.settings import Provider, Settings, is_loopback, load_settings
from agent.workspace.scene import ModelOption, ModelState

_LOCAL = "this computer"
_LABELS: dict[Provider, str] = {
    "embedded": "The built-in model",
    "none": "No model, only the question library",
    "gguf": "A GGUF file",
    "ollama": "Ollama",
    "openai": "OpenAI, or a compatible server",
    "anthropic": "Anthropic",
}


class ModelChoice:
    def __init__(self, service: Conversations, settings: Settings) -> None:
        self._service, self._settings = service, settings
        self._preparing: asyncio.Task[None] | None = None
        self._failure: str | None = None

    def prepare(self) -> None:
        """Begin to get the model ready, unless that is under way."""
        if self._preparing is None or self._preparing.done():
            self._failure, self._preparing = None, asyncio.create_task(self._prepare())

    async def switch(self, provider: Provider, name: str, address: str) -> None:
        """Use another model until the server stops. Raises BadSetting, and then nothing has changed."""
        if self._settings.is_team:
            raise BadSetting("On this server, only its operator can choose the model.", code="operator_only")
        is_server = provider in ("ollama", "openai", "anthropic")
        url = address.strip() if is_server and address.strip() else None
        spec = provider if provider in ("embedded", "none") else f"{provider}:{name}"
        checked = load_settings(model=spec, model_url=url, mode="narrow")
        # The old address must not carry over: it would be sent the new provider's key.
        chosen = {"model": checked.model, "model_url": url and checked.model_url, "mode": None}
        settings = self._settings.model_copy(update=chosen)
        model, old = open_model(settings), self._service.model
        await self.aclose()
        self._settings, self._service.model, self._service.mode = settings, model, settings.resolved_mode
        if old:
            await old.aclose()
        self.prepare()

    def state(self) -> ModelState:
        model, settings = self._service.model, self._settings
        here = "your team's server" if settings.is_team else _LOCAL
        offered = {} if settings.is_team else _LABELS
        return ModelState(
            name=model.name if model else None,
            provider=settings.provider,
            destination=_destination(settings.provider, settings.model_url, here),
            writes_prose=model is not None and self._service.mode == "full",
            preparing=self._preparing is not None and not self._preparing.done(),
            progress=model.progress if model else None,
            waiting=model.waiting if isinstance(model, LocalModel) else 0,
            failure=self._failure,
            options=tuple(ModelOption(key, label, _destination(key, None, here)) for key, label in offered.items()),
        )

    async def aclose(self) -> None:
        if self._preparing:
            self._preparing.cancel()
            await asyncio.wait([self._preparing])

    async def _prepare(self) -> None:
        try:
            with terminal_progress() as progress:
                await self._service.prepare(progress)
        except ModelError as error:
            self._failure = error.message
            print(error.message, file=sys.stderr)


def _destination(provider: Provider, url: str | None, here: str) -> str:
    usual = {
        "ollama": os.environ.get("OLLAMA_BASE_URL") or OLLAMA_URL,
        "openai": OPENAI_URL,
        "anthropic": ANTHROPIC_URL,
    }
    if provider not in usual:
        return f"Your words stay on {here}."
    try:
        host = urlsplit(url or usual[provider]).hostname or ""
    except ValueError:
        host = ""
    if is_loopback(host):
        return f"Your words go to a server on {here}." if here == _LOCAL else f"Your words stay on {here}."
    return f"Your words leave {here}, for {host or 'the address in OLLAMA_BASE_URL'}."
