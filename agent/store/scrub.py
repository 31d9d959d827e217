"""Clears deleted rows out of the database's files.

SQLite keeps them in its write-ahead log until that is emptied. PostgreSQL keeps them until the table is rewritten, even
after a plain VACUUM.
"""

import logging
import sqlite3
import threading
from contextlib import closing, suppress

from sqlalchemy import Engine, func, select
from sqlalchemy.exc import SQLAlchemyError

from agent.errors import StoreError
from agent.store.tables import CASE_TABLES

DELAY_SECONDS = 30
"""Deletions within this time share one rewrite, and the transactions that could still see their rows have ended."""
LARGEST_UNASKED = 100 * 1024 * 1024
"""Everyone waits while a table is rewritten, so beyond this size the operator chooses the moment."""
_LATER = "The tables were in use or out of reach. Run `confidence cases scrub` later."
_log = logging.getLogger(__name__)


class Scrubber:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._lock = engine, threading.Lock()
        self._timer: threading.Timer | None = None
        self._is_sqlite, self._emptying = engine.dialect.name == "sqlite", threading.Lock()

    def after_a_deletion(self) -> None:
        """At once on SQLite, unless a long read is in the way. Otherwise shortly."""
        if self._is_sqlite:
            with suppress(StoreError):
                self.now()
                return
        with self._lock:
            if self._timer is None:
                self._timer = threading.Timer(DELAY_SECONDS, self.catch_up)
                self._timer.daemon = True
                self._timer.start()

    def catch_up(self) -> None:
        """Do at once the scrub that is waiting, if there is one."""
        with self._lock:
            timer, self._timer = self._timer, None
        if timer is None:
            return
        timer.cancel()
        try:
            self.now(LARGEST_UNASKED)
        except StoreError as error:
            _log.warning("A deleted case is still in the database's files. %s", error.message)

    def now(self, largest: float = float("inf")) -> None:
        """Raises StoreError if anything may remain. `largest` is in bytes, and bounds only a rewrite."""
        if self._is_sqlite:
            self._empty_the_log()
        else:
            self._rewrite_the_tables(largest)

    def _empty_the_log(self) -> None:
        try:
            # Of two checkpoints at once, the second would give up without waiting.
            with self._emptying, closing(self._engine.raw_connection()) as connection:
                cursor = connection.cursor()
                cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
                [(blocked, _, _)] = cursor.fetchall()
        except (sqlite3.Error, SQLAlchemyError) as error:
            raise StoreError(_LATER) from error
        if blocked:
            raise StoreError(_LATER)

    def _rewrite_the_tables(self, largest: float) -> None:
        size = func.pg_total_relation_size
        try:
            with self._engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
                if sum(db.execute(select(*(size(table.name) for table in CASE_TABLES))).one()) > largest:
                    raise StoreError("The tables are large, so run `confidence cases scrub` at a quiet time.")
                # Its settings must not go back to the pool.
                db.detach()
                # While it waits for a table, such as one that is being dumped, every turn waits behind it.
                db.exec_driver_sql("SET lock_timeout = '2s'")
                for table in CASE_TABLES:
                    file = select(func.pg_relation_filenode(table.name))
                    before = db.scalar(file)
                    db.exec_driver_sql(f"VACUUM FULL {table.name}")
                    # For anyone but the table's owner, VACUUM does nothing and reports no error.
                    if db.scalar(file) == before:
                        raise StoreError("Run `confidence cases scrub` as the database user that owns the tables.")
        except SQLAlchemyError as error:
            raise StoreError(_LATER) from error
