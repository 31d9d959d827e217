"""The product team's tools: read turns, label them, and compare policies."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent.review.app import create_review

__all__ = ["create_review"]


def __getattr__(name: str) -> object:
    """The pages load on first use, so that `confidence compare` does not wait for the web framework."""
    if name != "create_review":
        raise AttributeError(name)
    return import_module("agent.review.app").create_review
