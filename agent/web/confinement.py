"""Decides what Chainlit can see and write, before it is imported."""

import hashlib
import os
from pathlib import Path

from agent.accounts import Credentials
from agent.errors import BadSetting
from agent.resources import ROOT
from agent.settings import Settings
from agent.store import Store

# Any of these would switch on a store or a chat service elsewhere, or loosen the cookie.
_INTEGRATIONS = ("CHAINLIT_", "LITERAL_", "SLACK_", "DISCORD_", "TEAMS_", "OAUTH_", "DATABASE_URL")


def confine_chainlit(settings: Settings, store: Store) -> None:
    # The import writes beside its config, and an installed package may be read-only.
    root = settings.ensure_home() / "page"
    try:
        root.mkdir(mode=0o700, exist_ok=True)
        put(root / ".chainlit" / "config.toml", (ROOT / ".chainlit" / "config.toml").read_bytes())
        put(root / "chainlit_en-US.md", (ROOT / "public" / "guide.md").read_bytes())
        for source in (path for path in (ROOT / "public").rglob("*") if path.is_file()):
            put(root / source.relative_to(ROOT), source.read_bytes())
    except OSError as error:
        raise BadSetting(f"{root} cannot be written: {error.strerror}. Check CONFIDENCE_HOME (--home).") from error
    for name in [name for name in os.environ if name.startswith(_INTEGRATIONS)]:
        del os.environ[name]
    if settings.is_team:
        # Every process must read the others' cookies, whatever its data folder.
        secret, cookie = Credentials(store).cookie_secret(), "confidence_session"
    else:
        # A new token ends every browser's session.
        secret = _digest(f"{settings.stored_secret('session-secret')}\n{settings.local_token()}")
        # Cookies ignore ports, so each data folder needs a name of its own.
        cookie = f"confidence_{_digest(str(settings.home))[:10]}"
    os.environ.update(
        CHAINLIT_APP_ROOT=str(root),
        CHAINLIT_ENV_FILE=os.devnull,
        CHAINLIT_CUSTOM_AUTH="1",
        CHAINLIT_AUTH_SECRET=secret,
        CHAINLIT_AUTH_COOKIE_NAME=cookie,
    )


def put(file: Path, content: bytes) -> None:
    """A file that is already right is left alone, since another process may be serving it."""
    if not file.is_file() or file.read_bytes() != content:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()
