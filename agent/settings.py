"""Settings: flags, then CONFIDENCE_* variables, then defaults. No .env file is ever read."""

import ipaddress
import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal, Self, cast
from urllib.parse import quote, urlsplit

import platformdirs
from pydantic import AfterValidator, Field, HttpUrl, SecretStr, ValidationError, field_validator, model_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from agent.errors import BadSetting

Mode = Literal["full", "narrow"]
Provider = Literal["embedded", "gguf", "ollama", "openai", "anthropic", "none"]

TEAM_RATE_LIMIT = 600
_APP = "confidence-engine"
_MODEL_FORMS = "embedded, gguf:FILE, gguf:HUB_REPO/FILE, ollama:NAME, openai:NAME, anthropic:NAME or none"

Folder = Annotated[Path, AfterValidator(lambda path: Path(os.path.expanduser(path)).absolute())]  # noqa: PTH111


def base_url(text: str) -> str:
    """A server's address without its trailing slash. The error never repeats it, since it may hold a password."""
    try:
        valid = bool(HttpUrl(text).port) and "://" in text and text.isprintable() and not set(text) & set(" ?#")
    except ValidationError:
        valid = False
    if not valid:
        raise ValueError("give a base address such as http://localhost:11434 or https://example.com/v1")
    return str(HttpUrl(text)).rstrip("/")


def sqlite_url(file: Path) -> str:
    """Quoted, since a `?` or a `%` in a path would be read as part of the URL."""
    return f"sqlite:///{quote(str(file))}"


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _origin(text: str) -> str:
    url = urlsplit(base_url(text))
    if url.path or "@" in url.netloc:
        raise ValueError("give only the scheme and the host, as in https://confidence.example.com")
    if url.scheme != "https" and not is_loopback(url.hostname or ""):
        raise ValueError("use https, or passwords and cases would cross the network unencrypted")
    return url.geturl()


class Settings(BaseSettings):
    """Build one with `load_settings`."""

    model_config = SettingsConfigDict(
        env_prefix="CONFIDENCE_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        protected_namespaces=(),
    )

    model: str = "embedded"
    mode: Mode | None = None
    model_url: Annotated[str, AfterValidator(base_url)] | None = Field(default=None, repr=False)
    model_timeout: float = Field(default=120, gt=0, allow_inf_nan=False)
    model_context: int | None = Field(default=None, ge=256, le=1_048_576)
    model_cache: Folder = Field(default_factory=lambda: platformdirs.user_cache_path(_APP) / "models")
    home: Folder = Field(default_factory=lambda: platformdirs.user_data_path(_APP))
    database_url: str | None = Field(default=None, repr=False)
    token: SecretStr | None = None
    policy: str = "default"
    sign_in: Literal["link", "password"] = "link"
    public_url: Annotated[str, AfterValidator(_origin)] | None = None
    rate_limit: int | None = Field(default=None, ge=0, le=1_000_000)

    @field_validator("model")
    @classmethod
    def _known_model(cls, model: str) -> str:
        provider, _, name = (part.strip() for part in model.partition(":"))
        if provider == "ollama" and not name:
            name = os.environ.get("OLLAMA_MODEL", "").strip()
        if provider in ("embedded", "none") and not name:
            return provider
        if provider in ("gguf", "ollama", "openai", "anthropic") and name:
            return f"{provider}:{name}"
        raise ValueError(f"use {_MODEL_FORMS}")

    @field_validator("token")
    @classmethod
    def _fits_a_header(cls, token: SecretStr | None) -> SecretStr | None:
        if token is not None and not fits_a_header(token.get_secret_value()):
            raise ValueError("use ASCII letters, digits and punctuation, with no spaces")
        return token

    @model_validator(mode="after")
    def _full_mode_has_a_model(self) -> Self:
        if self.mode == "full" and self.model == "none":
            raise ValueError("Full mode needs a model. Set CONFIDENCE_MODEL (--model), or use narrow mode")
        return self

    @property
    def is_team(self) -> bool:
        return self.sign_in == "password"

    @property
    def resolved_rate_limit(self) -> int:
        """Requests a minute for each person, or 0 for no limit. The local user has nobody to crowd out."""
        if self.rate_limit is None:
            return TEAM_RATE_LIMIT if self.is_team else 0
        return self.rate_limit

    @property
    def provider(self) -> Provider:
        return cast(Provider, self.model.partition(":")[0])

    @property
    def model_name(self) -> str:
        """What follows the provider's prefix."""
        return self.model.partition(":")[2]

    @property
    def resolved_mode(self) -> Mode:
        return self.mode or ("narrow" if self.provider in ("embedded", "none") else "full")

    @property
    def resolved_database_url(self) -> str:
        return self.database_url or sqlite_url(self.ensure_home() / "confidence.db")

    def ensure_home(self) -> Path:
        """The data folder, created for its owner alone."""
        try:
            self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise self._unusable_home(error) from error
        return self.home

    def local_token(self) -> str:
        """The local user's bearer token."""
        return self.token.get_secret_value() if self.token else self.stored_secret("token")

    def stored_secret(self, name: str) -> str:
        """A random value kept in the data folder, made on first use and readable by its owner alone."""
        path = self.ensure_home() / name
        try:
            if not path.exists():
                # Linking a finished file means that processes which start together all read one whole value.
                with tempfile.NamedTemporaryFile("w", dir=self.home) as draft, suppress(FileExistsError):
                    draft.write(secrets.token_urlsafe(32))
                    draft.flush()
                    os.link(draft.name, path)
            secret = path.read_text(encoding="ascii", errors="replace").strip()
        except OSError as error:
            raise self._unusable_home(error) from error
        if not fits_a_header(secret):
            raise BadSetting(f"{path} is empty or damaged. Delete it, and a new one will be made.")
        return secret

    def _unusable_home(self, error: OSError) -> BadSetting:
        return BadSetting(
            f"The data folder {self.home} cannot be used: {error.strerror}. "
            "Set CONFIDENCE_HOME (--home) to a folder that you can write to."
        )


def fits_a_header(secret: str) -> bool:
    return bool(secret) and all("!" <= character <= "~" for character in secret)


def load_settings(**flags: object) -> Settings:
    """Settings from the environment, overridden by each flag that is not None."""
    try:
        return Settings(**{name: value for name, value in flags.items() if value is not None})  # type: ignore[arg-type]
    except ValidationError as error:
        problem = error.errors()[0]
        reason = problem["msg"].removeprefix("Value error, ")
        if not problem["loc"]:
            raise BadSetting(f"{reason}.") from None
        name = str(problem["loc"][0])
        flag = name.replace("_", "-")
        raise BadSetting(
            f"CONFIDENCE_{name.upper()} (--{flag}) is not valid: {reason[0].lower()}{reason[1:]}."
        ) from None
