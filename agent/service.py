"""The conversation service: the one door through which the page, the API and scripts reach a case."""

import asyncio
import time
import uuid
from asyncio import to_thread
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import partial
from typing import Self

from agent.dates import Dates
from agent.errors import ConfidenceError, Conflict, unexpected
from agent.files.archive import import_case
from agent.files.exports import Format, export
from agent.guides import Guides
from agent.library import load_library, load_policy
from agent.limits import LONGEST_KEY, LONGEST_MESSAGE, check_step, check_text, title_from
from agent.models import Model, OnProgress, open_model
from agent.reader import Reader
from agent.settings import Mode, Settings
from agent.store import CaseSummary, DueCase, Exchange, Store
from agent.turn import prompts
from agent.turn.caller import Caller
from agent.turn.graph import run_turn
from agent.turn.nodes import Turn
from engine.agenda import Recap, recap
from engine.case import Case, difference
from engine.draft import Draft
from engine.events import CaseNamed, Event, StepReceived, TurnCompleted
from engine.judge import Judge
from engine.library import Library
from engine.policy import Policy
from engine.steps import Do, Say, Step
from engine.turn_record import Calls, TurnRecord

LOCAL_USER = "local"


@dataclass
class Conversations:
    """Steps on one case run one at a time, in the order in which they arrive at a process.

    A model's failure never raises: the turn completes without the model, and its record has the `error`.
    """

    store: Store
    model: Model | None
    mode: Mode
    policy: Policy
    reader: Judge = field(default_factory=Reader.shared)
    library: Library = field(default_factory=load_library)
    guides: Guides | None = field(default_factory=Guides.shared)
    """Without them, every case gets the general questions."""
    today: Callable[[], date] = date.today

    @classmethod
    def open(cls, settings: Settings) -> Self:
        policy, model = load_policy(settings.policy), open_model(settings)
        return cls(Store(settings.resolved_database_url), model, settings.resolved_mode, policy)

    async def prepare(self, progress: OnProgress | None = None) -> None:
        """Get the model ready ahead of the first turn. Raises ModelError."""
        if self.model:
            await self.model.prepare(progress)
            if self.mode == "narrow":
                await self.model.warm(prompts.wording_prefix())

    async def aclose(self) -> None:
        if self.model:
            await self.model.aclose()
        self.store.database.close()

    async def start(
        self, owner: str, scenario: str, *, case_id: str | None = None, key: str | None = None, wait: bool = True
    ) -> TurnRecord:
        """Open a case. `key` and `wait` are as for `take`."""
        step = Say(say=scenario)
        _check(step, key)
        case_id = case_id or str(uuid.uuid4() if key is None else uuid.uuid5(uuid.NAMESPACE_OID, f"{owner}\n{key}"))
        async with self._lock(case_id):
            record = await self._repeated(owner, case_id, step, key)
            if record:
                return record
            opening = (
                CaseNamed(at=_now(), title=title_from(scenario)),
                StepReceived(at=_now(), turn=0, step=step, key=key),
            )
            case = await self._commit(Case(id=case_id, owner=owner), *opening)
            record = await self._complete(case, case, step, self.model)
        return await self.follow_up(owner, record) if wait else record

    async def take(
        self, owner: str, case_id: str, step: Step, *, key: str | None = None, wait: bool = True
    ) -> TurnRecord:
        """Take one step. It is saved first, so cancelling the call loses nothing.

        A repeated `key` returns the first result. Without `wait`, the caller runs `follow_up` after showing the reply.
        """
        _check(step, key)
        async with self._lock(case_id):
            case = await self.case(owner, case_id)
            record = await self._repeated(owner, case_id, step, key)
            if record:
                return record
            received = StepReceived(at=_now(), turn=case.turn + 1, step=step, key=key)
            case = await self._commit(case, received)
            record = await self._complete(case, case, step, self.model)
        return await self.follow_up(owner, record) if wait else record

    async def retry(self, owner: str, case_id: str, *, use_model: bool = True, wait: bool = True) -> TurnRecord:
        """Take the latest turn again from its saved message, if it was stopped or its model failed."""
        async with self._lock(case_id):
            case = await self.case(owner, case_id)
            (last,) = await self.exchanges(owner, case_id, case.turn, 1)
            record = last.record
            if record and record.error is None:
                raise Conflict("The latest turn finished, so there is nothing to retry.", code="nothing_to_retry")
            if record and record.error and record.error.after_the_reply:
                record = record.model_copy(update={"error": None})
                if not use_model:
                    await self._commit(case, TurnCompleted(at=_now(), record=record, change=difference(case, case)))
            else:
                before = await to_thread(self.store.load, owner, case_id, case.turn_seq)
                model = self.model if use_model else None
                record = await self._complete(case, before, last.step, model, record.calls if record else None)
        return await self.follow_up(owner, record) if wait and use_model else record

    def follow_up_due(self, record: TurnRecord) -> bool:
        return record.checkpoint and record.error is None and self.mode == "full" and self.model is not None

    async def follow_up(self, owner: str, record: TurnRecord) -> TurnRecord:
        """Reconsider and rewrite after a reply, as a commit of its own. It is dropped if the case has moved on."""
        if not self.follow_up_due(record):
            return record
        case = await self.case(owner, record.case_id)
        if case.turn != record.turn:
            return record
        caller = Caller(self.model, self.mode, record.calls, diagnostics=record.diagnostics)
        event = await self._run(case, case, Do(do="summarise"), caller, record)
        async with self._lock(case.id):
            current = await self.case(owner, case.id)
            if (current.turn, current.updated_at) != (case.turn, case.updated_at):
                return record.model_copy(update={"calls": caller.calls})
            await self._commit(current, event)
        return event.record

    def busy(self, case_id: str) -> bool:
        """Whether this process is taking a step on the case."""
        return self.store.database.locks.holder(case_id) is not None

    async def case(self, owner: str, case_id: str) -> Case:
        return await to_thread(self.store.load, owner, case_id)

    async def recap(self, owner: str, case_id: str) -> Recap | None:
        """Where things stand and what is due, for someone who has come back. It calls no model and changes nothing."""
        return recap(await self.case(owner, case_id), self.library, self.today())

    async def exchanges(self, owner: str, case_id: str, first: int = 0, limit: int | None = None) -> list[Exchange]:
        return await to_thread(self.store.exchanges, owner, case_id, first, limit)

    async def export(self, owner: str, case_id: str, format: Format) -> str:
        """The one-page brief, or with `json` the whole case."""
        return await to_thread(export, self.store, self.library, owner, case_id, format, self.today())

    async def import_case(self, owner: str, content: bytes) -> Case:
        """Add an exported case to the owner's. Raises BadInput, and then nothing is kept."""
        return await to_thread(import_case, self.store, self.library, owner, content)

    async def cases(
        self, owner: str, offset: int = 0, limit: int = 50, search: str = ""
    ) -> tuple[list[CaseSummary], int]:
        return await to_thread(self.store.summaries, owner, offset, limit, search)

    async def due(self, owner: str, limit: int) -> tuple[list[DueCase], int]:
        """The cases with something due today or overdue, and how many there are in all."""
        return await to_thread(self.store.due, owner, self.today(), limit)

    async def rename(self, owner: str, case_id: str, title: str) -> None:
        check_text(title, "name", LONGEST_MESSAGE)
        async with self._lock(case_id):
            named = CaseNamed(at=_now(), title=title_from(title))
            await self._commit(await self.case(owner, case_id), named)

    async def delete(self, owner: str, case_id: str) -> None:
        async with self._lock(case_id):
            await to_thread(self.store.delete, owner, case_id)

    def _lock(self, case_id: str) -> AbstractAsyncContextManager[None]:
        return self.store.database.locks.hold(case_id)

    async def _repeated(self, owner: str, case_id: str, step: Step, key: str | None) -> TurnRecord | None:
        turn = None if key is None else await to_thread(self.store.turn_with_key, case_id, key)
        if turn is None:
            return None
        (first,) = await self.exchanges(owner, case_id, turn, 1)
        if first.step != step:
            raise Conflict("That idempotency key was used for a different request.", code="key_reused")
        if first.record:
            return first.record
        case = await self.case(owner, case_id)
        if case.turn != turn:
            raise Conflict("That request was interrupted, and the case has moved on. Send it with a new key.")
        return await self._complete(case, case, step, self.model)

    async def _complete(
        self, current: Case, before: Case, step: Step, model: Model | None, spent: Calls | None = None
    ) -> TurnRecord:
        event = await self._run(current, before, step, Caller(model, self.mode, spent or Calls()))
        await self._commit(current, event)
        return event.record

    async def _commit(self, case: Case, *events: Event) -> Case:
        """Once begun, a commit must end before the lock is released, even on Stop."""
        commit = asyncio.ensure_future(to_thread(self.store.append, case, *events))
        try:
            return await asyncio.shield(commit)
        finally:
            await asyncio.wait([commit])

    async def _run(
        self, current: Case, before: Case, step: Step, caller: Caller, replied: TurnRecord | None = None
    ) -> TurnCompleted:
        began = time.perf_counter()
        draft = Draft(before, step, self.reader, self.library, Dates(self.today()))
        state_at = partial(to_thread, self.store.load, current.owner, current.id)
        try:
            record = await run_turn(Turn(draft, caller, self.policy, self.guides, state_at, replied))
        except ConfidenceError:
            raise
        except Exception as error:
            message = "Something unexpected went wrong in this turn. Your words are saved, and nothing else changed."
            raise unexpected(error, "a turn", message) from error
        now, elapsed = _now(), round((time.perf_counter() - began) * 1000)
        measured = {"calls": caller.calls, "error": caller.error, "diagnostics": caller.diagnostics}
        record = record.model_copy(update=measured | {"duration_ms": record.duration_ms + elapsed, "updated_at": now})
        return TurnCompleted(at=now, record=record, change=difference(current, draft.case))


def _check(step: Step, key: str | None) -> None:
    check_step(step)
    if key is not None:
        check_text(key, "idempotency key", LONGEST_KEY)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")
