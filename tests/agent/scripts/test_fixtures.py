import pytest

from agent.embed import Agent
from agent.errors import BadInput, Conflict, ModelError
from agent.models import ScriptedModel


def test_a_test_may_begin_with_its_own_question(conversation):
    asked = conversation.ask("When would it open?")
    turn = conversation.say("On the first of May.")
    assert turn.addressed.id == asked.question.id
    assert [record.turn for record in conversation.records] == [0, 1, 2]
    assert turn.findings[0].id in conversation.case.findings
    assert turn.calls.model == 0


def test_retry_is_one_more_call_and_no_more_turns(converse):
    model = ScriptedModel(lambda request: ModelError("timeout", "Too slow."))
    conversation = converse(model)
    assert conversation.start("Should I sell my car?").error.code == "timeout"
    assert conversation.retry().calls.model == len(model.requests) == 2
    assert len(conversation.records) == 1


async def test_the_fixture_works_inside_a_running_loop(conversation):
    assert conversation.say("Should I sell my car?").turn == 0


def test_a_conversation_begins_once_and_before_any_button(conversation):
    with pytest.raises(Conflict, match="start"):
        conversation.do("done")
    conversation.start("Should I sell my car?")
    with pytest.raises(Conflict, match="has begun"):
        conversation.start("Should I sell my bike?")


def test_a_button_that_does_not_exist_is_bad_input(conversation):
    conversation.start("Should I sell my car?")
    with pytest.raises(BadInput, match="'summarise'"):
        conversation.do("summarize")


def test_an_embedded_agent_resumes_a_saved_case():
    with Agent.open(model="none") as agent:
        first = agent.conversation().start("Should I sell my car?")
    with Agent.open(model="none") as agent:
        assert agent.conversation(first.case_id).say("It is worth 4,000.").turn == 1


def test_an_error_leaves_the_agents_block_as_itself():
    with pytest.raises(KeyError), Agent.open(model="none"):
        raise KeyError
