"""The Decide tab, things to find out, the decision record, and coming back."""

import asyncio
import html
import re
import shutil
from contextlib import closing
from datetime import date

import pytest
from sqlalchemy import text

from agent.store import Store
from agent.workspace import questions, status
from agent.workspace.comparison import comparison, lean
from agent.workspace.errands import errands
from agent.workspace.findings import findings
from agent.workspace.record import record
from agent.workspace.render import draw, panel
from agent.workspace.returning import reminders, welcome_back
from agent.workspace.scene import Activity, ModelState
from agent.workspace.thread import thread
from agent.workspace.topic_map import BACKGROUND, topic_map
from engine.steps import Attach
from tests.desk import label, suggestion
from tests.samples.make import DATABASE

TODAY = date(2027, 1, 4)


@pytest.fixture
def job(blank):
    blank.service.today = lambda: TODAY
    blank.reader.stances = {"home by six": "limit", "more pay": "wish", "counter-offer": "wish"}
    blank.reader.sides = {("the offer", "till nine"): "counts_against"}
    blank.reader.measures = {("home by six", "till nine")}
    blank.start("Should I [take the offer] or [stay at the bank]? {firm choice}")
    return blank


def words(page):
    return " ".join(html.unescape(re.sub("<[^>]+>", " ", page)).split())


def seen(desk, **view):
    page = panel(desk.scene(**view))
    ids = re.findall(r' id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert {key for keys in re.findall('aria-describedby="([^"]+)"', page) for key in keys.split()} <= set(ids)
    return words(page)


def gap(desk, question, **plan):
    key = desk.answer(question, "No idea. {unsure fact}").addressed.id
    if plan:
        desk.do("plan", key, **plan)
    return key


def decide(desk):
    desk.say("I'm taking the offer. {decide firm option}")
    desk.do("confirm")


def due(desk, owner="me", limit=5):
    cases, total = asyncio.run(desk.service.due(owner, limit))
    return [(case.id, case.due) for case in cases], total


def test_a_cell_says_its_side_its_words_and_their_firmness_or_is_a_blank(job):
    job.say("I'd like more pay. {firm want off} I must be home by six. {firm want off}")
    job.say("Perhaps they work till nine. {hedged fact off}")
    limit, wish = comparison(job.scene()).rows
    assert (limit.stance, wish.stance) == ("limit", "wish")
    assert limit.cells[1].question.for_the_table and not limit.cells[1].question.optional
    assert wish.cells[1].question.optional and not wish.cells[1].question.suggested
    page = seen(job, tab="decide")
    assert "Hard limit Change “I must be home by six.” said firmly 1 take the offer Against Change" in page
    assert "“Perhaps they work till nine.” a guess 2 stay at the bank Nothing yet Ask me" in page
    assert "our reading unless you placed it" in page and "placed by you" not in page


def test_what_the_person_placed_is_marked_and_a_bare_answer_keeps_its_question(job):
    answer = job.answer("Is there a pension?", "Yes. {firm fact yes}").findings[0]
    assert comparison(job.scene(editing="placing")).placeable[answer.id] == "Is there a pension? “Yes.”"
    job.do("place", answer.id, option="o2", side="favours")
    assert "2 stay at the bank For placed by you Change Is there a pension? “Yes.”" in seen(job, tab="decide")


def test_a_puzzle_has_explanations_and_no_criteria(blank):
    blank.reader.relations = {("roadworks", "other shops"): "weakens"}
    blank.start(
        "Takings fell. {firm choice} Maybe the roadworks. {hedged cause} Or the menu. {hedged cause}", "diagnosis"
    )
    assert "Press Test it" in seen(blank, tab="decide")
    blank.say("The other shops are up. {firm fact}")
    page = seen(blank, tab="decide")
    assert "1 “Maybe the roadworks.” Against Change 2 “Or the menu.” Nothing yet" in page
    assert page.count("The other shops are up.") == 1
    assert "add_criterion" not in panel(blank.scene(tab="decide"))


def test_the_lean_shows_what_would_change_it_and_the_words_that_met_it(job):
    job.reader.news = {("counter-offer", "matched it"): "meets", ("counter-offer", "withdrew"): "fails"}
    job.say("I'm leaning to the offer. {lean hedged option}")
    job.say("A counter-offer. {firm fact}")
    assert [point.state for point in lean(job.scene()).points] == ["unknown"]
    job.say("My boss says they've matched it. {reported fact off}")
    assert "this has come about: “My boss says they've matched it.” someone else's word" in seen(job, tab="decide")
    job.say("They withdrew. {firm fact off}")
    assert "this has not come about: “They withdrew.”" in seen(job, tab="decide")


def test_a_table_edge_is_one_link_that_names_its_row(job):
    job.say("I must be home by six. {firm want off}")
    job.say("They work till nine. {firm fact off}")
    assert len(topic_map(job.scene(topic=BACKGROUND)).drawing.arcs) == 1
    said = "“They work till nine.” counts against “take the offer” on “I must be home by six.” Our reading"
    assert said in seen(job, tab="map", topic=BACKGROUND)


def test_things_to_find_out_come_soonest_first_with_a_plan_or_a_labelled_suggestion(job):
    gap(job, "Is there parking?")
    gap(job, "What is the bonus?", date=TODAY)
    gap(job, "What is the notice period?", text="Ask HR {firm fact}", date=date(2027, 1, 3))
    assert [(e.who, e.due and e.due.when) for e in errands(job.scene())] == [
        ("Ask HR", "overdue"),
        (None, "today"),
        (None, None),
    ]
    page = seen(job)
    assert "From whom “Ask HR” By when 3 January 2027 Overdue What hangs on it" in page
    assert page.count("From whom A suggestion") == 2


def test_a_planned_question_is_listed_once(job):
    key = job.ask("Is there parking?").question.id
    job.do("plan", key, date=TODAY)
    assert seen(job, all_questions=True).count("Is there parking?") == 1
    assert thread(job.scene(question=key)).errand.due.words == "4 January 2027"


def test_the_record_leads_the_overview_and_earlier_questions_step_back(job):
    decide(job)
    job.say("I'll learn more. {firm fact}")
    page = seen(job)
    assert "You have decided “I'm taking the offer.” 4 January 2027 Your reasons “I'll learn more.”" in page
    assert "How sure you were Not said yet Add it Review date 3 February 2027" in page
    assert page.index("You have decided") < page.index("The situation")
    scene = job.scene()
    still_open = questions.open_questions(scene)
    assert (still_open.items, still_open.invitation, status.status(scene).remaining) == ((), False, 0)
    assert still_open.folded and status.closing(scene) is None
    own = job.ask("When do I resign?").question.id
    assert [question.id for question in questions.open_questions(job.scene()).items] == [own]


def test_looking_back_sets_what_was_believed_beside_how_it_went(job):
    guess = job.say("They'll probably raise money. {hedged fact}").findings[0]
    decide(job)
    job.do("correct", guess.id, "They went bust. {firm fact}")
    job.service.today = lambda: date(2027, 3, 1)
    assert record(job.scene()).review.when == "overdue"
    job.do("review")
    job.say("Badly. {firm fact}")
    card = seen(job).partition("The situation")[0]
    assert re.search("What you believed then.*probably raise money.*How it went “Badly.”", card)
    assert "bust" not in card and "Overdue" not in card


def test_a_files_words_carry_its_name_and_page_in_every_view(job):
    job.reader.links = {("hours", "till nine")}
    asked = job.ask("What are the hours?").question.id
    (claim,) = job.take(Attach(attach="offer.pdf", pages=("", "Staff work till nine."))).findings
    for view in ({}, {"tab": "decide"}, {"tab": "findings"}, {"tab": "map"}, {"question": asked}, {"back": True}):
        drawn = draw(job.scene(topic="Your questions", **view), ModelState())
        places = words(drawn.recap or drawn.panel).split("Staff work till nine.")[1:]
        assert places and all("offer.pdf, page 2" in after[:50] for after in places), view
    listed = findings(job.scene())
    assert [item.id for item in listed.claims] == [claim.id]
    assert claim.id not in [item.id for item in listed.statements]
    assert thread(job.scene(question=asked)).answers == ()


def test_a_suggestion_about_a_files_words_does_not_say_that_they_said_them(job):
    (claim,) = job.take(Attach(attach="offer.pdf", pages=("Staff work till nine.",))).findings
    inference = {"about": claim.id, "kind": "assumption", "text": "Late hours are usual."}
    job.connect(suggestion(spans=[label(1, "firm")], inferences=[inference]))
    job.say("I have read it. {firm fact}")
    assert "Late hours are usual. From offer.pdf, page 1: “Staff work till nine.”" in seen(job, tab="findings")


def test_the_recap_is_drawn_only_for_someone_who_has_come_back_to_a_case_at_rest(job):
    key = gap(job, "What is the notice period?", date=date(2027, 1, 3))
    assert draw(job.scene(), ModelState()).recap == ""
    assert welcome_back(job.scene(Activity(working=True), back=True)) is None
    back = welcome_back(job.scene(back=True))
    assert back.due and [choice.step.target for choice in back.choices] == [key]
    assert ("What is the notice period? Was due on 3 January 2027.",) in [block.points for block in back.blocks]


def test_a_case_is_due_from_its_day_until_it_is_answered_and_only_for_its_owner(job):
    key = gap(job, "What is the notice period?", date=date(2027, 1, 5))
    assert due(job) == ([], 0)
    job.service.today = lambda: date(2027, 1, 5)
    assert due(job) == ([(job.case_id, date(2027, 1, 5))], 1)
    assert due(job, "you") == ([], 0)
    job.do("focus", key)
    job.say("Three months. {firm figure}")
    assert due(job) == ([], 0)
    job.do("undo")
    assert due(job)[1] == 1


def test_the_welcome_lists_the_latest_to_fall_due_and_counts_the_rest(job):
    gap(job, "What is the notice period?", date=date(2026, 12, 1))
    job.start("Should we [move] or [stay]? {firm choice}")
    decide(job)
    job.do("set_review", date=TODAY)
    dock = draw(None, ModelState(), reminders(*asyncio.run(job.service.due("me", 1)), TODAY)).dock
    assert f'href="/thread/{job.case_id}"' in dock
    assert "Should we move or stay? 4 January 2027 Due today …and 1 more" in words(dock)
    with job.service.store.database.transaction() as db:
        plan = db.execute(text("EXPLAIN QUERY PLAN SELECT id FROM cases WHERE owner = 'me' AND due <= '2027-01-04'"))
        assert "cases_by_due" in str(plan.all())


def test_a_case_saved_before_the_index_is_found_in_it(tmp_path):
    store = Store(f"sqlite:///{shutil.copy(DATABASE, tmp_path)}")
    with closing(store.database):
        assert [case.due for case in store.due("me", date(2027, 2, 1), 5)[0]] == [date(2027, 1, 8)]


def test_markup_stays_text_in_the_table_the_plans_the_record_and_the_recap(blank):
    markup = "<b onclick='x'>\""
    blank.start(f"Should we [move {markup}] or [stay]? {{firm choice}}")
    criterion = blank.do("add_criterion", text=f"Near {markup} {{firm want}}").findings[0].id
    claim = blank.take(Attach(attach=f"{markup}.pdf", pages=(f"It is near {markup}.",))).findings[0].id
    blank.do("place", claim, option="o1", criterion=criterion, side="favours")
    key = gap(blank, f"Is {markup} fine?", text=f"Ask {markup} {{firm fact}}", date=date(2020, 1, 1))
    blank.say(f"We will move {markup}. {{decide firm option}}")
    blank.do("confirm")
    blank.do("review")
    forms = ("placing", f"{claim}-o1-{criterion}", f"{key}-plan")
    views = [{"tab": tab, "editing": form} for tab in ("overview", "decide", "findings", "map") for form in forms]
    pages = [panel(blank.scene(topic=BACKGROUND, **view)) for view in views]
    pages.append(draw(blank.scene(back=True), ModelState()).recap)
    pages.append(draw(None, ModelState(), reminders(*asyncio.run(blank.service.due("me", 5)), TODAY)).dock)
    assert all("&lt;b onclick" in page and "<b " not in page for page in pages)
