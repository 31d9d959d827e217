import json

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.person import OPENING, PHONE

STEPS = ("The lease ends in June.", "We have 12 staff.", "This is all too much.")
ALWAYS_ASK = "name: always_ask\nassessment: history\nrules:\n  - {name: ask, behaviour: continue}\n"


@pytest.fixture
def case_id(server):
    case_id = server.case(OPENING, *STEPS)
    yield case_id
    server.client.delete(f"/api/cases/{case_id}")


def review(person, path):
    person.page.request.get(person.server.link, max_redirects=0)
    person.page.goto(f"{person.server.url}/review/{path}")
    return person.page


def labels(server, case_id):
    lines = server.client.get(f"/review/turns.jsonl?case={case_id}").content.splitlines()
    return [line["label"] and tuple(line["label"].values()) for line in map(json.loads, lines)]


def press(page, keys):
    for key in keys:
        page.keyboard.press(key)


def test_a_conversation_is_labelled_wholly_from_the_keyboard(person, server, case_id):
    page = review(person, f"cases/{case_id}")
    press(page, "rn")
    page.keyboard.type("Rude, 1 to 5.")
    press(page, ["Enter", "2", "3", "k", "x", "j", "r"])
    expect(page.locator("#saved")).to_have_text("Saved")
    assert labels(server, case_id) == [("continue", ""), ("clarify", "Rude, 1 to 5."), None, ("pause", "")]

    page.reload()
    expect(page.get_by_role("button", pressed=True)).to_have_text(["RRight", "2Clarify", "RRight"])
    expect(page.locator("#turn-1").get_by_label("Note")).to_have_value("Rude, 1 to 5.")
    press(page, "ud")
    expect(page.locator("#turn-2")).to_be_focused()
    expect(page.locator("#turn-2").get_by_text("Signals behind the assessment")).to_be_visible()


def test_a_label_that_could_not_be_saved_says_so_and_can_be_given_again(person, server, case_id):
    page = review(person, f"cases/{case_id}#turn-1")
    page.route("**/label", lambda route: route.abort(), times=1)
    press(page, "4")
    expect(page.locator("#saved")).to_contain_text("Turn 1 was not saved")
    press(page, "k4")
    expect(page.locator("#saved")).to_have_text("Saved")
    assert labels(server, case_id)[1] == ("pause", "")


def test_filtered_turns_are_labelled_with_the_mouse_and_show_in_the_charts(person, case_id):
    page = review(person, f"turns?case={case_id}")
    page.locator("[name=behaviour]").select_option("pause")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".turn .said")).to_have_text([STEPS[-1]])
    page.get_by_role("button", name="Summarise").click()
    expect(page.locator("#saved")).to_have_text("Saved")
    page.get_by_role("link", name="Overview").click()
    page.get_by_label("1 labelled summarise, did pause").click()
    expect(page.locator(".turn .said")).to_have_text([STEPS[-1]])


def test_a_policy_is_opened_mended_compared_and_saved(person, server, case_id):
    server.client.put(f"/review/cases/{case_id}/turns/3/label", json={"behaviour": "pause"}).raise_for_status()
    page = review(person, f"compare?case={case_id}")
    second = page.get_by_role("textbox", name="Second policy")
    faulty = ALWAYS_ASK.replace("continue", "contnue")
    file = {"name": "ours.yaml", "mimeType": "application/yaml", "buffer": faulty.encode()}
    page.get_by_label("Open a file as the second policy").set_input_files(file)
    expect(second).to_have_value(faulty)
    page.get_by_role("button", name="Compare").click()
    expect(page.get_by_role("alert")).to_contain_text("Did you mean 'continue'?")

    second.fill(ALWAYS_ASK)
    second.press("Control+Enter")
    expect(page.locator(".outcome")).to_contain_text("1 of 4 turns changes")
    expect(page.locator(".outcome")).to_contain_text("later turns are the recorded ones")
    expect(page.locator(".accuracy")).to_contain_text("100% 21% to 100%")
    expect(page.locator(".changed")).to_contain_text(STEPS[-1])
    expect(page.locator(".changed")).to_contain_text("broken")

    page.locator("[name=behaviour]").select_option("continue")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator(".outcome")).to_contain_text("0 of 3 turns change")
    with page.expect_download() as saved:
        page.get_by_label("Save the second policy").click()
    assert saved.value.path().read_text() == ALWAYS_ASK
    page.get_by_label("Start the second policy from").select_option(label="baseline")
    assert "name: baseline" in second.input_value()


def test_a_run_larger_than_one_request_is_opened_and_removed(person, server, case_id):
    lines = server.client.get(f"/review/turns.jsonl?case={case_id}").content.splitlines()
    record = json.loads(lines[1]) | {"script": "long.yaml", "case_id": "elsewhere"}
    run = "".join(json.dumps(record | {"turn": turn}) + "\n" for turn in range(300)).encode()
    assert len(run) > 1_200_000
    page = review(person, "")
    page.get_by_label("Open a run").set_input_files({"name": "run.jsonl", "mimeType": "text/plain", "buffer": run})
    expect(page.locator(".heading")).to_contain_text("Opened run · 300 turns")

    page.wait_for_load_state()
    page.locator("#turn-49").focus()
    press(page, "r")
    expect(page.locator(".turn.current")).to_have_id("turn-50")
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    expect(page.get_by_text("long.yaml")).to_have_count(0)


@pytest.mark.parametrize("options", [{}, {"viewport": PHONE, "scheme": "dark"}], ids=["light desktop", "dark phone"])
def test_the_pages_fit_the_screen_and_pass_an_accessibility_check(visit, server, case_id, options):
    server.client.put(f"/review/cases/{case_id}/turns/1/label", json={"behaviour": "pause"}).raise_for_status()
    person = visit(server, **options)
    for path in (f"?case={case_id}", f"cases/{case_id}", f"compare?case={case_id}"):
        page = review(person, path)
        press(page, "d")
        if path.startswith("compare"):
            page.get_by_role("button", name="Compare").click()
            expect(page.locator(".outcome")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), path
        faults = Axe().run(page).response["violations"]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == [], path
