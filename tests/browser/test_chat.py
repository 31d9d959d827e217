import re

import pytest
from playwright.sync_api import expect

from evals.live_server import Server
from tests.browser.person import DESKTOP, OPENING, PHONE, Person

AS_TYPED = "Option A:stay costs 5*3*2 <b>now</b> ![van](http://pictures.test/van.png) &amp; `_x_`"


def test_start_answer_three_questions_restart_and_resume(visit, tmp_path):
    """With the real reader."""
    with Server(tmp_path) as server:
        person = visit(server).arrive()
        person.say("We may move our warehouse to cut costs.")
        for answer in ("The landlord raised the rent last month.", "We could move or stay.", "We want lower costs."):
            person.say(answer)
            expect(person.replies.last.locator("blockquote")).to_contain_text(answer.split()[-1])
        before = person.replies.all_inner_texts()

        server.restart()
        assert (server.exit_status, server.log) == (0, "")
        person.page.goto(server.url)
        person.page.locator("#thread-history").get_by_text("We may move our warehouse").click()
        expect(person.replies).to_have_count(4)
        assert person.replies.all_inner_texts() == before
        person.say("It would cost 40k.")
        person.press("Findings")
        expect(person.card("It would cost 40k.")).to_be_visible()

        # A page left open finds its way back by itself.
        person.box.fill("Half a thought")
        server.restart()
        expect(person.page.locator("#chat-submit")).to_be_enabled()
        person.press("Agree", person.card("It would cost 40k."))
        expect(person.replies).to_have_count(6)
        expect(person.box).to_have_value("Half a thought")


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_starter_opens_a_case_that_outlives_a_reload(visit, server, viewport):
    person = visit(server, viewport).arrive()
    person.check_accessibility()
    person.press("A job offer", person.page)
    expect(person.replies.locator("h3")).to_contain_text("?")
    expect(person.replies).to_contain_text("Why it matters")
    expect(person.page).to_have_url(re.compile("/thread/"))
    person.reload()
    person.say("Perhaps 40 vans.")
    expect(person.replies.last.locator("blockquote code")).to_have_text("a guess")
    expect(person.said).to_have_count(2)


def test_words_come_back_as_typed(person):
    person.resume().say(AS_TYPED)
    person.say("This is all too much.")
    person.server.take(person.case_id, {"do": "summarise"})
    person.page.reload()
    for place in (person.said.nth(1), person.replies.nth(1), person.replies.nth(3), person.part("understanding")):
        expect(place).to_contain_text(AS_TYPED)
    person.press("Findings")
    expect(person.card("Option A").locator(".ce-words")).to_have_text(AS_TYPED)
    expect(person.page.locator(".message-content :is(img, b), #ce-workspace :is(img, b)")).to_have_count(0)


def test_the_buttons_under_a_reply_outlive_a_reload(person):
    person.resume("This is all too much.").reload()
    offer = person.dock.locator(".ce-choice")
    question = offer.inner_text()
    offer.click()
    expect(person.replies.last.locator("h3")).to_have_text(question)
    expect(offer).to_have_count(0)


@pytest.mark.parametrize(
    ("words", "reason"),
    [("x" * 20_001, "has 20,001 characters"), ("  ", "is empty"), ("\u200b", "is empty")],
    ids=["long", "blank", "invisible"],
)
def test_a_refused_message_stays_in_the_box(person, words, reason):
    person.arrive()
    for shown in (0, 1):
        person.box.fill(words)
        person.box.press("Enter")
        expect(person.part("notice")).to_contain_text(reason)
        expect(person.box).to_have_value(words)
        expect(person.said).to_have_count(shown)
        person.say(OPENING)
        expect(person.part("notice")).to_be_empty()
        expect(person.workspace).to_be_visible()


def test_a_refusal_with_no_words_to_give_back_leaves_the_box_as_it_is(person):
    person.resume()
    person.box.fill("Half a thought")
    person.page.evaluate("postMessage({confidence: {refusal: 'Too fast.', words: ''}})")
    expect(person.part("notice")).to_have_text("Too fast.")
    person.page.evaluate("new Promise((done) => setTimeout(done, 100))")
    expect(person.box).to_have_value("Half a thought")


def test_a_case_can_be_renamed_and_really_deleted(person, server):
    person.resume(opening="Should we keep the zebra-striped shed?")
    page = person.page
    entry = page.locator(f"#thread-{person.case_id}")
    entry.locator("#thread-options").click()
    page.locator("#rename-thread").click()
    page.locator("#name").fill("The shed")
    person.press("Confirm", page)
    expect(entry).to_have_text("The shed")
    person.reload()
    expect(entry).to_have_text("The shed")

    entry.locator("#thread-options").click()
    page.locator("#delete-thread").click()
    person.press("Confirm", page)
    expect(person.part("welcome")).to_be_visible()
    expect(person.workspace).to_be_hidden()
    assert server.client.get(f"/api/cases/{person.case_id}").status_code == 404
    assert not [path for path in server.folder.rglob("*") if path.is_file() and b"zebra" in path.read_bytes()]


def test_a_thumb_is_stored_and_can_be_taken_back(person):
    person.resume().say("Perhaps 40 vans.")
    person.press("Not helpful", person.replies.last)
    person.page.get_by_placeholder("Your feedback").fill("Too soon.")
    person.press("Submit feedback", person.page)
    expect(person.page.locator(".negative-feedback-on")).to_be_visible()
    person.reload()
    person.replies.last.locator(".negative-feedback-on").click()
    expect(person.page.locator(".negative-feedback-on")).to_have_count(0)
    person.reload()
    expect(person.page.locator(".negative-feedback-off")).to_have_count(2)


def test_a_second_tab_follows_the_first(person, server):
    person.resume()
    other = Person(person.page.context, server)
    other.page.goto(person.page.url)
    expect(other.replies).to_have_count(1)
    person.say("Perhaps 40 vans.")
    expect(other.said).to_have_text([OPENING, "Perhaps 40 vans."])
    expect(other.part("understanding")).to_contain_text("Perhaps 40 vans.")


def test_the_header_leads_to_the_guide_and_the_review_pages(person):
    person.arrive().press("Guide", person.page)
    expect(person.page.get_by_role("dialog")).to_contain_text("It never decides for you.")
    person.page.keyboard.press("Escape")
    with person.page.expect_response(f"{person.server.url}/review/") as opened:
        person.page.get_by_role("link", name="Review").click()
    assert opened.value.ok


def test_a_new_case_shows_nothing_of_the_last(person):
    person.resume("Perhaps 40 vans.").press("New case", person.page)
    expect(person.part("welcome")).to_be_visible()
    expect(person.workspace).to_be_hidden()
    expect(person.page.locator("#starters button").first).to_be_enabled()
    person.say("Should we buy a boat?")
    expect(person.part("situation")).to_contain_text("Should we buy a boat?")
    expect(person.workspace).not_to_contain_text("vans")
