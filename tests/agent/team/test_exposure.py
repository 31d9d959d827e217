"""What a server needs before it faces a network, and how much it takes from one person."""

import httpx
import pytest
from starlette.responses import Response
from websockets.exceptions import InvalidStatus

from agent.errors import BadSetting
from agent.settings import load_settings
from agent.web import guard, serve
from tests.team import OPENING, Team, sign_in

PUBLIC = "https://confidence.test"
LIMIT = 12


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    with Team(folder, f"sqlite:///{folder}/cases.db") as team:
        yield team


@pytest.fixture(scope="module")
def server(team):
    return team.serve("--public-url", PUBLIC, "--rate-limit", str(LIMIT))


def through_the_proxy(team, server, address):
    return team.client(server, headers={"host": "confidence.test", "origin": PUBLIC, "x-forwarded-for": address})


def refused_for_now(response):
    return response.status_code == 429 and int(response.headers["retry-after"]) > 0


@pytest.mark.parametrize(
    ("host", "settings", "reason"),
    [
        ("0.0.0.0", {"public_url": PUBLIC}, "without sign-in"),
        ("127.0.0.1", {"public_url": PUBLIC}, "without sign-in"),
        ("0.0.0.0", {"sign_in": "password"}, "needs a proxy"),
        ("127.0.0.1", {"sign_in": "password"}, "people add"),
    ],
)
def test_it_will_not_start_exposed_or_with_nobody_to_let_in(host, settings, reason):
    with pytest.raises(BadSetting, match=reason):
        serve(load_settings(model="none", **settings), host, 0, False)


@pytest.mark.parametrize("url", ["http://confidence.test", f"{PUBLIC}/chat", "https://me:pw@confidence.test", "x.test"])
def test_a_public_url_is_an_encrypted_origin(url):
    with pytest.raises(BadSetting, match="CONFIDENCE_PUBLIC_URL"):
        load_settings(public_url=url)
    assert load_settings(public_url="https://Confidence.test:443/").public_url == PUBLIC


def test_only_a_team_is_limited_unless_asked():
    asked = [{}, {"sign_in": "password"}, {"sign_in": "password", "rate_limit": 0}, {"rate_limit": 5}]
    assert [load_settings(**each).resolved_rate_limit for each in asked] == [0, 600, 0, 5]


def test_the_public_address_is_let_in_and_its_cookie_is_secure(team, server):
    client = through_the_proxy(team, server, "192.0.2.1")
    cookie = sign_in(client, "founder").headers["set-cookie"]
    assert all(part in cookie for part in ("confidence_session=", "HttpOnly", "SameSite=lax", "Secure"))
    for foreign in ({"host": "other.test"}, {"origin": "https://other.test"}, {"origin": "http://confidence.test"}):
        assert client.get("/login", headers=foreign).status_code == 403
    assert client.get("/review").headers["location"] == "/review/"


@pytest.mark.parametrize("path", guard.PROBES)
def test_a_proxy_may_probe_by_any_name_and_as_often_as_it_likes(team, server, path):
    client = team.client(server, headers={"host": "app-1:8000"})
    assert {client.get(path).status_code for _ in range(2 * LIMIT)} == {200}


def test_one_persons_requests_and_messages_share_a_limit_that_leaves_others_alone(team, server):
    ann, bob = team.member(server, "ann"), team.member(server, "bob")
    tab = ann.tab()
    # Opening the socket and joining were the first two.
    assert {ann.api.get("/api/cases").status_code for _ in range(LIMIT - 2)} == {200}
    assert refused_for_now(ann.api.get("/api/cases"))
    assert all(refused_for_now(ann.page.get(path)) for path in ("/", "/workspace/", "/review/", "/user"))
    tab.say(OPENING)
    assert OPENING in tab.wait_for("too many requests")
    with pytest.raises(InvalidStatus):
        ann.socket()
    assert team.store.summaries(ann.name, 0, 1) == ([], 0)
    assert bob.api.get("/api/cases").status_code == 200


def test_strangers_are_limited_by_address(team, server):
    one, another = (through_the_proxy(team, server, address) for address in ("192.0.2.2", "192.0.2.3"))
    assert {one.get("/api/cases").status_code for _ in range(LIMIT)} == {401}
    assert refused_for_now(one.get("/api/cases"))
    assert another.get("/api/cases").status_code == 401


def test_attempts_on_one_name_are_limited_wherever_they_come_from(team, server):
    ann = team.member(server, "ann")
    clients = [through_the_proxy(team, server, f"192.0.2.{number}") for number in (10, 11)]
    tries = [sign_in(clients[number % 2], ann.name.upper(), "not her password") for number in range(10)]
    assert {each.status_code for each in tries} == {401}
    assert refused_for_now(sign_in(clients[0], ann.name))
    assert sign_in(clients[0], "founder").status_code == 200
    assert ann.page.get("/user").status_code == 200


async def test_one_path_can_be_allowed_a_larger_body(monkeypatch):
    monkeypatch.setitem(guard.LARGER_BODIES, "/upload", 2 * guard.LARGEST_BODY)
    async with httpx.AsyncClient(transport=httpx.ASGITransport(guard.Guard(Response()))) as client:
        sent = [("upload", 0), ("upload", 1), ("other", 0)]
        body = b" " * 2 * guard.LARGEST_BODY
        replies = [await client.post(f"http://localhost/{path}", content=body + b" " * more) for path, more in sent]
    assert [each.status_code for each in replies] == [200, 413, 413]
