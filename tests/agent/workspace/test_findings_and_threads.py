from agent.workspace.findings import MOST_SHOWN, findings
from agent.workspace.render import panel
from agent.workspace.thread import thread
from tests.desk import label, suggestion


def test_a_finding_shows_its_question_its_firmness_and_its_place_in_the_message(desk):
    desk.answer("What have you got?", "There is the house, {firm fact} and maybe 30k. {hedged figure}")
    house, money, _ = findings(desk.scene()).statements
    assert (house.firmness, money.firmness, money.question) == ("said firmly", "a guess", "What have you got?")
    assert (money.source.before, money.source.quote) == ("There is the house, ", "and maybe 30k.")


def test_a_correction_shows_beside_what_was_first_written(desk):
    key = desk.answer("How many staff?", "There are 40. {firm figure}").findings[0].id
    desk.do("correct", key, "There are 14. {firm figure}")
    item = findings(desk.scene()).statements[0]
    assert (item.words, item.source.quote, item.corrected, item.fresh) == ("There are 14.", "There are 40.", True, True)


def test_what_is_left_out_is_kept_apart_until_restored(desk):
    key = desk.say("The van is old. {firm fact}").findings[0].id
    desk.do("not_relevant", key)
    assert [item.id for item in findings(desk.scene()).left_out] == [key]
    assert "The van is old." not in panel(desk.scene()) + panel(desk.scene(tab="map"))
    desk.do("restore", key)
    assert findings(desk.scene()).statements[0].id == key


def test_a_suggestion_is_never_listed_as_a_statement(desk):
    asked = desk.ask("What is the rent?").question.id
    inference = {"about": "s1", "kind": "assumption", "text": "The rent will stay level."}
    desk.connect(suggestion(spans=[label(1, "firm", asked)], inferences=[inference]))
    desk.say("It is 40k. {firm figure}")
    listed = findings(desk.scene())
    assert [(s.added, s.supported) for s in listed.suggestions] == [("The rent will stay level.", "It is 40k.")]
    assert "The rent will stay level." not in [item.words for item in listed.statements]
    assert thread(desk.scene(question=asked)).assumptions == listed.suggestions


def test_a_long_list_shows_its_latest_until_asked_for_the_rest(desk):
    for batch in range(4):
        desk.say(" ".join(f"Point {batch}-{number} holds. {{firm fact off}}" for number in range(8)))
    assert (len(findings(desk.scene()).statements), findings(desk.scene()).earlier) == (MOST_SHOWN, 33 - MOST_SHOWN)
    assert len(findings(desk.scene(everything=True)).statements) == 33


def test_a_fresh_question_shows_nothing_of_another_thread(desk):
    desk.answer("What is the rent?", "It is 40k. {firm figure}")
    page = panel(desk.scene(question=desk.ask("Who would leave?").question.id))
    assert "Who would leave?" in page and "You have not answered this yet." in page
    assert "40k" not in page and "rent" not in page.replace("current", "")


def test_a_thread_holds_its_follow_ups_and_not_what_was_said_in_passing(desk):
    turn = desk.answer(
        "Would you work weekends?", "Only if the pay rose. {conditional fact} The van is old. {firm off}"
    )
    desk.do("focus", turn.surfaced[0].id)
    desk.say("Perhaps by a tenth. {hedged figure}")
    view = thread(desk.scene(question=turn.addressed.id))
    assert [(answer.text, bool(answer.follow_up)) for answer in view.answers] == [
        ("Only if the pay rose.", False),
        ("Perhaps by a tenth.", True),
    ]
    assert [item.words for item in view.tells_us] == ["Only if the pay rose."]
    assert [item.words for item in view.unclear] == ["Perhaps by a tenth."]
    assert [item.id for item in view.raises] == [turn.surfaced[0].id]


def test_a_thread_names_its_connections_in_words(desk):
    desk.reader.relations[("It is 40k.", "It is 60k.")] = "contradicts"
    asked = desk.answer("What is the rent?", "It is 40k. {firm figure}").addressed.id
    desk.answer("What does the lease say?", "It is 60k. {firm figure}")
    (link,) = thread(desk.scene(question=asked)).connections
    assert (link.source, link.verb, link.target) == ("“It is 60k.”", "conflicts with", "“It is 40k.”")


def test_a_view_of_an_undone_question_falls_back_to_the_tab(desk):
    asked = desk.ask("Who would leave?").question.id
    desk.do("undo")
    assert "The situation" in panel(desk.scene(question=asked))
