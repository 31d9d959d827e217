"""What an open tab is shown when its case changes, or cannot be read for a moment."""

from contextlib import contextmanager

import pytest
from websockets.sync.client import connect

from evals.live_server import Server
from tests.team import Tab

OPENING = "We may move the warehouse to cut costs."
# While a file is named for one of these methods, its next call fails.
FAULTS = """
from pathlib import Path
from agent.errors import StoreError
from agent.store import Store

def fail_on_request(name):
    method = getattr(Store, name)

    def failing(store, *arguments):
        # A tab names the cases that it follows in a list, and the turn that it has with no limit.
        for_a_tab = isinstance(arguments[0], list) or (len(arguments) == 4 and arguments[3] is None)
        if for_a_tab and Path(name).exists():
            Path(name).unlink()
            raise StoreError("The database is locked.")
        return method(store, *arguments)

    setattr(Store, name, failing)

fail_on_request("positions")
fail_on_request("exchanges")
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server"), FAULTS) as running:
        yield running


@contextmanager
def resumed(server, browser, case_id):
    address = f"ws://127.0.0.1:{server.port}/ws/socket.io/?EIO=4&transport=websocket"
    cookie = "; ".join(f"{name}={value}" for name, value in browser.cookies.items())
    with connect(address, additional_headers={"Cookie": cookie}, proxy=None) as socket:
        yield Tab(socket, case_id).join()


def test_a_tab_is_told_that_its_case_was_deleted_elsewhere(server, browser):
    case_id = server.case(OPENING)
    with resumed(server, browser, case_id) as tab:
        server.client.delete(f"/api/cases/{case_id}").raise_for_status()
        assert case_id in tab.wait_for('"deleted"')


def test_a_case_that_cannot_be_read_for_a_moment_is_not_taken_for_deleted(server, browser):
    case_id, fault = server.case(OPENING), server.folder / "positions"
    fault.touch()
    with resumed(server, browser, case_id) as tab:
        assert not fault.exists() and not tab.has_heard('"deleted"')
        assert tab.has_heard('"caseId"') or tab.wait_for('"caseId"')


def test_a_reply_that_could_not_be_read_is_delivered_at_the_next_look(server, browser):
    case_id, fault = server.case(OPENING), server.folder / "exchanges"
    with resumed(server, browser, case_id) as tab:
        fault.touch()
        server.take(case_id, {"do": "next"})
        assert tab.wait_for(f"reply-1-{case_id}") and not fault.exists()
