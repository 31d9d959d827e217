import asyncio
import hashlib
import json
import subprocess
import sys
import threading
import time
from pathlib import Path

from agent.api.views import GraphView
from agent.errors import ModelError
from agent.models import Progress, ScriptedModel
from engine.case import Case
from engine.events import StepReceived
from engine.records import Edge, Node, Provenance
from engine.steps import Do, Say
from engine.turn_record import TurnRecord

LEASE = "Our lease ends in June."


def say(api, case_id, answer=LEASE, **options):
    return api.post("/cases/update", json={"case_id": case_id, "answer": answer}, **options)


def act(api, case_id, params=None, **step):
    return api.post(f"/cases/{case_id}/actions", json=step, params=params)


def turns(api, case_id, **params):
    return api.get(f"/cases/{case_id}/turns", params=params).json()


def test_each_post_takes_one_turn_and_returns_the_stored_record(api, case_id):
    asked = act(api, case_id, ask="When does the lease end?").json()
    answered = say(api, case_id).json()
    done = act(api, case_id, do="done", target=asked["question"]["id"]).json()
    assert [TurnRecord.model_validate(record).turn for record in (asked, answered, done)] == [1, 2, 3]
    assert asked["question"]["text"] == "When does the lease end?"
    assert [finding["quote"] for finding in answered["findings"]] == [LEASE]
    assert answered["addressed"] == done["addressed"] == {"id": asked["question"]["id"], "status": "answered"}
    assert turns(api, case_id)["items"][1:] == [asked, answered, done]


def test_a_step_can_be_sent_as_a_record_shows_it(api, case_id):
    for step in (Do(do="next").model_dump(), {"say": LEASE}):
        assert act(api, case_id, **step).json()["step"] == step


def test_a_case_traces_each_finding_to_its_words_and_its_question(api, case_id):
    question = act(api, case_id, ask="When does the lease end?").json()["question"]["id"]
    record = say(api, case_id).json()
    (finding,), case = record["findings"], api.get(f"/cases/{case_id}").json()
    nodes = {node["id"]: node for node in case["graph"]["nodes"]}
    assert nodes[finding["id"]]["provenance"] == {"basis": "stated", "by": "person", "evidence": [finding["id"]]}
    assert (nodes[finding["id"]]["parent"], nodes[question]["children"]) == (question, [finding["id"]])
    assert (finding["id"], question) in [(edge["source"], edge["target"]) for edge in case["graph"]["edges"]]
    assert {"id": hashlib.sha256(LEASE.encode()).hexdigest(), "type": "user_input", "text": LEASE} in case["sources"]
    assert finding in case["findings"] and case["contributions"][-1]["id"] == finding["contribution_id"]
    assert {q["id"]: q["status"] for q in case["questions"]}[question] == "answered"
    assert all(case[name] == record[name] for name in ("understanding", "status", "topics", "decided", "turn"))
    assert case["confidence"]["conclusion"] == "low"


def test_dependencies_and_effects_follow_the_edges():
    inferred = Provenance(basis="inferred", by="model")
    links = {"e1": ("b", "depends_on"), "e2": ("c", "may_cause"), "e3": ("d", "causes"), "e4": ("d", "supports")}
    case = Case(
        id="c1",
        owner="ann",
        nodes={key: Node(id=key, kind="state", label=key, description=key, provenance=inferred) for key in "abcd"},
        edges={k: Edge(id=k, source="a", target=to, kind=kind, provenance=inferred) for k, (to, kind) in links.items()},
    )
    ties = [(node.dependencies, node.effects) for node in GraphView.of(case).nodes]
    assert ties == [(("b",), ("c", "d")), ((), ()), ((), ()), ((), ())]


def test_the_views_load_without_fastapi():
    code = "import sys, agent.api.views; sys.exit('fastapi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], cwd=Path(__file__).parents[3]).returncode == 0


def test_cases_are_paged_searched_renamed_and_deleted(api, case_id):
    newer = api.post("/cases/start", json={"scenario": "Should I sell the van?"}).json()["case_id"]
    first = api.get("/cases", params={"limit": 1}).json()
    second = api.get("/cases", params={"limit": 1, "offset": first["next_offset"]}).json()
    assert [case["id"] for case in first["items"] + second["items"]] == [newer, case_id]
    assert (second["total"], second["next_offset"]) == (2, None)
    assert api.patch(f"/cases/{case_id}", json={"title": "The depot"}).json()["title"] == "The depot"
    assert [case["id"] for case in api.get("/cases", params={"search": "DEPOT"}).json()["items"]] == [case_id]
    assert api.delete(f"/cases/{case_id}").status_code == 204
    assert (api.get(f"/cases/{case_id}").status_code, api.get("/cases").json()["total"]) == (404, 1)


def test_a_stopped_turn_is_listed_and_can_be_retried(api, service, case_id):
    stopped = StepReceived(at="2030-01-01T00:00:00.000000+00:00", turn=1, step=Say(say=LEASE))
    service.store.append(service.store.load("ann", case_id), stopped)
    assert turns(api, case_id, limit=1)["next_offset"] == 1
    page = turns(api, case_id, offset=1)
    assert (page["items"], [turn["step"] for turn in page["unfinished"]], page["total"]) == ([], [{"say": LEASE}], 2)
    record = api.post(f"/cases/{case_id}/retry").json()
    assert turns(api, case_id, offset=1)["items"] == [record] and record["findings"][0]["quote"] == LEASE
    again = api.post(f"/cases/{case_id}/retry")
    assert (again.status_code, again.json()["error"]["code"]) == (409, "nothing_to_retry")


def test_a_repeated_key_returns_the_first_result(api, client_for):
    request = {"json": {"scenario": "Should I sell the van?"}, "headers": {"Idempotency-Key": "one"}}
    opening = api.post("/cases/start", **request).json()
    assert api.post("/cases/start", **request).json() == opening
    assert client_for("bobs-token").post("/cases/start", **request).json()["case_id"] != opening["case_id"]
    case_id, key = opening["case_id"], {"Idempotency-Key": "two"}
    assert say(api, case_id, headers=key).json() == say(api, case_id, headers=key).json()
    other = say(api, case_id, "Something else.", headers=key)
    assert (other.status_code, other.json()["error"]["code"]) == (409, "key_reused")
    assert (api.get("/cases").json()["total"], turns(api, case_id)["total"]) == (1, 2)


def test_a_failed_model_is_reported_in_a_finished_turn(api, service, case_id):
    service.model, service.mode = ScriptedModel(lambda _: ModelError("timeout", "The model took too long.")), "full"
    response = say(api, case_id)
    record = response.json()
    assert (response.status_code, record["error"]["code"], record["findings"][0]["quote"]) == (200, "timeout", LEASE)
    assert api.post(f"/cases/{case_id}/retry").json()["calls"]["model"] == 2
    assert api.post(f"/cases/{case_id}/retry?use_model=false").json()["error"] is None
    assert len(service.model.requests) == 2 and turns(api, case_id)["total"] == 2


def test_the_work_after_a_reply_runs_behind_it_unless_waited_for(api, service, case_id):
    say(api, case_id)
    release = threading.Event()

    async def prose(_):
        await asyncio.to_thread(release.wait, 60)
        return json.dumps({"sentences": []})

    service.model, service.mode = ScriptedModel(prose), "full"
    reply = act(api, case_id, do="summarise").json()
    assert reply["checkpoint"] and reply["calls"]["model"] == 0
    release.set()
    for _ in range(1200):
        if calls := turns(api, case_id, offset=reply["turn"])["items"][0]["calls"]["model"]:
            break
        time.sleep(0.05)
    assert calls == 1
    assert act(api, case_id, {"wait": True}, do="summarise").json()["calls"]["model"] == 1
    assert len(service.model.requests) == 2


def test_health_and_readiness_need_no_token(client_for, service):
    anyone = client_for(None)
    assert anyone.get("/health").json() == anyone.get("/ready").json() == {"status": "ok"}
    service.model = ScriptedModel([])
    service.model.progress = Progress("downloading", "a model")
    assert (anyone.get("/health").status_code, anyone.get("/ready").json()["error"]["code"]) == (200, "not_ready")
    with service.store.database.transaction(write=True) as db:
        db.exec_driver_sql("DROP TABLE cases")
    broken = anyone.get("/ready")
    assert (broken.status_code, broken.json()["error"]["code"]) == (503, "store_error")
