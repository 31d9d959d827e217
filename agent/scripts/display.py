"""A run as it happens: turns on stdout, as text or JSON, and a progress bar on a terminal's stderr."""

import json
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from typing import Self

from rich import progress as bars
from rich.console import Console

from agent.scripts import report
from agent.scripts.results import Played
from agent.scripts.targets import Graph, Target

Place = tuple[str, int]
"""A run, as its script's name and its number."""


class Display:
    """Runs are shown in the declared order. One that is played ahead of its place is held until then."""

    def __init__(self, order: Sequence[Place], repeats: int, *, as_json: bool, quiet: bool) -> None:
        self._repeats, self._as_json, self._quiet = repeats, as_json, quiet
        self._waiting = deque(order)
        self._graphs: dict[str, Graph] = {}
        self._held: defaultdict[Place, list[str]] = defaultdict(list)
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
        self._task = self._bar.add_task("", total=len(order))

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
            self._hold(played, json.dumps(given | record.model_dump(mode="json")))
        elif not self._quiet:
            heading = [] if record.turn else [f"\n{report.title(played, self._repeats)}"]
            before, after = self._graphs.get(record.case_id, Graph()), await target.graph(record.case_id)
            self._graphs[record.case_id] = after
            self._hold(played, report.plain([*heading, *report.turn_lines(record, before, after), ""]))

    def finished(self, played: Played) -> None:
        self._flush()
        self._waiting.popleft()
        self.say([report.verdict(played, self._repeats), *report.crux_lines(played)])
        if self._quiet or self._as_json:
            self.say(report.refusal_lines(played))
        if played.faults:
            self.say([*report.fault_lines(played), ""])
        self._bar.advance(self._task)

    def _hold(self, played: Played, text: str) -> None:
        self._held[played.loaded.name, played.run].append(text)
        self._flush()

    def _flush(self) -> None:
        for text in self._held.pop(self._waiting[0], ()):
            print(text, flush=True)
