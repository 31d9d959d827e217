"""What processes on one database hold, and what a deleted case leaves behind."""

import asyncio
import stat
from contextlib import AsyncExitStack, closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent.cli import app
from agent.errors import Conflict
from agent.review.feedback import Label, set_label, set_thumb
from agent.store import Store, scrub, tables
from tests.agent.test_faults import LEASE, RENT, begin, held, serve, story  # noqa: F401
from tests.agent.test_store import connect, opened, store, talk  # noqa: F401
from tests.team import eventually


def sql(store, statement):
    with store.database.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as db:
        result = db.exec_driver_sql(statement)
        return result.scalars().all() if result.returns_rows else None


@pytest.fixture
def url(postgres):
    return postgres.new_database()


async def test_a_step_waits_for_the_turn_that_another_service_is_taking(serve, url):
    one, two = await serve(url), await serve(url)
    case_id = await begin(one)
    first = await held(one, case_id, LEASE)
    second = asyncio.create_task(two.take("ann", case_id, RENT))
    await begin(two)
    assert await two.store.database.locks.held_anywhere(case_id) and not second.done()
    one.model.release.set()
    await asyncio.gather(first, second)
    assert await story(one, case_id) == [(LEASE, True, 1), (RENT, True, 1)]
    assert not await two.store.database.locks.held_anywhere(case_id)


async def test_a_hundred_turns_at_once_hold_one_connection_and_leave_no_lock(serve, url):
    one, two = [(await serve(url)).store for _ in range(2)]
    ids = [f"case{number}" for number in range(100)]

    async def queue(case_id):
        async with two.database.locks.hold(case_id):
            return case_id

    async with AsyncExitStack() as turns:
        for case_id in ids:
            await turns.enter_async_context(one.database.locks.hold(case_id))
        waiting = [asyncio.create_task(queue(case_id)) for case_id in ids]
        await asyncio.to_thread(opened, two)
        holders = sql(one, "SELECT pid FROM pg_locks WHERE locktype = 'advisory'")
        assert (len(holders), len(set(holders)), any(task.done() for task in waiting)) == (100, 1, False)
        for task in waiting[50:]:
            task.cancel()
    assert await asyncio.gather(*waiting[:50]) == ids[:50]
    eventually(lambda: not sql(one, "SELECT pid FROM pg_locks WHERE locktype = 'advisory'"))


async def test_a_turn_whose_lock_was_lost_with_its_connection_is_refused_whole(serve, url, postgres):
    one, two = await serve(url), await serve(url)
    case_id = await begin(one)
    turn = await held(one, case_id, LEASE)
    postgres.control("restart")
    await two.take("ann", case_id, RENT)
    one.model.release.set()
    with pytest.raises(Conflict):
        await turn
    assert await story(one, case_id) == [(LEASE, False, 0), (RENT, True, 1)]


@pytest.mark.parametrize("way", ["by itself", "on closing", "by command"])
def test_deletion_leaves_no_text_in_postgresqls_data_files(postgres, url, monkeypatch, caplog, way):
    name = f"Quillfeather{way[-4:]}"
    monkeypatch.setattr(scrub, "DELAY_SECONDS", 0 if way == "by itself" else 3600)
    monkeypatch.setattr(scrub, "LARGEST_UNASKED", 0 if way == "by command" else scrub.LARGEST_UNASKED)
    store = Store(url)

    def on_disk(text):
        sql(store, "CHECKPOINT")
        files = Path(postgres.folder, "data", "base").glob("*/*")
        return any(text.encode() in file.read_bytes() for file in files)

    with closing(store.database):
        secret, _ = talk(url, f"Should I leave {name} Ltd? " + f"{name} pays me badly. " * 20)
        set_thumb(store, "ann", secret.id, 0, 1, name)
        set_label(store, "ann", secret.id, 0, Label(note=name))
        kept, _ = talk(url, "Should I join Marrowgate Ltd?")
        sql(store, f"ANALYZE {', '.join(table.name for table in tables.CASE_TABLES)}")
        assert on_disk(name)
        store.delete("ann", secret.id)
        if way == "by itself":
            eventually(lambda: not sql(store, "SELECT 1 FROM pg_stat_progress_cluster") and not on_disk(name))
        store.database.close()
        if way == "by command":
            assert "confidence cases scrub" in caplog.text and on_disk(name)
            assert CliRunner().invoke(app, ["cases", "scrub", "--database-url", url]).exit_code == 0
        assert not on_disk(name) and on_disk("Marrowgate")
        assert store.load("ann", kept.id) == kept


def test_a_case_deleted_elsewhere_is_dropped_from_memory(store, connect):
    opened(store, "gone")
    opened(store, "kept")
    connect().delete("ann", "gone")
    store.drop_deleted()
    assert list(store._recent) == ["kept"]


def test_every_table_that_holds_part_of_a_case_is_copied_and_scrubbed():
    holding = {table for table in tables.metadata.sorted_tables if "case_id" in table.c}
    assert set(tables.CASE_TABLES) == holding | {tables.cases}


def test_a_restored_sqlite_file_and_its_companions_become_private(tmp_path):
    file = tmp_path / "cases.db"
    file.touch()
    file.chmod(0o644)
    store = Store(f"sqlite:///{file}")
    with closing(store.database):
        opened(store)
        modes = {each.name: stat.S_IMODE(each.stat().st_mode) for each in tmp_path.glob("cases.db*")}
    assert modes == dict.fromkeys(["cases.db", "cases.db-wal", "cases.db-shm"], 0o600)
