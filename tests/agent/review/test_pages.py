import html
import json
import re
from datetime import date, timedelta

import pytest

from agent.errors import ModelError
from agent.library import load_policy
from agent.review import pages
from agent.review.feedback import set_thumb
from agent.review.report import report
from agent.review.turns import Turns
from engine.events import CaseNamed, StepReceived
from engine.steps import Say
from tests.desk import candidate, suggestion

MARKUP = '</textarea><img src=x onerror="alert(1)">{{ 7 * 7 }}'


def words(response):
    assert response.status_code == 200, response.text
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", response.text)).split())


def listed(response):
    return [int(turn) for turn in re.findall(r'aria-label="Turn (\d+)"', response.text)]


def test_a_conversation_shows_what_happened_on_each_turn_and_why(client, store, talk, case_id):
    set_thumb(store, "me", case_id, 1, -1, "It parroted me.")
    page, turn = words(client.get(f"/cases/{case_id}")), talk[1]
    for part in [
        "I want a garden. " + " ".join(turn.reply.split()),
        f"Acknowledge {turn.rule} Pre-empted default",
        f"Phase {turn.assessment.phase.value} {turn.assessment.phase.signals[0]}",
        f"Finding {turn.findings[0].id} “I want a garden.” want, firm",
        f"In hand {turn.addressed.id} is now answered",
        f"firm_findings {turn.signals.firm_findings}",
        f"Cost {turn.duration_ms:,} ms no model call",
        "The user's thumb: down. It parroted me.",
        "Pressed Next",
    ]:
        assert part in page


def test_refusals_tokens_errors_and_stopped_turns_show(client, desk, store, case_id):
    invented = candidate("Can you find the 4,500 by June?")
    desk.connect(suggestion(questions=[invented]), ModelError("timeout", "The model took too long."))
    refused = desk.say("It is a long way. {firm}")
    desk.say("The train is slow. {firm}")
    store.append(desk.case, StepReceived(at=refused.updated_at, turn=7, step=Say(say="Never answered.")))
    page = words(client.get(f"/cases/{case_id}"))
    assert f"invented_detail {refused.refusals[0].detail}" in page
    assert f"1 call, {refused.calls.prompt_tokens:,} tokens in" in page
    assert "timeout in interpret_answer: The model took too long." in page
    assert "Never answered. This turn has no reply" in page


def test_every_kind_of_step_can_be_shown(client, desk, case_id):
    desk.answer("Is there a school nearby?", "I think so. {hedged}")
    for action in ("agree", "not_relevant", "restore", "done", "reopen", "summarise", "undo"):
        desk.do(action)
    desk.do("correct", text="There are two. {firm}")
    for path in ("/turns", f"/cases/{case_id}"):
        page = words(client.get(path))
        assert "Added their own question Is there a school nearby?" in page
        assert "Pressed Correct There are two." in page


def test_filters(database_url, client, store, label, talk, case_id):
    label(0, "continue")
    label(1, "continue")
    label(3, None, "Only a note.")
    set_thumb(store, "me", case_id, 3, -1, None)
    set_thumb(store, "me", case_id, 4, 1, None)
    first, last = (date.fromisoformat(talk[turn].updated_at[:10]) for turn in (0, 4))
    everything = [0, 1, 2, 3, 4]
    for query, turns in {
        "behaviour=continue&rule=&since=": [0, 2, 3],
        "rule=request:next": [2],
        "policy=default&model=none": everything,
        "policy=baseline": [],
        "model=ollama:big": [],
        "label=unlabelled": [2, 3, 4],
        "label=labelled": [0, 1],
        "label=right": [0],
        "label=wrong": [1],
        "label=thumb_down": [3],
        "label=thumb_up": [4],
        "behaviour=acknowledge&should_be=continue": [1],
        f"since={first}&until={last}": everything,
        f"since={last + timedelta(1)}": [],
        f"until={first - timedelta(1)}": [],
        "rule=' OR 1=1 --": [],
    }.items():
        assert listed(client.get(f"/turns?{query}")) == turns, query
        assert ("No turns here pass" in words(client.get(f"/?{query}"))) == (not turns), query


def test_the_next_page_skips_nothing_after_labelling(database_url, client, desk, label, case_id, monkeypatch):
    monkeypatch.setattr(pages, "TURNS_IN_A_PAGE", 3)
    desk.start("Should I sell the car? {firm choice}")
    page = client.get("/turns?label=unlabelled")
    assert listed(page) == [0, 0, 1]
    label(0, "continue")
    label(1, "continue")
    onward = html.unescape(re.search(r'rel="next" href="/review([^"]+)"', page.text)[1])
    assert listed(client.get(onward)) == [2, 3, 4]


def test_a_long_conversation_comes_in_pages(client, desk, case_id):
    for _ in range(47):
        desk.do("summarise")
    assert listed(client.get(f"/cases/{case_id}")) == list(range(50))
    assert listed(client.get(f"/cases/{case_id}?first=50")) == [50, 51]
    assert f"/cases/{case_id}?first=50#turn-51" in client.get("/turns?start=50").text


def test_a_stopped_turn_that_begins_a_page_can_be_reached(client, desk, store, case_id, monkeypatch):
    monkeypatch.setattr(pages, "TURNS_IN_A_CONVERSATION_PAGE", 5)
    assert "?first=5" not in client.get(f"/cases/{case_id}").text
    store.append(desk.case, StepReceived(at=desk.case.updated_at, turn=5, step=Say(say="Never answered.")))
    page = client.get(f"/cases/{case_id}").text
    assert "?first=5" in page and "Never answered." not in page


def test_the_overview_counts_behaviours_labels_and_rules(database_url, client, store, label, talk):
    label(0, "continue")
    label(1, "continue")
    found = report(Turns(store, "me").tallies(), [load_policy("default")])
    assert found.mix == {"continue": 3, "acknowledge": 1, "pause": 1}
    assert found.confusion == {("continue", "continue"): 1, ("continue", "acknowledge"): 1}
    assert (found.accuracy.value, found.requests) == (0.5, {"request:next": 1})
    fallback, wrong = found.rules["default"]["default"], found.rules["default"][talk[1].rule]
    assert (fallback.fired, fallback.preempted, fallback.right, wrong.wrong) == (2, 3, 1, 1)
    page = words(client.get("/"))
    never = page.partition("Never fired in these turns")[2]
    assert "Continue 60% 3" in page
    assert "going_in_circles" in never
    assert talk[1].rule not in never


def test_peoples_words_stay_text(client, desk, store, label, case_id):
    desk.take(Say(say=MARKUP))
    label(5, "pause", MARKUP)
    set_thumb(store, "me", case_id, 5, 1, MARKUP)
    store.append(desk.case, CaseNamed(at=desk.case.updated_at, title=MARKUP))
    always = json.dumps(
        {"name": MARKUP, "assessment": "history", "rules": [{"name": MARKUP, "behaviour": "summarise"}]}
    )
    shown = [client.get(path) for path in ("/", "/turns", f"/cases/{case_id}")]
    shown += [client.get("/turns", params={"rule": MARKUP})]
    shown += [client.post("/compare", data={"first": always, "second": always.replace("summarise", "clarify")})]
    for page in shown:
        assert "<img src=x" not in page.text
        assert MARKUP in words(page)


def routes(case_id):
    return [
        ("GET", f"/cases/{case_id}"),
        ("GET", f"/cases/{case_id}/script.yaml"),
        ("PUT", f"/cases/{case_id}/turns/1/label"),
        ("POST", f"/cases/{case_id}/remove"),
        ("GET", f"/turns?after_case={case_id}"),
    ]


def test_every_route_needs_a_sign_in(client, case_id):
    for route in pages.router.routes:
        (method,) = route.methods
        response = client.request(method, route.path.format(case_id=case_id, turn=1), headers={"x-owner": ""})
        assert response.status_code == 401, route.path
        assert "not signed in" in response.text
    assert client.get("/static/page.css", headers={"x-owner": ""}).status_code == 200


def test_nobody_sees_another_persons_cases(client, case_id):
    client.headers["x-owner"] = "you"
    for method, path in routes(case_id):
        assert client.request(method, path, json={"behaviour": "pause"}).status_code == 404, path
    for path in ("/", "/turns", "/turns.csv", "/turns.jsonl", f"/turns.jsonl?case={case_id}"):
        assert not re.search("Leeds|request:next", words(client.get(path))), path


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/turns?behaviour=nod", 400, "behaviour"),
        ("/?since=yesterday", 400, "since"),
        ("/?rule=%00", 400, "rule"),
        ("/turns?start=-1", 400, "start"),
        ("/cases/%00", 404, "no such conversation"),
        ("/nowhere", 404, "no such page"),
    ],
)
def test_a_bad_address_gets_a_page_that_names_the_cause(client, path, status, cause):
    response = client.get(path)
    assert (response.status_code, response.headers["content-type"][:9]) == (status, "text/html")
    assert cause in response.text


def test_a_bad_label_is_refused_with_its_cause(client, case_id):
    response = client.put(f"/cases/{case_id}/turns/1/label", json={"behaviour": "nod"})
    assert response.status_code == 400
    assert "'behaviour' is not valid" in response.json()["message"]


def test_with_no_turns_each_page_says_how_to_get_some(client):
    assert "confidence run" in words(client.get("/"))
    assert "confidence run" in words(client.get("/turns"))
