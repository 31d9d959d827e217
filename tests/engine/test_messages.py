"""What the engine makes of a message, given the reader's verdict on it."""

import hashlib

import pytest

from engine.overview import case_confidence


@pytest.mark.parametrize(
    ("tags", "commitment", "status"),
    [
        ("firm fact", "firm", "answered"),
        ("conditional fact", "conditional", "answered"),
        ("hedged fact", "hedged", "tentative"),
        ("reported fact", "reported", "tentative"),
        ("relative want", "relative", "open"),
        ("unsure fact", "unsure", "to_find_out"),
        ("firm fact off", "elsewhere", "open"),
    ],
)
def test_each_commitment_does_what_the_table_says(desk, tags, commitment, status):
    turn = desk.answer("Is the roof sound?", f"Some words. {{{tags}}}")
    assert (turn.reading.commitment, turn.addressed.status) == (commitment, status)
    assert [finding.quote for finding in turn.findings] == ["Some words."]
    assert turn.refusals == ()


def test_not_knowing_leaves_open_what_only_the_person_can_say(desk):
    desk.reader.only_they_can_say.add("want")
    turn = desk.answer("Do you want it?", "No idea. {unsure fact}")
    assert (turn.addressed.status, turn.behaviour) == ("open", "clarify")


def test_the_most_cautious_span_decides_the_question(desk):
    turn = desk.answer("What is there?", "There's the house, {firm fact} and maybe 30k {hedged figure}")
    assert [finding.commitment for finding in turn.findings] == ["firm", "hedged"]
    assert (turn.reading.commitment, turn.addressed.status) == ("hedged", "tentative")


def test_a_ranking_is_not_drawn_as_a_criterion_and_is_clarified_once(desk):
    first = desk.answer("Is speed a hard limit?", "Speed counts for more. {relative want}")
    assert desk.case.nodes[first.findings[0].id].kind == "state"
    assert (first.behaviour, first.question.id) == ("clarify", first.addressed.id)
    assert first.question.text != "Is speed a hard limit?"
    second = desk.say("It comes first, like I said. {relative want}")
    assert second.addressed.status == "open"
    assert (second.question or second.offer).id != first.addressed.id


def test_an_answer_and_a_request_both_count(desk):
    why = desk.ask("How long does it take?").question.why
    turn = desk.say("Three days. {firm figure} Why do you ask? {ask_why}")
    assert (turn.rule, turn.addressed.status) == ("request:ask_why", "answered")
    assert why in turn.reply


def test_a_condition_raises_one_follow_up_that_quotes_it(desk):
    turn = desk.answer("Would you move?", "Only if they pay for it. {conditional want}")
    assert [question.id for question in turn.surfaced] == [turn.question.id]
    assert "Only if they pay for it." in turn.question.text
    assert desk.say("They would if we signed. {conditional fact}").surfaced == ()
    assert desk.case.contributions["k4"].originating_id == turn.addressed.id


def test_two_doubts_become_two_unknowns_asked_by_their_routes(desk):
    desk.reader.only_they_can_say.add("face")
    turn = desk.say("I'm not sure the roof will last {unsure doubt off} or if I can face it {unsure doubt off}")
    roof, facing = (desk.case.questions[question.id] for question in turn.surfaced)
    assert (roof.route, facing.route) == ("evidence", "user")
    assert roof.text.rpartition("”")[2] != facing.text.rpartition("”")[2]
    assert desk.say("It is new. {firm fact}").findings[0].question == "On “I'm not sure the roof will last”:"
    assert desk.case.nodes[roof.id].provenance.basis == "stated"


def test_a_doubt_that_the_case_already_has_brings_that_question_forward(desk):
    desk.reader.same.add(("When do you have to decide", "how long we have"))
    turn = desk.say("Costs. {firm fact} I don't know how long we have. {unsure doubt off}")
    assert turn.surfaced == ()
    assert turn.question.text == "When do you have to decide by?"


def test_an_answer_to_something_else_goes_to_the_question_that_it_answers(desk):
    rent = desk.answer("What is the rent?", "No idea. {unsure fact}").addressed.id
    desk.reader.links.add(("What is the rent?", "rent is 900"))
    turn = desk.answer("Who has keys?", "The rent is 900. {firm figure off}")
    assert (turn.addressed.status, turn.findings[0].target_id) == ("open", rent)
    assert desk.case.questions[rent].status == "answered"
    assert "No idea" not in turn.understanding.text


def test_a_broad_question_is_not_pressed_again_at_once(desk):
    turn = desk.say("The yard is big. {firm fact off}")
    assert (turn.addressed.status, turn.behaviour) == ("open", "continue")
    assert turn.question.id != turn.addressed.id


def test_an_opening_can_give_the_deadline_but_not_the_cost(blank):
    blank.reader.links = {("decide by", "Friday"), ("cost", "fees")}
    turn = blank.start(
        "Do we buy? {firm choice} We've paid 2k in fees. {firm figure} They ask by Friday. {firm figure}"
    )
    assert [blank.case.questions[key].angle for key in turn.resolved_ids] == ["deadline"]


def test_an_aside_never_closes_a_broad_question(desk):
    desk.reader.links.add(("", "yard"))
    turn = desk.answer("Who has keys?", "The yard is big. {firm fact off}")
    assert desk.case.questions["q1"].broad
    assert turn.findings[0].target_id
    assert not any(desk.case.questions[key].broad for key in turn.resolved_ids)


def test_a_contradiction_shows_both_quotations_and_retires_neither(desk):
    desk.answer("When does the lease end?", "It ends in March. {firm figure}")
    desk.reader.relations["in March", "until October"] = "contradicts"
    turn = desk.answer("Could you leave?", "We're tied in until October. {firm figure}")
    assert turn.behaviour == "clarify"
    assert all(words in turn.reply and words in turn.understanding.text for words in ("in March", "until October"))
    assert [desk.case.nodes[key].status for key in ("f2", "f3")] == ["contradicted", "contradicted"]

    after = desk.take(turn.choices[1].step)
    assert "in March" not in after.understanding.text
    assert desk.case.nodes["f3"].status == "known"
    assert after.question.id != turn.question.id


def test_saying_which_holds_settles_a_contradiction(desk):
    desk.answer("When does the lease end?", "It ends in March. {firm figure}")
    desk.reader.relations["in March", "October"] = "contradicts"
    desk.answer("Could you leave?", "We're tied in until October. {firm figure}")
    turn = desk.say("October is right. {firm fact}")
    assert [desk.case.nodes[key].status for key in ("f2", "f3")] == ["contradicted", "known"]
    assert "When does the lease end?" not in turn.understanding.text


@pytest.mark.parametrize(
    ("reply", "compared"), [("Yes. {firm fact yes}", True), ("I think so. {hedged fact yes}", False)]
)
def test_figures_are_compared_only_once_known_to_be_alike(desk, reply, compared):
    desk.answer("What is the rent here?", "£4,000. {firm figure}")
    desk.reader.relations["4,000", "30k"] = "unlike"
    assert desk.answer("And there?", "30k. {firm figure}").question.pattern == "comparability_check"
    desk.say(reply)
    assert any(edge.kind == "compares_with" for edge in desk.case.edges.values()) is compared
    assert (desk.case.nodes["f2"].value, desk.case.nodes["f2"].unit, desk.case.nodes["f3"].value) == (4000, "£", 30000)


def test_rival_explanations_stand_side_by_side_with_their_evidence(blank):
    blank.start("Sales are down. {firm choice} Maybe it's price. {hedged cause}", "diagnosis")
    blank.reader.relations = {("price", "the website"): "contradicts", ("price", "cheapest"): "weakens"}
    [raised] = blank.say("Or it could be the website. {hedged cause}").surfaced
    assert blank.case.questions[raised.id].angle == "test_explanation"
    turn = blank.say("We are the cheapest in town. {firm fact}")
    assert turn.behaviour == "acknowledge"
    assert [blank.case.nodes[key].status for key in ("f2", "f3")] == ["weakened", "provisional"]
    assert "Against it:" in turn.understanding.text


def test_small_talk_changes_nothing(desk):
    before = desk.case
    turn = desk.say("Nice font. {chitchat}")
    assert (desk.case.nodes, desk.case.questions) == (before.nodes, before.questions)
    assert (turn.question.id, turn.understanding.version) == (before.in_hand.id, before.frame.understanding.version)


def test_the_same_words_twice_are_one_source_in_two_turns(desk):
    first, second = (desk.answer(question, "Yes. {firm fact yes}").findings[0] for question in ("Dry?", "Near?"))
    assert first.source_id == second.source_id == hashlib.sha256(b"Yes.").hexdigest()
    assert first.contribution_id != second.contribution_id
    assert "Dry? “Yes.”" in desk.case.frame.understanding.text
    assert "Near? “Yes.”" in desk.case.frame.understanding.text


def test_a_lean_never_closes_the_decision(desk):
    turn = desk.say("I'm leaning towards moving. {lean hedged option}")
    assert turn.question.text == "What would change your mind?"
    assert not desk.say("Yes. {firm fact yes}").decided
    assert not desk.do("confirm").decided


@pytest.mark.parametrize(
    ("reply", "decided"),
    [
        ("Yes. {firm fact yes}", True),
        ("ok {go_on}", False),
        ("I guess {hedged fact yes}", False),
        ("No. {firm fact no}", False),
    ],
)
def test_only_a_plain_yes_confirms_a_decision(desk, reply, decided):
    assert not desk.say("We're moving. {decide firm option}").decided
    assert desk.say(reply).decided is decided


def test_a_hedged_decision_is_a_lean(desk):
    desk.say("We'll move, I suppose. {decide hedged option}")
    assert (desk.case.frame.lean_id, desk.case.frame.pending.kind) == ("f2", "question")


def test_confidence_rises_with_firm_answers_and_concludes_nothing_without_a_lean(desk):
    assert set(case_confidence(desk.case).model_dump().values()) == {"low"}
    while desk.case.in_hand:
        desk.say(f"Fact number {desk.case.turn}. {{firm fact}}")
    assert case_confidence(desk.case).model_dump() == {"evidence": "high", "completeness": "high", "conclusion": "low"}
