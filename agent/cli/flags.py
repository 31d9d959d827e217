"""Gives a command every setting as a flag, and turns the product's errors into a message and an exit status."""

import inspect
import io
import sys
from collections.abc import Callable, Collection
from functools import wraps
from typing import Annotated, Any

import typer

from agent.errors import BadInput, BadSetting, ConfidenceError, NotFound

# Written out, since reading them from Settings would make --help import pydantic. A test keeps the two in step.
SETTINGS = {
    "model": ("NAME", "embedded (default), gguf:FILE, ollama:NAME, openai:NAME, anthropic:NAME or none."),
    "mode": ("MODE", "full or narrow. Default: narrow for embedded and none, else full."),
    "model_url": ("URL", "The model server's base URL. For openai: it ends in /v1."),
    "model_timeout": ("SECONDS", "How long to wait for one model call. Default: 120."),
    "model_context": ("TOKENS", "The context size of a local or Ollama model."),
    "model_cache": ("FOLDER", "Where downloaded models are kept."),
    "home": ("FOLDER", "The data folder."),
    "database_url": ("URL", "Default: SQLite in the data folder."),
    "token": ("TOKEN", "The bearer token. Default: one generated and kept in the data folder."),
    "policy": ("POLICY", "default, baseline, or the path of a policy file."),
    "sign_in": ("WAY", "link (default) for one local user, or password for a team."),
    "public_url": ("URL", "The https address at which a proxy serves a team."),
    "rate_limit": ("N", "Requests a minute for each person. 0 is no limit. Default: 600 for a team, else 0."),
}

Flags = dict[str, str]
"""The settings that were given on the command line."""


def with_database(command: Callable[..., None]) -> Callable[..., None]:
    return with_settings(command, ("home", "database_url"))


def with_settings(command: Callable[..., None], names: Collection[str] = tuple(SETTINGS)) -> Callable[..., None]:
    """The command's first parameter gets the flags. Those given before the subcommand count too."""
    _, *own = inspect.signature(command).parameters.values()

    @wraps(command)
    def run(context: typer.Context, **given: Any) -> None:
        if context.invoked_subcommand is not None:
            context.default_map = {context.invoked_subcommand: given}
            return
        flags = {name: value for name in names if (value := given.pop(name)) is not None}
        if isinstance(sys.stdout, io.TextIOWrapper):
            # A console that is not UTF-8 should cost a character, not the run.
            sys.stdout.reconfigure(errors="backslashreplace")
        try:
            command(flags, **given)
        except ConfidenceError as error:
            typer.echo(error.message, err=True)
            raise typer.Exit(2 if isinstance(error, BadInput | BadSetting | NotFound) else 1) from None

    first = inspect.Parameter("context", inspect.Parameter.POSITIONAL_OR_KEYWORD, annotation=typer.Context)
    parameters = [first, *own, *map(_flag, names)]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _flag(name: str) -> inspect.Parameter:
    metavar, meaning = SETTINGS[name]
    option = typer.Option(f"--{name.replace('_', '-')}", metavar=metavar, help=meaning)
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[str | None, option]
    )
