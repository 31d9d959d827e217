"""PostgreSQL leaves a deleted row in its files, even after a plain VACUUM. Only rewriting the table removes it."""

import logging
import threading

from sqlalchemy import Engine, func, select
from sqlalchemy.exc import SQLAlchemyError

from agent.errors import StoreError
from agent.store.tables import CASE_TABLES

DELAY_SECONDS = 30
"""Deletions within this time share one rewrite, and the transactions that could still see their rows have ended."""
LARGEST_UNASKED = 100 * 1024 * 1024
"""Everyone waits while a table is rewritten, so beyond this size the operator chooses the moment."""
_log = logging.getLogger(__name__)


class Scrubber:
    def __init__(self, engine: Engine) -> None:
        self._engine, self._lock = engine, threading.Lock()
        self._timer: threading.Timer | None = None

    def soon(self) -> None:
        with self._lock:
            if self._timer is None:
                self._timer = threading.Timer(DELAY_SECONDS, self.catch_up)
                self._timer.daemon = True
                self._timer.start()

    def catch_up(self) -> None:
        """Do at once the rewrite that is waiting, if there is one."""
        with self._lock:
            timer, self._timer = self._timer, None
        if timer is None:
            return
        timer.cancel()
        try:
            self.now(LARGEST_UNASKED)
        except StoreError as error:
            _log.warning("A deleted case is still in PostgreSQL's files. %s", error.message)

    def now(self, largest: float = float("inf")) -> None:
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
            raise StoreError("The tables were in use or out of reach. Run `confidence cases scrub` later.") from error
