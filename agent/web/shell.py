"""Chainlit's own page, made to load nothing from outside and to speak of cases."""

import base64
import hashlib
import json
import re
from pathlib import Path

import chainlit.server
from chainlit.config import TRANSLATIONS_DIR, config_translation_dir, public_dir

_OUTSIDE = re.compile(r'<(?:link|meta)\b[^>]*"https?://[^>]*>')
_INLINE_SCRIPT = re.compile(r"<script>(.*?)</script>", re.DOTALL)


def adapt_shell() -> list[str]:
    """Returns the hashes of the page's inline scripts, for its content security policy."""
    page = _OUTSIDE.sub("", chainlit.server.get_html_template(""))  # type: ignore[no-untyped-call]
    chainlit.server.get_html_template = lambda root_path: page
    _reword()
    return [base64.b64encode(hashlib.sha256(code.encode()).digest()).decode() for code in _INLINE_SCRIPT.findall(page)]


def _reword() -> None:
    words = json.loads(Path(TRANSLATIONS_DIR, "en-US.json").read_bytes())
    for path, ours in json.loads(Path(public_dir, "wording.json").read_bytes()).items():
        *groups, name = path.split(".")
        group = words
        for key in groups:
            group = group[key]
        group[name] = ours
    Path(config_translation_dir, "en-US.json").write_text(json.dumps(words), encoding="utf-8")
