"""The turn's nodes. Each is async, so that Stop ends it, and does its reading in a thread."""

from asyncio import to_thread
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import partial

from agent.guides import Guides
from agent.models import parse_reply
from agent.turn import narrow, prompts
from agent.turn.ahead import reading_ahead
from agent.turn.caller import Caller
from engine import actions, behaviours, outcome, prose, requests, update
from engine.assessment import Assessment, assess
from engine.behaviours import Reply
from engine.case import Case
from engine.decision import read_for_the_record
from engine.draft import Draft
from engine.policy import Policy, Selection
from engine.proposal import GraphUpdateProposal
from engine.signals import Signals, signals
from engine.steps import Do, Say
from engine.suggestion import Prose, Reconsideration, Suggestion, jointly_read, proposal_from, revision_from
from engine.turn_record import TurnRecord


@dataclass
class Turn:
    """What the nodes share. Each fills in its own part."""

    draft: Draft
    caller: Caller
    policy: Policy
    guides: Guides | None
    state_at: Callable[[int], Awaitable[Case]]
    replied: TurnRecord | None = None
    """Set for the work that follows a reply: that reply's record."""
    suggestion: Suggestion | None = None
    proposal: GraphUpdateProposal = field(default_factory=GraphUpdateProposal)
    signals: Signals = field(init=False)
    assessment: Assessment = field(init=False)
    selection: Selection = field(init=False)
    reply: Reply = field(init=False)
    record: TurnRecord = field(init=False)


async def reconstruct(turn: Turn) -> None:
    await _interpret(turn, "reconstruct", opening=True)


async def interpret_answer(turn: Turn) -> None:
    await _interpret(turn, "interpret_answer", opening=False)


async def _interpret(turn: Turn, stage: str, *, opening: bool) -> None:
    draft = turn.draft
    assert isinstance(draft.step, Say)
    question = None if opening else draft.before.frame.pending.text
    reading = await to_thread(draft.judge.read, draft.step.say, question, opening=opening)
    draft.reading = read_for_the_record(draft, reading)
    # A crisis is answered at once, and a bare "ok" or "undo" is a button by another name.
    # A plan, or a line of the decision record, is kept as it is said.
    is_button = actions.requested(draft) and not any(span.firmness for span in draft.spans)
    is_form = draft.intent == "answer" and draft.asked is not None and draft.asked.origin == "record"
    if draft.intent == "crisis" or is_button or is_form or actions.requested(draft) == "plan":
        return
    if turn.caller.works_in("full"):
        request = await to_thread(prompts.interpret, draft)
        async with reading_ahead(draft):
            turn.suggestion = await turn.caller.call(stage, request, partial(parse_reply, Suggestion))
    if turn.suggestion:
        draft.reading = jointly_read(draft.reading, turn.suggestion)
        turn.proposal = proposal_from(turn.suggestion, draft)
    elif turn.guides and (opening or turn.caller.mode == "narrow"):
        # A strong model writes its own questions.
        await narrow.find_guide(draft, turn.caller, turn.guides, stage)


async def reconsider(turn: Turn) -> None:
    assert turn.replied
    request = prompts.reconsider(turn.draft, turn.draft.case.questions[turn.replied.episode_id or ""])
    if second_look := await turn.caller.call("reconsider", request, partial(parse_reply, Reconsideration)):
        turn.proposal = revision_from(second_look, turn.draft)


async def guarded_update(turn: Turn) -> None:
    draft = turn.draft
    if turn.replied:
        await to_thread(update.revise_episode, draft, turn.proposal)
        outcome.refresh_understanding(draft)
        return
    if actions.requested(draft) == "undo" and draft.before.frame.undo_to is not None:
        draft.earlier = await turn.state_at(draft.before.frame.undo_to)
    if turn.guides and isinstance(draft.step, Do) and draft.step.do == "guide":
        draft.guide = turn.guides.named(draft.step.target)
    await to_thread(update.guarded_update, draft, turn.proposal)
    if turn.suggestion:
        await to_thread(prose.take_words, draft, turn.suggestion)


async def assess_state(turn: Turn) -> None:
    turn.signals = signals(turn.draft)
    turn.assessment = assess(turn.signals, turn.policy.assessment)


async def respond(turn: Turn) -> None:
    turn.reply = await to_thread(requests.respond, turn.draft)
    unheard = turn.policy.select(turn.assessment)
    rule = f"request:{requests.request(turn.draft)}"
    turn.selection = Selection(behaviour=turn.reply.behaviour, rule=rule, preempted=(unheard.rule, *unheard.preempted))


async def select_behaviour(turn: Turn) -> None:
    turn.selection = turn.policy.select(turn.assessment)


async def acknowledge(turn: Turn) -> None:
    turn.reply = behaviours.acknowledge(turn.draft)
    await narrow.word_question(turn.draft, turn.caller, turn.reply, "acknowledge")


async def clarify(turn: Turn) -> None:
    turn.reply = behaviours.clarify(turn.draft)


async def carry_on(turn: Turn) -> None:
    turn.reply = behaviours.carry_on(turn.draft)


async def summarise(turn: Turn) -> None:
    turn.reply = behaviours.summarise(turn.draft)


async def pause(turn: Turn) -> None:
    turn.reply = behaviours.pause(turn.draft)


async def ask(turn: Turn) -> None:
    turn.reply = await narrow.followed_up(turn.draft, turn.caller, turn.reply)
    await narrow.word_question(turn.draft, turn.caller, turn.reply, "ask")


async def synthesise(turn: Turn) -> None:
    draft = turn.draft
    if turn.replied is None:
        turn.record = await to_thread(
            outcome.conclude, draft, turn.reply, turn.selection, turn.policy.name, turn.assessment, turn.signals
        )
        return
    if turn.caller.works_in("full"):
        written = await turn.caller.call("synthesise", prompts.understanding(draft), partial(parse_reply, Prose))
        if written:
            await to_thread(prose.take_prose, draft, written)
    turn.record = outcome.amend(turn.replied, draft)
