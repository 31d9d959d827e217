"""Buttons, and the same requests in words."""

import pytest

from tests.desk import codes, prose, second_look


def graph(case):
    return case.nodes, case.edges, case.findings, {key: question.status for key, question in case.questions.items()}


def test_done_with_no_content_then_reopen_leaves_the_case_as_it_was(desk):
    before = desk.case
    assert desk.do("done").addressed.status == "parked"
    turn = desk.do("reopen")
    assert graph(desk.case) == graph(before)
    assert (turn.question.id, desk.case.frame.understanding) == (before.in_hand.id, before.frame.understanding)


@pytest.mark.parametrize(("tags", "status"), [("firm fact", "answered"), ("hedged fact", "parked")])
def test_done_keeps_an_answered_question_answered_and_parks_any_other(desk, tags, status):
    question = desk.answer("Is it dry?", f"Yes. {{{tags}}}").addressed.id
    assert desk.do("done", question).addressed.status == status


def test_a_reopened_question_takes_a_new_answer(desk):
    question = desk.answer("Is it dry?", "Yes. {firm fact}").addressed.id
    assert desk.do("reopen").addressed.model_dump() == {"id": question, "status": "open"}
    assert desk.say("Mostly, I think. {hedged fact}").addressed.status == "tentative"


WRITTEN = prose(("You are weighing a move.", "f1"))


@pytest.mark.parametrize(
    ("setup", "step", "replies", "rebuilt"),
    [
        ([], ("done", "q11"), [second_look(), WRITTEN], True),
        ([], ("correct", "f2", "No. {firm fact}"), [WRITTEN], True),
        ([], ("not_relevant",), [WRITTEN], True),
        (["not_relevant"], ("restore",), [WRITTEN], True),
        ([], ("reopen",), [], False),
        ([], ("done", "q3"), [], False),
        ([], ("agree",), [], False),
    ],
)
def test_the_understanding_is_rebuilt_exactly_when_the_table_says(desk, setup, step, replies, rebuilt):
    desk.answer("Is it dry?", "Yes. {firm fact}")
    for action in setup:
        desk.do(action)
    version, model = desk.case.frame.understanding.version, desk.connect(*replies)
    turn = desk.do(*step)
    assert turn.error is None
    assert turn.calls.model == len(model.requests) == len(replies)
    assert turn.understanding.version == version + rebuilt
    assert (turn.understanding.text == "You are weighing a move.") is rebuilt


def test_new_evidence_rebuilds_the_understanding_with_no_call_of_its_own(desk):
    version = desk.case.frame.understanding.version
    turn = desk.say("Rent went up. {firm change}")
    assert (turn.understanding.version, turn.calls.model) == (version + 1, 0)


def test_withdrawing_the_only_answer_opens_the_question_and_restoring_closes_it(desk):
    follow_up = desk.answer("Would you go?", "Only if it's paid. {conditional want}").question.id
    turn = desk.do("not_relevant")
    assert turn.addressed.status == "open"
    assert "paid" not in turn.understanding.text + turn.question.text
    assert desk.case.questions[follow_up].dormant
    assert desk.do("restore").addressed.status == "answered"
    assert not desk.case.questions[follow_up].dormant


def test_withdrawn_words_do_not_come_back_inside_the_follow_up_that_quoted_them(desk):
    desk.answer("Would you go?", "Only if it's paid. {conditional want}")
    desk.say("The board meets on Friday. {firm fact}")
    text = desk.do("not_relevant", "f2").understanding.text
    assert "paid" not in text
    assert "The board meets on Friday." in text


def test_a_saved_correction_replaces_the_proposition_and_keeps_the_observation(desk):
    desk.answer("How many staff?", "We have 40. {firm figure}")
    desk.do("agree")
    turn = desk.do("correct", text="About 14, I think. {hedged figure}")
    (finding,) = turn.revised
    assert (finding.quote, finding.proposition, finding.disposition) == ("We have 40.", "About 14, I think.", None)
    assert desk.case.sources[finding.correction_id].text == "About 14, I think."
    assert (turn.addressed.status, desk.case.nodes[finding.id].value) == ("tentative", 14)
    assert "40" not in turn.understanding.text


def test_a_spoken_correction_keeps_the_subject_and_the_hedge(desk):
    desk.answer("How many staff?", "Maybe 31 pickers. {hedged figure}")
    desk.answer("How many vans?", "Six. {firm figure}")
    turn = desk.say("sorry, 13 not 31 {correct firm figure}")
    assert [(f.proposition, f.commitment) for f in turn.revised] == [("Maybe 13 pickers.", "hedged")]
    assert turn.findings == ()


def test_a_correction_does_not_take_its_firmness_from_an_answer_beside_it(desk):
    desk.answer("How far down?", "15% down. {firm figure}")
    turn = desk.answer("Since when?", "No idea. {unsure fact} Sorry, 25 not 15 {correct firm figure}")
    assert [(f.proposition, f.commitment) for f in turn.revised] == [("25% down.", "firm")]
    assert turn.findings[0].commitment == "unsure"


def test_a_correction_with_no_clear_target_is_kept_and_asked_about(desk):
    desk.answer("How many staff?", "31. {firm figure}")
    desk.answer("How many vans?", "31 too. {firm figure}")
    turn = desk.say("sorry, 13 not 31 {correct firm figure}")
    assert (turn.behaviour, turn.revised, len(turn.findings)) == ("clarify", (), 1)
    after = desk.take(next(choice.step for choice in turn.choices if choice.label == "31 too."))
    assert "How many vans? “13 too.”" in after.understanding.text
    assert "sorry" not in after.understanding.text


def test_that_is_wrong_asks_what_it_should_say(desk):
    desk.answer("Which day?", "Monday. {firm fact}")
    assert desk.say("That's wrong. {correct}").behaviour == "clarify"
    desk.reader.corrects.add(("Monday", "Friday"))
    assert desk.say("It's Friday. {firm fact}").revised[0].proposition == "It's Friday."


@pytest.mark.parametrize("intent", ["done", "undo", "agree", "not_relevant", "reopen", "restore"])
def test_what_a_button_does_can_be_said(blank, intent):
    outcomes = []
    for act in (lambda: blank.do(intent), lambda: blank.say(f"some words {{{intent}}}")):
        blank.start("Should we move? {firm choice}")
        blank.answer("Is it dry?", "Yes. {firm fact}")
        blank.answer("Is it near?", "No. {firm fact}")
        blank.do("not_relevant")
        turn = act()
        assert (turn.rule, turn.refusals) == (f"request:{intent}", ())
        outcomes.append((blank.case.nodes, turn.reply))
    assert outcomes[0] == outcomes[1]


def test_a_question_can_be_turned_to_or_gone_back_to_by_name(desk):
    desk.reader.corrects = {("Timing", "timing"), ("dry", "damp")}
    dry = desk.answer("Is it dry?", "Yes. {firm fact}").addressed.id
    desk.answer("Is it near?", "No. {firm fact}")
    assert desk.say("Let's do timing first {reopen}").question.text == "When do you have to decide by?"
    assert desk.say("Back to the damp one {reopen}").addressed.model_dump() == {"id": dry, "status": "open"}


def test_a_merge_can_be_accepted_in_words(desk):
    desk.reader.same.add(("What would it cost", "the price"))
    twin = desk.ask("What is the price?").question.same_as
    assert desk.say("Yes, merge them {agree}").rule == "request:merge"
    assert twin not in desk.case.questions


def test_a_second_look_that_was_outrun_is_taken_at_the_next_checkpoint(desk):
    desk.do("done", desk.answer("Is it dry?", "Yes. {firm fact}").addressed.id)
    model = desk.connect(second_look(), WRITTEN, WRITTEN)
    for action in ("agree", "summarise", "summarise"):
        desk.do(action)
    assert [request.purpose for request in model.requests] == ["reconsider", "understanding", "understanding"]


def test_going_on_without_the_model_clears_a_failed_rewrite(desk):
    desk.connect("rubbish")
    desk.do("summarise")
    desk.retry(use_model=False)
    assert desk.service.store.exchanges("me", desk.case_id)[-1].record.error is None


def test_undo_walks_back_turn_by_turn_but_not_past_the_opening(desk):
    states = [desk.case]
    for words in ("Rent rose. {firm change}", "Only if cheap. {conditional want}"):
        desk.say(words)
        states.append(desk.case)
    for state in reversed(states[:-1]):
        turn = desk.do("undo")
        assert graph(desk.case) == graph(state)
        assert turn.question.text == state.frame.pending.text
    assert codes(desk.do("undo")) == ["no_target"]
    assert desk.say("Again. {firm fact}").findings[0].id == "f4"


def test_an_own_question_that_the_case_has_is_named_and_can_be_merged(desk):
    first = desk.answer("What is the rent?", "900 maybe. {hedged figure}").addressed.id
    desk.reader.same.add(("the rent", "landlord charge"))
    turn = desk.ask("What does the landlord charge?")
    assert turn.question.same_as == first
    merged = desk.take(turn.choices[0].step)
    assert first not in desk.case.nodes
    assert (merged.addressed.status, desk.case.findings["f2"].target_id) == ("tentative", turn.question.id)


@pytest.mark.parametrize("step", [("restore",), ("reopen",), ("agree", "f99"), ("done", "f1"), ("merge",)])
def test_an_action_with_nothing_to_act_on_says_so_and_changes_nothing(desk, step):
    before = desk.case
    turn = desk.do(*step)
    assert (codes(turn), turn.error) == (["no_target"], None)
    assert graph(desk.case) == graph(before)
