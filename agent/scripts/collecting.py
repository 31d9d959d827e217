"""A script file as a pytest test."""

import asyncio
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest

from agent.errors import ConfidenceError
from agent.scripts.loading import Loaded, check_rule_names, load
from agent.scripts.recording import Tape
from agent.scripts.report import fault_lines, plain, refusal_lines
from agent.scripts.results import Played
from agent.scripts.runner import Runner
from agent.scripts.targets import in_process
from agent.settings import load_settings


class ScriptFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        try:
            scripts = load(self.path)
        except ConfidenceError as error:
            raise self.CollectError(error.message) from None
        for loaded in scripts:
            yield ScriptItem.from_parent(self, name=loaded.entry or self.path.name.partition(".")[0], loaded=loaded)


class ScriptItem(pytest.Item):
    def __init__(self, *, loaded: Loaded, **node: Any) -> None:
        super().__init__(**node)
        self.loaded = loaded

    def runtest(self) -> None:
        try:
            played = asyncio.run(self._play())
        except ConfidenceError as error:
            raise pytest.fail.Exception(error.message, pytrace=False) from None
        self.add_report_section("call", "refusals", plain(refusal_lines(played)))
        if played.faults:
            pytest.fail(plain(fault_lines(played)), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self.loaded.line(0) - 1, self.name

    async def _play(self) -> Played:
        settings = load_settings(model=self.config.getoption("confidence_model"))
        replay = Tape.read(path) if (path := self.config.getoption("confidence_replay")) else None
        async with in_process(settings, replay=replay) as target:
            check_rule_names(self.loaded, target.service.policy)
            return await Runner(target, strict=self.config.getini("confidence_strict")).play(self.loaded)
