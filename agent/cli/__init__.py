"""The `confidence` command."""

from agent.cli.commands import app

__all__ = ["app"]
