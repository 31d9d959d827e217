"""The operator's commands. They work on the database, so they hold for every server on it at once."""

import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from agent.cli.flags import Flags, with_database
from agent.errors import BadInput, NotFound

if TYPE_CHECKING:
    from agent.store import Store

Name = Annotated[str, Argument(metavar="NAME")]
Role = Literal["member", "reviewer"]
FromStdin = Annotated[bool, Option("--password-stdin", help="Read the password from standard input, and do not ask.")]


def _group(name: str, purpose: str) -> typer.Typer:
    group = typer.Typer(name=name, help=purpose, no_args_is_help=True)
    # It only hands on the flags that were given before the subcommand.
    group.callback()(with_database(lambda flags: None))
    return group


people = _group("people", "Who may sign in to a team's server.")
tokens = _group("tokens", "API tokens for a team's server.")
cases = _group("cases", "List, move, copy and erase stored cases.")


@contextmanager
def open_store(flags: Flags) -> Iterator["Store"]:
    from agent.settings import load_settings
    from agent.store import Store

    store = Store(load_settings(**flags).resolved_database_url)
    with closing(store.database):
        yield store


def _password(from_stdin: bool) -> str:
    if from_stdin:
        return sys.stdin.readline().rstrip("\r\n")
    return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))


def print_table(*rows: tuple[object, ...]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*rows, strict=True)]
    for row in rows:
        typer.echo("  ".join(str(cell).ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip())


@people.command("add")
@with_database
def add_person(
    flags: Flags,
    name: Name,
    role: Annotated[Role, Option(help="A reviewer can read and label everyone's cases.")] = "member",
    from_stdin: FromStdin = False,
) -> None:
    """Add a person, and ask for their password."""
    from agent.accounts import People

    with open_store(flags) as store:
        person = People(store).add(name, _password(from_stdin), role)
    typer.echo(f"Added {person.name} as a {person.role}.")


@people.command("list")
@with_database
def list_people(flags: Flags) -> None:
    """List the people, and any other owner of cases."""
    from agent.accounts import People
    from agent.store.owners import case_counts

    with open_store(flags) as store:
        roles, counts = {each.name: each.role for each in People(store).everyone()}, case_counts(store)
    rows = [(name, roles.get(name, "(cannot sign in)"), counts.get(name, 0)) for name in {**roles, **counts}]
    print_table(("NAME", "ROLE", "CASES"), *rows)


@people.command("password")
@with_database
def set_password(flags: Flags, name: Name, from_stdin: FromStdin = False) -> None:
    """Set a person's password, and end their sessions."""
    from agent.accounts import People

    with open_store(flags) as store:
        People(store).set_password(name, _password(from_stdin))
    typer.echo(f"Changed the password of {name}, and ended their sessions.")


@people.command("role")
@with_database
def set_role(flags: Flags, name: Name, role: Annotated[Role, Argument(metavar="member|reviewer")]) -> None:
    """Set a person's role."""
    from agent.accounts import People

    with open_store(flags) as store:
        People(store).set_role(name, role)
    typer.echo(f"{name} is a {role}.")


@people.command("remove")
@with_database
def remove_person(
    flags: Flags,
    name: Name,
    delete_cases: Annotated[bool, Option("--delete-cases", help="Erase their cases too.")] = False,
) -> None:
    """Remove a person, and end their sessions and tokens."""
    from agent.accounts import People

    with open_store(flags) as store:
        keeper = People(store).remove(name, with_cases=delete_cases)
    kept = f"Nobody can open their cases until you run: confidence cases move {keeper} NAME"
    typer.echo(f"Removed {name}. {'Their cases are erased.' if delete_cases else kept}")


@tokens.command("create")
@with_database
def create_token(
    flags: Flags, name: Name, label: Annotated[str, Option(metavar="TEXT", help="What the token is for.")] = ""
) -> None:
    """Print a new token that acts as this person. It is shown only once."""
    from agent.accounts import Credentials

    with open_store(flags) as store:
        typer.echo(Credentials(store).create_token(name, label))


@tokens.command("list")
@with_database
def list_tokens(flags: Flags) -> None:
    """List the tokens by id."""
    from agent.accounts import Credentials

    with open_store(flags) as store:
        rows = [(each.id, each.person, each.created_at[:10], each.label) for each in Credentials(store).tokens()]
    print_table(("ID", "PERSON", "CREATED", "LABEL"), *rows)


@tokens.command("revoke")
@with_database
def revoke_token(flags: Flags, token_id: Annotated[str, Argument(metavar="ID")]) -> None:
    """End a token."""
    from agent.accounts import Credentials

    with open_store(flags) as store:
        Credentials(store).revoke_token(token_id)
    typer.echo(f"Revoked {token_id}.")


@cases.command("move")
@with_database
def move_cases(flags: Flags, owner: Annotated[str, Argument(metavar="OWNER")], name: Name) -> None:
    """Give a person all of an owner's cases. Those made without sign-in belong to `local`."""
    from agent.accounts import People

    with open_store(flags) as store:
        typer.echo(f"Cases moved to {name}: {People(store).give_cases(owner, name)}.")


@cases.command("copy")
@with_database
def copy_from_file(flags: Flags, file: Annotated[Path, Argument(metavar="FILE")]) -> None:
    """Copy in the cases of a SQLite file, such as confidence.db. Each keeps its owner."""
    from agent.settings import sqlite_url
    from agent.store.owners import copy_cases

    if not file.is_file():
        raise NotFound(f"{file} is not a file. Give the confidence.db in a data folder.")
    # Opening it as a store would add our tables to another program's database.
    try:
        with closing(sqlite3.connect(file)) as found:
            found.execute("SELECT 1 FROM alembic_version, cases LIMIT 0")
    except sqlite3.Error as error:
        raise BadInput(f"No cases can be read from {file}: {error}. Give the confidence.db in a data folder.") from None
    with open_store({"database_url": sqlite_url(file)}) as source, open_store(flags) as target:
        typer.echo(f"Cases copied: {copy_cases(source, target)}.")


@cases.command("scrub")
@with_database
def scrub(flags: Flags) -> None:
    """Remove what deleted cases have left in the database's files. On PostgreSQL, everyone waits meanwhile."""
    with open_store(flags) as store:
        store.database.scrub()
    typer.echo("Scrubbed.")
