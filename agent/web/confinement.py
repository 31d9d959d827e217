"""Decides what Chainlit can see and write, before it is imported."""

import hashlib
import os
import shutil

from agent.errors import BadSetting
from agent.resources import ROOT
from agent.settings import Settings

# Any of these would switch on a store or a chat service elsewhere, or loosen the cookie.
_INTEGRATIONS = ("CHAINLIT_", "LITERAL_", "SLACK_", "DISCORD_", "TEAMS_", "OAUTH_", "DATABASE_URL")


def confine_chainlit(settings: Settings) -> None:
    # The import writes beside its config, and an installed package may be read-only.
    root = settings.ensure_home() / "page"
    try:
        (root / ".chainlit").mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / ".chainlit" / "config.toml", root / ".chainlit" / "config.toml")
        shutil.copyfile(ROOT / "public" / "guide.md", root / "chainlit_en-US.md")
        for source in (path for path in (ROOT / "public").rglob("*") if path.is_file()):
            copy = root / source.relative_to(ROOT)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
    except OSError as error:
        raise BadSetting(f"{root} cannot be written: {error.strerror}. Check CONFIDENCE_HOME (--home).") from error
    for name in [name for name in os.environ if name.startswith(_INTEGRATIONS)]:
        del os.environ[name]
    os.environ.update(
        CHAINLIT_APP_ROOT=str(root),
        CHAINLIT_ENV_FILE=os.devnull,
        CHAINLIT_CUSTOM_AUTH="1",
        # A new token ends every browser's session.
        CHAINLIT_AUTH_SECRET=_digest(f"{settings.stored_secret('session-secret')}\n{settings.local_token()}"),
        # Cookies ignore ports, so each data folder needs a name of its own.
        CHAINLIT_AUTH_COOKIE_NAME=f"confidence_{_digest(str(settings.home))[:10]}",
    )


def _digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()
