"""A small model's jobs, at most one a turn. What it writes is checked, and the library's words stand if that fails."""

from asyncio import to_thread
from functools import partial

from agent.errors import ModelError
from agent.guides import CLEAR, FAIR, WORTH_OFFERING, Guides, fit, worth_offering
from agent.turn import prompts
from agent.turn.caller import Caller
from engine import update
from engine.behaviours import Reply
from engine.draft import Draft
from engine.proposal import WordQuestion
from engine.selection import worth_following_up
from engine.suggestion import Candidate, question_from

_GIST_STEMS = {"decision": "Whether", "diagnosis": "Why"}


def _free(caller: Caller) -> bool:
    return caller.works_in("narrow") and not caller.called


async def find_guide(draft: Draft, caller: Caller, guides: Guides, stage: str) -> None:
    """When an opening's details point to several guides, the model's one-line gist of it breaks the tie."""
    assert draft.source and draft.reading
    if chosen := await to_thread(guides.first_worry, draft):
        draft.worry, draft.guide = chosen
        return
    matches = await to_thread(guides.matches, draft)
    stem = _GIST_STEMS.get(matches[0].guide.pattern) if matches and draft.is_opening else None
    if stem and matches[0].score >= WORTH_OFFERING and not fit(matches, CLEAR) and _free(caller):
        gist = await caller.call(stage, prompts.gist(draft.source.text, stem), partial(_continued, stem))
        matches = await to_thread(guides.reranked, matches, gist) if gist else matches
    draft.guide, draft.near_guides = fit(matches, FAIR), worth_offering(matches)
    if draft.guide and draft.is_opening:
        draft.reading = draft.reading.model_copy(update={"opening": draft.guide.pattern})


async def followed_up(draft: Draft, caller: Caller, reply: Reply) -> Reply:
    """The reply, with a question on what they just said in place of the library's next one."""
    finding = (
        worth_following_up(draft.case, draft.answer)
        if reply.behaviour == "continue" and not reply.wording and _free(caller)
        else None
    )
    if finding is None:
        return reply
    text = await caller.call("ask", prompts.follow_up(draft.case, finding.proposition), partial(_first_question, ""))
    if text is None:
        return reply
    assert draft.asked
    why, route = draft.library.phrase("why_follow_up", 0), await to_thread(draft.judge.route, text)
    candidate = Candidate(about=finding.id, text=text, why=why, route=route, topic=draft.asked.topic)
    known = set(draft.case.questions)
    await to_thread(update.add_question, draft, question_from(candidate, 0, draft).model_copy(update={"narrow": True}))
    return reply.model_copy(update={"question_id": next(iter(draft.case.questions.keys() - known), reply.question_id)})


async def word_question(draft: Draft, caller: Caller, reply: Reply, stage: str) -> None:
    """Make a general question specific. A guide's is left alone, since a small model only makes it worse."""
    question = draft.case.questions.get(reply.question_id or "")
    if question is None or question.asked or reply.wording or not _free(caller):
        return
    angle = draft.library.angles[question.angle]
    if question.guide or angle.job is None or draft.case.nodes[question.id].provenance.by == "model":
        return
    if text := await caller.call(stage, prompts.word_question(draft.case, angle), partial(_first_question, angle.stem)):
        await to_thread(update.submit, draft, [WordQuestion(by="model", question=question.id, text=text, narrow=True)])


def _continued(stem: str, text: str) -> str:
    """A local model continues the stem. Others never see it, and write the whole line."""
    whole = text.lstrip('"“')
    return (whole if whole[:1].isupper() else stem + text).strip()


def _first_question(stem: str, text: str) -> str:
    head, mark, _ = _continued(stem, text).partition("?")
    if not mark:
        raise ModelError("malformed_reply", "The model was asked for a question and wrote something else.")
    return head + mark
