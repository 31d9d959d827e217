"""Plays one script, once. There is no loop here that could send a turn twice."""

import asyncio
import json
import time
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass

from agent.errors import BadSetting, ConfidenceError
from agent.reader import Reader
from agent.scripts.format import Dossier, Script, Turn
from agent.scripts.loading import Loaded
from agent.scripts.person import Matcher, ReaderMatcher, SimulatedPerson
from agent.scripts.results import Fault, FaultKind, Played
from agent.scripts.targets import Target, TurnSpoilt
from engine.steps import words_of
from engine.turn_record import TurnRecord


@dataclass
class Runner:
    target: Target
    strict: bool = False
    """Whether a refusal that the script does not name stops it."""
    max_updates: int | None = None
    on_turn: Callable[[Played], Awaitable[None]] | None = None
    matcher: Matcher | None = None

    async def play_all(self, plan: Sequence[tuple[Loaded, int]], at_once: int) -> AsyncGenerator[Played]:
        """Each run's result, in the plan's order."""
        tasks: deque[asyncio.Task[Played]] = deque()
        try:
            for loaded, run in plan:
                if len(tasks) == at_once:
                    yield await tasks.popleft()
                tasks.append(asyncio.create_task(self.play(loaded, run)))
            while tasks:
                yield await tasks.popleft()
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def play(self, loaded: Loaded, run: int = 1) -> Played:
        played, began = Played(loaded, run), time.perf_counter()
        played.skipped = self.target.cannot_play(played)
        if played.skipped:
            return played
        content = loaded.content
        try:
            await (self._script(played, content) if isinstance(content, Script) else self._dossier(played, content))
        finally:
            try:
                await self.target.finish(played)
            except ConfidenceError as error:
                _fault(played, "error", f"the case could not be deleted. {error.message}")
        played.seconds = time.perf_counter() - began
        return played

    async def _script(self, played: Played, script: Script) -> None:
        turns, bound = script.all_turns, self._bound(script.max_updates, len(script.turns))
        for turn in turns[: bound + 1]:
            if not await self._take(played, turn):
                break
        else:
            if unchecked := [number for number, turn in enumerate(turns) if turn.expect and number > bound]:
                title = f"never checked, because max_updates is {bound}"
                played.faults.append(Fault("failure", unchecked[0], played.loaded.line(unchecked[0]), title))
        played.unsent = len(turns) - len(played.steps)

    async def _dossier(self, played: Played, dossier: Dossier) -> None:
        person = SimulatedPerson(dossier, self.matcher or ReaderMatcher(Reader.shared()))
        played.uncovered = person.uncovered
        words: str | None = dossier.opening
        while words and await self._take(played, Turn(say=words)):
            for problem in _unsound(played.records):
                _fault(played, "failure", problem)
            spent = len(played.steps) > self._bound(dossier.max_updates, dossier.max_updates)
            words = None if spent else person.answer(played.records[-1])

    def _bound(self, own: int | None, most: int) -> int:
        return min(bound for bound in (own, self.max_updates, most) if bound is not None)

    async def _take(self, played: Played, turn: Turn) -> bool:
        """Whether the script may go on."""
        played.steps.append(turn.step)
        try:
            try:
                record = await self.target.send(played, turn)
            except TurnSpoilt as spoilt:
                await self._show(played, spoilt.record)
                raise
            await self._show(played, record)
        except BadSetting:
            raise
        except ConfidenceError as error:
            _fault(played, "error", f"{error.code}: {error.message}")
            return False
        if failed := record.error:
            _fault(played, "error", f"{failed.code} in {failed.stage}: {failed.message}")
            return False
        for check in turn.expect.checks(record) if turn.expect else ():
            if not check.held:
                line = played.loaded.line(record.turn, ("expect", *check.location))
                name = next(part for part in reversed(check.location) if isinstance(part, str))
                details = (f"expected: {check.expected}", f"actual:   {check.actual}")
                played.faults.append(Fault("failure", record.turn, line, name, details))
        unforeseen = [r for r in record.refusals if self.strict and not (turn.expect and turn.expect.foresees(r.code))]
        for refusal in unforeseen:
            proposed = f"proposed: {json.dumps(refusal.proposed, ensure_ascii=False)}"
            _fault(played, "failure", f"refused under --strict ({refusal.code}): {refusal.detail}", proposed)
        return not unforeseen

    async def _show(self, played: Played, record: TurnRecord) -> None:
        played.records.append(record)
        if self.on_turn:
            await self.on_turn(played)


def _fault(played: Played, kind: FaultKind, title: str, *details: str) -> None:
    turn = len(played.steps) - 1
    played.faults.append(Fault(kind, turn, played.loaded.line(turn), title, details))


def _unsound(records: list[TurnRecord]) -> Iterator[str]:
    """A dossier has no expectations of its own, so its latest turn is held to those of every conversation."""
    *earlier, record = records
    words = words_of(record.step) or ""
    for finding in record.findings:
        if words[finding.start : finding.end] != finding.quote:
            yield f"{finding.quote!r} is not an exact quotation"
    if record.question and any(e.question and e.question.text == record.question.text for e in earlier):
        yield f"the question {record.question.text!r} was asked again"
    if record.status == "investigating" and not (record.question or record.offer or record.choices):
        yield "a dead end: the case is open, and nothing is asked or offered"
