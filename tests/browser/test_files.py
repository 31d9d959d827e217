import asyncio
import re
from concurrent.futures import ThreadPoolExecutor

import pypdfium2
import pytest
from playwright.sync_api import expect

from tests.browser.person import OPENING
from tests.desk import Desk
from tests.papers import pdf, typeset
from tests.samples.make import rich_case

LEASE = pdf(["The rent is 900 a month."], ["The roof is sound."])


def choose(person, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    with person.page.expect_response("**/project/file?*") as sent:
        person.page.locator("#upload-button-input").set_input_files(file)
    return sent.value


def test_a_message_opens_the_case_and_its_file_follows(person, server):
    choose(person.arrive(), "lease.pdf", LEASE)
    person.send(OPENING)
    expect(person.said).to_have_text([OPENING, "Attached lease.pdf"])
    expect(person.replies.last).to_contain_text("lease.pdf, page 2")
    person.reload()
    assert not [file for file in server.folder.rglob("*") if file.is_file() and file.read_bytes().startswith(b"%PDF")]


def test_a_file_alone_waits_for_the_situation_and_then_needs_no_message(person):
    expect(person.arrive().page.locator("#upload-button")).to_be_visible()
    choose(person, "lease.pdf", LEASE)
    person.send("")
    expect(person.replies).to_have_text([re.compile("I have lease.pdf. Tell me what you are deciding")])
    person.send(OPENING)
    expect(person.said).to_have_text([OPENING, "Attached lease.pdf"])
    choose(person, "notes.txt", b"The car park floods.")
    person.send("")
    expect(person.said).to_have_text([OPENING, "Attached lease.pdf", "Attached notes.txt"])
    expect(person.replies).to_have_count(3)
    person.check_accessibility()


def test_a_refused_file_says_why_and_leaves_what_was_typed(person):
    person.resume().box.fill("Here is the survey.")
    choose(person, "scan.pdf", typeset([]))
    expect(person.page.get_by_text("Could not attach scan.pdf: That file has no text in it.")).to_be_visible()
    choose(person, "old.doc", b"old")
    expect(person.page.get_by_text("Save it as .docx or PDF.")).to_be_visible()
    expect(person.box).to_have_value("Here is the survey.")


@pytest.fixture(scope="module")
def briefs(tmp_path_factory):
    """In a thread, since Playwright's event loop runs in this one."""

    def make():
        desk = rich_case(Desk(tmp_path_factory.mktemp("briefs")))
        ordinary = asyncio.run(desk.service.export("me", desk.case_id, "html"))
        for number in range(12):
            words = f"Point {number} is that the {'OVERWHELMINGLY WORTHWHILE commute ' * (number % 5)}matters"
            desk.do("add_option", text=f"Another way {number} {{firm option}}")
            row = desk.do("add_criterion", text=f"{words} {{firm want}}").findings[0]
            said = desk.say(
                f"{words}. {{firm fact off}} {words}, maybe. {{hedged fact off}} {words}! {{firm fact off}}"
            )
            desk.do("place", said.findings[0].id, option="o1", criterion=row.id, side="favours")
        huge = asyncio.run(desk.service.export("me", desk.case_id, "html"))
        desk.service.store.database.close()
        return {"ordinary": ordinary, "huge": huge}

    with ThreadPoolExecutor() as threads:
        return threads.submit(make).result()


@pytest.mark.parametrize("paper", ["A4", "Letter"])
@pytest.mark.parametrize("size", ["ordinary", "huge"])
def test_the_brief_prints_on_one_page(person, briefs, size, paper):
    person.page.set_content(briefs[size])
    assert len(pypdfium2.PdfDocument(person.page.pdf(format=paper))) == 1
    assert ("Left out" in briefs[size]) == (size == "huge")
