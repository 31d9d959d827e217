"""From settings to a model. A provider's variables are read only once that provider is chosen."""

import os
from pathlib import Path

import httpx

from agent.errors import BadSetting
from agent.models.anthropic import ANTHROPIC_URL, API_VERSION, Anthropic
from agent.models.http import Endpoint, HttpModel
from agent.models.local import LocalModel
from agent.models.ollama import OLLAMA_URL, Ollama
from agent.models.openai import OPENAI_URL, Compatible, OpenAI
from agent.models.seam import Model
from agent.models.weights import EMBEDDED_REPO, Converted, HubFile, OwnFile, Weights
from agent.settings import Settings, base_url, fits_a_header

# In tokens. A context's memory is reserved whole: about 0.2 MB a token for the embedded model.
_CONTEXT = {"narrow": 3072, "full": 8192}


def open_model(settings: Settings) -> Model | None:
    """The chosen model, or None for `none`. Nothing is fetched or started here. Raises BadSetting."""
    context = settings.model_context or _CONTEXT[settings.resolved_mode]
    match settings.provider:
        case "none":
            return None
        case "embedded":
            weights = Converted(settings.model_cache, EMBEDDED_REPO)
            return LocalModel(EMBEDDED_REPO.partition("/")[2], weights, context, settings.model_timeout)
        case "gguf":
            name = f"gguf:{Path(settings.model_name).name}"
            return LocalModel(name, _gguf(settings), context, settings.model_timeout)
        case "ollama":
            return _ollama(settings, context)
        case "openai":
            return _openai(settings)
        case "anthropic":
            return _anthropic(settings)


def _gguf(settings: Settings) -> Weights:
    name = settings.model_name
    path = os.path.expanduser(name)  # noqa: PTH111
    if os.path.isfile(path):  # noqa: PTH113
        return OwnFile(Path(path).absolute())
    parts = name.split("/")
    # A mistyped path must not be sent to the hub as a name.
    is_path = os.path.isdir(parts[0]) or "\\" in name or any(part[:1] in ("", ".", "~") for part in parts)  # noqa: PTH112
    if is_path or len(parts) < 3 or not name.lower().endswith(".gguf"):
        raise BadSetting(
            f"There is no file {name}. Use gguf:PATH for a file, or gguf:OWNER/REPO/FILE.gguf for the hub."
        )
    return HubFile(settings.model_cache, "/".join(parts[:2]), "/".join(parts[2:]))


def _ollama(settings: Settings, context: int) -> Model:
    try:
        url = settings.model_url or base_url(os.environ.get("OLLAMA_BASE_URL") or OLLAMA_URL)
    except ValueError as error:
        raise BadSetting(f"OLLAMA_BASE_URL is not valid: {error}.") from None
    endpoint = Endpoint(
        url.removesuffix("/v1"),
        {},
        if_down="Start it with `ollama serve`, or set CONFIDENCE_MODEL_URL, then retry.",
        if_missing=f"Run `ollama pull {settings.model_name}`, or check CONFIDENCE_MODEL_URL.",
    )
    return HttpModel(settings.model, Ollama(settings.model_name, context), endpoint, settings.model_timeout)


def _openai(settings: Settings) -> Model:
    url = settings.model_url or OPENAI_URL
    hosted = httpx.URL(url).host.endswith((".openai.com", ".openai.azure.com"))
    key = _key("OPENAI_API_KEY", required=url == OPENAI_URL)
    endpoint = Endpoint(
        url,
        {"authorization": f"Bearer {key}"} if key else {},
        if_missing="Check the name in CONFIDENCE_MODEL, and that CONFIDENCE_MODEL_URL ends in /v1.",
        if_unauthorised="Set OPENAI_API_KEY to a key that may use this model.",
    )
    dialect = OpenAI(settings.model_name) if hosted else Compatible(settings.model_name)
    return HttpModel(settings.model, dialect, endpoint, settings.model_timeout)


def _anthropic(settings: Settings) -> Model:
    url = (settings.model_url or ANTHROPIC_URL).removesuffix("/v1")
    key = _key("ANTHROPIC_API_KEY", required=url == ANTHROPIC_URL)
    endpoint = Endpoint(
        url,
        {"anthropic-version": API_VERSION} | ({"x-api-key": key} if key else {}),
        if_unauthorised="Set ANTHROPIC_API_KEY to a key that may use this model.",
    )
    return HttpModel(settings.model, Anthropic(settings.model_name), endpoint, settings.model_timeout)


def _key(variable: str, *, required: bool) -> str:
    key = os.environ.get(variable, "").strip()
    if required and not key:
        raise BadSetting(f"{variable} is not set. Set it, or name a server of your own in CONFIDENCE_MODEL_URL.")
    if key and not fits_a_header(key):
        raise BadSetting(f"{variable} holds a space or a character that no key has. Copy it again.")
    return key
