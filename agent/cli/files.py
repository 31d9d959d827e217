"""The commands that list cases, and take them in and out."""

import os
from datetime import date
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from agent.cli.flags import Flags, with_database
from agent.cli.team import open_store, print_table
from agent.errors import BadInput, NotFound

Owner = Annotated[str, Option(metavar="NAME", help="Whose cases, on a team's database.")]


@with_database
def list_cases(
    flags: Flags,
    owner: Owner = "local",
    search: Annotated[str, Option(metavar="TEXT", help="Part of a title.")] = "",
    limit: Annotated[int, Option(min=1, max=1_000_000, metavar="N", help="The most to list.")] = 100,
) -> None:
    """List cases with their ids, the latest first."""
    with open_store(flags) as store:
        found, total = store.summaries(owner, 0, limit, search)
    print_table(("ID", "UPDATED", "TURNS", "TITLE"), *((c.id, c.updated_at[:10], c.turn + 1, c.title) for c in found))
    if total > len(found):
        typer.echo(f"There are {total - len(found):,} more. Use --search or --limit.", err=True)


@with_database
def export(
    flags: Flags,
    case: Annotated[str, Argument(metavar="CASE", help="Its id, from `confidence cases list`.")],
    format: Annotated[
        Literal["md", "html", "json"], Option(help="md or html for the one-page brief, json for the whole case.")
    ] = "md",
    output: Annotated[Path | None, Option("--output", "-o", metavar="FILE", help="Default: standard output.")] = None,
    owner: Owner = "local",
) -> None:
    """Print a case's brief, or the whole case."""
    from agent.files import exports
    from agent.library import load_library

    with open_store(flags) as store:
        try:
            content = exports.export(store, load_library(), owner, case, format, date.today()).encode()
        except NotFound as error:
            raise NotFound(f"{error.message} `confidence cases list` shows the ids.") from None
    if output is None:
        # As bytes, so that it is UTF-8 whatever the console is.
        return typer.echo(content, nl=False)
    try:
        with open(output, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
            file.write(content)
    except OSError as error:
        raise BadInput(f"{output} cannot be written: {error.strerror}.") from None


@with_database
def import_case(flags: Flags, file: Annotated[Path, Argument(metavar="FILE")], owner: Owner = "local") -> None:
    """Add a case that was exported as JSON, and print its id."""
    from agent.accounts import People
    from agent.files import archive
    from agent.files.limits import LARGEST_EXPORT
    from agent.files.text import content_of
    from agent.library import load_library

    content = content_of(file, LARGEST_EXPORT)
    with open_store(flags) as store:
        if owner not in ("local", *(person.name for person in People(store).everyone())):
            raise NotFound(f"Nobody is called {owner}. `confidence people list` shows who is here.")
        typer.echo(archive.import_case(store, load_library(), owner, content).id)
