"""Each of Chainlit's unsafe defaults, tried on the running server."""

import json
import socket
import sqlite3
import uuid
from contextlib import closing

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from agent.errors import BadSetting
from agent.review.feedback import thumbs
from agent.settings import load_settings
from agent.web import serve
from agent.web.guard import LARGEST_BODY
from evals.live_server import TOKEN
from tests.papers import pdf

OPENING = "We may move the warehouse to cut costs."


def chat_socket(server, **headers):
    address = f"ws://127.0.0.1:{server.port}/ws/socket.io/?EIO=4&transport=websocket"
    return connect(address, additional_headers=headers, proxy=None)


def cookie(client):
    return "; ".join(f"{name}={value}" for name, value in client.cookies.items())


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "example.test"])
def test_it_refuses_to_listen_beyond_this_computer(host):
    with pytest.raises(BadSetting, match="open your cases to the network"):
        serve(load_settings(model="none"), host, 0, False)


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(BadSetting, match=f"Port {port} is already in use"):
            serve(load_settings(model="none"), "127.0.0.1", port, False)


@pytest.mark.parametrize("path", ["/", "/launch?token=wrong", "/launch?token=é", "/thread/x", "/project/settings"])
def test_without_the_link_the_page_says_where_to_find_it(stranger, path):
    response = stranger.get(path)
    assert (response.status_code, "Open the link from your terminal" in response.text) == (401, True)
    assert not stranger.cookies


@pytest.mark.parametrize("path", ["/api/cases", "/review/", "/workspace/"])
def test_every_part_takes_the_token_or_the_session_and_nothing_else(server, stranger, path):
    assert stranger.get(path).status_code == 401
    assert stranger.get(path, headers={"authorization": "Bearer wrong"}).status_code == 401
    assert server.client.get(path).status_code == 200
    stranger.get(server.link)
    assert stranger.get(path).status_code == 200


def test_the_session_cookie_is_our_own_and_no_dot_env_file_loosens_it(server, stranger):
    sent = stranger.get(server.link).headers["set-cookie"]
    assert sent.startswith("confidence_") and "HttpOnly" in sent and "SameSite=lax" in sent and TOKEN not in sent


@pytest.mark.parametrize("path", ["/", "/api/health", "/review/", "/workspace/"])
@pytest.mark.parametrize(
    "headers",
    [
        {"host": "other.test"},
        {"host": "localhost.other.test"},
        {"origin": "http://other.test"},
        {"origin": "http://127.0.0.1:1"},
        {"origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_a_session(browser, path, headers):
    assert browser.get(path, headers=headers).status_code == 403


def test_only_our_own_signed_in_page_may_open_the_chat_socket(server, browser):
    with chat_socket(server, Cookie=cookie(browser), Origin=server.url) as own:
        assert "sid" in own.recv(30)
    for headers in ({"Cookie": cookie(browser), "Origin": "http://other.test"}, {"Origin": server.url}):
        with pytest.raises(InvalidStatus, match="403"), chat_socket(server, **headers):
            pass


def test_the_page_names_no_outside_address(browser):
    page = browser.get("/").text
    assert "<title>Confidence Engine</title>" in page and "://" not in page


@pytest.mark.parametrize("path", ["/", "/api/health", "/review/", "/workspace/"])
def test_every_part_forbids_outside_content_framing_and_caching(browser, path):
    headers = browser.get(path).headers
    policy = headers["content-security-policy"]
    assert "default-src 'self'" in policy and "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy.partition("script-src")[2].partition(";")[0]
    assert headers["cache-control"] == "no-store"


@pytest.mark.parametrize("path", ["/docs", "/redoc", "/openapi.json", "/api/nothing"])
def test_there_are_no_pages_that_load_from_a_cdn(browser, path):
    assert browser.get(path).status_code == 404


def test_an_upload_needs_an_open_tab_and_has_a_limit(browser):
    assert browser.get("/project/settings").json()["features"]["spontaneous_file_upload"]["max_size_mb"] == 10
    assert browser.post("/project/file?session_id=x", files={"file": b"words"}).status_code == 404
    assert browser.post("/project/file?session_id=x", files={"file": bytes(11 * 1024**2)}).status_code == 413


def test_only_the_routes_for_files_take_a_large_body(server, browser):
    case_id = server.case(OPENING)
    padded = {"file": ("lease.pdf", pdf(["The rent is 900."], author="x" * 2 * LARGEST_BODY))}
    assert browser.post(f"/api/cases/{case_id}/attachments", files=padded).json()["findings"][0]["page"] == 1
    whole = browser.get(f"/api/cases/{case_id}/export?format=json").content + b" " * LARGEST_BODY
    assert browser.post("/api/cases/import", content=whole).status_code == 200
    undeclared = browser.post("/api/cases/import", content=iter([b" " * 1024**2] * 51))
    assert (undeclared.status_code, undeclared.json()["error"]["code"]) == (413, "too_large")
    steps = f"/workspace/cases/{case_id}/steps"
    assert browser.post(steps, json={"attach": "a.txt", "pages": ["x"] * 201}).status_code == 400
    assert browser.post(steps, json={"attach": "a.txt", "pages": ["x" * LARGEST_BODY]}).status_code == 413
    assert browser.get(f"/api/cases/{case_id}").json()["turn"] == 1


def test_lists_name_a_file_without_its_text_and_deleting_the_case_removes_it(server, browser):
    case_id, unnoted = server.case(OPENING), "Quagga"
    file = {"file": ("lease.txt", f"The rent is 900 a month.\n\n{unnoted}")}
    browser.post(f"/api/cases/{case_id}/attachments", files=file).raise_for_status()
    paths = ["/api/cases/{}/turns", "/project/thread/{}", "/workspace/cases/{}", "/review/cases/{}"]
    for path in [*paths, *(f"/review/turns{form}?case={{}}" for form in ("", ".csv", ".jsonl"))]:
        text = browser.get(path.format(case_id)).raise_for_status().text
        assert "lease" in text and unnoted not in text, path

    def holders():
        return [file for file in server.folder.rglob("*") if file.is_file() and unnoted.encode() in file.read_bytes()]

    assert holders()
    browser.delete(f"/api/cases/{case_id}").raise_for_status()
    assert not holders()


def test_too_large_a_body_is_refused_whether_or_not_it_declares_its_size(browser):
    body = b" " * (LARGEST_BODY + 1)
    assert browser.post("/api/cases/start", content=body).status_code == 413
    assert browser.post("/project/threads", content=iter([body[:9], body[9:]])).status_code == 413


def test_the_api_has_one_limit_and_one_shape_of_error_whichever_layer_refuses(browser):
    start = json.dumps({"scenario": OPENING}).encode().ljust(LARGEST_BODY)
    as_json = {"content-type": "application/json"}
    assert browser.post("/api/cases/start", content=start, headers=as_json).status_code == 200
    refused = [
        browser.post("/api/cases/start", content=start + b" ", headers=as_json),
        browser.get("/api/cases", headers={"origin": "null"}),
        browser.get("/api/cases/none"),
    ]
    assert [list(each.json()["error"]) for each in refused] == [["code", "message", "field"]] * 3


def test_a_button_pressed_on_a_locked_database_is_a_503(server, browser):
    case_id = server.case(OPENING)
    with closing(sqlite3.connect(server.folder / "home" / "confidence.db", isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        response = browser.post(f"/workspace/cases/{case_id}/steps", json={"do": "next"}, timeout=60)
    assert (response.status_code, response.json()["error"]["code"]) == (503, "store_error")


def test_a_turn_reports_to_nobody_and_logs_no_words(server, browser, outside):
    case_id = server.case(OPENING, "The rent is going up.")
    assert browser.get(f"/project/thread/{case_id}").json()["name"] == OPENING
    assert [browser.post(path).status_code for path in ("/slack/events", "/teams/events")] == [405, 405]
    assert outside.requests == []
    assert server.log == ""
    assert sorted(path.name for path in server.folder.iterdir()) == [".env", "home", "log"]


async def test_another_owners_case_cannot_be_read_rated_renamed_or_deleted(browser, same_store):
    case_id = (await same_store.start("someone else", OPENING)).case_id
    rating = {"feedback": {"forId": f"turn-0-{case_id}", "value": 1}, "sessionId": "x"}
    attempts = [
        browser.get(f"/project/thread/{case_id}"),
        browser.get(f"/workspace/cases/{case_id}"),
        browser.post(f"/workspace/cases/{case_id}/steps", json={"do": "next"}),
        browser.put("/feedback", json=rating),
        browser.put("/project/thread", json={"threadId": case_id, "name": "Mine"}),
        browser.request("DELETE", "/project/thread", json={"threadId": case_id}),
    ]
    assert ["no such case" in each.text or each.status_code == 404 for each in attempts] == [True] * 6
    assert thumbs(same_store.store, "someone else", case_id) == {}
    case = await same_store.case("someone else", case_id)
    assert (case.title, case.turn) == (OPENING, 0)


def test_a_window_message_or_an_edit_changes_nothing(server, browser):
    case_id = server.case(OPENING)
    message = {"id": str(uuid.uuid4()), "name": "You", "type": "user_message", "createdAt": "", "output": "It is 40k."}
    with chat_socket(server, Cookie=cookie(browser)) as chat:

        def send_and_await(text, *packets):
            for packet in packets:
                chat.send(packet)
            while text not in chat.recv(30):
                pass

        session = {"sessionId": str(uuid.uuid4()), "clientType": "webapp", "threadId": case_id}
        send_and_await("40{", "40" + json.dumps(session))
        send_and_await("resume_thread", '42["connection_successful"]')
        edit = {"message": message | {"id": f"said-0-{case_id}"}}
        events = [("window_message", {"do": "next"}), ("edit_message", edit), ("client_message", {"message": message})]
        send_and_await(f"reply-1-{case_id}", *("42" + json.dumps(event) for event in events))
    steps = browser.get(f"/project/thread/{case_id}").json()["steps"]
    assert [step["output"] for step in steps if step["type"] == "user_message"] == [OPENING, "It is 40k."]


def test_the_history_is_paged_and_searched(server, browser):
    made = [server.case(f"Should we paint shed number {number}?") for number in range(3)]

    def listed(cursor):
        asked = {"pagination": {"first": 2, "cursor": cursor}, "filter": {"search": "paint shed"}}
        return browser.post("/project/threads", json=asked).json()

    first = listed(None)
    second = listed(first["pageInfo"]["endCursor"])
    assert [thread["id"] for thread in first["data"] + second["data"]] == made[::-1]
    assert (first["pageInfo"]["hasNextPage"], second["pageInfo"]["hasNextPage"]) == (True, False)


@pytest.mark.parametrize(
    ("route", "body", "code"),
    [
        ("steps", {"ask": " "}, "empty"),
        ("steps", {"do": "fly"}, "bad_input"),
        ("answers", {"question": "q2", "say": "x" * 20_001}, "too_long"),
        ("answers", {"question": "q99", "say": "Yes."}, "not_found"),
        ("retry", {"use_model": True}, "nothing_to_retry"),
    ],
)
def test_a_refused_button_says_why_and_takes_no_turn(server, browser, route, body, code):
    case_id = server.case(OPENING)
    assert browser.post(f"/workspace/cases/{case_id}/{route}", json=body).json()["error"]["code"] == code
    assert len(browser.get(f"/project/thread/{case_id}").json()["steps"]) == 3
