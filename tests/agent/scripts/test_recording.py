import json
from pathlib import Path

import pytest

SCRIPT = """
scenario: Should I sell my car?
turns:
  - say: It is worth 4,000.
  - do: summarise
"""


def substance(records):
    varying = ("case_id", "duration_ms", "started_at", "updated_at", "diagnostics")
    return [{key: value for key, value in record.items() if key not in varying} for record in records]


@pytest.fixture
def recorded(write, run, provider):
    result = run(Path(write(SCRIPT, "all/a.yaml")).parent, *provider.flags, "--record", "all/tape.json", "--json")
    assert result.exit_code == 0
    provider.requests.clear()
    return result.records


def test_a_replay_is_the_same_run_with_no_model(run, provider, recorded):
    replayed = run("all", *provider.flags, "--replay", "all/tape.json", "--json")
    assert (replayed.exit_code, provider.requests) == (0, [])
    assert substance(replayed.records) == substance(recorded)
    assert "0 model calls, 3 answered by a script or recording" in replayed.stderr


def test_a_recording_can_be_moved_and_expectations_can_change(write, run, recorded):
    Path("all/tape.json").rename("tape.json")
    assert run(write(SCRIPT + "expect: {calls: 1}", "moved/a.yaml"), "--replay", "tape.json").exit_code == 0


@pytest.mark.parametrize(
    ("name", "script", "reason"),
    [
        ("all/a.yaml", SCRIPT.replace("4,000", "5,000"), "a.yaml:3: turn 1: stale_recording"),
        ("all/a.yaml", SCRIPT + "  - do: next", "it ends before turn 3"),
        ("all/b.yaml", SCRIPT, "it does not have this script"),
    ],
)
def test_a_changed_script_makes_the_recording_stale(write, run, recorded, name, script, reason):
    result = run(write(script, name), "--replay", "all/tape.json")
    assert result.exit_code == 1
    assert reason in result.stdout
    assert "Record it again with --record." in result.stdout


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda calls: calls[0].update(request="older"), "the prompt for 'interpret' has changed"),
        (lambda calls: calls.clear(), "was not recorded"),
        (lambda calls: calls.append(calls[0]), "no longer makes its recorded call"),
    ],
)
def test_a_changed_call_makes_the_recording_stale(run, recorded, change, reason):
    tape = json.loads(Path("all/tape.json").read_text())
    change(tape["runs"][0]["turns"][1]["calls"])
    Path("all/tape.json").write_text(json.dumps(tape))
    result = run("all", "--replay", "all/tape.json")
    assert result.exit_code == 1
    assert reason in result.stdout


def test_a_failed_call_replays_as_the_same_failure(write, run, provider):
    provider.fault = 429
    run(write(SCRIPT), *provider.flags, "--record", "tape.json")
    result = run("script.yaml", "--replay", "tape.json", "--json")
    assert (result.exit_code, result.records[0]["error"]["code"]) == (1, "rate_limited")


@pytest.mark.parametrize("name", ["absent.json", "script.yaml"])
def test_a_file_that_is_no_recording_is_a_bad_setting(write, run, name):
    write(SCRIPT)
    result = run(write(SCRIPT, "a.yaml"), "--replay", name)
    assert result.exit_code == 2
    assert name in result.stderr
