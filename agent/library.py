"""Loads the question library, the phrasebook and policies."""

from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from agent.errors import BadSetting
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
    try:
        return parse_policy(shipped.get(name, Path(name)).read_bytes(), f"Policy {name}")
    except OSError as error:
        raise BadSetting(f"Policy {name}: {error.strerror}. Give {', '.join(shipped)} or a file's path.") from error


def parse_policy(text: str | bytes, name: str) -> Policy:
    try:
        return Policy.model_validate(YAML(typ="safe").load(text))
    except YAMLError as error:
        raise BadSetting(f"{name} is not valid YAML: {error}") from error
    except ValidationError as error:
        problem = error.errors()[0]
        raise BadSetting(f"{name}, at {'.'.join(map(str, problem['loc']))}: {problem['msg']}") from error
