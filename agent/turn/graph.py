"""Wires the nodes together. There is no checkpointer: the event log is the only copy of a case."""

import time
from collections.abc import Awaitable, Callable
from functools import cache
from typing import TypedDict, get_args

import langsmith
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from agent.turn import nodes
from agent.turn.nodes import Turn
from engine.draft import takes_an_opening
from engine.requests import request
from engine.steps import Say
from engine.turn_record import TurnRecord
from engine.vocabulary import Behaviour

_NODES: dict[str, Callable[[Turn], Awaitable[None]]] = {
    "reconstruct": nodes.reconstruct,
    "interpret_answer": nodes.interpret_answer,
    "reconsider": nodes.reconsider,
    "guarded_update": nodes.guarded_update,
    "assess_state": nodes.assess_state,
    "respond": nodes.respond,
    "select_behaviour": nodes.select_behaviour,
    "acknowledge": nodes.acknowledge,
    "clarify": nodes.clarify,
    "continue": nodes.carry_on,
    "summarise": nodes.summarise,
    "pause": nodes.pause,
    "ask": nodes.ask,
    "synthesise": nodes.synthesise,
}


class State(TypedDict):
    turn: Turn


async def _entry(state: State) -> str:
    turn = state["turn"]
    if turn.replied:
        return "reconsider" if turn.replied.episode_id else "synthesise"
    if isinstance(turn.draft.step, Say):
        return "reconstruct" if takes_an_opening(turn.draft.before) else "interpret_answer"
    return "guarded_update"


async def _after_update(state: State) -> str:
    return "synthesise" if state["turn"].replied else "assess_state"


async def _after_assessment(state: State) -> str:
    return "respond" if request(state["turn"].draft) else "select_behaviour"


async def _after_response(state: State) -> str:
    """Buttons answer at once, except those that ask for a new question."""
    draft = state["turn"].draft
    moves_on = draft.action == "guide" or (draft.action == "next" and draft.before.frame.pending.kind != "offer")
    return "ask" if moves_on or (draft.findings and draft.is_message and not draft.action) else "synthesise"


async def _selected(state: State) -> str:
    return state["turn"].selection.behaviour


def _add(builder: StateGraph[State], name: str) -> None:
    async def timed(state: State) -> None:
        began = time.perf_counter()
        await _NODES[name](state["turn"])
        state["turn"].caller.timed(name, time.perf_counter() - began)

    builder.add_node(name, timed)


@cache
def turn_graph() -> CompiledStateGraph[State]:
    # LangSmith variables that happen to be set would otherwise post every state to a third party.
    langsmith.configure(enabled=False)
    builder = StateGraph(State)
    for name in _NODES:
        _add(builder, name)
    entries = ["reconstruct", "interpret_answer", "reconsider"]
    builder.add_conditional_edges(START, _entry, [*entries, "guarded_update", "synthesise"])
    for name in entries:
        builder.add_edge(name, "guarded_update")
    builder.add_conditional_edges("guarded_update", _after_update, ["assess_state", "synthesise"])
    builder.add_conditional_edges("assess_state", _after_assessment, ["respond", "select_behaviour"])
    builder.add_conditional_edges("respond", _after_response, ["ask", "synthesise"])
    builder.add_conditional_edges("select_behaviour", _selected, list(get_args(Behaviour)))
    for name in ("clarify", "continue"):
        builder.add_edge(name, "ask")
    for name in ("acknowledge", "summarise", "pause", "ask"):
        builder.add_edge(name, "synthesise")
    builder.add_edge("synthesise", END)
    return builder.compile()


async def run_turn(turn: Turn) -> TurnRecord:
    await turn_graph().ainvoke({"turn": turn}, {"recursion_limit": 12})
    return turn.record
