"""Runs the page's turns. They belong to the case and not to a tab, so a reload loses none."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field

from agent.errors import ConfidenceError
from agent.files.limits import without_pages
from agent.limits import check_step
from agent.service import Conversations
from agent.workspace.scene import Activity
from engine.steps import Step
from engine.turn_record import TurnRecord

QUICK_SECONDS = 0.15
"""A turn that ends within this time shows no sign of work, which would only flicker."""

OnChange = Callable[[str, str], Awaitable[None]]
"""Called with the owner and the case id."""
_Key = tuple[str, str]
"""The owner and the case id, so that naming someone else's case disturbs nothing of theirs."""


async def _unwatched(owner: str, case_id: str) -> None:
    pass


@dataclass(eq=False)
class _Job:
    owner: str
    case_id: str
    step: Step | None
    """None for a retry."""
    work: asyncio.Future[TurnRecord]


@dataclass
class Turns:
    service: Conversations
    on_change: OnChange = _unwatched
    _jobs: list[_Job] = field(default_factory=list)
    _follow_ups: dict[_Key, tuple[int, asyncio.Task[None]]] = field(default_factory=dict)
    _faults: dict[_Key, str] = field(default_factory=dict)
    _tasks: set[asyncio.Task[None]] = field(default_factory=set)

    def start(self, owner: str, case_id: str, scenario: str) -> Awaitable[None]:
        return self._begin(owner, case_id, None, self.service.start(owner, scenario, case_id=case_id, wait=False))

    def take(self, owner: str, case_id: str, step: Step) -> Awaitable[None]:
        """Queue the step at once. The result waits for its reply, but not for the work that follows."""
        check_step(step)
        return self._begin(owner, case_id, step, self.service.take(owner, case_id, step, wait=False))

    def retry(self, owner: str, case_id: str, *, use_model: bool) -> Awaitable[None]:
        work = self.service.retry(owner, case_id, use_model=use_model, wait=False)
        return self._begin(owner, case_id, None, work, follow_up=use_model)

    def stop(self, owner: str, case_id: str) -> None:
        """Stop the turn in progress. Those that wait for the case are not saved yet, so they go ahead."""
        for job in self._queue(owner, case_id):
            if job.work is self.service.store.database.locks.holder(case_id):
                job.work.cancel()

    def activity(self, owner: str, case_id: str) -> Activity:
        queue, follow_up = self._queue(owner, case_id), self._follow_ups.get((owner, case_id))
        return Activity(
            working=bool(queue),
            queued=tuple(without_pages(job.step) for job in queue if job.step),
            rewriting=follow_up[0] if follow_up else None,
            fault=self._faults.get((owner, case_id)),
        )

    async def aclose(self) -> None:
        for job in self._jobs:
            job.work.cancel()
        for _, task in self._follow_ups.values():
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _queue(self, owner: str, case_id: str) -> list[_Job]:
        return [job for job in self._jobs if (job.owner, job.case_id) == (owner, case_id)]

    def _begin(
        self, owner: str, case_id: str, step: Step | None, work: Awaitable[TurnRecord], *, follow_up: bool = True
    ) -> Awaitable[None]:
        # The service would drop its result, so the model is freed for this turn. A commit under way is left to end.
        if (owner, case_id) in self._follow_ups and not self.service.busy(case_id):
            self._follow_ups.pop((owner, case_id))[1].cancel()
        self._faults.pop((owner, case_id), None)
        job = _Job(owner, case_id, step, asyncio.ensure_future(work))
        self._jobs.append(job)
        return asyncio.shield(self._keep(asyncio.create_task(self._see_through(job, follow_up))))

    async def _see_through(self, job: _Job, follow_up: bool) -> None:
        try:
            await asyncio.wait([job.work], timeout=QUICK_SECONDS)
            if not job.work.done():
                await self.on_change(job.owner, job.case_id)
                await asyncio.wait([job.work])
            record = None if job.work.cancelled() else job.work.result()
            if record and follow_up and self.service.follow_up_due(record):
                task = self._keep(asyncio.create_task(self._follow_up(job.owner, record)))
                self._follow_ups[job.owner, job.case_id] = (record.turn, task)
        except ConfidenceError as error:
            if error.code == "unexpected_state":
                self._faults[job.owner, job.case_id] = error.message
            raise
        finally:
            self._jobs.remove(job)
            await self.on_change(job.owner, job.case_id)

    async def _follow_up(self, owner: str, record: TurnRecord) -> None:
        # The reply stands and the composed understanding is current, so a fault here costs only the prose.
        with suppress(ConfidenceError):
            await self.service.follow_up(owner, record)
        if self._follow_ups.get((owner, record.case_id)) == (record.turn, asyncio.current_task()):
            del self._follow_ups[owner, record.case_id]
        await self.on_change(owner, record.case_id)

    def _keep(self, task: asyncio.Task[None]) -> asyncio.Task[None]:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
