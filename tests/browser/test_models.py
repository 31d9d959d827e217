"""What the page does while a model works, and when one fails."""

import pytest
from playwright.sync_api import expect

from evals.live_server import Server
from tests.browser.person import OPENING, PHONE, Writer
from tests.mock_server import MockHub, MockProvider

GUESS = "Perhaps 40 vans."


def test_stop_keeps_the_words_and_offers_retry_across_a_reload(model, person):
    model.reply.hold("spans")
    person.arrive().send(OPENING)
    expect(person.part("working")).to_be_visible()
    person.press("Stop", person.page)
    expect(person.part("recovery")).to_contain_text("Your words are saved")
    person.reload()
    model.reply.release()
    person.press("Retry", person.dock)
    expect(person.replies.locator("h3")).to_be_visible()
    expect(person.said).to_have_text([OPENING])
    expect(person.part("recovery")).to_have_count(0)


def test_a_stopped_turn_keeps_its_place_when_the_person_moves_on(model, person):
    person.resume()
    model.reply.hold("spans")
    person.send(GUESS)
    expect(person.part("working")).to_be_visible()
    person.reload()
    person.press("Stop", person.page)
    expect(person.part("recovery")).to_be_visible()
    model.reply.release()
    person.send("The rent is going up.")
    expect(person.page.locator(".step")).to_contain_text([OPENING, "?", GUESS, "Stopped before", "The rent", "?"])


def test_a_reply_arrives_after_a_reload_in_mid_turn(model, person):
    person.resume()
    model.reply.hold("spans")
    person.send(GUESS)
    expect(person.part("working")).to_be_visible()
    person.reload()
    expect(person.part("working")).to_be_visible()
    model.reply.release()
    expect(person.replies.nth(1)).to_contain_text("a guess")


def test_done_pressed_during_processing_shows_at_once_and_loses_nothing(model, person):
    person.resume()
    asked = person.replies.locator("h3").inner_text()
    person.open_question(asked)
    model.reply.hold("spans")
    person.send(GUESS)
    expect(person.part("working")).to_be_visible()
    person.press("Done for now")
    expect(person.part("thread")).to_have_count(0)
    expect(person.part("clarified")).to_contain_text("Done for now")

    model.reply.release()
    expect(person.part("understanding")).to_contain_text(Writer.PROSE)
    expect(person.page.locator(".step")).to_contain_text([OPENING, "?", GUESS, "a guess", "Done for now", "kept"])
    person.open_question(asked)
    expect(person.part("answers")).to_contain_text(GUESS)


def test_the_skeleton_hides_the_old_text_and_a_failure_brings_it_back(model, person):
    person.resume(GUESS)
    understanding = person.part("understanding")
    model.reply.hold("sentences")
    model.reply.rubbish.add("sentences")
    person.part("clarified").get_by_role("button").click()
    person.press("Done for now")
    expect(person.replies).to_have_count(3)
    person.reload()
    expect(person.part("skeleton")).to_be_visible()
    expect(understanding).not_to_contain_text(GUESS)

    model.reply.release()
    expect(understanding).to_contain_text(GUESS)
    person.check_accessibility()
    model.reply.rubbish.clear()
    person.press("Retry", understanding)
    expect(understanding).to_contain_text(Writer.PROSE)
    expect(person.part("rewrite-failed")).to_have_count(0)


def test_looking_editing_and_reloading_rebuild_nothing(model, person):
    model.reply.inferences = [{"about": "s1", "kind": "assumption", "text": "Both are really possible."}]
    person.resume()
    calls, version = len(model.requests), person.part("understanding").get_attribute("data-version")
    person.press("Findings")
    expect(person.workspace.locator(".ce-suggestion")).to_contain_text("A suggestion, not your words")
    person.check_accessibility()
    person.press("Not quite")
    person.workspace.get_by_label("What should it say?").fill("Something else.")
    person.press("Cancel")
    person.press("Overview")
    person.open_question("hard facts")
    person.press("Done for now")
    expect(person.replies).to_have_count(2)
    person.open_question("hard facts")
    person.press("Re-open")
    expect(person.replies).to_have_count(3)
    person.press("Back")
    person.reload()
    expect(person.part("understanding")).to_have_attribute("data-version", version)
    assert len(model.requests) == calls


@pytest.mark.parametrize(
    ("fault", "heading", "way_out", "calls"),
    [
        ("dropped", "The model cannot be reached", "Retry", 1),
        ("rubbish", "The model's reply could not be used", "Go on without the model", 0),
    ],
)
def test_a_failed_model_costs_nothing(model, visit, server, fault, heading, way_out, calls):
    person = visit(server, PHONE, "dark").resume()
    model.fault = fault
    person.say(GUESS)
    expect(person.replies.last.locator("h3")).to_contain_text("?")
    expect(person.part("recovery")).to_be_in_viewport(ratio=1)
    person.reload()
    expect(person.part("recovery").locator("h3")).to_have_text(heading)
    expect(person.part("recovery")).to_be_in_viewport(ratio=1)
    person.check_accessibility()
    model.fault, before = None, len(model.requests)
    person.press(way_out, person.dock)
    expect(person.dock).to_be_empty()
    expect(person.said).to_have_text([OPENING, GUESS])
    expect(person.replies).to_have_count(2)
    assert len(model.requests) == before + calls


def test_an_unexpected_fault_has_its_own_card_and_logs_no_words(person, server):
    person.resume().send("This breaks the reader once.")
    expect(person.part("recovery")).to_contain_text("Something unexpected happened")
    person.press("Retry", person.dock)
    expect(person.replies.nth(1)).to_contain_text("This breaks the reader once.")
    assert "RuntimeError" in server.log and "breaks the reader" not in server.log


def test_switching_model_says_where_words_go_and_then_retry_uses_it(model, person):
    model.fault = 401
    person.resume().press("Switch model", person.dock)
    dialog = person.part("dialog")
    expect(dialog).to_contain_text("Your words leave this computer, for api.anthropic.com.")
    person.check_accessibility()
    with MockProvider(Writer()) as other:
        dialog.get_by_label("Another address").fill(f"{other.url}/v1")
        person.press("Use this model", dialog)
        expect(dialog.get_by_role("alert")).to_contain_text("openai:NAME")
        dialog.get_by_label("Model name").fill("other")
        person.press("Use this model", dialog)
        expect(person.part("foot")).to_contain_text("openai:other. Your words go to a server on this computer.")
        assert other.requests == []
        person.press("Retry", person.dock)
        expect(person.dock).to_be_empty()
        assert len(other.requests) == 1


def test_a_download_shows_its_progress_and_need_not_be_waited_for(visit, tmp_path):
    with MockHub({"tiny.gguf": bytes(8_000_000)}, "stalled") as hub:
        chosen = {"CONFIDENCE_MODEL": "gguf:owner/repo/tiny.gguf", "CONFIDENCE_MODEL_CACHE": str(tmp_path / "models")}
        with Server(tmp_path, HF_ENDPOINT=hub.url, HF_HUB_OFFLINE="0", **chosen) as server:
            person = visit(server).arrive()
            expect(person.part("progress")).to_contain_text("8 MB, once")
            expect(person.dock.get_by_role("progressbar")).to_have_attribute("max", "8000000")
            person.send("We may move our warehouse to cut costs.")
            expect(person.part("progress")).to_contain_text("Your message is saved")
            person.press("Use another model", person.dock)
            person.part("dialog").get_by_label("No model").check()
            person.press("Use this model", person.part("dialog"))
            person.press("Retry", person.dock)
            expect(person.replies.locator("h3")).to_be_visible()
    assert "Downloading" in server.log and "Traceback" not in server.log
