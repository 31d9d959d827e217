import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent.cli import app
from agent.scripts.expectations import Expect
from agent.scripts.supplied import ModelReply

ROOT = Path(__file__).parents[3]


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", page(name), re.DOTALL | re.MULTILINE)
    assert found
    return found


@pytest.mark.parametrize("script", blocks("scripts.md", "yaml"), ids=lambda script: script[:30])
def test_the_scripts_hold(write, run, script):
    result = run(write(script), "--strict", "--quiet")
    assert result.exit_code == 0, result.output


def test_the_commands_run(write, monkeypatch):
    shutil.copytree(ROOT / "examples", "examples")
    monkeypatch.setenv("CONFIDENCE_MODEL", "none")
    for line in "".join(blocks("scripts.md", "sh")).splitlines():
        result = CliRunner().invoke(app, shlex.split(line)[1:])
        assert result.exit_code == 0, (line, result.output)


def test_the_tests_pass(converse):
    names = {}
    exec("\n".join(blocks("scripts.md", "python")), names)
    names["test_a_guess_leaves_the_question_tentative"](converse())
    names["test_a_model_that_fails_costs_the_person_nothing"](converse)


def test_every_key_is_documented():
    keys = {*Expect.model_fields, *ModelReply.model_fields} - {"not_"}
    assert {key for key in keys if f"`{key}`" not in page("scripts.md")} == set()


def test_the_embedding_examples_run(capsys):
    names = {}
    exec("\n".join(blocks("embedding.md", "python")), names)
    assert names["opening"].reply in capsys.readouterr().out
