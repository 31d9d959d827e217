"""The chat's handlers, and the delivery of each turn to every tab that shows its case."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from typing import cast
from weakref import WeakKeyDictionary

import chainlit as cl
from chainlit.server import sio
from chainlit.session import WebsocketSession, ws_sessions_id
from chainlit.types import Starter, ThreadDict

from agent.errors import ConfidenceError
from agent.limits import check_step
from agent.store import Exchange
from agent.web.history import History, person_step, reply_steps
from agent.web.turns import Turns
from engine.steps import Say

STARTERS = {
    "A job offer": "I've been offered a job in another city, and I can't decide whether to take it or stay where I am.",
    "A business move": "We may move our warehouse to cut costs, but I'm worried about delivery times.",
    "Something puzzling": "Our café's takings have dropped since March and I don't know why.",
}


@dataclass
class _Tab:
    """What one tab has been shown of its case."""

    turn: int = -1
    """The latest turn whose message it has."""
    typed: list[Say] = field(default_factory=list)
    """Messages that it drew itself as they were sent."""


class Chat:
    def __init__(self, turns: Turns, owner: str) -> None:
        self._turns, self._owner = turns, owner
        self._tabs: WeakKeyDictionary[WebsocketSession, _Tab] = WeakKeyDictionary()
        self._delivering = asyncio.Lock()

    def register(self) -> None:
        history = History(self._turns, self._owner)
        self._turns.on_change = self._deliver
        cl.data_layer(lambda: history)
        cl.set_starters(_starters)
        cl.on_chat_start(self._on_start)
        cl.on_chat_resume(self._on_resume)
        cl.on_message(self._on_message)
        # Chainlit's Stop would add a message of its own and miss a turn begun before a reload.
        sio.on("stop", self._on_stop)
        # Its handler for edits runs even when editing is off.
        del sio.handlers["/"]["edit_message"]

    async def _on_start(self) -> None:
        # Chainlit would open a thread on the first message, even a refused one.
        _session().has_first_interaction = True

    async def _on_resume(self, thread: ThreadDict) -> None:
        session = _session()
        shown = sum(step["type"] == "user_message" for step in thread["steps"])
        self._tabs[session] = _Tab(turn=shown - 1)
        # Chainlit sends the thread as soon as this returns. A turn that ended meanwhile must arrive after it.
        session.current_task = asyncio.create_task(self._deliver(self._owner, thread["id"], after=0.1))

    async def _on_message(self, message: cl.Message) -> None:
        session, step = _session(), Say(say=message.content)
        tab = self._tabs.get(session, _Tab())
        try:
            check_step(step)
            tab.typed.append(step)
            self._tabs[session] = tab
            await (
                self._open(session, step) if tab.turn < 0 else self._turns.take(self._owner, session.thread_id, step)
            )
        except ConfidenceError as error:
            # That one comes after the message is saved, and has a recovery card of its own.
            if error.code != "unexpected_state":
                with suppress(ValueError):
                    tab.typed.remove(step)
                await _emit(session, "delete_message", {"id": message.id})
                await _signal(session, refusal=error.message, words=step.say)

    async def _open(self, session: WebsocketSession, step: Say) -> None:
        turn = self._turns.start(self._owner, session.thread_id, step.say)
        # With this, a dropped connection comes back to the case.
        session.thread_id_to_resume = session.thread_id
        # The first brings up Stop. The second refreshes the list of cases, now that this one is saved.
        await _emit(session, "first_interaction", {"interaction": "opening", "thread_id": session.thread_id})
        await turn
        await _emit(session, "first_interaction", {"interaction": "opened", "thread_id": session.thread_id})

    async def _on_stop(self, socket_id: str) -> None:
        if session := WebsocketSession.get(socket_id):
            self._turns.stop(self._owner, session.thread_id)

    async def _deliver(self, owner: str, case_id: str, after: float = 0) -> None:
        await asyncio.sleep(after)
        async with self._delivering:
            for session in [s for s in ws_sessions_id.values() if s.thread_id == case_id and s in self._tabs]:
                tab, working = self._tabs[session], self._turns.activity(owner, case_id).working
                # The case may be deleted, or its opening not yet saved.
                with suppress(ConfidenceError):
                    exchanges = await self._turns.service.exchanges(owner, case_id, max(tab.turn, 0))
                    for exchange in exchanges:
                        await _show(session, tab, exchange, latest=exchange is exchanges[-1])
                await _emit(session, "task_start" if working else "task_end", {})
                await _signal(session, caseId=case_id)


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
