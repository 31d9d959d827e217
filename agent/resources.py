"""Where the files that ship beside the code are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent

# A wheel carries prompts/, public/ and .chainlit/ inside the package; a checkout has them at its root.
ROOT = _PACKAGE / "bundled" if (_PACKAGE / "bundled").is_dir() else _PACKAGE.parent
PROMPTS = ROOT / "prompts"
