import re

import pytest
from playwright.sync_api import expect

from tests.browser.person import DESKTOP, PHONE

COST = "What would it cost you"
RISK = "the worst that could"


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_see_correct_and_steer(visit, server, viewport, scheme):
    person = visit(server, viewport, scheme).resume("The rent is going up.", "Perhaps 40 vans.")
    expect(person.page.locator("html")).to_have_class(scheme)
    person.check_accessibility()
    person.show_workspace()
    expect(person.part("situation")).to_contain_text("Should we move the warehouse")
    person.press("Developer details")
    person.workspace.get_by_text("Evidence chains").click()
    expect(person.part("developer")).to_contain_text("stated by person")
    person.check_accessibility()

    person.press("Findings")
    expect(person.workspace.locator(".ce-finding.fresh")).to_contain_text("a guess")
    person.press("Agree", person.card("The rent"))
    expect(person.card("The rent")).to_contain_text("Agreed")
    person.press("Not quite", person.card("vans"))
    person.workspace.get_by_label("What should it say?").fill("We have 14 vans.")
    person.check_accessibility()
    person.press("Save")
    expect(person.card("14 vans")).to_contain_text("corrected by you")
    expect(person.card("14 vans").locator("mark")).to_have_text("Perhaps 40 vans.")
    person.press("Not relevant", person.card("The rent"))
    expect(person.part("left-out")).to_contain_text("The rent is going up.")
    expect(person.said).to_have_count(6)

    person.reload()
    person.show_workspace()
    expect(person.part("left-out")).to_be_visible()
    person.check_accessibility()
    person.press("Restore")
    expect(person.part("left-out")).to_have_count(0)

    person.press("Overview")
    person.open_question(COST)
    expect(person.workspace).not_to_contain_text("vans")
    person.workspace.get_by_label("Answer this question").fill("No idea.")
    person.press("Send")
    expect(person.part("unclear")).to_contain_text("No idea.")
    expect(person.workspace.get_by_label("Add to your answer")).to_be_empty()
    person.check_accessibility()
    person.press("Done for now")
    expect(person.part("clarified").locator("li", has_text=COST)).to_contain_text("Parked, not answered")
    person.open_question(COST)
    person.press("Re-open")
    expect(person.part("thread")).to_contain_text("To find out")
    person.press("Undo")
    expect(person.part("thread")).to_contain_text("Parked, not answered")

    person.press("Map")
    person.workspace.get_by_role("button", name="Cost").click()
    expect(person.workspace.locator(".ce-graph [role=listitem]")).to_contain_text([COST, "No idea."])
    person.check_accessibility()


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_by_keyboard_alone(visit, server, viewport):
    person = visit(server, viewport).resume()
    keys, button = person.page.keyboard, lambda name: person.workspace.get_by_role("button", name=name).first

    def use(target, key="Tab"):
        person.tab_to(target, key)
        keys.press("Enter")

    person.tab_to(person.box)
    keys.type("Perhaps 40 vans.\n")
    expect(person.replies).to_have_count(2)
    if viewport == PHONE:
        use(person.part("toggle"), "Shift+Tab")
    use(button(RISK))
    expect(person.part("thread-heading")).to_be_focused()
    use(button("Done for now"))
    expect(person.part("clarified")).to_contain_text("Parked, not answered")
    expect(button(RISK)).to_be_focused()

    use(button("Findings"), "Shift+Tab")
    use(button("Not quite"))
    expect(person.workspace.get_by_label("What should it say?")).to_be_focused()
    keys.press("Escape")
    expect(button("Not quite")).to_be_focused()
    keys.press("Enter")
    expect(person.workspace.get_by_label("What should it say?")).to_be_focused()
    keys.press("ControlOrMeta+a")
    keys.type("We have 14 vans.\n")
    expect(person.card("14 vans").get_by_role("button", name="Not quite")).to_be_focused()
    use(button("Not relevant"))
    expect(person.part("left-out").locator(".ce-finding")).to_be_focused()
    use(button("Restore"))
    expect(person.part("left-out")).to_have_count(0)
    keys.press("Escape")
    expect(person.workspace).to_be_hidden()
    expect(person.part("toggle")).to_be_focused()


def test_an_update_never_wipes_typed_text(person):
    person.resume("Perhaps 40 vans.")
    own = person.workspace.get_by_label("Add your own question")
    own.fill("Who has the")
    person.say("The rent is going up.")
    expect(person.part("understanding")).to_contain_text("The rent is going up.")
    expect(own).to_have_value("Who has the")

    person.press("Findings")
    person.press("Not quite", person.card("vans"))
    correction = person.workspace.get_by_label("What should it say?")
    correction.fill("We have 14")
    person.say("The lease ends soon.")
    person.box.fill("Half a thought")
    person.press("Agree", person.card("The lease"))
    expect(person.card("The lease")).to_contain_text("Agreed")
    expect(correction).to_have_value("We have 14")
    expect(person.box).to_have_value("Half a thought")
    person.press("Overview")
    expect(own).to_have_value("Who has the")


def test_an_update_never_covers_a_phones_chat(visit, server):
    person = visit(server, PHONE).arrive()
    for words in ("Should we move the warehouse or stay put?", "Perhaps 40 vans."):
        person.say(words)
        expect(person.part("toggle")).to_be_visible()
    expect(person.part("understanding")).to_contain_text("Perhaps 40 vans.")
    expect(person.workspace).to_be_hidden()
    expect(person.replies.last.locator("h3")).to_be_in_viewport()


def test_an_own_question_is_added_and_merged_with_its_twin(person):
    person.resume()
    own = person.workspace.get_by_label("Add your own question")
    own.fill("?" * 501)
    person.press("Add")
    expect(person.part("problem")).to_contain_text("the limit is 500")
    expect(own).to_have_value("?" * 501)

    own.fill("What is the price of moving?")
    person.press("Add")
    expect(person.replies.last.locator("h3")).to_have_text("What is the price of moving?")
    expect(own).to_be_empty()
    person.press("Merge the two questions", person.dock)
    expect(person.part("open")).not_to_contain_text(COST)
    expect(person.part("open").locator("li.current")).to_contain_text("the price of moving")


def test_the_invitation_and_the_endings(model, person, server):
    person.resume()
    while server.take(person.case_id, {"do": "done"})["status"] == "investigating":
        pass
    calls = len(model.requests)
    person.page.reload()
    expect(person.box).to_be_focused()
    expect(person.part("closing")).to_contain_text("As far as you can get today")
    person.press("Review the understanding")
    expect(person.part("understanding-heading")).to_be_focused()
    expect(person.part("status")).to_contain_text(re.compile(r"0 answered, 0 remaining.*Started \w", re.DOTALL))
    assert len(model.requests) == calls
    person.check_accessibility()

    person.say("We will move.")
    person.press("Yes, record my decision", person.dock)
    expect(person.part("closing")).to_contain_text("You have decided")
    expect(person.part("closing")).to_be_in_viewport()
    person.check_accessibility()
