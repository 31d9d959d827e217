"""Chainlit's view of the store. The event log is the only copy, so Chainlit's own writes are dropped."""

from asyncio import to_thread
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from chainlit.data.base import BaseDataLayer
from chainlit.element import Element, ElementDict
from chainlit.step import StepDict
from chainlit.types import Feedback, FeedbackDict, PageInfo, PaginatedResponse, Pagination, ThreadDict, ThreadFilter
from chainlit.user import PersistedUser, User
from fastapi import HTTPException

from agent.errors import ConfidenceError, NotFound
from agent.review.feedback import Thumb, set_thumb, thumbs
from agent.store import Exchange
from agent.web import transcript
from agent.web.door import visitor
from agent.web.turns import Turns
from engine.steps import Attach, Do

LARGEST_PAGE = 100


def person_step(case_id: str, exchange: Exchange) -> StepDict:
    # The stylesheet tells a button from a message by its id.
    kind = "pressed" if isinstance(exchange.step, Do | Attach) else "said"
    step = _step(kind, case_id, exchange)
    return step | StepDict(type="user_message", name="You", output=transcript.said(exchange.step))


def reply_steps(case_id: str, exchange: Exchange, *, latest: bool, thumb: Thumb | None = None) -> list[StepDict]:
    """An unseen run, which holds the reply's place and its thumb, and then the reply if there is one."""
    # Chainlit offers thumbs only under a finished run of this name.
    run = _step("turn", case_id, exchange) | StepDict(type="run", name="on_message", end=exchange.at)
    if thumb:
        value: Literal[0, 1] = 1 if thumb.value > 0 else 0
        run["feedback"] = FeedbackDict(id=run["id"], forId=run["id"], value=value, comment=thumb.comment)
    if latest and exchange.record is None:
        # A sign of work, or the offer to retry, stands there instead.
        return [run]
    text = transcript.reply(exchange.record) if exchange.record else transcript.STOPPED
    message = StepDict(type="assistant_message", name="Confidence Engine", output=text, parentId=run["id"])
    return [run, _step("reply", case_id, exchange) | message]


def _step(kind: str, case_id: str, exchange: Exchange) -> StepDict:
    return StepDict(id=f"{kind}-{exchange.turn}-{case_id}", threadId=case_id, createdAt=exchange.at, output="")


class History(BaseDataLayer):
    """Every call is made as the visitor whom the door let in, and other people's cases do not exist."""

    def __init__(self, turns: Turns) -> None:
        self._turns, self._service = turns, turns.service

    @property
    def _owner(self) -> str:
        return visitor().name

    async def get_user(self, identifier: str) -> PersistedUser:
        return PersistedUser(id=identifier, identifier=identifier, createdAt="")

    async def create_user(self, user: User) -> PersistedUser:
        return await self.get_user(user.identifier)

    async def get_thread_author(self, thread_id: str) -> str:
        try:
            return (await self._service.case(self._owner, thread_id)).owner
        except NotFound:
            return ""

    async def get_thread(self, thread_id: str) -> ThreadDict | None:
        try:
            case = await self._service.case(self._owner, thread_id)
            rated = await to_thread(thumbs, self._service.store, self._owner, thread_id)
            exchanges = await self._service.exchanges(self._owner, thread_id)
        except NotFound:
            return None
        thread = self._thread(case.id, case.title, case.updated_at)
        for exchange in exchanges:
            thread["steps"].append(person_step(case.id, exchange))
            thread["steps"] += reply_steps(
                case.id, exchange, latest=exchange is exchanges[-1], thumb=rated.get(exchange.turn)
            )
        return thread

    async def list_threads(self, pagination: Pagination, filters: ThreadFilter) -> PaginatedResponse[ThreadDict]:
        cursor = pagination.cursor or ""
        offset = int(cursor) if cursor.isdecimal() and len(cursor) < 10 else 0
        limit = min(max(pagination.first, 1), LARGEST_PAGE)
        cases, total = await self._service.cases(self._owner, offset, limit, filters.search or "")
        end = offset + len(cases)
        return PaginatedResponse(
            pageInfo=PageInfo(hasNextPage=end < total, startCursor=str(offset), endCursor=str(end)),
            data=[self._thread(case.id, case.title, case.updated_at) for case in cases],
        )

    async def update_thread(
        self,
        thread_id: str,
        name: str | None = None,
        user_id: str | None = None,
        metadata: object = None,
        tags: object = None,
    ) -> None:
        """A name with a user is Chainlit naming a thread after its first message, which the service has done."""
        if name is not None and user_id is None:
            with _as_http():
                await self._service.rename(self._owner, thread_id, name)

    async def delete_thread(self, thread_id: str) -> None:
        self._turns.stop(self._owner, thread_id)
        with _as_http():
            await self._service.delete(self._owner, thread_id)
        await self._turns.on_change(self._owner, thread_id)

    async def upsert_feedback(self, feedback: Feedback) -> str:
        case_id, turn = _rated(feedback.forId)
        store, comment = self._service.store, feedback.comment or ""
        await to_thread(set_thumb, store, self._owner, case_id, turn, 1 if feedback.value else -1, comment)
        return feedback.forId

    async def delete_feedback(self, feedback_id: str) -> bool:
        with _as_http():
            await to_thread(set_thumb, self._service.store, self._owner, *_rated(feedback_id), None, "")
        return True

    def _thread(self, case_id: str, title: str, updated_at: str) -> ThreadDict:
        # The list is grouped by this date, and the latest change is the useful one.
        return ThreadDict(
            id=case_id,
            createdAt=updated_at,
            name=title,
            userId=self._owner,
            userIdentifier=self._owner,
            tags=[],
            metadata={},
            steps=[],
            elements=[],
        )

    async def create_step(self, step_dict: StepDict) -> None: ...

    async def update_step(self, step_dict: StepDict) -> None: ...

    async def delete_step(self, step_id: str) -> None: ...

    async def create_element(self, element: Element) -> None: ...

    async def get_element(self, thread_id: str, element_id: str) -> ElementDict | None:
        return None

    async def delete_element(self, element_id: str, thread_id: str | None = None) -> None: ...

    async def get_favorite_steps(self, user_id: str) -> list[StepDict]:
        return []

    async def build_debug_url(self) -> str:
        return ""

    async def close(self) -> None: ...


def _rated(step_id: str) -> tuple[str, int]:
    match step_id.split("-", 2):
        case ["turn", turn, case_id] if turn.isdecimal() and len(turn) < 10:
            return case_id, int(turn)
    raise NotFound("There is no such reply.")


@contextmanager
def _as_http() -> Iterator[None]:
    """Chainlit shows the person an HTTP error's detail, and nothing of any other error."""
    try:
        yield
    except ConfidenceError as error:
        raise HTTPException(404 if isinstance(error, NotFound) else 400, error.message) from error
