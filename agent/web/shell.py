"""Chainlit's own page, made to load nothing from outside and to speak of cases."""

import base64
import hashlib
import json
import re
from pathlib import Path

import chainlit.server
from chainlit.config import TRANSLATIONS_DIR, config_translation_dir, public_dir

from agent.web.confinement import put

_OUTSIDE = re.compile(r'<(?:link|meta)\b[^>]*"https?://[^>]*>')
_INLINE_SCRIPT = re.compile(r"<script>(.*?)</script>", re.DOTALL)
_TEAM_FILES = (
    '<link rel="stylesheet" href="/public/styles/team.css">'
    '<script type="module" src="/public/scripts/team.js"></script>'
)
_TEAM_DISCONNECTED = "The server cannot be reached, or your session has ended. If this lasts, reload the page."


def adapt_shell(is_team: bool) -> list[str]:
    """Returns the hashes of the page's inline scripts, for its content security policy."""
    page = _OUTSIDE.sub("", chainlit.server.get_html_template(""))  # type: ignore[no-untyped-call]
    if is_team:
        page = page.replace("</head>", f"{_TEAM_FILES}</head>")
    chainlit.server.get_html_template = lambda root_path: page
    _reword(is_team)
    return [base64.b64encode(hashlib.sha256(code.encode()).digest()).decode() for code in _INLINE_SCRIPT.findall(page)]


def _reword(is_team: bool) -> None:
    words = json.loads(Path(TRANSLATIONS_DIR, "en-US.json").read_bytes())
    for path, ours in json.loads(Path(public_dir, "wording.json").read_bytes()).items():
        *groups, name = path.split(".")
        group = words
        for key in groups:
            group = group[key]
        group[name] = ours
    if is_team:
        words["common"]["status"]["error"]["serverConnection"] = _TEAM_DISCONNECTED
    put(Path(config_translation_dir, "en-US.json"), json.dumps(words).encode())
