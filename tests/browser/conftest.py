import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from evals.live_server import Server
from tests.browser.person import DESKTOP, Person, Writer
from tests.mock_server import MockProvider

PATIENCE_MS = 30_000


@pytest.fixture(scope="package")
def chromium():
    """Closed with the package, since Playwright's event loop would stand in the way of async tests."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("Chromium is not on PATH.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


@pytest.fixture(scope="package")
def server(chromium, tmp_path_factory):
    before = f"import runpy; runpy.run_path({str(Path(__file__).with_name('scripted.py'))!r})"
    with Server(tmp_path_factory.mktemp("server"), before) as running:
        yield running


@pytest.fixture
def visit(chromium):
    """Makes a person. Afterwards, none has met a script error or asked for anything from outside."""
    people = []

    def person(server, viewport=DESKTOP, scheme="light"):
        people.append(
            Person(chromium.new_context(viewport=viewport, color_scheme=scheme, reduced_motion="reduce"), server)
        )
        return people[-1]

    yield person
    for each in people:
        each.page.context.close()
    for each in people:
        assert each.faults == []
        assert [url for url in each.requests if not url.startswith(f"{each.server.url}/")] == []


@pytest.fixture
def person(visit, server):
    return visit(server)


@pytest.fixture
def model(server):
    """A mock provider that the server uses, in full mode, for this test."""
    with MockProvider(Writer()) as provider:
        chosen = {"provider": "openai", "name": "mock", "address": f"{provider.url}/v1"}
        server.client.post("/workspace/model", json=chosen).raise_for_status()
        yield provider
        provider.reply.release()
        server.client.post("/workspace/model", json={"provider": "none"}).raise_for_status()
