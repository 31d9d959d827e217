import asyncio
import html
import json
import re
import subprocess
import sys

import pytest

from agent.errors import BadInput
from agent.library import POLICIES, load_policy, shipped_policies
from agent.policy_file import parse_policy
from agent.review.compare import run_compare
from agent.review.intervals import paired_difference, proportion
from agent.review.policies import offered_policies
from agent.review.replay import RecordedTurn, compare, replay
from agent.review.turns import Turns
from agent.service import LOCAL_USER
from agent.settings import load_settings

DEFAULT = (POLICIES / "default.yaml").read_text()
ALWAYS_ASK = "name: always_ask\nassessment: history\nrules:\n  - {name: ask, behaviour: continue}\n"


@pytest.fixture
def always_ask(tmp_path):
    (tmp_path / "ask.yaml").write_text(ALWAYS_ASK)
    return str(tmp_path / "ask.yaml")


@pytest.fixture
def exported(client, label, tmp_path):
    for turn, behaviour in enumerate(["continue", "continue", "continue", None, "pause"]):
        label(turn, behaviour)
    (tmp_path / "runs").mkdir()
    (tmp_path / "runs/turns.jsonl").write_bytes(client.get("/turns.jsonl").content)
    return tmp_path / "runs/turns.jsonl"


@pytest.fixture
def compared(capsys, always_ask):
    def run(*paths):
        assert run_compare(load_settings(), "default", always_ask, paths, True) == 0
        return json.loads(capsys.readouterr().out)

    return run


@pytest.mark.parametrize("name", shipped_policies())
def test_replay_under_the_recorded_policy_changes_nothing(desk, store, name):
    policy = desk.service.policy = load_policy(name)
    desk.start("Should I move to Leeds? {firm choice}")
    for message in ["I want a garden. {firm want}", "No idea. {unsure}", "Why? {ask_why}", "Ten. {firm figure}"] * 3:
        desk.say(message)
    turns = list(Turns(store, "me").read(RecordedTurn))
    assert len({turn.rule for turn in turns}) > 2
    assert [(replay(t, policy).behaviour, replay(t, policy).rule) for t in turns] == [
        (t.behaviour, t.rule) for t in turns
    ]


def test_a_comparison_lists_what_changes_and_scores_the_labelled_turns(compared, exported):
    found = compared(exported)
    assert [(turn["turn"], turn["first"]["behaviour"]) for turn in found["changed"]] == [
        (4, "pause"),
        (1, "acknowledge"),
    ]
    assert [found[key] for key in ("turns", "requests", "labelled", "mended", "broken")] == [5, 1, 4, 1, 1]
    assert (found["first"]["accuracy"]["value"], found["second"]["accuracy"]["value"]) == (0.75, 0.75)
    assert found["difference"]["low"] < 0 < found["difference"]["high"]
    assert "cannot tell the two apart" in found["verdict"]
    assert "going_in_circles" in found["first"]["never_fired"]
    assert "later turns are the recorded ones" in found["caveat"]


def test_enough_labels_give_a_verdict_either_way(store, label, always_ask):
    label(1, "continue")
    turns = list(Turns(store, "me").read(RecordedTurn)) * 10
    policies = [load_policy("default"), load_policy(always_ask)]
    assert compare(turns, *policies).verdict.startswith("The second policy is more accurate")
    assert compare(turns, *reversed(policies)).verdict.startswith("The first policy is more accurate")


def test_the_intervals_match_worked_values():
    assert proportion(81, 263).model_dump() == pytest.approx({"value": 0.3080, "low": 0.2553, "high": 0.3662}, abs=1e-4)
    assert (proportion(0, 20).low, proportion(0, 20).high) == pytest.approx((0, 0.1611), abs=1e-4)
    # 10/52 and 4/52 differ by 0.1154, with a standard error of 0.0702.
    gain = paired_difference(9, 3, 50)
    assert (gain.value, gain.low, gain.high) == pytest.approx((0.12, -0.0221, 0.2529), abs=1e-4)


def test_the_text_report_gives_the_same_facts(exported, always_ask, capsys):
    run_compare(load_settings(), "default", always_ask, [exported], False)
    text = " ".join(capsys.readouterr().out.split())
    assert "2 of 5 turns change" in text
    assert "Accuracy (95% interval) 75% (30% to 95%) 75% (30% to 95%)" in text
    assert "turn 1: I want a garden. acknowledge (something_that_matters) -> continue (ask), labelled continue" in text
    assert "later turns are the recorded ones" in text


def test_without_paths_the_local_users_own_turns_are_replayed(desk, talk, store, compared, monkeypatch):
    monkeypatch.setenv("CONFIDENCE_DATABASE_URL", str(store.database.engine.url))
    with pytest.raises(BadInput, match="no turns to replay"):
        compared()
    asyncio.run(desk.service.start(LOCAL_USER, "Should I sell the car?"))
    assert compared()["turns"] == 1


def test_a_turn_in_several_files_counts_once_and_keeps_its_label(exported, compared, talk):
    (exported.parent / "unlabelled.jsonl").write_text("".join(record.model_dump_json() + "\n" for record in talk))
    assert compared(exported.parent, exported) == compared(exported)


def test_a_file_saved_on_windows_reads_the_same(exported, compared):
    expected = compared(exported)
    exported.write_bytes(b"\xef\xbb\xbf" + exported.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert compared(exported) == expected


@pytest.mark.parametrize(
    ("line", "cause"),
    [('{"case_id": "c1", "tur', "is not a whole JSON object"), ('{"case_id": "c1"}', "turn: field required")],
)
def test_a_bad_line_is_named(exported, compared, line, cause):
    exported.write_text(exported.read_text() + line)
    with pytest.raises(BadInput, match=f"turns.jsonl, line 6, .*{cause}"):
        compared(exported)


def test_a_path_with_no_records_is_named(tmp_path, compared):
    with pytest.raises(BadInput, match=r"gone\.jsonl cannot be read"):
        compared(tmp_path / "gone.jsonl")
    with pytest.raises(BadInput, match=r"holds no \.jsonl file"):
        compared(tmp_path)


def test_the_page_compares_within_its_filter(client, label):
    label(1, "continue")
    page = client.post("/compare?behaviour=acknowledge", data={"first": DEFAULT, "second": ALWAYS_ASK}).text
    assert "1 of 1 turn changes" in page
    assert "mends 1" in page
    assert "later turns are the recorded ones" in page


def test_the_page_keeps_a_faulty_policy_for_mending(client):
    faulty = ALWAYS_ASK.replace("continue", "contineu")
    response = client.post("/compare", data={"first": DEFAULT, "second": faulty.replace("\n", "\r\n")})
    assert response.status_code == 400
    page = html.unescape(response.text)
    assert "Second policy:4: 'contineu' is not a value of 'behaviour'. Did you mean 'continue'?" in page
    assert re.findall(r"<textarea[^>]*>\n(.*?)</textarea>", page, re.DOTALL) == [DEFAULT, faulty]


def test_the_page_never_takes_a_path(client, always_ask):
    response = client.post("/compare", data={"first": DEFAULT, "second": always_ask})
    assert response.status_code == 400
    assert "Start from a copy" in response.text


def test_the_servers_own_policy_is_offered_as_text_that_loads_again(tmp_path):
    own = load_policy("default").model_copy(update={"name": "ours"})
    offered = offered_policies(own)
    assert [each.caption for each in offered] == ["ours (in use)", "baseline", "default"]
    assert parse_policy(offered[0].text.encode(), tmp_path) == own


def test_comparing_does_not_load_the_web_framework():
    program = "import sys, agent.review.compare; sys.exit('fastapi' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
