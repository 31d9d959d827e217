"""A run as it happens: turns on stdout, as text or JSON, and a progress bar on a terminal's stderr."""

import json
import sys
from collections.abc import Iterable
from typing import Self

from rich import progress as bars
from rich.console import Console

from agent.scripts import report
from agent.scripts.results import Played
from agent.scripts.targets import Graph, Target


class Display:
    def __init__(self, runs: int, repeats: int, *, as_json: bool, quiet: bool) -> None:
        self._repeats, self._as_json, self._quiet = repeats, as_json, quiet
        self._graph = Graph()
        self._bar = bars.Progress(
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TimeRemainingColumn(),
            console=Console(stderr=True, soft_wrap=True),
            transient=True,
            # Rich sends what it redirects to stderr, which would empty a pipe.
            redirect_stdout=sys.stdout.isatty(),
            disable=not sys.stderr.isatty(),
        )
        self._task = self._bar.add_task("", total=runs)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def say(self, lines: Iterable[str]) -> None:
        """With --json, stdout holds only turn records."""
        if text := report.plain(lines):
            print(text, file=sys.stderr if self._as_json else sys.stdout, flush=True)

    async def turn(self, target: Target, played: Played) -> None:
        record, loaded = played.records[-1], played.loaded
        if self._as_json:
            source = {"script": loaded.path.name, "entry": loaded.entry, "run": self._repeats > 1 and played.run}
            given = {key: value for key, value in source.items() if value}
            print(json.dumps(given | record.model_dump(mode="json")), flush=True)
        elif not self._quiet:
            if record.turn == 0:
                self._graph = Graph()
                self.say([f"\n{report.title(played, self._repeats)}"])
            before, self._graph = self._graph, await target.graph(record.case_id)
            self.say([*report.turn_lines(record, before, self._graph), ""])

    def finished(self, played: Played) -> None:
        self.say([report.verdict(played, self._repeats), *report.crux_lines(played)])
        if self._quiet or self._as_json:
            self.say(report.refusal_lines(played))
        if played.faults:
            self.say([*report.fault_lines(played), ""])
        self._bar.advance(self._task)
