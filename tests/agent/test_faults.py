"""Whatever breaks, nothing acknowledged is lost and nothing is half applied."""

import asyncio
import json
import sqlite3
import subprocess
import sys
import threading
from contextlib import AsyncExitStack, aclosing, closing
from pathlib import Path

import pytest
from sqlalchemy import event

from agent.errors import Conflict, ModelError, NotFound, StoreError
from agent.library import load_policy
from agent.models import ScriptedModel
from agent.service import Conversations
from agent.store import Store
from engine.steps import Say
from tests.databases import database_url, postgres  # noqa: F401

OPENING = "Should we move the warehouse to Leeds?"
LEASE, RENT = Say(say="Our lease ends in June."), Say(say="The rent is 4,000 pounds a month.")


class HeldModel(ScriptedModel):
    """Holds a turn between the message's commit and the outcome's. Once released it fails, and the turn goes on."""

    def __init__(self):
        super().__init__(self._hold)
        self.reached, self.release = asyncio.Event(), asyncio.Event()

    async def _hold(self, request):
        self.reached.set()
        await self.release.wait()
        return ModelError("timeout", "The model took too long.")


@pytest.fixture
async def serve():
    async with AsyncExitStack() as services:

        async def another(url):
            service = Conversations(Store(url), None, "narrow", load_policy("default"))
            return await services.enter_async_context(aclosing(service))

        yield another


@pytest.fixture
def file(tmp_path):
    return tmp_path / "cases.db"


@pytest.fixture
async def service(serve, file):
    return await serve(f"sqlite:///{file}?timeout=0.05")


async def begin(service):
    return (await service.start("ann", OPENING)).case_id


async def held(service, case_id, step, key=None):
    service.model, service.mode = HeldModel(), "full"
    turn = asyncio.create_task(service.take("ann", case_id, step, key=key))
    await asyncio.wait_for(service.model.reached.wait(), 60)
    return turn


async def story(service, case_id):
    """Each step after the opening, whether its turn finished, and how often the findings quote it."""
    case = await service.case("ann", case_id)
    quotes = [finding.quote for finding in case.findings.values()]
    return [
        (e.step, e.record is not None, quotes.count(e.step.say)) for e in await service.exchanges("ann", case_id, 1)
    ]


def test_a_hundred_kills_at_random_moments_of_a_turn(file):
    command = [sys.executable, "-m", "tests.agent.kills", f"sqlite:///{file}", "100"]
    outcomes = json.loads(subprocess.check_output(command, cwd=Path(__file__).parents[2]))
    assert sum(outcomes.values()) - outcomes["acknowledged"] == 100
    assert outcomes["not_saved"] and outcomes["only_saved"]


async def test_stop_keeps_the_words_and_retry_finishes_the_turn(service):
    case_id = await begin(service)
    turn = await held(service, case_id, LEASE)
    turn.cancel()
    await asyncio.wait([turn])
    assert await story(service, case_id) == [(LEASE, False, 0)] and not service.busy(case_id)
    await service.retry("ann", case_id, use_model=False)
    assert await story(service, case_id) == [(LEASE, True, 1)]


@pytest.mark.parametrize(
    ("commit", "left"), [(1, (LEASE, False, 0)), (2, (LEASE, True, 1))], ids=["message", "outcome"]
)
async def test_stop_during_a_commit_lets_it_end_before_the_next_step(service, monkeypatch, commit, left):
    case_id, append, commits = await begin(service), service.store.append, []
    reached, release = threading.Event(), threading.Event()

    def slow_append(*arguments):
        commits.append(arguments)
        if len(commits) == commit:
            reached.set()
            release.wait(60)
        return append(*arguments)

    monkeypatch.setattr(service.store, "append", slow_append)
    turn = asyncio.create_task(service.take("ann", case_id, LEASE))
    await asyncio.to_thread(reached.wait, 60)
    turn.cancel()
    await asyncio.wait([turn], timeout=0.05)
    still_busy = service.busy(case_id)
    release.set()
    await service.take("ann", case_id, RENT)
    assert still_busy and await story(service, case_id) == [left, (RENT, True, 1)]


async def test_a_double_submit_with_one_key_is_one_turn(service):
    first, second = await asyncio.gather(*(service.start("ann", OPENING, key="open") for _ in range(2)))
    assert first == second and (await service.cases("ann"))[1] == 1
    one, two = await asyncio.gather(*(service.take("ann", first.case_id, LEASE, key="say") for _ in range(2)))
    assert one == two and await story(service, first.case_id) == [(LEASE, True, 1)]


async def test_steps_sent_together_are_taken_in_order(service):
    case_id = await begin(service)
    await asyncio.gather(service.take("ann", case_id, LEASE), service.take("ann", case_id, RENT))
    assert await story(service, case_id) == [(LEASE, True, 1), (RENT, True, 1)]


async def test_a_locked_database_refuses_the_step_and_can_still_be_read(service, file):
    case_id = await begin(service)
    with closing(sqlite3.connect(file)) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match="locked") as caught:
            await service.take("ann", case_id, LEASE)
        assert "lease" not in caught.value.message and await story(service, case_id) == []
    await service.take("ann", case_id, LEASE)
    assert await story(service, case_id) == [(LEASE, True, 1)]


async def test_a_database_that_fills_in_mid_turn_keeps_the_words(service):
    case_id, engine = await begin(service), service.store.database.engine
    turn = await held(service, case_id, LEASE)

    def allow_no_growth(connection, *_):
        connection.execute("PRAGMA max_page_count=1")

    event.listen(engine, "checkout", allow_no_growth)
    service.model.release.set()
    with pytest.raises(StoreError, match="full"):
        await turn
    assert await story(service, case_id) == [(LEASE, False, 0)]
    event.remove(engine, "checkout", allow_no_growth)
    engine.dispose()
    await service.retry("ann", case_id, use_model=False)
    assert await story(service, case_id) == [(LEASE, True, 1)]


async def test_a_service_outlives_a_restart_of_postgresql(serve, postgres):
    service = await serve(postgres.new_database())
    case_id = await begin(service)
    postgres.control("stop")
    try:
        with pytest.raises(StoreError):
            await service.take("ann", case_id, LEASE)
    finally:
        postgres.control("start")
    await service.take("ann", case_id, LEASE)
    assert await story(service, case_id) == [(LEASE, True, 1)]


async def test_two_services_take_turns_on_one_case(serve, database_url):
    one, two = await serve(database_url), await serve(database_url)
    case_id = await begin(one)
    first = await two.take("ann", case_id, LEASE, key="k")
    assert await one.take("ann", case_id, LEASE, key="k") == first
    await one.take("ann", case_id, RENT)
    assert await story(two, case_id) == [(LEASE, True, 1), (RENT, True, 1)]
    assert await one.case("ann", case_id) == await two.case("ann", case_id)


async def test_on_sqlite_a_turn_overtaken_by_another_service_is_refused_whole(serve, file):
    one, two = await serve(f"sqlite:///{file}"), await serve(f"sqlite:///{file}")
    case_id = await begin(one)
    turn = await held(one, case_id, LEASE)
    await two.take("ann", case_id, RENT)
    one.model.release.set()
    with pytest.raises(Conflict):
        await turn
    assert await story(one, case_id) == [(LEASE, False, 0), (RENT, True, 1)]


async def test_a_turn_does_not_revive_a_case_deleted_under_it(serve, database_url):
    one, two = await serve(database_url), await serve(database_url)
    case_id = await begin(one)
    turn = await held(one, case_id, LEASE)
    two.store.delete("ann", case_id)
    one.model.release.set()
    with pytest.raises(Conflict):
        await turn
    with pytest.raises(NotFound):
        await one.case("ann", case_id)
