"""Opens the database, brings its schema up to date, and turns its errors into ours."""

import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError, IntegrityError
from sqlalchemy.exc import TimeoutError as PoolExhausted

from agent.errors import BadSetting, Conflict, StoreError
from agent.store.locks import CaseLocks
from agent.store.scrub import Scrubber

# By database, then by whether the transaction writes. A read sees one moment, and no wait for a lock is endless.
_BEGIN = {
    "sqlite": {False: "BEGIN", True: "BEGIN IMMEDIATE"},
    "postgresql": {
        False: "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ; SET LOCAL lock_timeout = '5s'",
        True: "SET LOCAL lock_timeout = '5s'",
    },
}
_ONE_MIGRATION_AT_A_TIME = "SET LOCAL lock_timeout = '10min'; SELECT pg_advisory_xact_lock(hashtext('confidence'))"
_LOCK_SECONDS = 5
# Alembic keeps the running migration in a global.
_ALEMBIC = threading.Lock()


class Database:
    def __init__(self, url: str) -> None:
        self.engine = _engine(url)
        self._is_sqlite = self.engine.dialect.name == "sqlite"
        self.locks, self._scrubber = CaseLocks(self.engine), Scrubber(self.engine)
        if self._is_sqlite:
            self._create_private_file()
            event.listen(self.engine, "connect", _configure_sqlite)
        try:
            self._migrate()
            if self._is_sqlite:
                self._use_a_write_ahead_log()
        except StoreError:
            self.close()
            raise

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Connection]:
        try:
            with self.engine.begin() as connection:
                connection.exec_driver_sql(_BEGIN[self.engine.dialect.name][write])
                yield connection
        except IntegrityError as error:
            raise Conflict("The case changed elsewhere at the same moment. Reload it and try again.") from error
        except DBAPIError as error:
            raise _unusable(error.orig) from error
        except PoolExhausted as error:
            raise StoreError("Every connection to the database is busy. Try again in a moment.") from error

    def forget_deleted(self) -> None:
        self._scrubber.after_a_deletion()

    def scrub(self) -> None:
        self._scrubber.now()

    def close(self) -> None:
        self._scrubber.catch_up()
        self.locks.close()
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
        # A restored copy has whatever mode its copier gave it. SQLite gives new companions the mode of the file.
        for file in (Path(name + suffix) for suffix in ("", "-wal", "-shm")):
            with suppress(OSError):
                if file.is_file():
                    file.chmod(file.stat().st_mode & 0o700)

    def _migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", "agent.store:migrations")
        with _ALEMBIC, self.transaction(write=True) as connection:
            if not self._is_sqlite:
                connection.exec_driver_sql(_ONE_MIGRATION_AT_A_TIME)
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError as error:
                raise StoreError("The database is from a newer version, and was left untouched. Upgrade.") from error

    def _use_a_write_ahead_log(self) -> None:
        """This cannot be set inside a transaction, and SQLite does not wait for its lock as it does for others."""
        deadline = time.monotonic() + _LOCK_SECONDS
        while True:
            try:
                with closing(self.engine.raw_connection()) as connection:
                    connection.cursor().execute("PRAGMA journal_mode=WAL")
                return
            except sqlite3.Error as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise _unusable(error) from error
            time.sleep(0.02)


def _engine(url: str) -> Engine:
    forms = "Use sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME."
    try:
        backend = make_url(url).get_backend_name()
        if backend not in _BEGIN:
            raise BadSetting(f"CONFIDENCE_DATABASE_URL names a kind of database that is not supported. {forms}")
        # Hidden parameters keep people's words out of error messages and logs.
        return create_engine(url, hide_parameters=True, pool_pre_ping=backend != "sqlite")
    except (ArgumentError, ValueError):
        raise BadSetting(f"CONFIDENCE_DATABASE_URL is not a database URL. {forms}") from None
    except ImportError as error:
        remedy = "The driver for postgresql:// comes with the 'postgres' extra: pip install '.[postgres]'."
        raise BadSetting(f"CONFIDENCE_DATABASE_URL needs {error.name}, which is not installed. {remedy}") from None


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    # The driver would otherwise begin transactions late, and leave schema changes outside them.
    connection.isolation_level = None
    connection.executescript("PRAGMA foreign_keys=ON; PRAGMA secure_delete=ON")
    # SQLite's own knows only ASCII, so a search for "école" would miss "École".
    connection.create_function("lower", 1, str.lower, deterministic=True)


def _unusable(error: BaseException | None) -> StoreError:
    cause = str(error).partition("\n")[0]
    return StoreError(f"The database could not be used: {cause}. Check that it is reachable, unlocked and has space.")
