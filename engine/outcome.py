"""Closes a turn: puts the reply to the person, refreshes the understanding, and writes the record."""

from typing import Any

from engine.assessment import Assessment
from engine.behaviours import Choice, Reply, guide_buttons, joined, notice, plan_button
from engine.case import Pending, difference, revise
from engine.draft import Draft
from engine.overview import topics
from engine.policy import Selection
from engine.proposal import GraphUpdateProposal
from engine.records import Question, Understanding
from engine.selection import case_status
from engine.signals import Signals, verdict
from engine.steps import Attach, Do
from engine.turn_record import Addressed, PutQuestion, Surfaced, TurnRecord, UnderstandingText
from engine.understanding import compose

MOST_TOPICS = 40


def conclude(
    draft: Draft, reply: Reply, selection: Selection, policy: str, assessment: Assessment, signals: Signals
) -> TurnRecord:
    case = draft.case
    question = case.questions.get(reply.question_id or "")
    wording = reply.wording or (question.wording if question else None)
    put = _put(question, wording) if question and wording else None
    addressed = _addressed(draft)
    _advance(draft, reply, wording, signals, addressed)
    episode = _completed_episode(draft)
    revisited = bool(episode or (draft.target and draft.action in ("correct", "not_relevant", "restore")))
    refresh_understanding(draft, force=revisited or bool(draft.findings))
    checkpoint = (revisited or reply.behaviour == "summarise") and bool(case.eligible_findings())
    # A second look that the person outran is taken at the next checkpoint.
    due = episode or case.questions.get(case.frame.episode_due or "")
    case.reframe(episode_due=due.id if due else None)
    offer = put if reply.puts == "offer" else None
    return TurnRecord(
        case_id=case.id,
        turn=case.turn,
        step=Attach(attach=draft.step.attach) if isinstance(draft.step, Attach) else draft.step,
        behaviour=reply.behaviour,
        rule=selection.rule,
        preempted=selection.preempted,
        policy=policy,
        reply=joined(notice(draft), reply.lead, "" if offer else wording or "", by="\n\n"),
        question=put if reply.puts == "question" else None,
        offer=offer,
        choices=(
            *([Choice(label=offer.text, step=Do(do="next"))] if offer else []),
            *reply.choices,
            *plan_button(draft),
            *guide_buttons(draft),
        ),
        reading=verdict(draft),
        spans=draft.spans,
        addressed=addressed,
        decided=case.decided,
        assessment=assessment,
        signals=signals,
        checkpoint=checkpoint,
        episode_id=due.id if due and checkpoint and not due.dormant else None,
        started_at=case.started_at,
        **_effects(draft),
    )


def amend(record: TurnRecord, draft: Draft) -> TurnRecord:
    """Add what was done after the reply to the turn's record."""
    effects = _effects(draft)
    for name in ("findings", "revised", "interpretations", "surfaced", "refusals", "accepted"):
        effects[name] = (*getattr(record, name), *effects[name])
    for name in ("resolved_ids", "affected_ids"):
        effects[name] = tuple(dict.fromkeys((*getattr(record, name), *effects[name])))
    effects["proposal"] = GraphUpdateProposal(operations=(*record.proposal.operations, *draft.proposed))
    if record.addressed and record.addressed.id in draft.case.questions:
        effects["addressed"] = Addressed(
            id=record.addressed.id, status=draft.case.questions[record.addressed.id].status
        )
    return record.model_copy(update=effects)


def _completed_episode(draft: Draft) -> Question | None:
    """The question that Done was just pressed on, if there is anything in its thread."""
    question = draft.case.questions.get(draft.target or "") if draft.action == "done" else None
    return question if question and draft.case.latest_answer(question) else None


def refresh_understanding(draft: Draft, *, force: bool = False) -> None:
    old, sections = draft.before.frame.understanding, compose(draft.case, draft.library)
    rebuilt = force or sections != old.sections
    draft.case.reframe(understanding=Understanding(version=old.version + 1, sections=sections) if rebuilt else old)


def _put(question: Question, wording: str) -> PutQuestion:
    return PutQuestion(text=wording, **question.model_dump(include={"id", "why", "route", "pattern", "same_as"}))


def _addressed(draft: Draft) -> Addressed | None:
    acted_on = draft.target if draft.action and draft.target in draft.case.questions else None
    finding = draft.case.findings.get(draft.target or "")
    key = acted_on or (finding and finding.target_id) or draft.before.frame.pending.question_id
    question = draft.case.questions.get(key or "")
    return Addressed(id=question.id, status=question.status) if question else None


def _advance(draft: Draft, reply: Reply, wording: str | None, signals: Signals, addressed: Addressed | None) -> None:
    case, frame = draft.case, draft.case.frame
    in_a_row = frame.suggestions_in_a_row
    if reply.puts == "question" and reply.question_id and not case.questions[reply.question_id].asked:
        in_a_row = in_a_row + 1 if case.questions[reply.question_id].optional else 0
        revise(case.questions, reply.question_id, asked=True)
    case.reframe(
        pending=Pending(kind=reply.puts, text=wording, question_id=reply.question_id, finding_id=reply.finding_id),
        suggestions_in_a_row=in_a_row,
        ended=case_status(case) != "investigating",
    )
    if draft.action == "undo":
        return
    case.reframe(
        last_addressed=addressed.id if addressed and draft.findings else frame.last_addressed,
        pulses=() if reply.behaviour in ("pause", "summarise") else signals.pulses,
        last_behaviour=reply.behaviour,
        turns_since_summary=0 if reply.behaviour == "summarise" else frame.turns_since_summary + bool(draft.findings),
        turns_since_acknowledge=0
        if reply.behaviour == "acknowledge"
        else frame.turns_since_acknowledge + bool(draft.findings),
        undo_to=case.turn_seq if case.turn else None,
    )


def _effects(draft: Draft) -> dict[str, Any]:
    """The record's account of what the draft did to the case."""
    before, case = draft.before, draft.case
    change, understanding = difference(before, case), case.frame.understanding
    undone = draft.action == "undo"
    return {
        "findings": () if undone else tuple(draft.findings),
        "revised": tuple(finding for finding in change.findings if finding.id in before.findings),
        "interpretations": change.interpretations,
        "surfaced": tuple(Surfaced(id=question.id, text=question.text) for question in draft.surfaced),
        "refusals": tuple(draft.refusals),
        "understanding": UnderstandingText(text=understanding.text, version=understanding.version),
        "status": case_status(case),
        "resolved_ids": tuple(node.id for node in change.nodes if node.status == "resolved"),
        "affected_ids": (*(node.id for node in change.nodes), *(key for key in change.removed if key in before.nodes)),
        "proposal": GraphUpdateProposal(operations=tuple(draft.proposed)),
        "accepted": tuple(draft.accepted),
        "topics": tuple(topics(case)[-MOST_TOPICS:]),
    }
