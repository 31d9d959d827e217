"""Conversation fixtures, and script files as tests.

Every pytest run on the machine loads this file, so it imports the product only when it is used.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from agent.embed import Conversation
    from agent.models import Model
    from agent.settings import Mode
    from engine.policy import Policy

_SUFFIXES = (".yaml", ".yml", ".json", ".jsonl")


def pytest_addoption(parser: pytest.Parser) -> None:
    patterns = "Patterns, from the root folder, of the files to collect as conversation scripts."
    parser.addini(
        "confidence_scripts", patterns, type="args", default=[f"*.confidence{suffix}" for suffix in _SUFFIXES]
    )
    parser.addini("confidence_strict", "Fail a script at a refusal that it does not expect.", type="bool")
    group = parser.getgroup("confidence", "conversation scripts")
    group.addoption("--confidence-model", default="none", metavar="NAME", help="The scripts' model. Default: none.")
    group.addoption("--confidence-replay", type=Path, metavar="FILE", help="A recording to use in the model's place.")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    """Files are chosen by name alone, so that nobody else's YAML or JSON is ever opened."""
    if file_path.suffix.lower() not in _SUFFIXES:
        return None
    root = parent.config.rootpath
    name = (file_path.relative_to(root) if file_path.is_relative_to(root) else file_path).as_posix()
    if not any(fnmatch(name, pattern) for pattern in parent.config.getini("confidence_scripts")):
        return None
    from agent.scripts.collecting import ScriptFile

    return ScriptFile.from_parent(parent, path=file_path)


@pytest.fixture
def converse(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Callable[..., Conversation]]:
    """Makes conversations: converse(model=None, mode=None, policy="default"). With a model, the mode is full."""
    from agent.scripts.testing import TrialConversation, trial_agent

    with ExitStack() as agents:

        def make(
            model: Model | None = None, mode: Mode | None = None, policy: Policy | str = "default"
        ) -> Conversation:
            agent = trial_agent(tmp_path_factory.mktemp("confidence"), model, mode, policy)
            return TrialConversation(agents.enter_context(agent))

        yield make


@pytest.fixture
def conversation(converse: Callable[..., Conversation]) -> Conversation:
    """A conversation through the real reader, with no generative model, in a store of its own."""
    return converse()
