"""Opens the database, brings its schema up to date, and turns its errors into ours."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, create_engine, event
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError

from agent.errors import BadSetting, Conflict, StoreError


class Database:
    def __init__(self, url: str) -> None:
        try:
            # Hidden parameters keep people's words out of error messages and logs.
            self.engine = create_engine(url, hide_parameters=True, pool_pre_ping=not url.startswith("sqlite"))
        except (ArgumentError, ImportError, ValueError) as error:
            reason = f"its driver, {error.name}, is not installed" if isinstance(error, ImportError) else "not a URL"
            raise BadSetting(f"CONFIDENCE_DATABASE_URL cannot be used: {reason}. Try sqlite:///cases.db.") from None
        self._is_sqlite = self.engine.dialect.name == "sqlite"
        if self._is_sqlite:
            self._create_private_file()
            event.listen(self.engine, "connect", _configure_sqlite)
        self._migrate()
        self._outside_a_transaction("PRAGMA journal_mode=WAL")

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                if self._is_sqlite:
                    connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection
        except IntegrityError as error:
            raise Conflict("The case changed elsewhere at the same moment. Reload it and try again.") from error
        except DBAPIError as error:
            raise _unusable(error.orig) from error

    def forget_deleted(self) -> None:
        """Deleted rows linger in SQLite's write-ahead log until it is emptied."""
        self._outside_a_transaction("PRAGMA wal_checkpoint(TRUNCATE)")

    def close(self) -> None:
        self.engine.dispose()

    def _create_private_file(self) -> None:
        name = self.engine.url.database
        if not name or name == ":memory:":
            raise BadSetting("CONFIDENCE_DATABASE_URL must name a file, as in sqlite:///cases.db.")
        try:
            if not Path(name).exists():
                Path(name).touch(mode=0o600)
        except OSError as error:
            raise StoreError(f"The database {name} cannot be created: {error.strerror}.") from error

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "agent.store:migrations")
        with self.transaction(write=True) as connection:
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise StoreError("The database is from a newer version, and was left untouched. Upgrade.") from error

    def _outside_a_transaction(self, pragma: str) -> None:
        if self._is_sqlite:
            try:
                with closing(self.engine.raw_connection()) as connection:
                    connection.cursor().execute(pragma)
            except sqlite3.Error as error:
                raise _unusable(error) from error


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The driver would otherwise begin transactions late, and leave schema changes outside them.
    connection.isolation_level = None
    connection.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")


def _unusable(error: BaseException | None) -> StoreError:
    cause = str(error).partition("\n")[0]
    return StoreError(f"The database could not be used: {cause}. Check that it is reachable, unlocked and has space.")
