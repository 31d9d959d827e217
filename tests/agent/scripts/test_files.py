import pytest

from agent.review.export import as_script
from agent.review.turns import ReviewedTurn
from evals import live_server
from tests.papers import word

SCRIPT = """
scenario: Should I sell my car?
turns:
  - attach: papers/valuation.docx
    expect:
      rule: request:attach
      findings: {quote: "4,000", commitment: reported}
  - {do: add_option, text: Lease a van}
  - {do: place, target: f2, option: o1, side: favours}
  - {do: mark, target: f1, stance: wish}
  - {do: plan, target: q1, text: The dealer, date: 2027-01-31}
"""


@pytest.fixture
def script(write):
    write(word("The car is worth 4,000."), "folder/papers/valuation.docx")
    return write(SCRIPT, "folder/script.yaml")


def test_files_and_buttons_run_alike_here_and_on_a_server(run, script, tmp_path):
    here = run(script, "--strict")
    assert here.exit_code == 0, here.output
    assert "f2 reported (valuation.docx, page 1): The car is worth 4,000." in here.stdout
    assert "place f2 option=o1 side=favours" in here.stdout and "31 January 2027" in here.stdout
    with live_server.Server(tmp_path) as server:
        there = run(script, "--url", server.url, "--token", live_server.TOKEN)
    assert there.stdout.splitlines()[:-1] == here.stdout.splitlines()[:-1]


def test_a_recording_holds_no_file_and_replays(run, script, tmp_path):
    assert run(script, "--record", "tape.json").exit_code == 0
    assert "4,000" not in (tmp_path / "tape.json").read_text()
    assert run(script, "--replay", "tape.json").exit_code == 0


def test_such_a_conversation_becomes_a_script_that_runs_alike(run, script, write):
    records = run(script, "--json").records
    turns = [ReviewedTurn.model_validate(record, extra="ignore") for record in records]
    again = run(write(as_script(turns), "folder/papers/again.yaml"), "--json").records
    assert [(r["step"], r["reply"]) for r in again] == [(r["step"], r["reply"]) for r in records]


@pytest.mark.parametrize(
    ("turn", "problem"),
    [
        ("attach: absent.pdf", "absent.pdf cannot be read: No such file"),
        ("attach: script.yaml", "That type of file cannot be read"),
        ("{say: Hello, side: favours}", "'side' goes only with 'do'"),
        ("{do: place, side: favours}", "'place' needs its option"),
        ("{do: mark, stance: limt}", "Did you mean 'limit'?"),
        ("{do: set_review, date: 01/02/2027}", "as in 2027-01-31"),
    ],
)
def test_a_bad_step_stops_the_run_before_it_starts(run, write, turn, problem):
    result = run(write(f"scenario: Should I sell?\nturns:\n  - {turn}\n"))
    assert result.exit_code == 2 and "script.yaml:3:" in result.stderr and problem in result.stderr
