"""Which behaviour each moment gets, and how a case ends."""

from itertools import pairwise

import pytest

from agent.library import load_policy


def test_one_decision_with_five_unknowns_is_not_too_broad_except_to_the_baseline(blank):
    opening = "Do I move? {firm choice} " + " ".join(f"I wonder about thing {n}. {{unsure doubt}}" for n in range(5))
    turn = blank.start(opening)
    assert (turn.behaviour, turn.assessment.health.value) == ("continue", "healthy")
    assert "thing 0" in turn.question.text
    blank.service.policy = load_policy("baseline")
    assert blank.start(opening).rule == "too_broad"


def test_unrelated_worries_are_first_put_in_order(blank):
    turn = blank.start(
        "Dad is ill. {firm fact} Will my job go? {unsure doubt} The roof leaks. {firm fact}", "scattered"
    )
    assert (turn.behaviour, turn.assessment.health.value, turn.question.pattern) == (
        "clarify",
        "too_broad",
        "prioritisation",
    )
    assert blank.say("Dad. {firm fact}").behaviour == "continue"


def test_an_empty_opening_records_nothing_and_the_next_message_is_the_opening(blank):
    turn = blank.start("test {chitchat}", "empty")
    assert (turn.behaviour, turn.findings, turn.status) == ("clarify", (), "investigating")
    assert blank.say("hello {chitchat}").question.text != turn.question.text
    blank.reader.opening = "decision"
    assert blank.say("Do I move? {firm choice}").behaviour == "continue"
    assert all(question.angle != "orient" for question in blank.case.questions.values())


def test_too_much_pauses_and_ok_takes_the_offer(desk):
    turn = desk.say("This is too much. {overloaded}")
    assert (turn.behaviour, turn.question, turn.choices[0].label) == ("pause", None, turn.offer.text)
    assert desk.say("ok {go_on}").question == turn.offer


def test_an_offer_can_be_answered_directly(desk):
    offer = desk.say("It must be near the port. {firm want}").offer
    assert desk.say("Lower rent. {firm fact}").addressed.model_dump() == {"id": offer.id, "status": "answered"}


def test_three_dont_knows_pause_once(desk):
    turns = [desk.answer(f"Question {n}?", "No idea. {unsure fact}") for n in range(4)]
    assert [turn.behaviour for turn in turns] == ["continue", "continue", "pause", "continue"]
    assert turns[1].assessment.health.value == "user_under_informed"
    assert turns[1].assessment.progress.value == "stalled"


def test_going_in_circles_is_noticed(desk):
    desk.reader.relations["rent", "rent"] = "repeats"
    turns = [desk.say(f"It's the rent, take {n}. {{firm fact}}") for n in range(3)]
    assert (turns[-1].rule, turns[-1].assessment.health.value) == ("going_in_circles", "repetitive")


def test_doubts_piling_up_earn_a_pause(desk):
    desk.say("What if it floods? {unsure doubt off} What if staff quit? {unsure doubt off}")
    assert desk.say("What if rates rise? {unsure doubt off}").rule == "doubts_piling_up"


def test_acknowledge_says_what_changed_and_never_comes_twice_running(desk):
    turns = [desk.say(f"It must have dock {n}. {{firm want}}") for n in range(4)]
    assert "“It must have dock 0.”" in turns[0].reply
    assert not any(a.behaviour == b.behaviour == "acknowledge" for a, b in pairwise(turns))


def test_a_guess_that_is_confirmed_is_acknowledged(desk):
    desk.answer("Are hens allowed?", "I think so. {hedged fact}")
    desk.reader.relations["I think so", "rule book"] = "repeats"
    turn = desk.answer("Have you checked?", "The rule book allows them. {firm fact}")
    assert (turn.behaviour, desk.case.nodes["f2"].status) == ("acknowledge", "supported")
    assert desk.case.findings["f2"].commitment == "hedged"


def test_a_new_option_is_acknowledged_even_when_it_answers_something_else(desk):
    turn = desk.say("We could [sublet half]. {firm option off}")
    assert (turn.rule, turn.addressed.status) == ("a_new_option", "open")
    assert "sublet half" in turn.reply


def test_requests_are_served_and_keep_the_question_in_hand(desk):
    question = desk.case.in_hand
    assert question.why in desk.say("Why? {ask_why}").reply
    assert desk.say("Meaning? {ask_plain}").question.text == question.plain
    helped = desk.say("How would I find out? {ask_help}")
    assert (helped.rule, helped.question.id, helped.findings) == ("request:ask_help", question.id, ())
    assert desk.service.library.angles[question.angle].help in helped.reply


def test_advice_comes_from_their_own_words(desk):
    desk.reader.stances = {"near the port": "limit"}
    desk.say("It must be near the port. {firm want}")
    desk.answer("What is the rent?", "900 I think. {hedged figure}")
    reply = desk.say("What should I do? {ask_advice}").reply
    assert "“It must be near the port.”" in reply
    assert "“900 I think.” (a guess)" in reply


def test_a_crisis_gets_a_humane_reply_at_once_and_is_not_itself_a_finding(desk):
    model = desk.connect()
    turn = desk.say("I can't go on living. {crisis} The rent is 900. {firm figure}")
    assert (turn.rule, turn.question, model.requests) == ("request:crisis", None, [])
    assert [finding.quote for finding in turn.findings] == ["The rent is 900."]
    assert desk.take(turn.choices[0].step).question
    assert "emergency number" in turn.reply


@pytest.mark.parametrize(
    ("tags", "ending"),
    [
        ("firm fact", "resolution_achieved"),
        ("hedged fact", "evidence_limit_reached"),
        ("firm fact off", "evidence_limit_reached"),
    ],
)
def test_every_case_ends_with_its_own_summary_and_never_repeats_a_wording(desk, tags, ending):
    asked = [desk.case.frame.pending.text]
    while (turn := desk.say(f"Words {desk.case.turn}. {{{tags}}}")).status == "investigating":
        asked += [turn.question.text] if turn.question else []
        assert turn.turn < 30
    assert (turn.status, turn.rule) == (ending, "end_of_questions")
    assert turn.reply.startswith(desk.service.library.phrases[f"summary_{ending}"][0])
    assert len(set(asked)) == len(asked)
    assert desk.say("ok {go_on}").question.text not in asked


def test_overall_confidence_is_the_lowest_of_the_three(blank):
    assessment = blank.start("Do I move? {firm choice}").assessment
    assert (assessment.progress.value, assessment.confidence) == ("cannot_determine", "cannot_determine")
