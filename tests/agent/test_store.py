"""One contract for every database, and what is particular to SQLite's files."""

import sqlite3
import stat
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from functools import reduce
from pathlib import Path

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.migration import MigrationContext
from sqlalchemy import NullPool, create_engine, func, select, text

from agent.embed import Agent
from agent.errors import BadSetting, Conflict, NotFound, StoreError
from agent.store import Store, tables
from agent.store.cases import SNAPSHOT_EVERY
from agent.store.database import Database
from engine.case import Case
from engine.events import CaseNamed, StepReceived, fold
from engine.steps import Say
from tests.databases import database_url, postgres  # noqa: F401

AT = "2030-01-01T00:00:00.000000+00:00"
LATER = "2030-01-02T00:00:00.000000+00:00"


@pytest.fixture
def connect(database_url):
    """Each call stands for another process, with its own connections and memory."""
    with ExitStack() as stores:

        def another():
            store = Store(database_url)
            stores.callback(store.database.close)
            return store

        yield another


@pytest.fixture
def store(connect):
    return connect()


def said(turn, words="Hello.", key=None, at=AT):
    return StepReceived(at=at, turn=turn, step=Say(say=words), key=key)


def opened(store, case_id="c1", owner="ann", title="A move", at=AT):
    return store.append(Case(id=case_id, owner=owner), CaseNamed(at=at, title=title), said(0, title, at=at))


def talk(url, opening="Should we move the warehouse to Leeds?"):
    with Agent.open(model="none", database_url=url) as agent:
        conversation = agent.conversation(owner="ann")
        records = [conversation.start(opening), conversation.say("Our lease ends in June."), conversation.do("done")]
        return conversation.case, records


def test_a_conversation_comes_back_whole_in_another_process(database_url, store):
    case, records = talk(database_url)
    assert case.findings and store.load("ann", case.id) == case
    assert reduce(fold, store.events("ann", case.id), Case(id=case.id, owner="ann")) == case
    assert [exchange.record for exchange in store.exchanges("ann", case.id)] == records
    assert [exchange.turn for exchange in store.exchanges("ann", case.id, 1, 1)] == [1]


def test_words_are_kept_exactly(store, connect):
    words = "Zoë's “café” 🏠 \x00 '); DROP TABLE cases; -- %s :name \\u0041\r\n"
    store.append(opened(store), said(1, words))
    assert connect().exchanges("ann", "c1", 1)[0].step.say == words


@pytest.mark.parametrize("read", ["load", "events", "exchanges", "delete"])
def test_a_case_is_absent_for_anyone_else(store, read):
    case = opened(store)
    for owner, case_id in [("bob", "c1"), ("ann", "c2"), ("ann", "c1\x00"), ("ann", "\ud800"), ("ann", "c" * 999)]:
        with pytest.raises(NotFound):
            getattr(store, read)(owner, case_id)
    assert store.load("ann", "c1") == case


def test_of_writers_who_saw_the_same_state_exactly_one_wins(store, connect):
    case, stores = opened(store), [connect() for _ in range(4)]
    with ThreadPoolExecutor(4) as pool:
        attempts = [pool.submit(each.append, case, said(1, f"From {n}.")) for n, each in enumerate(stores)]
    (winner,) = [n for n, attempt in enumerate(attempts) if not isinstance(attempt.exception(), Conflict)]
    assert [exchange.step.say for exchange in store.exchanges("ann", "c1", 1)] == [f"From {winner}."]
    assert all(each.load("ann", "c1") == attempts[winner].result() for each in stores)


def test_an_id_cannot_be_taken_twice(store):
    case = opened(store)
    with pytest.raises(Conflict):
        opened(store, owner="bob")
    assert store.load("ann", "c1") == case


def test_events_commit_together_or_not_at_all(store, connect):
    case = store.append(opened(store), said(1, key="k"))
    with pytest.raises(Conflict):
        store.append(case, CaseNamed(at=AT, title="Renamed"), said(2, key="k"))
    assert store.load("ann", "c1") == connect().load("ann", "c1") == case
    assert store.summaries("ann", 0, 9)[0][0].title == "A move"
    assert (store.turn_with_key("c1", "k"), store.turn_with_key("c1", "other")) == (1, None)


def test_snapshots_change_no_state_and_do_not_pile_up(store, connect):
    states = [opened(store)]
    for first in range(1, 4 * SNAPSHOT_EVERY, 40):
        states.append(store.append(states[-1], *(said(turn) for turn in range(first, first + 40))))
    fresh = connect()
    assert [fresh.load("ann", "c1", state.seq) for state in states] == states
    with store.database.transaction() as db:
        assert db.scalar(select(func.count()).select_from(tables.snapshots)) == 2


def test_the_list_is_paged_searched_and_latest_first(store):
    opened(store, "old", title="Cut 100% of it")
    opened(store, "new", title="A Move", at=LATER)
    opened(store, "theirs", owner="bob")

    def listed(offset, limit, search=""):
        page, total = store.summaries("ann", offset, limit, search)
        return [case.id for case in page], total

    assert [listed(0, 1), listed(1, 1), listed(2, 1)] == [(["new"], 2), (["old"], 2), ([], 2)]
    assert [listed(0, 9, search) for search in ("mOVE", "%")] == [(["new"], 1), (["old"], 1)]
    assert [listed(0, 9, search) for search in ("_", "\x00", "\ud800")] == [([], 0)] * 3


def test_deletion_empties_every_table_for_every_process(database_url, store, connect):
    case, _ = talk(database_url)
    store.load("ann", case.id)
    connect().delete("ann", case.id)
    with store.database.transaction() as db:
        assert [table.name for table in tables.metadata.sorted_tables if db.execute(select(table)).first()] == []
    with pytest.raises(NotFound):
        store.load("ann", case.id)
    with pytest.raises(Conflict):
        store.append(case, said(case.turn + 1))


def test_a_deleted_case_does_not_come_back_when_its_id_is_used_again(store, connect):
    opened(store, title="The old one")
    elsewhere = connect()
    elsewhere.delete("ann", "c1")
    new = opened(elsewhere, title="The new one", at=LATER)
    assert store.load("ann", "c1") == new


def test_the_migrations_build_the_tables_that_the_code_declares(store):
    with store.database.transaction() as db:
        assert compare_metadata(MigrationContext.configure(db), tables.metadata) == []


def test_a_database_with_the_oldest_schema_is_brought_up_to_date(database_url, connect, tmp_path):
    source_url = f"sqlite:///{tmp_path / 'source.db'}"
    case, records = talk(source_url)
    source, target = (create_engine(url, poolclass=NullPool) for url in (source_url, database_url))
    with source.connect() as old, target.begin() as db:
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", "agent.store:migrations")
        command.upgrade(config, "0001")
        for table in (tables.cases, tables.events):
            then = [column for column in table.c if column is not tables.cases.c.due]
            db.execute(table.insert(), old.execute(select(*then)).mappings().all())
    store = connect()
    assert store.load("ann", case.id) == case
    with store.database.transaction() as db:
        indexed = db.scalars(select(tables.turns.c.rule).order_by(tables.turns.c.turn)).all()
    assert indexed == [record.rule for record in records]


OPEN_TOGETHER = """
import multiprocessing, sys
from agent.store import Store
def open_it():
    barrier.wait()
    Store(sys.argv[1]).database.close()
fork = multiprocessing.get_context("fork")
barrier = fork.Barrier(4)
processes = [fork.Process(target=open_it) for _ in range(4)]
[process.start() for process in processes]
[process.join() for process in processes]
sys.exit(any(process.exitcode for process in processes))
"""


def test_processes_that_start_together_all_open_a_new_database(database_url, connect):
    subprocess.run([sys.executable, "-c", OPEN_TOGETHER, database_url], cwd=Path(__file__).parents[2], check=True)
    assert opened(connect()).seq == 2


def test_a_database_from_a_newer_version_is_refused_untouched(database_url, store, tmp_path):
    opened(store)
    with store.database.transaction(write=True) as db:
        db.execute(text("UPDATE alembic_version SET version_num = '9999'"))

    def everything():
        with store.database.transaction() as db:
            rows = [db.execute(select(table)).all() for table in tables.metadata.sorted_tables]
            version = db.scalar(text("SELECT version_num FROM alembic_version"))
        store.database.close()
        return rows, version, {file: file.read_bytes() for file in tmp_path.glob("cases.db*")}

    before = everything()
    with pytest.raises(StoreError, match="newer version"):
        Store(database_url)
    assert everything() == before


def test_deletion_leaves_no_text_in_the_sqlite_files(tmp_path):
    url = f"sqlite:///{tmp_path / 'cases.db'}"
    # Held open throughout, since closing the last connection would tidy the log by itself.
    store = Store(url)
    secret, _ = talk(url, "Should I leave Quillfeather Ltd? " + "Quillfeather pays me badly. " * 20)
    talk(url, "Should I join Marrowgate Ltd?")

    def on_disk():
        return b"".join(file.read_bytes() for file in tmp_path.glob("cases.db*"))

    assert b"Quillfeather" in on_disk()
    store.delete("ann", secret.id)
    assert b"Quillfeather" not in on_disk() and b"Marrowgate" in on_disk()
    assert {stat.S_IMODE(file.stat().st_mode) for file in tmp_path.glob("cases.db*")} == {0o600}
    store.database.close()


def test_text_that_a_reader_held_back_is_reported_and_goes_once_it_has_left(tmp_path):
    url = f"sqlite:///{tmp_path / 'cases.db'}?timeout=0.1"
    store = Store(url)
    opened(store, title="Quillfeather")

    def on_disk():
        return any(b"Quillfeather" in file.read_bytes() for file in tmp_path.glob("cases.db*"))

    with closing(sqlite3.connect(tmp_path / "cases.db", isolation_level=None)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT count(*) FROM cases").fetchall()
        store.delete("ann", "c1")
        with pytest.raises(StoreError, match="confidence cases scrub"):
            store.database.scrub()
        backup.execute("COMMIT")
        assert on_disk()
        store.database.close()
        assert not on_disk()


def test_a_file_that_is_no_database_is_refused_untouched(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("My notes. " * 99)
    with pytest.raises(StoreError, match="not a database"):
        Store(f"sqlite:///{notes}")
    assert notes.read_text() == "My notes. " * 99


@pytest.mark.parametrize("url", ["hunter2", "sqlite://", "mysql://a:hunter2@/x", "postgresql+pg8000://a:hunter2@/x"])
def test_an_unusable_url_is_named_but_not_repeated(url):
    with pytest.raises(BadSetting, match="CONFIDENCE_DATABASE_URL") as caught:
        Store(url)
    assert "hunter2" not in caught.value.message


def test_a_search_in_sqlite_ignores_the_case_of_any_letter(tmp_path):
    store = Store(f"sqlite:///{tmp_path / 'cases.db'}")
    opened(store, "one", title="École or café")
    assert [store.summaries("ann", 0, 9, search)[1] for search in ("école", "CAFÉ")] == [1, 1]


def test_opening_waits_for_another_process_that_is_writing_as_the_log_is_turned_on(tmp_path, monkeypatch):
    migrate = Database._migrate
    with closing(sqlite3.connect(tmp_path / "cases.db", check_same_thread=False)) as other:
        done = threading.Timer(0.2, other.rollback)

        def migrate_and_be_overtaken(database):
            migrate(database)
            other.execute("BEGIN IMMEDIATE")
            done.start()

        monkeypatch.setattr(Database, "_migrate", migrate_and_be_overtaken)
        store = Store(f"sqlite:///{tmp_path / 'cases.db'}")
        done.join()
    assert opened(store).seq == 2
