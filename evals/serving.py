"""The product's own llama.cpp server, for whatever it is compared with on the same model."""

import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

from agent.errors import ConfidenceError
from agent.models import terminal_progress
from agent.models.child import Child
from agent.models.weights import EMBEDDED_REPO, Converted, Weights
from agent.settings import load_settings


class Server(NamedTuple):
    url: str
    key: str


def embedded_weights() -> Weights:
    return Converted(load_settings().model_cache, EMBEDDED_REPO)


@asynccontextmanager
async def serving(weights: Weights, context: int) -> AsyncIterator[Server]:
    """On a loopback port, behind a fresh key."""
    with terminal_progress() as progress:
        path = await weights.obtain(progress)
    key = secrets.token_urlsafe(32)
    child = Child("serve", path=str(path), key=key, context=context)
    try:
        word, detail = await child.next_report()
        if word != "listening":
            raise ConfidenceError(f"{path} could not be served: {detail}")
        yield Server(f"{detail}/v1", key)
    finally:
        await child.stop()
