import json
import sqlite3
from contextlib import closing

import pytest

from agent.api.problems import Problem

SECRET = "Quillfeather"
JSON = {"Content-Type": "application/json"}


def refusal(response):
    error = Problem.model_validate_json(response.content).error
    assert SECRET not in response.text
    return response.status_code, error.code, error.field


def requests_about(case_id):
    return [
        ("POST", "/cases/update", {"case_id": case_id, "answer": "Hello."}),
        ("POST", f"/cases/{case_id}/actions", {"do": "done"}),
        ("POST", f"/cases/{case_id}/retry", None),
        ("GET", f"/cases/{case_id}", None),
        ("GET", f"/cases/{case_id}/turns", None),
        ("PATCH", f"/cases/{case_id}", {"title": "Mine"}),
        ("DELETE", f"/cases/{case_id}", None),
    ]


def test_every_route_but_the_checks_refuses_a_stranger_before_reading_the_body(client_for, case_id):
    paths = client_for(None).get("/openapi.json").json()["paths"]
    guarded = [(method, path) for path in paths.keys() - {"/health", "/ready"} for method in paths[path]]
    assert len(guarded) == 13
    for stranger in (client_for(None), client_for("wrong")):
        for method, path in guarded:
            response = stranger.request(method, path.format(case_id=case_id), content="{", headers=JSON)
            assert refusal(response) == (401, "unauthorised", None)
            assert response.headers["www-authenticate"] == "Bearer"


def test_someone_elses_case_is_as_absent_as_one_that_never_was(api, client_for, case_id):
    bob, before = client_for("bobs-token"), api.get(f"/cases/{case_id}").json()
    for method, path, body in requests_about(case_id) + requests_about(SECRET):
        assert refusal(bob.request(method, path, json=body)) == (404, "not_found", None)
    assert bob.get("/cases").json()["items"] == [] and api.get(f"/cases/{case_id}").json() == before


BAD_BODIES = [
    ("start", {"scenario": " \n"}, (422, "empty", None)),
    ("start", {"scenario": SECRET * 2000}, (422, "too_long", None)),
    ("start", {"scenario": f"{SECRET} \ud800"}, (422, "bad_input", None)),
    ("start", {"scenario": [SECRET]}, (422, "invalid_request", "body.scenario")),
    ("start", {"scenario": float("nan")}, (422, "invalid_request", "body.scenario")),
    ("start", {}, (422, "invalid_request", "body.scenario")),
    ("start", [SECRET], (422, "invalid_request", "body")),
    ("start", {"scenario": "Hello.", SECRET: 1}, (422, "invalid_request", "body")),
    ("start", {"scenario": "Hello.", f"{SECRET}\ud800": 1}, (422, "invalid_request", "body")),
    ("start", f'{{"scenario": "{SECRET}'.encode(), (400, "bad_json", None)),
    ("start", b'{"scenario": "\xff"}', (400, "bad_json", None)),
    ("start", b"[" * 200_000, (400, "bad_json", None)),
    ("start", {"scenario": SECRET * 100_000}, (413, "too_large", None)),
    ("update", {"case_id": "\ud800", "answer": SECRET}, (404, "not_found", None)),
    ("update", {"answer": SECRET}, (422, "invalid_request", "body.case_id")),
    ("ID/actions", {"do": SECRET}, (422, "invalid_request", "body.do")),
    ("ID/actions", {"do": "done", "target": 1}, (422, "invalid_request", "body.target")),
    ("ID/actions", {"do": "done", "ask": SECRET}, (422, "invalid_request", "body")),
    ("ID/actions", {SECRET: "done"}, (422, "invalid_request", "body")),
    ("ID/actions", {"do": "correct"}, (422, "empty", None)),
    ("ID/actions", {"do": "done", "text": SECRET}, (422, "bad_input", None)),
    ("ID/actions", {"ask": SECRET * 50}, (422, "too_long", None)),
]


def test_a_bad_body_is_refused_with_its_cause_and_saves_nothing(api, case_id, subtests, caplog):
    for number, (route, body, expected) in enumerate(BAD_BODIES):
        with subtests.test(number=number):
            content = body if isinstance(body, bytes) else json.dumps(body)
            response = api.post(f"/cases/{route.replace('ID', case_id)}", content=content, headers=JSON)
            assert refusal(response) == expected
    assert [case["turn"] for case in api.get("/cases").json()["items"]] == [0] and SECRET not in caplog.text


def test_a_body_without_a_stated_length_is_limited_too(api):
    chunks = (b" " * 100_000 for _ in range(11))
    assert refusal(api.post("/cases/start", content=chunks, headers=JSON)) == (413, "too_large", None)


@pytest.mark.parametrize("headers", [{}, {"Content-Type": "text/plain"}])
def test_a_body_that_a_foreign_form_could_send_is_refused(api, headers):
    response = api.post("/cases/start", content=json.dumps({"scenario": SECRET}), headers=headers)
    assert refusal(response) == (422, "invalid_request", "body") and "application/json" in response.text


def test_bad_parameters_and_routes_have_the_same_shape(api):
    assert refusal(api.get("/cases?limit=201")) == (422, "invalid_request", "query.limit")
    assert refusal(api.get(f"/cases?offset={10**30}")) == (422, "invalid_request", "query.offset")
    assert refusal(api.get(f"/cases?offset={SECRET}")) == (422, "invalid_request", "query.offset")
    long_key = api.post("/cases/start", json={"scenario": "Hello."}, headers={"Idempotency-Key": SECRET * 30})
    assert refusal(long_key) == (422, "too_long", None)
    assert [refusal(api.get(path))[:2] for path in ("/docs", "/redoc", f"/{SECRET}")] == [(404, "no_such_route")] * 3
    for path, allowed in {"/cases/c1": "DELETE, GET, HEAD, PATCH", "/openapi.json": "GET, HEAD"}.items():
        wrong = api.put(path)
        assert (*refusal(wrong), wrong.headers["allow"]) == (405, "method_not_allowed", None, allowed)


def test_a_locked_database_is_a_503(api, tmp_path):
    with closing(sqlite3.connect(tmp_path / "cases.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        assert refusal(api.post("/cases/start", json={"scenario": SECRET})) == (503, "store_error", None)


def test_a_fault_of_ours_is_typed_and_logs_no_words(api, service, monkeypatch, caplog):
    def broken(*_):
        raise ValueError(SECRET)

    monkeypatch.setattr(service.store, "summaries", broken)
    assert refusal(api.get("/cases")) == (500, "unexpected_state", None)
    assert "ValueError" in caplog.text and SECRET not in caplog.text
