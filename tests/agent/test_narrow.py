"""A small model's jobs and their checks, with scripted replies and the real reader."""

import pytest

from agent.guides import Guides
from agent.models import ScriptedModel

DOG = "Our dog is 12 and has a tumour on her spleen. The vet can operate or we can keep her comfortable."
FULL_ANSWER = "She has stopped eating her dinner and she whimpers on the stairs every night."


def connect(conversation, *replies):
    conversation.service.model, conversation.service.mode = ScriptedModel(list(replies)), "narrow"
    return conversation.service.model


def test_a_guides_question_needs_no_call(conversation):
    model = connect(conversation)
    assert conversation.start(DOG).question.text == Guides.shared().named("pet_treatment").questions[0].text
    assert not model.requests


@pytest.mark.parametrize(
    ("question", "asked"),
    [
        ("When did she stop eating her dinner?", True),
        ("What is the age of the youngest grandchild?", False),
        ("Don't you think it's cruel to let her whimper on the stairs every night?", False),
        ("When did she stop eating her dinner, and who carries her up the stairs?", False),
    ],
)
def test_a_follow_up_is_asked_only_if_it_is_one_fair_question_about_what_was_said(conversation, question, asked):
    conversation.start(DOG)
    # A point for or against an option would be acknowledged instead.
    for option in conversation.case.options():
        conversation.do("drop_option", option.id)
    model = connect(conversation, question)
    turn = conversation.say(FULL_ANSWER)
    assert (turn.question.text == question) is asked and bool(turn.refusals) is not asked
    assert len(model.requests) == 1


def test_a_gist_breaks_a_tie_between_guides_and_is_the_turns_only_call(conversation):
    opening = "I've got a little salon, booked solid, and a gorgeous place just came up across town. Do I go for it?"
    model = connect(conversation, "Whether to open a second branch of a small business")
    turn = conversation.start(opening)
    assert conversation.case.frame.guide == "biz_second_site" and len(model.requests) == 1
    assert "second branch" not in turn.understanding.text
