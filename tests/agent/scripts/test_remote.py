import json
import socket

import pytest

from evals import live_server
from tests.agent.scripts.conftest import nothing_to_add
from tests.mock_server import MockProvider, MockServer

SCRIPT = """
scenario: Should I sell my car?
turns:
  - ask: What is it worth?
  - say: It is worth 4,000.
  - do: summarise
    expect: {behaviour: summarise, calls: 1}
"""
TOKEN = ("--token", live_server.TOKEN)


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """The real server, on a model that counts its requests."""
    with MockProvider(nothing_to_add) as model:
        settings = {"CONFIDENCE_MODEL": "openai:m", "CONFIDENCE_MODEL_URL": f"{model.url}/v1"}
        with live_server.Server(tmp_path_factory.mktemp("server"), **settings) as server:
            yield server.client, model


class Counter(MockServer):
    """Stands in front of the real server. With a fault, it fails each update in that way."""

    def __init__(self, client, fault=None):
        super().__init__()
        self.client, self.fault = client, fault
        handler = self._server.RequestHandlerClass
        handler.do_DELETE = handler.serve

    def answer(self, request, out):
        if self.fault and "/update" in request.path:
            status, headers = self.fault
            out.send(status, b"{", headers, length=500 if status == 200 else None)
        else:
            response = self.client.request(request.method, request.path, json=request.body)
            out.send(response.status_code, response.content)

    def posts(self):
        return [
            request.path.rpartition("/")[2].partition("?")[0] for request in self.requests if request.method == "POST"
        ]


def test_a_server_gives_the_same_turns_and_sees_each_step_once(write, run, provider, live):
    client, model = live
    model.requests.clear()
    with Counter(client) as counter:
        there = run(write(SCRIPT), "--url", counter.url, *TOKEN)
    here = run("script.yaml", *provider.flags)
    assert there.exit_code == 0
    assert there.stdout.splitlines()[:-1] == here.stdout.splitlines()[:-1]
    assert counter.posts() == ["start", "actions", "update", "actions"]
    assert f"1 start, 3 updates, {len(model.requests)} model calls" in there.stdout


@pytest.mark.parametrize("fault", [(503, {"retry-after": 0}), (307, {"location": "/api/cases/update"}), (200, {})])
def test_a_failed_request_is_never_sent_again(write, run, live, fault):
    with Counter(live[0], fault) as counter:
        result = run(write(SCRIPT), "--url", counter.url, *TOKEN)
    assert result.exit_code == 1
    assert counter.posts() == ["start", "actions", "update"]
    assert "1 start, 2 updates" in result.stdout


@pytest.mark.parametrize(("flags", "status"), [((), 404), (("--keep",), 200)])
def test_the_case_is_deleted_from_the_server_unless_kept(write, run, live, flags, status):
    client, _ = live
    case_id = run(write(SCRIPT), "--url", client.base_url, *TOKEN, "--json", *flags).records[0]["case_id"]
    assert client.get(f"/api/cases/{case_id}").status_code == status


def test_a_script_that_supplies_a_reply_is_skipped_aloud(write, run, live):
    write(SCRIPT + "model_reply: {help: Try this.}", "all/a.yaml")
    assert run("all", "--url", live[0].base_url, *TOKEN).exit_code == 2
    write("scenario: Should I sell my car?", "all/b.yaml")
    assert "1 passed, 0 failed, 1 skipped" in run("all", "--url", live[0].base_url, *TOKEN).stdout


def test_a_wrong_token_is_a_bad_setting(write, run, live):
    result = run(write(SCRIPT), "--url", live[0].base_url, "--token", "wrong")
    assert result.exit_code == 2
    assert "refused the token" in result.stderr


def test_a_server_that_is_down_fails_the_script(write, run):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        result = run(write(SCRIPT), "--url", f"http://127.0.0.1:{closed.getsockname()[1]}", "--json")
    assert (result.exit_code, result.records) == (1, [])
    assert "Check --url" in result.stderr


def test_the_stored_token_is_not_sent_to_another_machine(write, run, monkeypatch):
    monkeypatch.setattr("agent.scripts.remote.reaches_this_machine", lambda url: False)
    with MockProvider() as elsewhere:
        result = run(write(json.dumps({"scenario": "Hi"})), "--url", elsewhere.url)
    assert (result.exit_code, elsewhere.requests) == (2, [])
