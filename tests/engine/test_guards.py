"""A connected model proposes; the guards refuse the part and keep the turn."""

import pytest

from agent.errors import ModelError
from tests.desk import candidate, codes, label, prose, second_look, suggestion


@pytest.fixture
def asked(desk):
    """The desk, with q11 in hand."""
    desk.ask("When would it open?")
    return desk


def test_a_model_cannot_raise_a_commitment(asked):
    asked.connect(suggestion(spans=[label(1, "firm", "q11")]))
    turn = asked.say("Spring, at a guess. {hedged figure}")
    assert (turn.findings[0].commitment, turn.addressed.status) == ("hedged", "tentative")
    assert (codes(turn), turn.refusals[0].proposed["commitment"]) == (["commitment_raised"], "firm")


def test_a_model_can_lower_one(asked):
    asked.connect(suggestion(spans=[label(1, "reported", "q11")]))
    turn = asked.say("Spring, per the builder. {firm figure}")
    assert (turn.findings[0].commitment, codes(turn)) == ("reported", [])


@pytest.mark.parametrize(("tags", "answers"), [("firm fact off", ["q11"]), ("firm fact", [])])
def test_a_question_closes_only_if_both_readers_would_close_it(asked, tags, answers):
    asked.connect(suggestion(spans=[label(1, "firm", *answers)]))
    turn = asked.say(f"It has a big yard. {{{tags}}}")
    assert (turn.addressed.status, len(turn.findings), turn.behaviour) == ("open", 1, "continue")


def test_a_model_cannot_close_other_questions_on_its_own_word(asked):
    asked.connect(suggestion(spans=[label(1, "firm", "q11", "q1", "q77")]))
    turn = asked.say("In May. {firm figure}")
    assert codes(turn) == ["must_stay_open", "unknown_id"]
    assert turn.resolved_ids == ("q11",)


def test_a_span_that_the_model_leaves_out_is_recorded_anyway(asked):
    asked.connect(suggestion(spans=[label(1, "none", move="chitchat"), label(7, "firm")]))
    turn = asked.say("In May. {firm figure}")
    assert (codes(turn), [finding.quote for finding in turn.findings]) == (["unknown_span"], ["In May."])


def test_what_rests_on_a_refused_operation_goes_with_it(asked):
    inference = {"about": "s1", "kind": "assumption", "text": "They like it."}
    asked.connect(suggestion(spans=[label(1, "firm", "q11")], inferences=[inference]))
    turn = asked.say("Nice font. {chitchat}")
    assert codes(turn) == ["no_content", "unknown_id", "unknown_id"]
    assert turn.affected_ids == ()


@pytest.mark.parametrize(
    ("parts", "code"),
    [
        ({"options": [{"span": 1, "words": "sell up"}]}, "quotation_not_real"),
        ({"questions": [candidate("Is the £9,000 deposit firm?")]}, "invented_detail"),
        ({"questions": [candidate("What does Priya think?")]}, "invented_detail"),
        ({"questions": [candidate("Is it dry? Is it near?")]}, "not_one_question"),
        ({"questions": [candidate("When would it open?")]}, "duplicate_unknown"),
        ({"inferences": [{"about": "s1", "kind": "conclusion", "text": "It takes nine months."}]}, "invented_detail"),
        ({"links": [{"source": "s1", "kind": "supports", "target": "s1"}]}, "invalid_edge"),
        ({"links": [{"source": "q1", "kind": "contradicts", "target": "q2"}]}, "invalid_edge"),
        (
            {"links": [{"source": a, "kind": "depends_on", "target": b} for a, b in (("q1", "q2"), ("q2", "q1"))]},
            "cycle",
        ),
        ({"reflection": "So it opens on 3 May."}, "invented_detail"),
        ({"reflection": "It is sure to open."}, "unfaithful"),
    ],
)
def test_a_bad_part_is_refused_and_the_rest_applies(asked, parts, code):
    asked.reader.distortions.add("It is sure to open.")
    asked.connect(suggestion(spans=[label(1, "firm", "q11")], **parts))
    turn = asked.say("In May. {firm figure}")
    assert (codes(turn), turn.addressed.status) == ([code], "answered")
    assert not any(words in turn.reply for words in ("9,000", "Priya", "3 May", "sure to"))


def test_a_reason_may_not_invent_but_labelled_help_may_bring_facts(asked):
    asked.connect(*[suggestion(help="Permits take 8 weeks.")] * 2)
    assert "8 weeks" not in asked.say("Why? {ask_why}").reply
    turn = asked.say("How long do these take? {ask_help}")
    assert (turn.reply.startswith("A suggestion: Permits take 8 weeks."), turn.findings) == (True, ())


def test_a_models_comparison_becomes_a_question_about_the_figures(asked):
    asked.say("In 6 weeks. {firm figure}")
    asked.connect(suggestion(links=[{"source": "s1", "kind": "compares_with", "target": "f2"}]))
    turn = asked.say("The other takes 40. {firm figure}")
    assert (codes(turn), turn.question.pattern) == (["not_comparable"], "comparability_check")


def test_a_models_contradiction_is_put_to_the_person(asked):
    asked.say("In May. {firm figure}")
    asked.connect(suggestion(links=[{"source": "s1", "kind": "contradicts", "target": "f2"}]))
    turn = asked.say("Not before autumn. {firm figure}")
    assert "“In May.”" in turn.question.text
    assert "“Not before autumn.”" in turn.question.text


def test_an_excluded_finding_is_neither_shown_to_the_model_nor_usable_by_it(asked):
    asked.say("Whenever Dad allows. {firm fact}")
    asked.do("not_relevant")
    model = asked.connect(suggestion(links=[{"source": "s1", "kind": "supports", "target": "f2"}]))
    assert codes(asked.say("In May. {firm figure}")) == ["excluded_finding"]
    assert "Dad" not in model.requests[0].messages[-1].content


def test_an_interpretation_is_inferred_and_settles_nothing_until_agreed(asked):
    inference = {"about": "s1", "kind": "assumption", "text": "The fit-out runs to plan."}
    asked.connect(suggestion(inferences=[inference]))
    turn = asked.say("In May. {firm figure}")
    (added,) = turn.interpretations
    node = asked.case.nodes[added.id]
    assert (added.supported, node.provenance.basis, node.provenance.by, node.confidence) == (
        "In May.",
        "inferred",
        "model",
        "low",
    )
    assert "fit-out" not in turn.understanding.text
    assert "fit-out" in asked.do("agree", added.id).understanding.text


def test_a_models_question_is_asked_next_and_its_wording_of_a_core_angle_replaces_the_librarys(asked):
    asked.connect(suggestion(questions=[candidate("What would the move cost?", "q3")], reflection="That is soon."))
    turn = asked.say("In May. {firm figure}")
    assert (turn.question.id, turn.surfaced) == ("q3", ())
    assert turn.reply == "That is soon.\n\nWhat would the move cost?"


def test_a_models_suggestions_never_hold_an_ending_back(desk):
    words = ["rent", "yard", "roof", "dock", "road", "lease", "staff"]
    endless = [suggestion(questions=[candidate(f"What about the {a} and {b}?")]) for a in words for b in words]
    desk.connect(*endless)
    statuses = []
    while len(statuses) < 40 and desk.case.in_hand:
        statuses.append(desk.say(f"Fact {len(statuses)}. {{firm fact}}").status)
    assert statuses[-1] == "resolution_achieved"


def test_a_model_alone_cannot_start_to_close_the_decision(asked):
    asked.connect(suggestion(spans=[label(1, "firm", move="decide")]))
    asked.say("Leaning to move. {lean hedged option}")
    assert asked.case.frame.pending.kind == "question"


def test_prose_that_strengthens_invents_or_cites_the_excluded_gives_way_to_quotations(asked):
    asked.say("Spring, at a guess. {hedged figure}")
    asked.answer("How many staff?", "Twelve. {firm figure}")
    asked.answer("Any pets?", "A cat. {firm fact}")
    sentences = [("You are weighing a move.", "f1"), ("It opens in spring.", "f2"), ("You have 21 staff.", "f3")]
    asked.connect(prose(*sentences, ("You have a cat.", "f4"), ("All is well.",)))
    turn = asked.do("not_relevant")
    assert codes(turn) == ["commitment_raised", "invented_detail", "excluded_finding", "excluded_finding"]
    assert turn.understanding.text == (
        "You are weighing a move. When would it open? “Spring, at a guess.” (a guess) How many staff? “Twelve.”"
    )


def test_a_second_look_may_lower_a_finding_but_not_raise_one_or_overrule_a_correction(asked):
    asked.say("In May. {firm figure} Maybe June. {hedged figure} On a Monday. {firm fact}")
    asked.do("correct", "f4", "On a Friday. {firm fact}")
    revisions = [{"finding": f, "commitment": c} for f, c in (("f2", "hedged"), ("f3", "firm"), ("f4", "unsure"))]
    asked.connect(second_look(revisions=revisions), prose())
    turn = asked.do("done", "q11")
    assert codes(turn) == ["commitment_raised", "correction_wins"]
    assert [finding.commitment for finding in asked.case.findings.values()] == ["firm", "hedged", "hedged", "firm"]


@pytest.mark.parametrize(
    ("reply", "code"),
    [(ModelError("provider_unavailable", "Down."), "provider_unavailable"), ("rubbish", "malformed_reply")],
)
def test_a_failed_model_costs_nothing_and_retry_reuses_the_message(asked, reply, code):
    model = asked.connect(reply, suggestion(reflection="That is soon."))
    turn = asked.say("In May. {firm figure}")
    assert (turn.error.code, turn.addressed.status, len(model.requests)) == (code, "answered", 1)
    assert turn.question
    again = asked.retry()
    assert (again.turn, again.error, again.calls.model) == (turn.turn, None, 2)
    assert again.reply.startswith("That is soon.")
    assert [finding.quote for finding in asked.case.findings.values()].count("In May.") == 1


def test_failed_prose_leaves_the_composed_understanding_and_can_be_retried(asked):
    asked.say("In May. {firm figure}")
    asked.connect("rubbish", prose(("You are weighing a move.", "f1")))
    turn = asked.do("summarise")
    assert turn.error.stage == "synthesise"
    assert "“In May.”" in turn.understanding.text
    assert asked.retry().understanding.text == "You are weighing a move."


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("What would moving the warehouse cost? And", True),
        ("Is £5,000 enough?", False),
        ("What would your wife pay?", False),
        ("What would it cost us?", False),
        ("Sure.", False),
    ],
)
def test_in_narrow_mode_the_model_only_words_the_question(desk, written, kept):
    desk.say("Rent rose. {firm change}")
    desk.connect(written, mode="narrow")
    turn = desk.say("Saving money. {firm fact}")
    library = "What would it cost you to go ahead, in money or time?"
    assert turn.question.text == ("What would moving the warehouse cost?" if kept else library)
    assert turn.calls.model == 1


def test_a_small_models_echo_of_an_earlier_question_gives_way_to_the_library(desk):
    desk.answer("How much would it cost to move the warehouse?", "Plenty. {firm fact}")
    desk.connect("How much does the warehouse cost to move?", mode="narrow")
    turn = desk.say("Rent rose. {firm change}")
    assert (codes(turn), turn.question.text) == (
        ["duplicate_unknown"],
        "What matters most to you in how this turns out?",
    )


def test_the_prompt_does_not_grow_with_the_case(desk):
    sizes = []
    for _ in range(2):
        desk.service.model = None
        for _ in range(4):
            desk.say(
                " ".join(f"Note {desk.case.turn}.{n} is about the site and its yard. {{firm fact}}" for n in range(20))
            )
        model = desk.connect(suggestion(), prose())
        desk.say("Another. {firm fact}")
        sizes.append(sum(len(message.content) for message in model.requests[0].messages))
    assert sizes[1] < 1.1 * sizes[0] < 14_000


@pytest.mark.parametrize(("about", "refused"), [("s1", []), ("q2", []), ("", ["duplicate_unknown"])])
def test_only_a_question_tied_to_nothing_is_lost_for_resembling_an_asked_one(asked, about, refused):
    asked.reader.same.add(("When would it open?", "What could delay"))
    question = "What could delay the opening?"
    asked.connect(suggestion(spans=[label(1, "firm", "q11")], questions=[candidate(question, about)]))
    turn = asked.say("In May. {firm figure}")
    assert (codes(turn), turn.question.text == question) == (refused, not refused)


@pytest.mark.parametrize("about", ["s1", "q1"])
def test_a_question_is_never_asked_twice_in_the_same_words(asked, about):
    asked.connect(suggestion(spans=[label(1, "firm", "q11")], questions=[candidate("When would it open?", about)]))
    assert codes(asked.say("In May. {firm figure}")) == ["duplicate_unknown"]


@pytest.mark.parametrize(
    ("reflection", "shown"),
    [
        ("Dr. Shah hopes for May. That leaves you nine weeks.", True),
        ("That leaves you nine weeks. Dr. Shah hopes for May.", False),
    ],
)
def test_a_refused_reflection_keeps_a_first_sentence_that_passes_alone(asked, reflection, shown):
    asked.connect(suggestion(spans=[label(1, "reported", "q11")], reflection=reflection))
    turn = asked.say("Dr. Shah says May. {reported figure}")
    assert (codes(turn), "nine" in turn.reply) == (["invented_detail"], False)
    assert turn.reply.startswith("Dr. Shah hopes for May.\n") == shown


def test_a_question_worded_for_the_person_stays_ahead_of_stock_ones(asked):
    worded = "When does the landlord need to know?"
    questions = [candidate("Who is fitting it out?", "s1"), candidate(worded, "q8")]
    asked.connect(suggestion(spans=[label(1, "firm", "q11")], questions=questions))
    asked.say("In May. {firm figure}")
    asked.do("agree")
    asked.do("agree")
    assert asked.do("done").question.text == worded


def test_a_second_candidate_does_not_overwrite_the_first(asked):
    best, second = "What could delay the opening?", "When does the landlord need to know?"
    asked.reader.same |= {(asked.case.questions["q8"].label, best), (second, best)}
    questions = [candidate(best, "s1"), candidate(second, "q8")]
    asked.connect(suggestion(spans=[label(1, "firm", "q11")], questions=questions))
    assert asked.say("In May. {firm figure}").question.text == best
    assert asked.case.questions["q8"].text == second
