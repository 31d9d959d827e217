import re

import pytest
from playwright.sync_api import expect

from tests.browser.person import DESKTOP, OPENING, PHONE

SCREENS = pytest.mark.parametrize(("viewport", "scheme"), [(DESKTOP, "light"), (PHONE, "dark")], ids=["desk", "phone"])
OTHER_SCREENS = pytest.mark.parametrize(
    ("viewport", "scheme"), [(DESKTOP, "dark"), (PHONE, "light")], ids=["desk", "phone"]
)
MARKUP = "<img src=x onerror=alert(1)> *cheap*"
RENT = "The rent is going up."


def button(within, name):
    return within.get_by_role("button", name=name).first


def use(person, target):
    """By keyboard, from wherever the focus is."""
    expect(target).to_be_visible()
    later = target.evaluate(
        "e => !!(document.activeElement.compareDocumentPosition(e) & e.DOCUMENT_POSITION_FOLLOWING)"
    )
    person.tab_to(target, "Tab" if later else "Shift+Tab")
    person.page.keyboard.press("Enter")


@SCREENS
def test_building_the_table_by_keyboard(visit, server, viewport, scheme):
    person = visit(server, viewport, scheme).resume(RENT)
    workspace, keys = person.workspace, person.page.keyboard
    person.show_workspace()
    person.press("Decide")
    expect(person.part("table")).to_contain_text("Name something that a good choice must do")
    workspace.get_by_label("Add an option").fill("sublet half")
    workspace.get_by_label("Add something that matters").fill(MARKUP)
    keys.press("Enter")
    row = workspace.locator(".ce-row", has_text=MARKUP)
    expect(row.locator(".ce-blank")).to_have_count(2)
    expect(workspace.get_by_label("Add an option")).to_have_value("sublet half")
    workspace.get_by_label("Add an option").press("Enter")
    move, stay, sublet = (row.locator(".ce-cell").nth(place) for place in range(3))
    expect(sublet).to_contain_text("sublet half")

    use(person, button(row, "Change"))
    expect(button(row, "Preference")).to_be_focused()
    use(person, button(row, "Hard limit"))
    expect(row.locator(".ce-stance")).to_have_text("Hard limit")
    expect(button(row, "Change")).to_be_focused()

    use(person, button(move, "Nothing yet"))
    expect(person.part("thread-heading")).to_be_focused()
    person.tab_to(workspace.get_by_label("Answer this question"))
    keys.type("Yes, by a mile.\n")
    expect(person.part("tells")).to_contain_text("Yes, by a mile.")
    keys.press("Escape")
    expect(move).to_contain_text(re.compile("For.*“Yes, by a mile.” said firmly", re.DOTALL))
    expect(move.locator(".ce-entries")).to_be_focused()

    use(person, button(workspace, "Put a finding in the table"))
    expect(workspace.get_by_label("Finding")).to_be_focused()
    rent = workspace.get_by_label("Finding").locator("option", has_text=RENT).get_attribute("value")
    workspace.get_by_label("Finding").select_option(rent)
    server.take(person.case_id, "The lease ends soon.")
    expect(workspace.get_by_label("Finding")).to_contain_text("The lease ends soon.")
    expect(workspace.get_by_label("Finding")).to_have_value(rent)
    workspace.get_by_label("Option", exact=True).select_option(label="sublet half")
    workspace.get_by_label("Criterion").select_option(label=f"“{MARKUP}”")
    person.check_accessibility()
    use(person, button(workspace, "Place it"))
    expect(sublet).to_contain_text(re.compile(f"For.*placed by you.*{RENT}", re.DOTALL))
    expect(person.part("placing")).to_have_count(0)

    use(person, button(sublet, "Change"))
    expect(workspace.get_by_label("It counts")).to_be_focused()
    keys.press("ArrowDown")
    workspace.get_by_label("Option", exact=True).select_option(label="stay put")
    use(person, button(sublet, "Save"))
    expect(sublet).to_contain_text("Nothing yet")

    person.page.reload()
    person.show_workspace()
    expect(stay).to_contain_text(re.compile(f"Against.*{RENT}", re.DOTALL))
    expect(workspace.locator("img")).to_have_count(0)
    person.check_accessibility()
    person.press("Change", stay)
    person.press("Take it out")
    expect(stay).to_contain_text("Nothing yet")
    person.press("What do my statements favour?")
    expect(person.replies.last).to_contain_text("“move the warehouse”")
    expect(workspace).to_be_visible(visible=viewport == DESKTOP)


@OTHER_SCREENS
def test_planning_to_find_out_and_coming_back(visit, server, viewport, scheme):
    opening = f"Should we renew the {scheme} lease, {MARKUP}?"
    steps = [step for name in ("roof", "floor", "wiring") for step in ({"ask": f"Is the {name} sound?"}, "No idea.")]
    person = visit(server, viewport, scheme).resume(*steps, opening=opening)
    workspace, recap = person.workspace, person.part("recap")
    roof = workspace.locator(".ce-errand", has_text="roof")
    expect(recap).to_contain_text("Where you left off")
    person.show_workspace()
    expect(roof).to_contain_text("A suggestion")
    person.press("Make a plan", roof)
    workspace.get_by_label("Who or what could tell you?").fill(f"Ask {MARKUP}")
    person.press("Save")
    expect(roof).to_contain_text("No date yet")
    expect(recap).to_have_count(0)
    person.press("Edit the plan", roof)
    workspace.get_by_label("By when?").fill("2020-03-01")
    person.check_accessibility()
    person.press("Save")
    expect(roof).to_contain_text(re.compile(f"Ask {re.escape(MARKUP)}.*1 March 2020 Overdue", re.DOTALL))

    person.arrive()
    person.check_accessibility()
    expect(person.page.locator("#welcome-screen > img")).to_be_in_viewport(ratio=1)
    person.part("due").get_by_role("link", name=opening).click()
    expect(recap).to_contain_text("Was due on 1 March 2020")
    for part in (person.replies.last.locator("h3"), button(recap, "Answer now: Is the roof"), person.box):
        expect(part).to_be_in_viewport(ratio=0.99)
    person.check_accessibility()
    said = person.said.count()
    person.reload()
    use(person, button(recap, "Answer now: Is the floor"))
    expect(person.replies.last.locator("h3")).to_have_text("Is the floor sound?")
    expect(recap).to_have_count(0)
    expect(person.said).to_have_count(said + 1)

    person.show_workspace()
    person.press("Answer it", roof)
    workspace.get_by_label("What did you find out?").fill("It was replaced last year.")
    person.press("Send")
    expect(person.part("clarified")).to_contain_text("Is the roof sound?")
    person.arrive()
    expect(person.part("privacy")).to_be_visible()
    expect(person.dock).not_to_contain_text(opening)


def test_a_case_begun_here_has_no_recap_until_it_is_come_back_to(person):
    person.arrive().say("Should we move the warehouse or stay put?")
    expect(person.part("situation")).to_be_visible()
    expect(person.part("recap")).to_have_count(0)
    person.page.locator("#new-chat-button").click()
    expect(person.part("welcome")).to_be_visible()
    person.page.locator("#thread-history a").first.click()
    expect(person.part("recap")).to_contain_text("Welcome back")
    person.press("Hide the recap", person.dock)
    expect(person.part("recap")).to_have_count(0)


@SCREENS
def test_the_record_and_the_look_back(visit, server, viewport, scheme):
    person = visit(server, viewport, scheme).resume("Perhaps 40 vans.", "We will move.", {"do": "confirm"})
    workspace, keys, card = person.workspace, person.page.keyboard, person.part("closing")
    person.show_workspace()
    expect(card).to_contain_text("“We will move.”")
    expect(person.part("open")).to_contain_text("no longer need an answer")
    expect(person.part("open").locator("li")).to_have_count(0)
    person.press("Show them")
    expect(person.part("open")).to_contain_text("What would it cost you")
    person.part("tab-overview").focus()
    use(person, button(person.part("risks"), "Not said yet"))
    expect(person.part("thread-heading")).to_be_focused()
    person.tab_to(workspace.get_by_label("Answer this question"))
    keys.type(f"{MARKUP}\n")
    expect(person.part("tells")).to_be_visible()
    keys.press("Escape")
    expect(person.part("risks")).to_contain_text(MARKUP)

    use(person, button(card, "Change the date"))
    expect(workspace.get_by_label("Review date")).to_be_focused()
    workspace.get_by_label("Review date").fill("2020-05-01")
    person.check_accessibility()
    keys.press("Enter")
    expect(card).to_contain_text("1 May 2020 Overdue")
    expect(button(card, "Change the date")).to_be_focused()
    use(person, button(card, "Look back"))
    expect(workspace.get_by_label("How has it gone?")).to_be_focused()
    keys.type("Better than we feared.\n")
    expect(person.part("outcome")).to_contain_text("“Better than we feared.”")

    person.page.reload()
    person.show_workspace()
    expect(person.part("believed")).to_contain_text("Perhaps 40 vans.")
    expect(person.part("outcome")).to_contain_text("“Better than we feared.”")
    expect(card).not_to_contain_text("Overdue")
    person.check_accessibility()


def test_the_recap_leaves_a_pending_question_and_its_buttons_in_view(visit, server):
    gaps = [step for name in ("roof", "floor", "wiring") for step in ({"ask": f"Is the {name} sound?"}, "No idea.")]
    person = visit(server, {"width": 390, "height": 700}).resume(RENT, "Perhaps 40 vans.", *gaps, "We will move.")
    expect(person.part("recap")).to_be_in_viewport(ratio=0.99)
    expect(person.replies.last.get_by_text("Shall I record that")).to_be_in_viewport(ratio=0.99)
    expect(button(person.dock, "Yes, record my decision")).to_be_in_viewport(ratio=0.99)


def test_a_file_goes_in_by_its_button_and_the_brief_comes_out(person):
    # Playwright can answer only the older kind of picker.
    person.page.add_init_script("delete window.showOpenFilePicker")
    page = person.resume().page
    with page.expect_file_chooser() as chooser:
        button(page, "Attach a file").click()
    with page.expect_response("**/project/file?*"):
        chooser.value.set_files({"name": "survey.txt", "mimeType": "text/plain", "buffer": b"The roof is sound."})
    person.say("")
    person.press("Findings")
    expect(person.part("claims")).to_contain_text(re.compile("The roof is sound.*From survey.txt, page 1", re.DOTALL))
    with page.expect_popup() as brief:
        person.workspace.get_by_role("link", name="Read the brief").click()
    expect(brief.value.locator("body")).to_contain_text("Should we move the warehouse")
    with page.expect_download() as export:
        person.workspace.get_by_role("link", name="Export the whole case").click()
    assert "The roof is sound." in export.value.path().read_text()


def test_a_move_or_a_blank_from_a_stale_table_is_refused_and_loses_nothing(server):
    case = server.case(OPENING, RENT, {"do": "place", "option": "o1", "side": "favours"})
    path = f"/workspace/cases/{case}"
    move = {"target": "f2", "leaving": "o1", "option": "o9", "side": "favours"}
    assert server.client.post(f"{path}/placings", json=move).status_code == 409
    assert server.client.post(f"{path}/blanks", json={"option": "o1", "criterion": "f2"}).status_code == 404
    assert RENT in server.client.get(path, params={"tab": "decide"}).json()["panel"]
