import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient

from agent.review import create_review
from agent.store import Store
from tests.databases import database_url, postgres  # noqa: F401
from tests.desk import Desk


@pytest.fixture
def desk(request, tmp_path):
    """A test that also names `database_url` runs on each kind of database."""
    desk = Desk(tmp_path)
    if "database_url" in request.fixturenames:
        desk.service.store.database.close()
        desk.service.store = Store(request.getfixturevalue("database_url"))
    yield desk
    desk.service.store.database.close()


@pytest.fixture
def store(desk):
    return desk.service.store


@pytest.fixture
def talk(desk):
    """Five turns: continue, acknowledge, a request, continue, pause."""
    records = [
        desk.start("Should I move to Leeds? {firm choice}"),
        desk.say("I want a garden. {firm want}"),
        desk.do("next"),
        desk.say("The rent is 900. {firm figure}"),
        desk.say("This is too much. {overloaded}"),
    ]
    assert [record.behaviour for record in records] == ["continue", "acknowledge", "continue", "continue", "pause"]
    return records


@pytest.fixture
def case_id(talk):
    return talk[0].case_id


@pytest.fixture
def client(desk):
    app = FastAPI()
    app.mount("/review", create_review(desk.service, lambda request: request.headers.get("x-owner") or None))
    return TestClient(app, base_url="http://localhost/review", headers={"x-owner": "me"})


@pytest.fixture
def label(client, case_id):
    def put(turn, behaviour, note=""):
        client.put(
            f"/cases/{case_id}/turns/{turn}/label", json={"behaviour": behaviour, "note": note}
        ).raise_for_status()

    return put
