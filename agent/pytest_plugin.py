"""Fixtures for conversation tests. Every pytest run loads this file, so it imports the product only when used."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from agent.embed import Conversation
    from agent.models import Model
    from agent.settings import Mode
    from engine.policy import Policy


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
