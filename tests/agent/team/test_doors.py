"""Each way into a team's server, tried by a stranger, by someone else, and by a reviewer."""

import json
import stat

import pytest
from websockets.exceptions import InvalidStatus

from agent.review.feedback import labels, thumbs
from agent.service import LOCAL_USER
from tests.agent.test_store import opened
from tests.team import OPENING, PASSWORD, Tab, Team, sign_in

SECRET = "Quillfeather"


@pytest.fixture(scope="module", params=["sqlite", "postgresql"])
def team(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    is_file = request.param == "sqlite"
    url = f"sqlite:///{folder}/cases.db" if is_file else request.getfixturevalue("postgres").new_database()
    with Team(folder, url) as team:
        yield team


@pytest.fixture(scope="module")
def server(team):
    return team.serve("--token", "the-local-token")


@pytest.fixture
def ann(team, server):
    return team.member(server, "ann")


@pytest.fixture
def bob(team, server):
    return team.member(server, "bob")


@pytest.fixture
def reviewer(team, server):
    member = team.member(server, "rae", "reviewer")
    yield member
    team.people.remove(member.name)


def attempts_outside_review(person, case_id):
    page, api, rated = person.page, person.api, f"turn-0-{case_id}"
    return [
        api.get(f"/api/cases/{case_id}"),
        api.get(f"/api/cases/{case_id}/turns"),
        api.post(f"/api/cases/{case_id}/actions", json={"do": "next"}),
        api.post(f"/api/cases/{case_id}/retry"),
        api.patch(f"/api/cases/{case_id}", json={"title": "Mine"}),
        api.delete(f"/api/cases/{case_id}"),
        person.say(case_id, "It is mine now."),
        page.get(f"/api/cases/{case_id}"),
        page.get(f"/workspace/cases/{case_id}"),
        page.post(f"/workspace/cases/{case_id}/steps", json={"do": "next"}),
        page.post(f"/workspace/cases/{case_id}/answers", json={"question": "q2", "say": "Yes."}),
        page.post(f"/workspace/cases/{case_id}/retry", json={"use_model": False}),
        page.get(f"/project/thread/{case_id}"),
        page.get(f"/project/share/{case_id}"),
        page.get(f"/project/thread/{case_id}/element/x"),
        page.put("/project/thread", json={"threadId": case_id, "name": "Mine"}),
        page.put("/project/thread/share", json={"threadId": case_id, "isShared": True}),
        page.request("DELETE", "/project/thread", json={"threadId": case_id}),
        page.put("/feedback", json={"feedback": {"forId": rated, "value": 0}, "sessionId": "x"}),
        page.request("DELETE", "/feedback", json={"feedbackId": rated}),
    ]


@pytest.mark.parametrize("other", ["bob", "reviewer"])
def test_someone_elses_case_is_absent_by_page_api_and_feedback(request, team, ann, other):
    other, case_id = request.getfixturevalue(other), ann.start()
    rating = {"feedback": {"forId": f"turn-0-{case_id}", "value": 1}, "sessionId": "x"}
    ann.page.put("/feedback", json=rating).raise_for_status()
    before = team.store.events(ann.name, case_id)
    real, imagined = attempts_outside_review(other, case_id), attempts_outside_review(other, "no-such-case")
    assert [each.request.url.path for each in real if each.is_success] == []
    assert [(each.status_code, each.text) for each in real] == [(each.status_code, each.text) for each in imagined]
    assert team.store.events(ann.name, case_id) == before
    assert thumbs(team.store, ann.name, case_id)[0].value == 1
    asked = {"pagination": {"first": 20}, "filter": {"userId": ann.name}}
    assert [len(each.page.post("/project/threads", json=asked).json()["data"]) for each in (ann, other)] == [1, 0]
    assert [each.api.get("/api/cases").json()["total"] for each in (ann, other)] == [1, 0]


@pytest.mark.parametrize("other", ["bob", "reviewer"])
def test_someone_elses_case_and_session_are_out_of_reach_by_socket(request, ann, other):
    other, own = request.getfixturevalue(other), ann.tab()
    case_id = own.open_case()
    assert not Tab(other.socket(), case_id, own.session).accepted
    guess = other.tab(case_id)
    assert guess.has_heard("Thread not found")
    own.say(f"{SECRET} pays the rent.")
    own.wait_for(f"reply-1-{case_id}")
    assert guess.open_case("Should I sell the van?") != case_id
    assert not guess.has_heard(SECRET)
    assert ann.turns(case_id) == ([OPENING, f"{SECRET} pays the rent."], [])


def test_review_pages_exports_and_uploads_show_a_member_only_their_own(team, ann, bob):
    case_id = ann.start()
    for path in ("", "turns", "turns.jsonl", "turns.csv", f"turns.jsonl?case={case_id}"):
        assert [SECRET in each.page.get(f"/review/{path}").text for each in (ann, bob)] == [True, False]
    case = f"/review/cases/{case_id}"
    attempts = [bob.page.get(case), bob.page.get(f"{case}/script.yaml"), bob.page.post(f"{case}/remove")]
    attempts.append(bob.page.put(f"{case}/turns/0/label", json={"behaviour": "pause"}))
    assert [each.status_code for each in attempts] == [404] * 4
    # A run that names her case becomes a copy of his own, and shows nothing but what he sent.
    line = json.loads(ann.page.get("/review/turns.jsonl").text.replace(SECRET, "Marrowgate"))
    sent = bob.page.post("/review/runs", files={"file": ("run.jsonl", json.dumps(line | {"label": {"note": "His."}}))})
    copy = sent.headers["location"]
    assert "Marrowgate" in bob.page.get(copy).text and SECRET not in bob.page.get(copy).text
    assert ann.page.get(copy).status_code == 404
    assert labels(team.store, ann.name, case_id) == {}
    assert bob.page.post("/project/file?session_id=x", files={"file": b"words"}).status_code == 404


def test_a_reviewer_reads_and_labels_and_everyone_is_told(team, ann, bob):
    case_id = ann.start()
    case, told = f"/review/cases/{case_id}", f"<b>{bob.name}</b> can read every case"

    def docks():
        return [ann.page.get(path).json()["dock"] for path in ("/workspace/", f"/workspace/cases/{case_id}")]

    assert not any("can read" in dock for dock in docks())
    team.people.set_role(bob.name, "reviewer")
    assert all(told in dock for dock in docks())
    for path in (case, f"{case}/script.yaml", f"/review/turns.csv?case={case_id}"):
        assert SECRET in bob.page.get(path).text
    assert ann.name in bob.page.get("/review/").text
    assert bob.page.put(f"{case}/turns/0/label", json={"behaviour": "pause"}).status_code == 204
    assert labels(team.store, ann.name, case_id)[0].behaviour == "pause"
    assert bob.page.post(f"{case}/remove").status_code == 409
    team.people.set_role(bob.name, "member")
    assert bob.page.get(case).status_code == 404
    assert not any("can read" in dock for dock in docks())


def test_the_local_users_cases_stay_unseen_until_they_are_given_to_someone(team, ann, reviewer):
    opened(team.store, "from-before", LOCAL_USER)
    assert reviewer.page.get("/review/cases/from-before").status_code == 404
    team.people.give_cases(LOCAL_USER, ann.name)
    assert ann.say("from-before", "The lease ends in June.").status_code == 200
    assert reviewer.page.get("/review/cases/from-before").status_code == 200


def test_a_stranger_reaches_only_the_sign_in_page(team, server, ann):
    stranger, case_id = team.client(server), ann.start()
    for path in ("/", f"/thread/{case_id}", "/launch?token=the-local-token"):
        assert stranger.get(path, headers={"accept": "text/html"}).headers["location"] == "/login"
    for path in ("/api/cases", "/review/", "/workspace/", "/user", "/project/settings", f"/project/share/{case_id}"):
        assert stranger.get(path).status_code == 401
        assert stranger.get(path, headers={"authorization": "Bearer the-local-token"}).status_code == 401
    assert [stranger.get(path).status_code for path in ("/login", "/api/health", "/api/ready")] == [200] * 3
    wrong = [sign_in(stranger, ann.name, "not her password"), sign_in(stranger, "nobody"), sign_in(stranger, "a\0é")]
    assert {(each.status_code, each.text) for each in wrong} == {(401, wrong[0].text)}
    assert not stranger.cookies
    assert ann.page.get("/ws/socket.io/?EIO=4&transport=polling").status_code == 404


@pytest.mark.parametrize("ending", ["signing out", "a new password", "removal"])
def test_an_ended_session_opens_nothing_and_its_socket_hears_no_more(team, ann, bob, ending):
    case_id = ann.start()
    speaking, listening = ann.tab(), ann.tab(case_id)
    if ending == "signing out":
        ann.at(ann.process).page.post("/logout").raise_for_status()
    elif ending == "a new password":
        team.people.set_password(ann.name, "quite another phrase")
    else:
        team.people.remove(ann.name)
    for path in ("/user", "/api/cases", "/review/", "/workspace/", f"/project/thread/{case_id}"):
        assert ann.page.get(path).status_code == 401
    for headers in ({}, {"Authorization": f"Bearer {bob.token}"}):
        with pytest.raises(InvalidStatus, match="403"):
            ann.socket(**headers)
    speaking.say("Should I sell the van?")
    assert "sell the van" in speaking.wait_for("Your session has ended")
    assert ann.say(case_id, "Marrowgate has space.").status_code == (401 if ending == "removal" else 200)
    if ending != "removal":
        listening.wait_for('"reload"')
        assert not listening.has_heard("Marrowgate")


def test_a_revoked_token_stops_at_once(team, ann):
    assert ann.api.get("/api/cases").status_code == 200
    (token,) = [each for each in team.credentials.tokens() if each.person == ann.name]
    team.credentials.revoke_token(token.id)
    assert [client.get("/api/cases").status_code for client in (ann.api, ann.page)] == [401, 200]


def test_nobody_can_choose_the_model_from_the_page(server, reviewer):
    chosen = {"provider": "openai", "name": "m", "address": f"{server.url}/v1"}
    assert reviewer.page.post("/workspace/model", json=chosen).status_code == 403
    drawn = reviewer.page.get("/workspace/").json()
    assert drawn["dialog"].strip() == "" and "Your words stay on your team&#39;s server." in drawn["dock"]


def test_files_are_private_and_the_log_holds_no_words_or_secrets(team, server, ann):
    tab = ann.tab()
    case_id = tab.open_case()
    # Chainlit would log this whole, in its report of the exception.
    tab.emit("client_message", {"message": {"id": SECRET.ljust(32, "x"), "output": SECRET}})
    tab.wait_for('"Error"')
    ann.page.post("/set-session-cookie", content=SECRET)
    ann.api.post(f"/api/cases/{case_id}/actions", json={"do": SECRET})
    assert "ValueError in chainlit" in server.log
    assert [text for text in (SECRET, PASSWORD, ann.token, *ann.cookies.values()) if text in server.log] == []
    home = server.folder / "home"
    kept = [home, *home.iterdir(), *team.folder.glob("cases.db*")]
    assert [path.name for path in kept if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
