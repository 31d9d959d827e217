"""The chat's handlers, and the delivery of each turn to every tab that shows its case."""

import asyncio
import uuid
from asyncio import to_thread
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast
from weakref import WeakKeyDictionary

import chainlit as cl
from chainlit.chat_context import chat_context
from chainlit.server import sio
from chainlit.session import WebsocketSession, ws_sessions_id
from chainlit.types import MessagePayload, Starter, ThreadDict

from agent.errors import ConfidenceError, NotFound, StoreError
from agent.limits import check_step
from agent.store import Exchange
from agent.web.access import Visitor
from agent.web.door import Door, visitor
from agent.web.history import History, person_step, reply_steps
from agent.web.transcript import escape
from agent.web.turns import Turns
from agent.web.uploads import MOST_WAITING, Uploads
from engine.steps import Attach, Say

STARTERS = {
    "A job offer": "I've been offered a job in another city, and I can't decide whether to take it or stay where I am.",
    "A business move": "We may move our warehouse to cut costs, but I'm worried about delivery times.",
    "Something puzzling": "Our café's takings have dropped since March and I don't know why.",
}
FOLLOW_SECONDS = 1
"""How soon a tab is shown what the API or another process has done to its case."""
FILE_FIRST = "I have {names}. Tell me what you are deciding or puzzling over, and I will read with that in mind."
_FILE_FIRST_ID = "file-first"
_EVENTS_IN_USE = ("connect", "connection_successful", "client_message", "stop", "clear_session", "disconnect")
_OnMessage = Callable[[str, MessagePayload], Awaitable[None]]


@dataclass
class _Tab:
    """What one tab has been shown of its case."""

    visitor: Visitor
    turn: int = -1
    """The latest turn whose message it has."""
    position: int | None = None
    """How many events the case had when the tab was last brought up to date."""
    typed: list[Say] = field(default_factory=list)
    """Messages that it drew itself as they were sent."""
    files: list[Attach] = field(default_factory=list)
    """Files that it has sent, and that wait for a message to open the case or to be accepted."""
    in_order: asyncio.Lock = field(default_factory=asyncio.Lock)


class Chat:
    def __init__(self, turns: Turns, door: Door) -> None:
        self._turns, self._door, self._store = turns, door, turns.service.store
        self._tabs: WeakKeyDictionary[WebsocketSession, _Tab] = WeakKeyDictionary()
        self.uploads = Uploads()

    def register(self) -> None:
        history = History(self._turns)
        self._turns.on_change = self._deliver
        cl.data_layer(lambda: history)
        cl.set_starters(_starters)
        cl.on_chat_start(self._on_start)
        cl.on_chat_resume(self._on_resume)
        cl.on_message(self._on_message)
        # Chainlit would keep every message in memory for good, even a deleted case's.
        chat_context.add = lambda message: message  # type: ignore[method-assign]
        # Its handler for edits, for one, runs even when editing is off.
        handlers = sio.handlers["/"] = {event: sio.handlers["/"][event] for event in _EVENTS_IN_USE}
        # Its Stop would add a message of its own and miss a turn begun before a reload.
        handlers["stop"] = self._admitted(self._on_stop)
        handlers["client_message"] = _with_its_files(handlers["client_message"])
        handlers["connection_successful"] = self._admitted(handlers["connection_successful"])

    async def follow_the_store(self) -> None:
        """Runs until cancelled. It asks the database, the one thing that all processes share."""
        while True:
            await asyncio.sleep(FOLLOW_SECONDS)
            with suppress(StoreError):
                await to_thread(self._store.drop_deleted)
                tabs = [(session, tab) for session, tab in self._open_tabs() if tab.turn >= 0]
                now = await to_thread(self._store.positions, {session.thread_id for session, _ in tabs})
                await asyncio.gather(*[self._update(s, tab) for s, tab in tabs if tab.position != now.get(s.thread_id)])

    def _admitted(self, handler: Callable[[str], Awaitable[None]]) -> Callable[[str], Awaitable[None]]:
        async def admitted(socket_id: str) -> None:
            try:
                await self._door.admit()
            except ConfidenceError as error:
                news = {"refusal": error.message, "words": ""}
                await sio.emit("window_message", {"confidence": news}, to=socket_id)
            else:
                await handler(socket_id)

        return admitted

    async def _on_start(self) -> None:
        session = _session()
        # Chainlit would open a thread on the first message, even a refused one.
        session.has_first_interaction = True
        if session.thread_id_to_resume:
            # It asked for a case that is not there, or not theirs. A new case must not take that id.
            session.thread_id, session.thread_id_to_resume = str(uuid.uuid4()), None
        # The workspace's script was refused while this was the sign-in page.
        await _signal(session)

    async def _on_resume(self, thread: ThreadDict) -> None:
        session = _session()
        shown = sum(step["type"] == "user_message" for step in thread["steps"])
        self._tabs[session] = _Tab(visitor(), turn=shown - 1)
        # Chainlit sends the thread as soon as this returns. A turn that ended meanwhile must arrive after it.
        session.current_task = asyncio.create_task(self._deliver(visitor().name, thread["id"], after=0.1))

    async def _on_message(self, message: cl.Message) -> None:
        session, step = _session(), Say(say=message.content)
        tab = self._tabs.setdefault(session, _Tab(visitor()))
        try:
            async with tab.in_order:
                await self._door.admit()
            sent = self.uploads.claim(session, (message.metadata or {}).get("files", ()))
            tab.files = [*(file for file in tab.files if file not in sent), *sent][-MOST_WAITING:]
            if sent and not step.say.strip():
                await _emit(session, "delete_message", {"id": message.id})
            else:
                check_step(step)
                tab.typed.append(step)
                owner, case_id = visitor().name, session.thread_id
                await (self._open(session, step) if tab.turn < 0 else self._turns.take(owner, case_id, step))
        except ConfidenceError as error:
            # That one comes after the message is saved, and has a recovery card of its own.
            if error.code != "unexpected_state":
                tab.typed = [each for each in tab.typed if each is not step]
                await _emit(session, "delete_message", {"id": message.id})
                await _signal(session, refusal=error.message, words=step.say)
        else:
            await self._attach(session, tab)

    async def _attach(self, session: WebsocketSession, tab: _Tab) -> None:
        """A file is read for what bears on the case, so it waits until there is one."""
        if not tab.files:
            return None
        if tab.turn < 0:
            text = FILE_FIRST.format(names=", ".join(escape(file.attach) for file in tab.files))
            reply = cl.Message(text, author="Confidence Engine", id=_FILE_FIRST_ID).to_dict()
            return await _emit(session, "new_message", reply | {"parentId": None})
        files, tab.files = tab.files, []
        try:
            await asyncio.gather(*[self._turns.take(visitor().name, session.thread_id, file) for file in files])
        except ConfidenceError as error:
            await _signal(session, refusal=error.message, words="")

    async def _open(self, session: WebsocketSession, step: Say) -> None:
        turn = self._turns.start(visitor().name, session.thread_id, step.say)
        await _emit(session, "delete_message", {"id": _FILE_FIRST_ID})
        # With this, a dropped connection comes back to the case.
        session.thread_id_to_resume = session.thread_id
        # The first brings up Stop. The second refreshes the list of cases, now that this one is saved.
        await _emit(session, "first_interaction", {"interaction": "opening", "thread_id": session.thread_id})
        await turn
        await _emit(session, "first_interaction", {"interaction": "opened", "thread_id": session.thread_id})

    async def _on_stop(self, socket_id: str) -> None:
        if session := WebsocketSession.get(socket_id):
            self._turns.stop(visitor().name, session.thread_id)

    def _open_tabs(self) -> list[tuple[WebsocketSession, _Tab]]:
        return [(session, self._tabs[session]) for session in ws_sessions_id.values() if session in self._tabs]

    async def _deliver(self, owner: str, case_id: str, after: float = 0) -> None:
        await asyncio.sleep(after)
        for session, tab in self._open_tabs():
            if (tab.visitor.name, session.thread_id) == (owner, case_id):
                await self._update(session, tab)

    async def _update(self, session: WebsocketSession, tab: _Tab) -> None:
        owner, case_id = tab.visitor.name, session.thread_id
        async with tab.in_order:
            working = self._turns.activity(owner, case_id).working
            absent = False
            try:
                if not await self._door.still_signed_in(tab.visitor):
                    self._tabs.pop(session, None)
                    return await _emit(session, "reload", {})
                position = (await to_thread(self._store.positions, [case_id])).get(case_id)
                exchanges = await self._turns.service.exchanges(owner, case_id, max(tab.turn, 0))
                for exchange in exchanges:
                    await _show(session, tab, exchange, latest=exchange is exchanges[-1])
                tab.position = position
            except NotFound:
                # The case is deleted, or its opening is not yet saved.
                absent, tab.position = True, None
            except StoreError:
                # The tab keeps its old position, so the next look at the store tries again.
                pass
            await _emit(session, "task_start" if working else "task_end", {})
            if tab.turn < 0:
                return await _signal(session)
            # Chainlit leaves a deleted case on the page if it was still being resumed, or was deleted elsewhere.
            return await (_signal(session, deleted=case_id) if absent else _signal(session, caseId=case_id))


def _with_its_files(handler: _OnMessage) -> _OnMessage:
    """Chainlit drops a message's references to files that it did not store itself."""

    async def handle(socket_id: str, payload: MessagePayload) -> None:
        payload["message"]["metadata"] = {"files": [file["id"] for file in payload.get("fileReferences") or ()]}
        await handler(socket_id, payload)

    return handle


async def _show(session: WebsocketSession, tab: _Tab, exchange: Exchange, *, latest: bool) -> None:
    """A message sent again under its id replaces itself, which is how a retried reply arrives."""
    if exchange.turn > tab.turn:
        tab.turn = exchange.turn
        if exchange.step in tab.typed:
            tab.typed.remove(exchange.step)
        else:
            await _emit(session, "new_message", person_step(session.thread_id, exchange))
    for step in reply_steps(session.thread_id, exchange, latest=latest):
        await _emit(session, "new_message", step)


async def _signal(session: WebsocketSession, **news: str) -> None:
    """Tell the workspace's script to look again. Nothing listens for window messages coming the other way."""
    await _emit(session, "window_message", {"confidence": news})


async def _emit(session: WebsocketSession, event: str, data: object) -> None:
    await sio.emit(event, data, to=session.socket_id)


async def _starters(user: cl.User | None, language: str | None = None) -> list[Starter]:
    return [Starter(label=label, message=message) for label, message in STARTERS.items()]


def _session() -> WebsocketSession:
    return cast(WebsocketSession, cl.context.session)
