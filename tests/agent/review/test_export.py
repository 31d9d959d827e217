import asyncio
import csv
import gzip
import io
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from typer.testing import CliRunner

from agent.cli import app
from agent.errors import BadInput
from agent.guides import Guides
from agent.limits import check_step
from agent.reader import Reader
from agent.review import runs
from agent.review.export import as_script
from agent.review.feedback import Label, set_thumb
from agent.review.turns import ReviewedTurn, Turns
from agent.scripts.loading import load
from engine.steps import Say


def lines(client, query=""):
    return [json.loads(line) for line in client.get(f"/turns.jsonl?{query}").content.splitlines()]


def upload(client, content, name="run.jsonl"):
    return client.post("/runs", files={"file": (name, content)})


def test_json_lines_hold_whole_records_with_labels_and_thumbs(client, store, label, talk, case_id):
    label(1, "continue", "No need.")
    set_thumb(store, "me", case_id, 1, -1, "Slow.")
    feedback = {"label": {"behaviour": "continue", "note": "No need."}, "thumb": {"value": -1, "comment": "Slow."}}
    assert lines(client, "label=wrong") == [
        talk[1].model_dump(mode="json") | {"title": "Should I move to Leeds?"} | feedback
    ]


def test_csv_cells_stay_text(client, desk, label):
    risky = ["=1+1", "+44 20 7946", "-5 degrees", "@home", " =1+1", "3/4", "007", "＝1+1"]
    plain = 'She said "no",\nthen “sí”.'
    for message in [*risky, plain]:
        desk.take(Say(say=message))
    label(1, "continue", "=SUM(A1)")
    content = client.get("/turns.csv").content
    rows = list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))
    assert content.startswith(b"\xef\xbb\xbf")
    assert [row["message"] for row in rows[5:]] == [*(f"'{message}" for message in risky), plain]
    assert [rows[1][name] for name in ("turn", "behaviour", "should_be", "note")] == [
        "1",
        "acknowledge",
        "continue",
        "'=SUM(A1)",
    ]


def test_an_exported_script_runs_and_its_labels_are_its_expectations(client, desk, tmp_path):
    desk.service.reader, desk.service.guides = Reader.shared(), Guides.shared()
    records = [asyncio.run(desk.service.start("me", "Should I move to Leeds?"))]
    desk.case_id = records[0].case_id
    records += [desk.take(Say(say="The rent is 900 a month.")), desk.ask("Is there a school nearby?"), desk.do("done")]
    script = tmp_path / "conversation.yaml"

    def run_with(labels):
        for turn, behaviour in labels.items():
            body = {"behaviour": behaviour, "note": "Checked:\nit's # fine."}
            client.put(f"/cases/{desk.case_id}/turns/{turn}/label", json=body).raise_for_status()
        script.write_bytes(client.get(f"/cases/{desk.case_id}/script.yaml").content)
        return CliRunner().invoke(app, ["run", str(script), "--model", "none", "--json"])

    result = run_with({record.turn: record.behaviour for record in records})
    assert result.exit_code == 0, result.output
    assert [json.loads(line)["reply"] for line in result.stdout.splitlines()] == [record.reply for record in records]
    assert script.read_text().count("# Checked: it's # fine.") == 4
    assert run_with({0: "pause"}).exit_code == 1


def test_any_words_survive_the_trip_into_a_script(store, talk, tmp_path):
    opening, later, *_ = Turns(store, "me").read(ReviewedTurn)
    awkward = st.sampled_from(
        ["no", "null", "~", "007", "a: b", "- x", "# y", "!z", " a\n\n b ", "a\x85b\u2028c", "a " * 200]
    )

    @settings(max_examples=60, derandomize=True, deadline=None, database=None)
    @given(st.lists(awkward | st.text(min_size=1), min_size=1, max_size=3).map("".join), st.text(), st.booleans())
    def check(message, note, labelled):
        try:
            check_step(Say(say=message))
        except BadInput:
            return
        changes = {"step": Say(say=message), "label": Label(behaviour="pause" if labelled else None, note=note)}
        (tmp_path / "s.yaml").write_bytes(as_script([t.model_copy(update=changes) for t in (opening, later)]).encode())
        (loaded,) = load(tmp_path / "s.yaml")
        assert [(t.step.say, bool(t.expect)) for t in loaded.content.all_turns] == [(message, labelled)] * 2

    check()


@pytest.fixture
def run(client, store, label, case_id):
    """An export whose conversation is no longer here."""
    label(1, "continue", "No need.")
    content = client.get("/turns.jsonl").content
    store.delete("me", case_id)
    return content


def test_an_opened_run_can_be_labelled_and_removed_but_is_not_a_chat(database_url, client, store, run):
    page = upload(client, gzip.compress(run), "run.jsonl.gz")
    assert "Opened run" in page.text
    here = page.url.path.removeprefix("/review")
    client.put(f"{here}/turns/4/label", json={"behaviour": "pause"}).raise_for_status()
    assert [line["turn"] for line in lines(client, "label=labelled")] == [1, 4]
    assert store.summaries("me", 0, 10) == ([], 0)
    assert client.get(here, headers={"x-owner": "you"}).status_code == 404
    client.post(f"{here}/remove").raise_for_status()
    assert lines(client) == []


def test_the_output_of_confidence_run_opens(client, tmp_path):
    for name in ("car", "van"):
        (tmp_path / f"{name}.yaml").write_text(f"scenario: Should I sell my {name}?\nturns:\n  - say: It is old.\n")
    result = CliRunner().invoke(app, ["run", str(tmp_path), "--model", "none", "--json"])
    page = upload(client, result.stdout_bytes).text
    assert "car.yaml: Should I sell my car?" in page
    assert "van.yaml: Should I sell my van?" in page
    assert len(lines(client)) == 4


def test_opening_a_file_again_adds_nothing(client, run):
    upload(client, run)
    upload(client, run)
    upload(client, client.get("/turns.jsonl").content)
    assert len(lines(client)) == 5


def test_a_bad_file_keeps_nothing(client, run, monkeypatch):
    monkeypatch.setattr(runs, "LARGEST_RUN", 2 * len(run))
    for content, name, cause in [
        (run + b"16 passed", "run.jsonl", "run.jsonl, line 6"),
        (run.replace(b"No need.", b"x" * 2001), "run.jsonl", "run.jsonl, line 2"),
        (run.replace(b"No need.", rb"\u200b"), "run.jsonl", "run.jsonl, line 2"),
        (b"", "run.jsonl", "is empty"),
        (gzip.compress(run)[:-20], "run.jsonl.gz", "not a whole gzip file"),
        (gzip.compress(run * 3), "run.jsonl.gz", "over the limit"),
    ]:
        response = upload(client, content, name)
        assert (response.status_code, cause in response.text) == (400, True), cause
    assert lines(client) == []


def test_part_of_a_conversation_opens_but_makes_no_script(client, run):
    here = upload(client, b"\n".join(run.splitlines()[1:3])).url.path.removeprefix("/review")
    assert [line["turn"] for line in lines(client)] == [1, 2]
    assert "no finished opening" in client.get(f"{here}/script.yaml").text


def test_a_real_conversation_cannot_be_removed_from_here(client, case_id):
    assert client.post(f"/cases/{case_id}/remove").status_code == 409
    assert len(lines(client)) == 5
