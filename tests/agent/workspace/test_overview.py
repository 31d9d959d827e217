import re

import pytest

from agent.errors import ModelError
from agent.workspace import questions, status
from agent.workspace.errands import errands
from agent.workspace.record import record
from agent.workspace.recovery import recovery
from agent.workspace.render import draw, panel
from agent.workspace.scene import Activity, ModelState, Scene
from engine.steps import Do
from tests.desk import prose

WRITER = ModelState(name="scripted", writes_prose=True)


def states(items):
    return {item.label: item.state_words for item in items}


def test_the_sections_come_in_order_and_each_question_is_listed_once(desk):
    desk.answer("What is the rent?", "It is 40k. {firm figure}")
    desk.answer("When would it open?", "Spring, at a guess. {hedged fact}")
    desk.answer("Is the roof sound?", "No idea. {unsure fact}")
    desk.do("done", desk.ask("Who would leave?").question.id)
    scene = desk.scene(all_questions=True)

    assert re.findall(r'<h3 id="ce-[\w-]+" tabindex="-1">([A-Za-z ]+?) ?<', panel(scene)) == [
        "The situation",
        "Current understanding",
        "Things to find out",
        "Open questions",
        "Questions clarified",
        "Where this stands",
    ]
    assert [errand.question.label for errand in errands(scene)] == ["Is the roof sound?"]
    assert states(questions.clarified(scene)) == {
        "What is the rent?": "Answered",
        "When would it open?": "Tentative",
        "Who would leave?": "Parked, not answered",
    }
    assert sorted(re.findall(r'<li id="ce-(q\d+)"', panel(scene))) == sorted(desk.case.questions)
    counts = status.status(scene)
    assert (counts.answered, counts.unsettled, counts.remaining) == (1, 3, len(desk.case.questions) - 4)


def test_the_opening_is_said_once(desk):
    desk.say("The rent is going up. {firm change}")
    assert panel(desk.scene()).count("Should we move the warehouse or stay put?") == 1


def test_the_order_of_a_list_does_not_follow_the_conversation(desk):
    before = [item.id for item in questions.open_questions(desk.scene(all_questions=True)).items]
    desk.do("focus", before[-1])
    after = questions.open_questions(desk.scene(all_questions=True)).items
    assert [item.id for item in after] == before
    assert [item.id for item in after if item.current] == before[-1:]


def test_a_long_list_is_folded_but_never_hides_the_question_in_hand(desk):
    for number in range(6):
        last = desk.ask(f"What about item {number}?").question.id
    desk.do("agree")
    shown, whole = (questions.open_questions(desk.scene(all_questions=every)) for every in (False, True))
    assert [q.id for q in shown.items] == [*(q.id for q in whole.items[: questions.MOST_OPEN]), last]
    assert len(shown.items) + shown.folded == len(whole.items) and not whole.folded


def test_the_same_question_asked_twice_is_one_item(desk):
    desk.ask("What is the rent?")
    latest = desk.ask("what is the rent?").question.id
    assert [q.id for q in questions.open_questions(desk.scene()).items if "rent" in q.label] == [latest]


def test_only_what_this_turn_surfaced_is_highlighted(desk):
    assert not [item for item in questions.open_questions(desk.scene()).items if item.fresh]
    turn = desk.say("I wonder if the staff would follow. {unsure doubt off}")
    assert desk.scene().fresh == {turn.findings[0].id, turn.surfaced[0].id}
    desk.do("next")
    assert not desk.scene().fresh


def test_the_invitation_waits_for_the_last_question_and_hides_during_synthesis(desk):
    desk.say("The rent is going up. {firm change}")
    assert not questions.open_questions(desk.scene()).invitation
    desk.finish("It is settled as point #. {firm fact}")
    assert questions.open_questions(desk.scene()).invitation
    assert not questions.open_questions(desk.scene(Activity(rewriting=desk.case.turn))).invitation


def test_the_invitation_needs_a_clarified_question(desk):
    while questions.open_questions(desk.scene()).items:
        question = desk.case.questions[questions.open_questions(desk.scene()).items[0].id]
        desk.case.questions[question.id] = question.model_copy(update={"status": "to_find_out"})
    assert not questions.open_questions(desk.scene()).invitation


@pytest.mark.parametrize(
    ("answer", "heading"),
    [
        ("It is settled as point #. {firm fact}", "Every question is answered"),
        ("Perhaps point #. {hedged fact}", "As far as you can get today"),
    ],
)
def test_each_ending_has_its_own_card(desk, answer, heading):
    assert status.closing(desk.scene()) is None
    desk.finish(answer)
    assert status.closing(desk.scene()).heading == heading


def test_a_decision_has_its_card_only_once_confirmed(desk):
    desk.say("We will move. {firm choice decide}")
    assert record(desk.scene()) is None
    desk.do("confirm")
    assert record(desk.scene()).choice.words == "We will move."


def test_a_case_with_no_situation_yet_draws_every_tab(blank):
    blank.start("Hello. {chitchat}", "empty")
    assert "Tell me what you are deciding" in panel(blank.scene())
    assert "Nothing is noted yet" in panel(blank.scene(tab="findings"))
    assert "Once you have described a situation" in panel(blank.scene(tab="decide"))
    assert "The map appears once" in panel(blank.scene(tab="map"))


def test_done_shows_while_it_waits_and_the_skeleton_hides_the_old_text(desk):
    asked = desk.answer("What is the rent?", "Perhaps 40k. {hedged figure}").addressed.id
    waiting = Activity(working=True, queued=(Do(do="done", target=asked),))
    assert states(questions.clarified(desk.scene(waiting))) == {"What is the rent?": "Done for now"}
    assert "Perhaps 40k." in panel(desk.scene(waiting))
    page = panel(desk.scene(waiting, WRITER))
    assert "ce-skeleton" in page and "Perhaps 40k." not in page


def test_prose_that_strengthens_invents_or_cites_the_excluded_never_reaches_the_page(desk):
    guess = desk.answer("When would it open?", "Spring, at a guess. {hedged fact}").findings[0].id
    rent = desk.answer("What is the rent?", "It is 40k. {firm figure}").findings[0].id
    van = desk.answer("Anything else?", "The van is old. {firm fact}").findings[0].id
    bad = [("It opens in spring.", guess), ("The rent is 55k.", rent), ("Your van is ageing.", van)]
    desk.connect(prose(("The rent is 40k.", rent), *bad))
    desk.do("not_relevant", van)

    pages = "".join(panel(desk.scene(model=WRITER, tab=tab)) for tab in ("overview", "findings", "map"))
    assert "The rent is 40k." in pages and "Spring, at a guess." in panel(desk.scene())
    assert [text for text, _ in bad if text in pages] == []


@pytest.mark.parametrize(
    ("reply", "kind", "retry_helps"),
    [
        (ModelError("provider_unavailable", "It is down."), "unavailable", True),
        (ModelError("timeout", "It is slow."), "unavailable", True),
        (ModelError("unauthorised", "The key is wrong."), "unavailable", False),
        (ModelError("cut_off", "It stopped short."), "malformed", True),
        ("Sure! {here", "malformed", True),
    ],
)
def test_the_error_code_chooses_the_recovery_card(desk, reply, kind, retry_helps):
    desk.connect(reply)
    error = desk.say("The rent is going up. {firm change}").error
    card = recovery(desk.scene())
    assert (card.kind, card.retry_helps, card.cause) == (kind, retry_helps, error.message)
    desk.retry(use_model=False)
    assert recovery(desk.scene()) is None


def test_a_turn_without_a_record_is_working_stopped_or_broken(desk):
    assert recovery(Scene(desk.case, None, activity=Activity(working=True))) is None
    assert recovery(Scene(desk.case, None)).kind == "stopped"
    assert recovery(Scene(desk.case, None, activity=Activity(fault="It broke."))).kind == "unexpected"


def test_a_busy_model_says_so_and_how_many_are_waiting(desk):
    scene = Scene(desk.case, None, activity=Activity(working=True))
    assert "busy" not in draw(scene, ModelState(name="embedded")).dock
    assert re.search("The model is busy.* 3 waiting", draw(scene, ModelState(name="embedded", waiting=3)).dock)


def test_developer_details_are_built_only_when_unfolded(desk):
    finding = desk.say("The rent is going up. {firm change}").findings[0]
    assert finding.source_id[:12] not in panel(desk.scene())
    page = panel(desk.scene(details=True))
    assert f"{finding.source_id[:12]}[0:21]" in page
    assert re.findall("<summary>(.*?)</summary>", page) == [
        "Graph",
        "Proposal",
        "Refusals",
        "Evidence chains",
        "Assessment",
        "Diagnostics",
    ]


def test_markup_in_a_persons_words_is_escaped_in_every_view(blank):
    markup = "<b onclick='x'>"
    blank.start(f"Should we [move {markup}] or [stay]? {{firm choice}}")
    turn = blank.answer(f"Is {markup} fine?", f"Perhaps {markup}. {{hedged fact}}")
    views = [{"details": True}, {"tab": "findings", "editing": turn.findings[0].id}, {"tab": "map"}]
    for view in (*views, {"question": turn.addressed.id}):
        page = draw(blank.scene(**view), ModelState()).panel
        assert "&lt;b onclick" in page and "<b " not in page
