"""One writer to a case at a time: within this process and, on PostgreSQL, among all that share the database."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from sqlalchemy import Connection, Engine, text
from sqlalchemy.exc import SQLAlchemyError

from agent.errors import StoreError

RETRY_SECONDS = 0.05
# A machine that vanishes closes no connection. With these, PostgreSQL frees its locks in about 25 seconds.
_KEEP_ALIVE = (
    "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3; "
    "SET tcp_user_timeout = 25000"
)
_HELD = """
    SELECT count(*) > 0 FROM pg_locks WHERE locktype = 'advisory' AND granted AND objsubid = 1
    AND (classid::bigint << 32 | objid::bigint) = :key
    AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
"""


class CaseLocks:
    """The locks only order the writers. Should one be lost, `Store.append` still refuses a stale write whole."""

    def __init__(self, engine: Engine) -> None:
        self._queues: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._holders: dict[str, object] = {}
        self._shared = _AdvisoryLocks(engine) if engine.dialect.name == "postgresql" else None

    @asynccontextmanager
    async def hold(self, case_id: str) -> AsyncIterator[None]:
        async with self._queues.setdefault(case_id, asyncio.Lock()):
            try:
                while self._shared and not await self._shared.try_to_take(case_id):
                    await asyncio.sleep(RETRY_SECONDS)
                self._holders[case_id] = asyncio.current_task()
                yield
            finally:
                self._holders.pop(case_id, None)
                if self._shared:
                    self._shared.release(case_id)

    def holder(self, case_id: str) -> object:
        """The task of this process that holds the case, or None."""
        return self._holders.get(case_id)

    async def held_anywhere(self, case_id: str) -> bool:
        return case_id in self._holders or (self._shared is not None and await self._shared.is_held(case_id))

    def close(self) -> None:
        if self._shared:
            self._shared.close()


class _AdvisoryLocks:
    """All of a process's locks sit on one connection, so any number of turns cost one, and its death frees them all.

    One thread uses that connection, in the order of asking. So a release follows even an attempt that was cancelled.
    """

    def __init__(self, engine: Engine) -> None:
        self._engine, self._thread = engine, ThreadPoolExecutor(1, "case-locks")
        self._connection: Connection | None = None
        self._taken: set[int] = set()

    async def try_to_take(self, case_id: str) -> bool:
        return await asyncio.wrap_future(self._thread.submit(self._try_to_take, _key(case_id)))

    async def is_held(self, case_id: str) -> bool:
        return await asyncio.wrap_future(self._thread.submit(self._ask, _HELD, _key(case_id)))

    def release(self, case_id: str) -> None:
        self._thread.submit(self._release, _key(case_id))

    def close(self) -> None:
        self._thread.submit(self._disconnect).result()

    def _try_to_take(self, key: int) -> bool:
        if taken := self._ask("SELECT pg_try_advisory_lock(:key)", key):
            self._taken.add(key)
        return taken

    def _release(self, key: int) -> None:
        if key in self._taken:
            self._taken.remove(key)
            self._ask("SELECT pg_advisory_unlock(:key)", key)

    def _ask(self, query: str, key: int) -> bool:
        may_be_stale = self._connection is not None
        try:
            if self._connection is None:
                self._connection = self._engine.connect().execution_options(isolation_level="AUTOCOMMIT")
                self._connection.exec_driver_sql(_KEEP_ALIVE)
            return bool(self._connection.scalar(text(query), {"key": key}))
        except SQLAlchemyError as error:
            self._disconnect()
            if may_be_stale:
                return self._ask(query, key)
            raise StoreError("The database could not be reached. Check that it is running, and try again.") from error

    def _disconnect(self) -> None:
        if self._connection is not None:
            # Back in the pool, it would keep its locks.
            self._connection.invalidate()
            self._connection.close()
        self._connection = None
        self._taken.clear()


def _key(case_id: str) -> int:
    return int.from_bytes(hashlib.sha256(case_id.encode(errors="replace")).digest()[:8]) >> 1
