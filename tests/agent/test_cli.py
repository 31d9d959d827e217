import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from typer.testing import CliRunner

from agent.cli import app
from agent.cli.flags import SETTINGS
from agent.settings import Settings
from tests.mock_server import MockProvider

ROOT = Path(__file__).parents[2]


def confidence(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True, cwd=ROOT, check=True)


def test_help_imports_nothing_heavy():
    imported = {
        line.split()[-1] for line in python("-X", "importtime", "-m", "agent.cli", "--help").stderr.splitlines()
    }
    assert "typer" in imported
    assert not imported & {"pydantic", "engine", "httpx", "sqlalchemy", "langgraph", "chainlit", "numpy"}


@pytest.mark.parametrize("command", [(), ("serve",), ("run",), ("check",), ("compare",)])
def test_every_setting_is_a_flag(command):
    assert set(SETTINGS) == set(Settings.model_fields)
    words = confidence(*command, "--help").stdout.split()
    assert [name for name in SETTINGS if f"--{name.replace('_', '-')}" not in words] == []


@pytest.mark.parametrize(
    "arguments",
    [
        "--model none --port 9 --no-browser",
        "serve --model none --port 9 --no-browser",
        "--model none --no-browser --port 8 serve --port 9",
    ],
)
def test_serving_is_the_default_and_a_flag_beats_a_variable(monkeypatch, arguments):
    served = []
    monkeypatch.setenv("CONFIDENCE_MODEL", "ollama:m")
    monkeypatch.setattr("agent.web.serve", lambda settings, *rest: served.append((settings.model, *rest)))
    assert confidence(*arguments.split()).exit_code == 0
    assert served == [("none", "127.0.0.1", 9, False)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("check --model gpt", "CONFIDENCE_MODEL (--model) is not valid"),
        ("serve --model-timeout soon", "--model-timeout"),
        ("run absent.yaml --model none", "absent.yaml: No such file"),
        ("run absent.yaml --policy mine", "Policy mine"),
        ("run x --record a --replay b", "not both"),
        ("compare default mine", "Policy mine"),
    ],
)
def test_a_bad_setting_is_one_line_and_exit_2(arguments, message):
    result = confidence(*arguments.split())
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert len(result.stderr.splitlines()) == 1


def test_check_tries_every_part_and_says_how_to_mend_one(tmp_path):
    with MockProvider('{"ready": "yes"}') as server:
        model = ("--model", "ollama:m", "--model-url", server.url)
        well = confidence("check", *model)
        server.fault = 404
        unwell = confidence("check", *model, "--database-url", f"sqlite:///{tmp_path}/absent/cases.db")
    assert (well.exit_code, [line.split()[0] for line in well.stdout.splitlines()]) == (0, ["ok"] * 3)
    assert unwell.exit_code == 1
    assert "FAILED database" in unwell.stdout
    assert "ollama pull m" in unwell.stdout


@pytest.mark.parametrize("name", ["what?", "my%20cases", "my café"])
def test_the_database_is_in_the_data_folder_whatever_its_name(tmp_path, name):
    home = tmp_path / "homes" / name
    assert confidence("import", ROOT / "tests" / "samples" / "format-1.json", "--home", home).exit_code == 0
    assert list(home.parent.iterdir()) == [home]
    assert confidence("cases", "copy", home / "confidence.db").stdout == "Cases copied: 1.\n"


def test_copying_from_another_program_s_database_leaves_it_untouched(tmp_path):
    file = tmp_path / "other.db"
    with closing(sqlite3.connect(file)) as other:
        other.execute("CREATE TABLE notes (text)")
    before = file.read_bytes()
    result = confidence("cases", "copy", file)
    assert (result.exit_code, file.read_bytes()) == (2, before)
    assert "Give the confidence.db" in result.stderr


def test_compare_reads_what_run_printed(tmp_path):
    turns = tmp_path / "turns.jsonl"
    turns.write_text(confidence("run", ROOT / "examples" / "warehouse.yaml", "--model", "none", "--json").stdout)
    result = confidence("compare", "baseline", "default", turns, "--json")
    assert (result.exit_code, json.loads(result.stdout)["turns"]) == (0, 4)


def test_the_reference_is_current():
    generated = python("-m", "typer", "agent.cli", "utils", "docs", "--name", "confidence").stdout
    page = (ROOT / "docs" / "cli.md").read_text(encoding="utf-8")
    assert page == generated, "Run: python -m typer agent.cli utils docs --name confidence > docs/cli.md"
