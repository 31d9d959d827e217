import re
from pathlib import Path
from typing import get_args

from typer.testing import CliRunner

from agent.cli import app
from agent.policy_file import parse_policy
from engine.assessment import Health, Phase, Progress
from engine.policy import Condition
from engine.signals import ChangeKind
from engine.vocabulary import CaseStatus, Move

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/behaviour.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


def test_the_walks_comparison_prints_what_the_page_shows(monkeypatch):
    monkeypatch.chdir(ROOT)
    command, *shown = blocks("console")[0].splitlines()
    printed = [line.split() for line in CliRunner().invoke(app, command.split()[2:]).stdout.splitlines()]
    assert [line for line in shown if line.split() not in printed] == []


def test_the_pages_policies_are_real():
    excerpt, example = blocks("yaml")
    assert excerpt in (ROOT / "docs/walk/calmer.yaml").read_text(encoding="utf-8")
    assert parse_policy(example.encode(), Path("example")).name == "ours"


def test_every_test_and_value_that_a_rule_can_use_is_documented():
    values = [value for kind in (Phase, Progress, Health, ChangeKind, Move, CaseStatus) for value in get_args(kind)]
    assert [name for name in (*Condition.model_fields, *values) if f"`{name}`" not in PAGE] == []
