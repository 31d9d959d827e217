"""Retakes docs/images/workspace.png from a real conversation, with Chromium from PATH.

python -m evals.screenshot [--model none]
"""

import argparse
import shutil
import tempfile

from playwright.sync_api import expect, sync_playwright

from evals.live_server import REPOSITORY, Server

EARLIER = ("Why have the café's takings dropped since March?", "Should I take the job in Bristol or stay here?")
OPENING = "Should we move the warehouse to Doncaster or stay in Leeds?"
# By the topic of the question asked, so that the answers fit in whatever order they come.
ANSWERS = {
    "The squeeze": "We turned away two customers last month. Next-day delivery is a hard limit for us.",
    "Running costs": "The agent says Doncaster is 30% cheaper.",
    "Present lease": "We'd have to give six months' notice.",
    "The move itself": "Maybe £60,000, but that's a guess.",
}


def converse(server):
    case_id = server.case(OPENING)
    left = dict(ANSWERS)
    for _ in range(2 * len(ANSWERS)):
        topics = server.client.get(f"/api/cases/{case_id}").raise_for_status().json()["topics"]
        current = next((topic["name"] for topic in topics if topic["state"] == "current"), None)
        if current not in left:
            break
        if server.take(case_id, left.pop(current))["offer"]:
            server.take(case_id, {"do": "next"})
    return case_id


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--model", default="none")
    with (
        tempfile.TemporaryDirectory() as folder,
        Server(folder, CONFIDENCE_MODEL=parser.parse_args().model) as server,
        sync_playwright() as playwright,
    ):
        for scenario in EARLIER:
            server.case(scenario)
        case_id = converse(server)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 940}, device_scale_factor=1.5, locale="en-GB")
        page.request.get(server.link)
        page.goto(f"{server.url}/thread/{case_id}", wait_until="networkidle")
        expect(page.locator(".ai-message h3").last).to_be_in_viewport(timeout=60_000)
        expect(page.locator("#ce-understanding")).to_be_visible(timeout=60_000)
        page.screenshot(path=REPOSITORY / "docs" / "images" / "workspace.png")


if __name__ == "__main__":
    main()
