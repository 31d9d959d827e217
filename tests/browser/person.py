"""Someone at the page, and a model for them to talk to."""

import json
import threading

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.desk import prose, second_look, suggestion

OPENING = "Should we move the warehouse or stay put?"
DESKTOP, PHONE = {"width": 1440, "height": 900}, {"width": 390, "height": 844}
OUR_PARTS = ["#ce-workspace", "#ce-dock", "#ce-dialog", "#ce-welcome", "#ce-toggle", "#ce-review", ".step"]


class Person:
    def __init__(self, context, server):
        self.server, self.page = server, context.new_page()
        self.requests, self.faults = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", lambda error: self.faults.append(error.message))
        self.page.on("console", lambda line: "Content Security" in line.text and self.faults.append(line.text))
        self.workspace, self.dock = self.page.locator("#ce-workspace"), self.page.locator("#ce-dock")
        self.box, self.replies = self.page.locator("#chat-input"), self.page.locator(".ai-message")
        self.said = self.page.locator("[data-step-type=user_message]")

    def arrive(self):
        self.page.goto(self.server.link)
        expect(self.page.locator("#starters button").first).to_be_enabled()
        return self

    def resume(self, *steps, opening=OPENING):
        """Open a case that has had these steps."""
        self.case_id = self.server.case(opening, *steps)
        self.page.request.get(self.server.link, max_redirects=0)
        self.page.goto(f"{self.server.url}/thread/{self.case_id}")
        expect(self.replies).to_have_count(len(steps) + 1)
        expect(self.page.locator("#ce-bar")).to_be_attached()
        return self

    def send(self, words):
        self.box.fill(words)
        expect(self.page.locator("#chat-submit")).to_be_enabled()
        self.box.press("Enter")

    def say(self, words):
        before = self.replies.count()
        self.send(words)
        expect(self.replies).to_have_count(before + 1)

    def reload(self):
        before = self.said.count()
        self.page.reload()
        expect(self.said).to_have_count(before)

    def show_workspace(self):
        if self.page.viewport_size == PHONE:
            self.page.locator("#ce-toggle").click()

    def press(self, name, within=None):
        (within or self.workspace).get_by_role("button", name=name, exact=True).click()

    def open_question(self, words):
        self.workspace.locator(".ce-questions button", has_text=words).click()
        expect(self.part("thread")).to_be_visible()

    def part(self, name):
        return self.page.locator(f"#ce-{name}")

    def card(self, words):
        return self.workspace.locator(".ce-finding", has_text=words)

    def tab_to(self, target, key="Tab"):
        expect(target).to_be_visible()
        for _ in range(80):
            if target.evaluate("element => element === document.activeElement"):
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"The keyboard does not reach {target}.")

    def check_accessibility(self):
        # Text that is still fading in has too little contrast.
        self.page.wait_for_function(
            "() => document.getAnimations()"
            ".every(a => a.playState !== 'running' || a.effect.getTiming().iterations > 1)"
        )
        present = [selector for selector in OUR_PARTS if self.page.locator(selector).count()]
        found = Axe().run(self.page, context={"include": present}).response["violations"]
        serious = [(v["id"], n["html"]) for v in found if v["impact"] in ("serious", "critical") for n in v["nodes"]]
        assert serious == [], serious
        overflowing = "e => e.filter(each => each.scrollWidth > each.clientWidth).map(each => each.id)"
        assert self.page.locator("html, .ce-page").evaluate_all(overflowing) == []


class Writer:
    """A mock provider's replies in full mode. A call of a held kind waits until it is released."""

    PROSE = "You are weighing a move against staying."

    def __init__(self):
        self.rubbish, self.inferences = set(), []
        self.gates = {kind: threading.Event() for kind in ("spans", "revisions", "sentences")}
        self.release()

    def hold(self, kind):
        self.gates[kind].clear()

    def release(self):
        for gate in self.gates.values():
            gate.set()

    def __call__(self, body):
        (kind,) = self.gates.keys() & body["response_format"]["json_schema"]["schema"]["properties"].keys()
        self.gates[kind].wait()
        replies = {
            "spans": suggestion(inferences=self.inferences),
            "revisions": second_look(),
            "sentences": prose((self.PROSE, "f1")),
        }
        return "Sure!" if kind in self.rubbish else json.dumps(replies[kind])
