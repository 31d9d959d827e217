"""The HTTP API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from agent.api.app import create_api

__all__ = ["create_api"]


def __getattr__(name: str) -> object:
    """Loads FastAPI on first use, so that a command can import `agent.api.views` without paying for it."""
    if name != "create_api":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from agent.api.app import create_api

    return create_api
