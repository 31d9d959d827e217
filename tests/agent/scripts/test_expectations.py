import pytest

from agent.scripts.expectations import Expect
from agent.scripts.testing import TrialConversation, trial_agent
from engine.proposal import Refusal
from engine.signals import Verdict
from engine.turn_record import Addressed, Calls, Surfaced, UnderstandingText


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    """A real record, with each value that is tested set by hand."""
    with trial_agent(tmp_path_factory.mktemp("case"), None, None, "default") as agent:
        real = TrialConversation(agent).start("Should I sell my car?")
    finding = real.findings[0].model_copy(update={"quote": "Maybe 30k.", "commitment": "hedged", "kind": "figure"})
    return real.model_copy(
        update={
            "behaviour": "continue",
            "rule": "default",
            "reading": Verdict(move="answer", commitment="hedged"),
            "addressed": Addressed(id="q1", status="tentative"),
            "question": real.question.model_copy(update={"text": "By when?", "route": "evidence"}),
            "reply": "That’s a guess.\n\nBy when?",
            "understanding": UnderstandingText(text="You have maybe 30k.", version=2),
            "findings": (finding,),
            "surfaced": (Surfaced(id="q2", text="Is the roof sound?"),),
            "refusals": (Refusal(code="cycle", detail="A loop."),),
            "calls": Calls(model=1),
        }
    )


@pytest.mark.parametrize(
    ("key", "true", "false"),
    [
        ("behaviour", "continue", "pause"),
        ("behaviour", ["pause", "continue"], ["pause", "clarify"]),
        ("rule", "default", "request:done"),
        ("move", "answer", "ask_why"),
        ("commitment", "hedged", "firm"),
        ("question_status", "tentative", "none"),
        ("route", "evidence", "user"),
        ("status", "investigating", "resolution_achieved"),
        ("decided", "false", "true"),
        ("reply", "that's a GUESS. by", "certain"),
        ("question", "when", "guess"),
        ("understanding", "30k", "40k"),
        ("findings", "1", "0"),
        ("findings", "30k", []),
        ("findings", {"quote": "30k", "commitment": "hedged"}, {"quote": "30k", "commitment": "firm"}),
        ("findings", {"kind": "figure", "at_most": "1"}, {"kind": "figure", "at_least": "2"}),
        ("findings", {"kind": "want", "count": "0"}, {"kind": "want"}),
        ("surfaced", "roof", "cellar"),
        ("surfaced", "1", "2"),
        ("refusals", "cycle", "unknown_id"),
        ("refusals", {"at_least": "1"}, []),
        ("calls", "1", "0"),
        ("calls", {"at_most": "1"}, {"at_most": "0"}),
    ],
)
def test_each_expectation_can_hold_and_fail_and_be_negated(record, key, true, false):
    def held(expect):
        (check,) = Expect.model_validate(expect).checks(record)
        return check.held

    assert [held({key: true}), held({key: false})] == [True, False]
    assert [held({"not": {key: true}}), held({"not": {key: false}})] == [False, True]


def test_each_text_under_not_must_be_absent(record):
    checks = Expect.model_validate({"not": {"reply": ["certain", "guess"]}}).checks(record)
    assert [check.held for check in checks] == [True, False]
