"""The subcommands. Each imports what it needs as it runs, which keeps --help instant."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from agent.cli import files, team
from agent.cli.flags import Flags, with_settings

# Rich's tracebacks would show the values of locals, which hold people's words and keys.
app = typer.Typer(
    name="confidence",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for group in (team.people, team.tokens, team.cases):
    app.add_typer(group)
team.cases.command("list")(files.list_cases)

Host = Annotated[
    str, Option("--host", metavar="ADDRESS", help="The address to listen on. Only a team may go beyond loopback.")
]
Port = Annotated[int, Option("--port", metavar="PORT", help="The port to listen on. 0 takes any free one.")]
NoBrowser = Annotated[bool, Option("--no-browser", help="Print the link without opening it.")]


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(version("confidence-engine"))
        raise typer.Exit


@app.callback(invoke_without_command=True)
@with_settings
def main(
    flags: Flags,
    host: Host = "127.0.0.1",
    port: Port = 8000,
    no_browser: NoBrowser = False,
    version: Annotated[bool, Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """A thinking partner for hard decisions. With no command, it serves the chat.

    Each setting is also a variable: --model-url is CONFIDENCE_MODEL_URL.
    """
    _serve(flags, host, port, no_browser)


@app.command()
@with_settings
def serve(flags: Flags, host: Host = "127.0.0.1", port: Port = 8000, no_browser: NoBrowser = False) -> None:
    """Serve the chat, the review pages and the API."""
    _serve(flags, host, port, no_browser)


def _serve(flags: Flags, host: str, port: int, no_browser: bool) -> None:
    from agent.settings import load_settings

    settings = load_settings(**flags)
    from agent import web

    web.serve(settings, host, port, not no_browser)


@app.command()
@with_settings
def run(
    flags: Flags,
    paths: Annotated[list[Path], Argument(metavar="PATH...", help="Scripts, dossiers, or folders of them.")],
    as_json: Annotated[bool, Option("--json", help="Print one turn record a line. The report goes to stderr.")] = False,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Print verdicts, refusals and failures, not turns.")] = False,
    strict: Annotated[bool, Option("--strict", help="Fail a script at a refusal that it does not expect.")] = False,
    coverage: Annotated[bool, Option("--coverage", help="List the behaviours, rules and guards reached.")] = False,
    keep: Annotated[bool, Option("--keep", help="Keep the conversations among your own cases.")] = False,
    repeat: Annotated[int, Option(min=1, max=1000, metavar="N", help="Run each script N times. All must hold.")] = 1,
    max_updates: Annotated[
        int | None, Option(min=0, metavar="N", help="Send at most N turns after each opening.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write a JUnit XML report.")] = None,
    record: Annotated[Path | None, Option(metavar="FILE", help="Save the model's replies.")] = None,
    replay: Annotated[Path | None, Option(metavar="FILE", help="Use saved replies, and no model.")] = None,
    url: Annotated[str | None, Option("--url", metavar="URL", help="Run against a live server.")] = None,
) -> None:
    """Run scripted conversations, once each.

    Exit 0: all held. 1: an expectation or a turn failed. 2: a bad script or setting.
    """
    import asyncio

    from agent.scripts.command import RunOptions, run_scripts
    from agent.settings import load_settings

    options = RunOptions(as_json, quiet, strict, coverage, keep, repeat, max_updates, junit, record, replay, url)
    if url and flags.keys() & {"model", "mode", "model_url"}:
        typer.echo("With --url, the server's own model answers, and not the one named here.", err=True)
    raise typer.Exit(asyncio.run(run_scripts(load_settings(**flags), paths, options)))


@app.command()
@with_settings
def compare(
    flags: Flags,
    first: Annotated[str, Argument(metavar="POLICY", help="default, baseline, or the path of a policy file.")],
    second: Annotated[str, Argument(metavar="POLICY", help="The policy to set beside it.")],
    paths: Annotated[
        list[Path] | None, Argument(metavar="[PATH...]", help="Files of turn records. Default: your own cases.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print the comparison as JSON.")] = False,
) -> None:
    """Replay recorded turns under two policies."""
    from agent.review.compare import run_compare
    from agent.settings import load_settings

    raise typer.Exit(run_compare(load_settings(**flags), first, second, paths or [], as_json))


app.command("export")(files.export)
app.command("import")(files.import_case)


@app.command()
@with_settings
def check(flags: Flags) -> None:
    """Try the reader, the database and the model.

    It says how to mend what fails, and may download the model. Exit 0: all work. 1: one fails. 2: a bad setting.
    """
    from agent.cli.checks import run_checks
    from agent.settings import load_settings

    raise typer.Exit(run_checks(load_settings(**flags)))


@app.command()
def schema() -> None:
    """Print the JSON Schema of scripts."""
    import json

    from agent.scripts.format import json_schema

    typer.echo(json.dumps(json_schema(), indent=2))
