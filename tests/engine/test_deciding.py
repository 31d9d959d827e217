"""The table, advice, things to find out, what would change their mind, the decision record and the recap."""

import asyncio
from datetime import date

import pytest

from agent.dates import Dates
from engine.agenda import next_due, tipping_points, to_find_out
from engine.decision import decision_record
from engine.table import table
from tests.desk import codes, label, suggestion

TODAY = date(2027, 1, 4)


@pytest.fixture
def job(blank):
    blank.service.today = lambda: TODAY
    blank.reader.stances = {"home by six": "limit", "more pay": "wish"}
    blank.start("Should I [take the offer] or [stay at the bank]? {firm choice}")
    return blank


def cells(desk):
    grid = table(desk.case)
    names = {column.id: column.label for column in grid.columns}
    return {
        (row.heading and row.heading.proposition, names[cell.column_id]): [
            (e.finding.quote, e.side) for e in cell.entries
        ]
        for row in grid.rows
        for cell in row.cells
    }


def recap(desk):
    return asyncio.run(desk.service.recap("me", desk.case_id))


def decide(desk):
    desk.say("I'm taking the offer. {decide firm option}")
    return desk.do("confirm")


def test_a_cell_is_a_quotation_or_a_blank_that_becomes_a_question(job):
    job.reader.sides = {("the offer", "till nine"): "counts_against"}
    job.reader.measures = {("home by six", "till nine")}
    job.say("I must be home by six. {firm want}")
    job.say("They all work till nine. {firm fact off}")
    assert cells(job) == {
        ("I must be home by six.", "take the offer"): [("They all work till nine.", "counts_against")],
        ("I must be home by six.", "stay at the bank"): [],
    }
    [question] = [q for q in job.case.live_questions() if q.cell]
    assert "stay at the bank" in question.text and not question.optional


def test_the_answer_to_a_blank_fills_it_and_takes_its_side(job):
    wish = job.say("I'd like more pay. {firm want}").findings[0]
    asked = job.do("fill", option="o1", criterion=wish.id)
    assert asked.question.text == "You said “I'd like more pay.” Does “take the offer” fit with that?"
    job.say("It's 8k up, I think. {hedged figure yes}")
    assert cells(job)["I'd like more pay.", "take the offer"] == [("It's 8k up, I think.", "favours")]
    assert len([q for q in job.case.live_questions() if q.cell == ("o1", wish.id)]) == 1


def test_a_dont_know_takes_no_side(job):
    job.do("fill", option="o1", criterion=job.say("I'd like more pay. {firm want}").findings[0].id)
    job.say("No idea. {unsure fact no}")
    assert cells(job)["I'd like more pay.", "take the offer"] == [("No idea.", "describes")]


@pytest.mark.parametrize("commitment", ["hedged", "relative", "conditional"])
def test_only_firm_words_make_a_hard_limit(job, commitment):
    assert job.say(f"Being home by six, in a way. {{{commitment} want}}").findings[0].stance == "wish"


def test_a_criterion_is_placed_against_what_was_said_before_it(job):
    job.reader.sides, job.reader.measures = {("the offer", "8k up"): "favours"}, {("more pay", "8k up")}
    job.say("The offer is 8k up. {firm figure}")
    assert cells(job)[None, "take the offer"] == [("The offer is 8k up.", "favours")]
    job.say("I'd like more pay. {firm want}")
    assert cells(job)["I'd like more pay.", "take the offer"] == [("The offer is 8k up.", "favours")]


def test_the_person_has_the_last_word_on_the_table(job):
    job.reader.sides = {("the offer", "small firm"): "favours"}
    finding = job.say("It's a small firm. {firm fact}").findings[0]
    job.do("place", finding.id, option="o1", side="counts_against")
    assert cells(job)[None, "take the offer"] == [("It's a small firm.", "counts_against")]
    job.do("place", finding.id, option="o1")
    assert cells(job) == {}
    assert "unknown_id" in codes(job.do("place", finding.id, option="o9", side="favours"))
    job.do("add_option", text="ask for a sabbatical {firm option}")
    added = job.do("add_criterion", text="Time outdoors {firm want}").findings[0]
    job.do("mark", added.id, stance="limit")
    assert [criterion.stance for criterion in job.case.criteria()] == ["limit"]
    assert ("Time outdoors", "ask for a sabbatical") in cells(job)
    job.do("mark", added.id, stance="plain")
    assert not [q for q in job.case.live_questions() if q.cell]


def test_what_is_left_out_or_corrected_leaves_the_table(job):
    job.reader.sides = {("the offer", "8k up"): "favours", ("the offer", "8k down"): "counts_against"}
    finding = job.say("The offer is 8k up. {firm figure}").findings[0]
    job.do("correct", finding.id, "The offer is 8k down. {firm figure}")
    assert [entry.side for row in table(job.case).rows for entry in row.cells[0].entries] == ["counts_against"]
    job.do("not_relevant", finding.id)
    assert cells(job) == {}


def test_readers_that_disagree_give_no_side(job):
    job.reader.sides = {("the offer", "small firm"): "favours"}
    job.connect(suggestion(spans=[label(1, "firm")], links=[{"source": "s1", "kind": "weakens", "target": "o1"}]))
    job.say("It's a small firm. {firm fact}")
    assert cells(job)[None, "take the offer"] == [("It's a small firm.", "describes")]


def test_a_puzzle_sets_explanations_against_the_evidence(blank):
    blank.reader.relations = {("roadworks", "other shops"): "weakens"}
    blank.start(
        "Takings fell. {firm choice} Maybe the roadworks. {hedged cause} Or the menu. {hedged cause}", "diagnosis"
    )
    blank.say("The other shops are up. {firm fact}")
    assert cells(blank) == {
        ("The other shops are up.", "Maybe the roadworks."): [("The other shops are up.", "counts_against")],
        ("The other shops are up.", "Or the menu."): [],
    }
    assert "Or the menu." in blank.do("fill", option=table(blank.case).columns[1].id).question.text
    assert "Against “Maybe the roadworks.”" in blank.do("advise").reply


def test_advice_says_so_when_nothing_favours_an_option(job):
    assert "haven't yet said anything" in job.say("What should I do? {ask_advice}").reply


def test_advice_names_what_is_favoured_the_guess_it_rests_on_and_what_to_check(job):
    job.reader.sides = {("the bank", "redundancies"): "counts_against"}
    job.answer("How safe is your job?", "Redundancies? Probably redundancies soon. {hedged fact}")
    reply = job.say("What should I do? {ask_advice}").reply
    assert "favour “take the offer”" in reply
    assert "only as far as this does:\n• “Redundancies? Probably redundancies soon.” (a guess)" in reply
    assert "most worth checking: How safe is your job?" in reply


def test_advice_is_conditional_when_statements_pull_both_ways(job):
    job.reader.sides = {("the offer", "8k up"): "favours", ("the bank", "pension"): "favours"}
    job.say("The offer is 8k up. {firm figure} The bank has a fine pension. {firm fact}")
    reply = job.do("advise").reply
    assert "It's “take the offer” if" in reply and "It's “stay at the bank” if" in reply


def test_a_hard_limit_outranks_any_number_of_points(job):
    job.reader.sides = {("the offer", "till nine"): "counts_against", ("the offer", "8k up"): "favours"}
    job.reader.measures = {("home by six", "till nine")}
    job.say("I must be home by six. {firm want} The offer is 8k up. {firm figure} They work till nine. {firm fact}")
    reply = job.do("advise").reply
    assert "runs into your hard limit" in reply and "it leaves “stay at the bank”" in reply


def test_what_would_change_their_mind_comes_first_and_they_are_told_when_it_is_met(job):
    job.reader.stances["counter-offer"] = "wish"
    job.reader.news = {("counter-offer", "matched it"): "meets"}
    assert job.say("I'm leaning to the offer. {lean hedged option}").question.text == "What would change your mind?"
    turn = job.say("A counter-offer. {firm fact}")
    assert "“A counter-offer.”" in (turn.question or turn.offer).text
    job.say("No idea yet. {unsure fact}")
    turn = job.say("My boss says they've matched it. {reported fact off}")
    assert "would change your mind: “A counter-offer.” It looks as if it has come about" in turn.reply
    assert "(someone else's word)" in turn.reply and (turn.question or turn.offer).text == "Where does that leave you?"
    assert [point.met for point in tipping_points(job.case)] == [True]
    job.do("not_relevant", turn.findings[0].id)
    assert [point.met for point in tipping_points(job.case)] == [False]


def test_a_dont_know_becomes_an_errand_that_can_be_answered_later(job):
    gap = job.answer("What is the notice period?", "No idea. {unsure fact}")
    [button] = [choice for choice in gap.choices if choice.step.do == "plan"]
    assert "by when?" in job.take(button.step).reply
    planned = job.say("I'll ask HR by Friday. {firm fact}")
    assert "8 January 2027" in planned.reply and not planned.findings
    [errand] = to_find_out(job.case, job.service.library)
    assert (errand.question.who, errand.question.due) == ("I'll ask HR by Friday.", date(2027, 1, 8))
    assert errand.hangs_on and not recap(job).due

    job.service.today = lambda: date(2027, 1, 9)
    back = recap(job)
    assert back.due and "Was due on 8 January 2027" in back.text
    job.take(back.choices[0].step)
    assert job.say("Three months. {firm figure}").addressed.status == "answered"
    assert next_due(job.case) is None


def test_the_record_is_made_on_confirmation_and_holds_their_own_words(job):
    job.say("They'll probably raise money. {hedged fact}")
    job.say("I'm taking the offer. {decide firm option}")
    assert decision_record(job.case) is None
    assert job.do("confirm").offer.text == "What are your main reasons?"
    job.say("ok {go_on}")
    job.say("I'll learn more there. {lean firm option}")
    job.say("It could fold. {hedged fact off}")
    job.say("Not very. {unsure fact}")
    last = job.say("In three months. {firm figure}")
    record = decision_record(job.case)
    assert [[f.quote for f in part] for part in (record.reasons, record.accepted_risks, record.how_sure)] == [
        ["I'll learn more there."],
        ["It could fold."],
        ["Not very."],
    ]
    assert (record.made_on, record.review_on) == (TODAY, date(2027, 4, 4))
    assert last.behaviour == "summarise" and "4 April 2027" in last.reply and last.status != "investigating"


def test_every_part_of_the_record_can_be_skipped(job):
    decide(job)
    turns = [job.do("next") for _ in range(5)]
    assert turns[-1].question is None and turns[-1].decided
    assert decision_record(job.case).review_on == date(2027, 2, 3)


def test_a_review_shows_what_was_believed_then_whatever_has_changed_since(job):
    guess = job.say("They'll probably raise money. {hedged fact}").findings[0]
    decide(job)
    job.do("set_review", date=date(2027, 1, 20))
    job.do("correct", guess.id, "They went bust. {firm fact}")
    job.service.today = lambda: date(2027, 2, 1)
    back = recap(job)
    assert back.due and "time to look back" in back.text
    review = job.take(back.choices[0].step)
    assert "probably raise money" in review.reply and "bust" not in review.reply
    job.say("Badly, but I learned a lot. {firm fact}")
    assert [finding.quote for finding in decision_record(job.case).outcome] == ["Badly, but I learned a lot."]
    assert not recap(job).due


def test_undo_takes_the_record_back(job):
    decide(job)
    assert not job.do("undo").decided and not job.case.decisions


def test_a_recap_calls_no_model_and_changes_nothing(job):
    job.say("I'm leaning to the offer. {lean hedged option}")
    model, before = job.connect(), job.case
    assert "You were leaning one way" in recap(job).text
    assert not model.requests and job.case == before


def test_an_option_can_be_taken_off_the_table_without_losing_the_words_that_named_it(job):
    job.say("I must be home by six. {firm want}")
    job.do("drop_option", "o1")
    assert list(cells(job)) == [("I must be home by six.", "stay at the bank")]
    assert [question.cell[0] for question in job.case.live_questions() if question.cell] == ["o2"]
    assert job.case.findings["f1"].eligible


def test_a_lean_is_not_listed_as_a_guess_once_they_have_decided(job):
    job.say("I'm leaning to the bank. {lean hedged option}")
    assert "leaning" not in decide(job).understanding.text


def test_correcting_the_choice_s_wording_keeps_its_record(job):
    decide(job)
    job.say("ok {go_on}")
    job.say("I'll learn more there. {firm fact}")
    job.do("correct", job.case.frame.decision_id, "I'm taking the offer in May. {firm option}")
    assert [finding.quote for finding in decision_record(job.case).reasons] == ["I'll learn more there."]


def test_an_option_added_by_hand_stands_even_inside_another_s_words(job):
    job.do("add_option", text="stay {firm option}")
    assert [option.label for option in job.case.options()] == ["take the offer", "stay at the bank", "stay"]


def test_a_point_against_both_options_favours_neither(job):
    finding = job.say("Both mean nights. {firm fact}").findings[0]
    for option in ("o1", "o2"):
        job.do("place", finding.id, option=option, side="counts_against")
    assert "haven't yet said anything" in job.do("advise").reply


def test_a_replaced_answer_leaves_one_question_for_its_blank(job):
    job.reader.relations = {("8k up", "the same"): "contradicts"}
    job.reader.sides, job.reader.measures = {("the offer", "8k up"): "favours"}, {("more pay", "8k up")}
    asked = job.ask("What does it pay?").question
    job.say("8k up, I think. {hedged figure}")
    wish = job.say("I'd like more pay. {firm want off}").findings[0]
    job.do("focus", asked.id)
    job.say("It's the same. {firm figure}")
    job.do("summarise")
    job.do("summarise")
    assert [q.dormant for q in job.case.questions.values() if q.cell == ("o1", wish.id)] == [False]


def test_a_point_for_an_option_is_acknowledged_as_our_reading(job):
    job.reader.sides = {("the bank", "pension"): "favours"}
    job.say("I'm bored. {firm fact}")
    turn = job.say("The bank's pension is good, I think. {hedged fact}")
    assert turn.behaviour == "acknowledge"
    assert "I read that as a point for “stay at the bank”" in turn.reply and "(a guess)" in turn.reply


def test_an_option_that_is_named_again_in_other_words_is_not_added(blank):
    blank.reader.same = {("take over the band", "say yes"), ("take over the band", "stay")}
    blank.start("I could [say yes]. {firm option} Do I [take over the band] or [stay]? {firm choice}")
    assert [option.label for option in blank.case.options()] == ["take over the band", "stay"]
    blank.say("Or I could [share the job]. {hedged option}")
    assert len(blank.case.options()) == 3


def test_advice_does_not_call_a_lean_firm(job):
    job.reader.sides = {("take the offer", "pays more"): "favours"}
    job.say("It pays more. {firm fact}")
    job.say("I'm tempted by it. {lean hedged option}")
    reply = job.say("What should I do? {ask_advice}").reply
    assert reply.index("It pays more") < reply.index("a guess or hearsay") < reply.index("Your own lean")


def test_a_summary_that_is_due_waits_for_what_would_change_their_mind(job):
    job.reader.stances = {"they run out": "tipping"}
    for number in range(5):
        job.answer(f"What about item {number}?", f"Item {number} is fine. {{firm fact}}")
    job.say("I'm tempted by the offer. {lean hedged option}")
    turn = job.say("If they run out of money. {conditional want}")
    assert turn.assessment.turns_since_summary >= 6 and "tipping_point" in turn.assessment.changes
    assert "they run out" in turn.question.text


def test_only_a_puzzle_has_explanations(job):
    turn = job.say("I'm bored because nothing changes. {firm cause}")
    assert "nothing changes" in turn.understanding.text and "explain" not in turn.understanding.text


@pytest.mark.parametrize(
    ("words", "day"),
    [("by the end of March", date(2027, 3, 31)), ("by 12 March", date(2027, 3, 12)), ("next month", date(2027, 2, 4))],
)
def test_a_month_with_no_day_runs_to_its_end(words, day):
    assert Dates(TODAY).find(words) == day
