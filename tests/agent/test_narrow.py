"""A small model's jobs and their checks, with scripted replies and the real reader."""

import pytest

from agent.models import ScriptedModel
from engine.figures import stand_ins, tailored

DOG = "Our dog is 12 and has a tumour on her spleen. The vet can operate or we can keep her comfortable."
FULL_ANSWER = "She has stopped eating her dinner and she whimpers on the stairs every night."


def connect(conversation, *replies):
    conversation.service.model, conversation.service.mode = ScriptedModel(list(replies)), "narrow"
    return conversation.service.model


@pytest.mark.parametrize(
    ("wording", "kept"),
    [
        ("What does the vet say your dog needs?", True),
        ("What does the vet say your cat needs?", False),
        ("What does your dog say the vet needs?", False),
        ("What does the vet say the animal needs?", False),
    ],
)
def test_tailoring_only_puts_their_words_in_place_of_a_stand_in(wording, kept):
    question = "What does the vet say the animal needs?"
    assert stand_ins(question, [DOG]) == ["animal"]
    assert tailored(question, wording, [DOG]) is kept


def test_a_guides_question_takes_their_own_noun(conversation):
    connect(conversation, "How much pain or distress is your dog in right now?")
    assert conversation.start(DOG).question.text == "How much pain or distress is your dog in right now?"


def test_the_guides_words_stand_when_the_model_changes_the_question(conversation):
    connect(conversation, "How old is your dog?")
    turn = conversation.start(DOG)
    assert turn.question.text == "How much pain or distress is the animal in right now?"
    assert [refusal.code for refusal in turn.refusals] == ["off_the_point"]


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
