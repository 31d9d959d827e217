import json
from textwrap import dedent

import pytest
from typer.testing import CliRunner

from agent.cli import app
from tests.mock_server import MockProvider

NOTHING = {
    "situation": "decision",
    "reflection": "",
    "help": "",
    **{name: [] for name in ("spans", "options", "links", "inferences", "questions", "revisions", "sentences")},
}


def nothing_to_add(body):
    """A valid full-mode reply to whichever call this is."""
    return json.dumps({name: NOTHING[name] for name in body["response_format"]["json_schema"]["schema"]["properties"]})


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(content, name="script.yaml"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).lstrip("\n").encode())
        return name

    return write


@pytest.fixture
def run():
    """The real command. A later --model overrides the first."""

    def run(*arguments):
        result = CliRunner().invoke(app, ["run", "--model", "none", *map(str, arguments)], catch_exceptions=False)
        if "--json" in arguments:
            result.records = [json.loads(line) for line in result.stdout.splitlines()]
        return result

    return run


@pytest.fixture
def provider():
    with MockProvider(nothing_to_add) as server:
        server.flags = ("--model", "openai:m", "--model-url", f"{server.url}/v1")
        yield server
