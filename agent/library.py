"""Loads the question library, the phrasebook and policies."""

from functools import cache
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from agent.document import LARGEST_FILE, suggestion
from agent.errors import BadSetting
from agent.policy_file import parse_policy
from agent.resources import PROMPTS
from engine.library import Library
from engine.policy import Policy

POLICIES = PROMPTS / "policies"


def read_yaml(path: Path) -> Any:
    return YAML(typ="safe").load(path.read_bytes())


@cache
def load_library() -> Library:
    return Library(**read_yaml(PROMPTS / "questions.yaml"), phrases=read_yaml(PROMPTS / "phrases.yaml"))


def shipped_policies() -> dict[str, Path]:
    return {path.stem: path for path in sorted(POLICIES.glob("*.yaml"))}


def load_policy(name: str) -> Policy:
    """A shipped policy by name, or a team's own by path."""
    shipped = shipped_policies()
    path = shipped.get(name, Path(name))
    try:
        with path.open("rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except OSError as error:
        hint = suggestion(name, shipped)
        raise BadSetting(f"Policy {name}: {error.strerror}. {hint} Or give a file's path.") from None
    if len(content) > LARGEST_FILE:
        raise BadSetting(f"Policy {name} is over the limit of 1 MB.")
    return parse_policy(content, path)
