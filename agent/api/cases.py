"""The routes under /api/cases."""

import logging
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, BackgroundTasks, Body, Depends, Header, Query

from agent.api.bodies import CasePage, Rename, Start, StepBody, TurnPage, Unfinished, Update
from agent.api.gate import GatedRoute, Owner, Service
from agent.api.problems import documented
from agent.api.views import CaseView
from agent.errors import ConfidenceError
from agent.files.limits import without_pages
from agent.limits import LONGEST_TITLE
from engine.agenda import Recap
from engine.steps import Say
from engine.turn_record import TurnRecord

LARGEST_PAGE = 200
_log = logging.getLogger(__name__)

router = APIRouter(prefix="/cases", route_class=GatedRoute, responses=documented(401, 404, 422, 429, 503))
_WITH_A_BODY = documented(400, 409, 413)

Key = Annotated[
    str | None, Header(alias="Idempotency-Key", description="A repeat with the same key returns the first result.")
]


@dataclass
class Delivery:
    """Whether the work that follows a reply is waited for, or runs after the response."""

    service: Service
    owner: Owner
    background: BackgroundTasks
    wait: Annotated[bool, Query(description="Wait for the work that follows the reply, and report it.")] = False

    def reply(self, record: TurnRecord) -> TurnRecord:
        if not self.wait and self.service.follow_up_due(record):
            self.background.add_task(self._follow_up, record)
        return record

    async def _follow_up(self, record: TurnRecord) -> None:
        try:
            await self.service.follow_up(self.owner, record)
        except ConfidenceError as error:
            _log.warning("The work after a reply was dropped: %s", error.message)


@dataclass
class Window:
    offset: Annotated[int, Query(ge=0, le=1_000_000_000)] = 0
    limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE)] = 50

    def next_offset(self, total: int) -> int | None:
        return self.offset + self.limit if self.offset + self.limit < total else None


Deliver = Annotated[Delivery, Depends()]
Paging = Annotated[Window, Depends()]


@router.post("/start", responses=_WITH_A_BODY)
async def start(body: Start, service: Service, owner: Owner, delivery: Deliver, key: Key = None) -> TurnRecord:
    """Open a case."""
    return delivery.reply(await service.start(owner, body.scenario, key=key, wait=delivery.wait))


@router.post("/update", responses=_WITH_A_BODY)
async def update(body: Update, service: Service, owner: Owner, delivery: Deliver, key: Key = None) -> TurnRecord:
    """Send a message."""
    return delivery.reply(await service.take(owner, body.case_id, Say(say=body.answer), key=key, wait=delivery.wait))


@router.post("/{case_id}/actions", responses=_WITH_A_BODY)
async def act(
    case_id: str, step: Annotated[StepBody, Body()], service: Service, owner: Owner, delivery: Deliver, key: Key = None
) -> TurnRecord:
    """Take a script's step, or the `step` of one of a record's `choices`."""
    return delivery.reply(await service.take(owner, case_id, step, key=key, wait=delivery.wait))


@router.post("/{case_id}/retry", responses=documented(409))
async def retry(
    case_id: str,
    service: Service,
    owner: Owner,
    delivery: Deliver,
    use_model: Annotated[bool, Query(description="False finishes the turn without the generative model.")] = True,
) -> TurnRecord:
    """Take the latest turn again from its saved message, if it was stopped or its model failed."""
    record = await service.retry(owner, case_id, use_model=use_model, wait=delivery.wait)
    return delivery.reply(record) if use_model else record


@router.get("")
async def list_cases(
    service: Service,
    owner: Owner,
    window: Paging,
    search: Annotated[str, Query(max_length=LONGEST_TITLE, description="Part of a title.")] = "",
) -> CasePage:
    """Your cases, the latest first."""
    items, total = await service.cases(owner, window.offset, window.limit, search)
    return CasePage(items=items, total=total, **vars(window), next_offset=window.next_offset(total))


@router.get("/{case_id}")
async def get_case(case_id: str, service: Service, owner: Owner) -> CaseView:
    """The case, with its graph, table, things to find out and decision record."""
    return CaseView.of(await service.case(owner, case_id), service.library)


@router.get("/{case_id}/recap")
async def recap(case_id: str, service: Service, owner: Owner) -> Recap | None:
    """Where things stand and what is due. Null until there is a situation. It changes nothing."""
    return await service.recap(owner, case_id)


@router.patch("/{case_id}", responses=_WITH_A_BODY)
async def rename(case_id: str, body: Rename, service: Service, owner: Owner) -> CaseView:
    """Change the title."""
    await service.rename(owner, case_id, body.title)
    return await get_case(case_id, service, owner)


@router.delete("/{case_id}", status_code=204)
async def delete(case_id: str, service: Service, owner: Owner) -> None:
    """Remove the case and all its text."""
    await service.delete(owner, case_id)


@router.get("/{case_id}/turns")
async def list_turns(case_id: str, service: Service, owner: Owner, window: Paging) -> TurnPage:
    """The turn records, the opening first. `offset` is a turn's number."""
    exchanges = await service.exchanges(owner, case_id, window.offset, window.limit)
    total = (await service.case(owner, case_id)).turn + 1
    return TurnPage(
        items=[exchange.record for exchange in exchanges if exchange.record],
        unfinished=[
            Unfinished(turn=e.turn, step=without_pages(e.step), at=e.at) for e in exchanges if e.record is None
        ],
        total=total,
        **vars(window),
        next_offset=window.next_offset(total),
    )
