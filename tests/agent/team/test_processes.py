"""Several real processes on one PostgreSQL database, with one model server between them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.browser.person import Writer
from tests.mock_server import MockProvider
from tests.team import OPENING, Team, eventually

LEASE, RENT, VANS = "Our lease ends in June.", "The rent is 4,000 pounds a month.", "We have 40 vans."
KEY = "sk-the-operators-key"


@pytest.fixture(scope="module")
def provider():
    with MockProvider(Writer()) as provider:
        yield provider


@pytest.fixture
def model(provider):
    yield provider
    provider.fault = None
    provider.reply.release()


@pytest.fixture(scope="module")
def team(postgres, tmp_path_factory):
    with Team(tmp_path_factory.mktemp("team"), postgres.new_database()) as team:
        yield team


@pytest.fixture(scope="module")
def serve(team, provider):
    return lambda: team.serve("--model", "openai:mock", "--model-url", f"{provider.url}/v1", OPENAI_API_KEY=KEY)


@pytest.fixture(scope="module")
def pair(serve):
    return serve(), serve()


@pytest.fixture
def here(team, pair):
    return team.member(pair[0], "ann")


@pytest.fixture
def there(here, pair):
    return here.at(pair[1])


def hold_in_mid_turn(model, tab, words):
    model.reply.hold("spans")
    before = len(model.requests)
    tab.say(words)
    eventually(lambda: len(model.requests) > before)


def dock(person, case_id):
    return person.page.get(f"/workspace/cases/{case_id}").raise_for_status().json()["dock"]


def test_when_a_process_is_killed_in_mid_turn_the_person_carries_on_at_another(serve, there, model):
    doomed = serve()
    tab = there.at(doomed).tab()
    case_id = tab.open_case()
    tab.say(LEASE)
    tab.wait_for(f"reply-1-{case_id}")
    hold_in_mid_turn(model, tab, RENT)
    assert "Thinking it over" in dock(there, case_id)
    doomed.kill()
    model.reply.release()
    eventually(lambda: "This turn did not finish" in dock(there, case_id))
    tab = there.tab(case_id)
    assert all(map(tab.has_heard, (OPENING, LEASE, RENT)))
    there.page.post(f"/workspace/cases/{case_id}/retry", json={"use_model": True}).raise_for_status()
    tab.wait_for(f"reply-2-{case_id}")
    tab.say(VANS)
    tab.wait_for(f"reply-3-{case_id}")
    assert there.turns(case_id) == ([OPENING, LEASE, RENT, VANS], [])


def test_two_tabs_and_the_api_on_one_case_lose_nothing(here, there, model):
    case_id = here.start()
    first, second = here.tab(case_id), there.tab(case_id)
    hold_in_mid_turn(model, first, LEASE)
    second.say(RENT)
    with ThreadPoolExecutor() as pool:
        by_api = pool.submit(there.say, case_id, VANS)
        second.wait_for(LEASE)
        assert here.turns(case_id) == ([OPENING], [LEASE])
        model.reply.release()
        assert by_api.result().status_code == 200
    for tab in (first, second):
        tab.wait_for(f"reply-3-{case_id}")
        assert all(tab.has_heard(f"reply-{turn}-") for turn in (1, 2)) and not tab.has_heard("refusal")
    assert first.has_heard(RENT) and first.has_heard(VANS) and second.has_heard(VANS)
    finished, unfinished = here.turns(case_id)
    assert (finished[:2], sorted(finished[2:]), unfinished) == ([OPENING, LEASE], [RENT, VANS], [])
    quotes = [finding["quote"] for finding in there.api.get(f"/api/cases/{case_id}").json()["findings"]]
    assert [quotes.count(words) for words in (LEASE, RENT, VANS)] == [1, 1, 1]


def test_stop_spares_a_message_that_is_not_saved_yet_and_frees_the_case(here, there, model):
    case_id = here.start()
    first, second = here.tab(case_id), there.tab(case_id)
    hold_in_mid_turn(model, first, LEASE)
    second.say(RENT)
    second.wait_for(LEASE)
    second.emit("stop")
    second.emit("connection_successful")
    second.wait_for("resume_thread")
    first.emit("stop")
    eventually(lambda: here.turns(case_id) == ([OPENING], [LEASE, RENT]))
    model.reply.release()
    first.wait_for(f"reply-2-{case_id}")
    assert here.turns(case_id) == ([OPENING, RENT], [LEASE])


def test_a_double_submit_to_two_processes_is_one_turn(here, there, model):
    case_id = here.start()
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(lambda at: at.say(case_id, LEASE, **{"Idempotency-Key": "k"}), [here, there] * 3))
    assert {(each.status_code, each.json()["turn"]) for each in replies} == {(200, 1)}
    assert here.turns(case_id) == ([OPENING, LEASE], [])


def test_a_case_deleted_at_one_process_is_gone_from_the_other(here, there, model):
    case_id = here.start()
    tab = there.tab(case_id)
    here.api.delete(f"/api/cases/{case_id}").raise_for_status()
    tab.say(LEASE)
    assert LEASE in tab.wait_for("no such case")
    assert there.api.get(f"/api/cases/{case_id}").status_code == 404


def test_a_model_that_echoes_the_words_and_the_key_puts_neither_in_a_log_or_a_reply(here, model):
    case_id = here.start()
    model.fault = 500
    reply = here.say(case_id, "Quillfeather pays the rent.")
    assert reply.json()["error"]["code"] == "provider_error" and KEY not in reply.text
    assert KEY in model.requests[-1].headers["authorization"]
    assert KEY not in here.process.log and "Quillfeather" not in here.process.log


def test_while_the_database_is_down_a_process_is_alive_but_not_ready(here, postgres, model):
    case_id = here.start()
    postgres.control("stop")
    try:
        replies = [here.api.get(f"/api/{path}") for path in ("health", "ready", "cases")]
    finally:
        postgres.control("start")
    assert [each.status_code for each in replies] == [200, 503, 503]
    assert not any(postgres.folder in each.text for each in replies)
    assert here.api.get("/api/ready").status_code == here.say(case_id, LEASE).status_code == 200
