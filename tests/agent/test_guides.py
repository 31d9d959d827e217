"""Situation guides, through the real reader and sentence vectors."""

import numpy as np
import pytest

from agent.errors import BadSetting
from agent.guides import INDEX, Guides, key, parse_guide
from agent.library import load_library
from engine.agenda import tipping_points
from engine.selection import open_questions


def test_every_guide_is_well_formed_and_indexed():
    guides, angles = Guides.shared(), load_library().angles
    assert len({guide.id for guide in guides.all}) == len(guides.all) > 300
    for guide in guides.all:
        assert len(guide.openings) >= 5 and len({question.text for question in guide.questions}) >= 7, guide.id
        for question in guide.questions:
            assert question.covers in (None, *angles), guide.id
            assert question.text.count("?") == 1 and question.text.endswith("?"), question.text
    assert set(np.load(INDEX)["keys"].tolist()) == set(map(key, guides.all)), "Run python -m agent.guides"


def test_a_malformed_guide_is_named():
    with pytest.raises(BadSetting, match="bees"):
        parse_guide("# bees | decision | Whether to keep bees\nSpace | evidence | How big is the garden?")


def test_a_new_guide_works_before_it_is_indexed(tmp_path):
    question = "Space | evidence | - | How big is the garden? | Hives need room. | Pace it out."
    (tmp_path / "own.txt").write_bytes(
        f"\ufeff# bees | decision | Keeping bees\r\n> A hive of my own?\r\n{question}\r\n".encode()
    )
    [match] = Guides(tmp_path).ranked("Should I take up beekeeping?", ["decision"])
    assert match.score > 0.5 and match.guide.questions[0].text == "How big is the garden?"


def test_a_common_situation_gets_its_own_questions_and_help(conversation):
    turn = conversation.start("Should I repair my old car or replace it?")
    asked = conversation.case.questions[turn.question.id]
    assert asked.guide == "home_old_car_fix_or_change"
    assert asked.help in conversation.say("How would I find that out?").reply


def test_a_guide_that_does_not_fit_can_be_turned_down_for_good(conversation):
    [button] = conversation.start("Should I repair my old car or replace it?").choices
    turn = conversation.take(button.step)
    conversation.say("The old car keeps failing its inspection and the repairs are getting dear.")
    assert turn.question and not any(question.guide for question in conversation.case.questions.values())


def test_when_no_guide_clearly_fits_they_can_pick_one_and_keep_what_they_said(conversation):
    conversation.start("I can't decide whether to go ahead with it.")
    first = conversation.case.in_hand
    assert first.guide is None
    conversation.say("I don't know.")
    turn = conversation.do("guide", "biz_second_site")
    assert conversation.case.questions[turn.question.id].guide == "biz_second_site"
    assert first.id in conversation.case.questions
    assert [refusal.code for refusal in conversation.do("guide", "no_such_guide").refusals] == ["no_target"]


def test_a_guide_s_question_that_they_cannot_answer_comes_back_after_the_others_with_a_way_in(conversation):
    turn = conversation.start("Should I repair my old car or replace it?")
    hard = next(q for q in conversation.case.questions.values() if q.guide and q.route == "user")
    conversation.do("focus", hard.id)
    turn = conversation.say("I honestly don't know.")
    assert turn.behaviour == "continue" and turn.question.id != hard.id
    waiting = open_questions(conversation.case)[-1]
    assert waiting.id == hard.id and waiting.wording == f"{hard.help} {hard.text}"
    conversation.do("focus", hard.id)
    assert [finding.question for finding in conversation.say("I still don't know.").findings] == [hard.text]


def test_when_they_cannot_put_one_worry_first_it_starts_with_one_and_says_so(conversation):
    conversation.start(
        "Everything is happening at once. My car failed its test and I don't know whether to fix it or replace it. "
        "My sister isn't speaking to me. The landlord wants more rent. And my back hurts."
    )
    conversation.say("I don't know.")
    turn = conversation.say("No idea, sorry.")
    assert conversation.case.frame.guide == "home_old_car_fix_or_change"
    assert "Let's start with" in turn.reply and "My car failed its test" in turn.reply


def leaning(conversation):
    return next(question for question in conversation.case.questions.values() if question.angle == "leaning")


def test_they_are_asked_their_lean_and_then_what_would_change_it(conversation):
    conversation.start("Should I repair my old car or replace it?")
    conversation.do("focus", leaning(conversation).id)
    turn = conversation.say("Replacing it.")
    case = conversation.case
    assert case.findings[case.frame.lean_id].quote == "Replacing it." and not case.decided
    assert turn.question.text == "What would change your mind?" and len(case.options()) == 2


def test_a_lean_that_was_volunteered_is_not_asked_for(conversation):
    conversation.start("Should I repair my old car or replace it?")
    conversation.say("I'm leaning towards replacing it.")
    assert leaning(conversation).dormant


def test_news_of_what_would_change_their_mind_is_heard_under_another_question(conversation):
    conversation.start("Do I take over as the band's conductor or stay as principal cornet?")
    conversation.say("I'm leaning towards taking over for a year.")
    conversation.say("If they won't let me play in the contests any more.")
    conversation.say("I don't know, I haven't asked.")
    conversation.ask("Which task or person in the group do you find most draining?")
    conversation.say("The committee says the conductor can't also play at contests.")
    assert [point.met for point in tipping_points(conversation.case)] == [True]


def test_terms_that_a_guide_asked_for_are_kept_and_not_pressed_at_once(conversation):
    conversation.start("Should I repair my old car or replace it?")
    terms = next(q for q in conversation.case.questions.values() if q.guide and q.angle in ("limit", "third_option"))
    conversation.do("focus", terms.id)
    turn = conversation.say("A year would be enough, but only if the garage guarantees the work.")
    [condition] = [question for question in conversation.case.questions.values() if question.origin == "condition"]
    assert turn.findings[0].commitment == "conditional" and (turn.question or turn.offer).id != condition.id


def test_a_remark_near_a_guide_s_question_does_not_drop_it(conversation):
    conversation.start("A label has offered our band a three album deal. We've self-released so far and do alright.")
    guided = [question for question in conversation.case.questions.values() if question.guide]
    assert len(guided) == 10 and not any(question.dormant for question in guided)
