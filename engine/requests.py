"""Serves what the person asked for, ahead of the policy: a reason, help, advice, a confirmation, a button, a crisis."""

from engine.advice import advice
from engine.behaviours import Choice, Reply, asking, carry_on, clarify, heard, joined, offering, say, summarise
from engine.commitment import PLAIN_WORDS
from engine.corrections import candidates
from engine.decision import decision_record, record_sections, spoken
from engine.draft import Draft
from engine.effects import short
from engine.library import quoted
from engine.proposal import PlanQuestion
from engine.records import Finding, Question, Section, Understanding
from engine.selection import next_question
from engine.steps import Action, Ask, Attach, Do


def request(draft: Draft) -> str | None:
    """The name of the request that shapes this turn, if there is one."""
    intent = draft.intent
    if isinstance(draft.step, Ask):
        return "own_question"
    if isinstance(draft.step, Attach):
        return "attach"
    if draft.action:
        return draft.action
    if draft.asked and draft.asked.origin == "record" and draft.answer and intent == "answer":
        return "decision_record"
    if intent == "crisis" or (draft.case.frame.pattern and not draft.is_opening and _needs_serving(draft)):
        return intent
    if intent in ("ask_why", "ask_plain", "chitchat") and draft.asked:
        return intent
    return "decline" if draft.before.frame.pending.kind == "confirmation" and intent == "answer" else None


def _needs_serving(draft: Draft) -> bool:
    if draft.intent == "decide":
        return _decision(draft) is not None
    return draft.intent in ("correct", "ask_why", "ask_plain", "ask_help", "ask_advice", "chitchat")


def respond(draft: Draft) -> Reply:
    if draft.action:
        return _acted(draft, draft.action)
    match request(draft):
        case "own_question":
            return _own_question(draft, draft.case.questions[draft.target or ""])
        case "attach":
            return _attached(draft)
        case "decision_record":
            return carry_on(draft) if next_question(draft.case) else summarise(draft)
        case "crisis":
            way_on = Choice(label=say(draft, "button_come_back"), step=Do(do="next"))
            return Reply(behaviour="pause", lead=say(draft, "crisis"), choices=(way_on,))
        case "decide":
            return _confirm_first(draft)
        case "decline":
            return _resume(draft, say(draft, "not_decided"))
        case "correct":
            return _which_correction(draft)
        case "ask_advice":
            return offering(draft, "summarise", _suggested(draft) or advice(draft), _still_in_hand(draft))
        case "ask_help":
            return _help(draft)
        case "ask_why" | "ask_plain":
            return _explain(draft)
        case _:
            return _resume(draft, draft.help or say(draft, "chitchat"))


def _still_in_hand(draft: Draft) -> Question | None:
    question = draft.case.in_hand
    if question is None or (draft.case.decided and not draft.before.decided):
        return None
    return question if question.status == "open" and not question.dormant else None


def _resume(draft: Draft, lead: str) -> Reply:
    """Say something, then go back to the question in hand as it was put, or on to the next."""
    question, pending = _still_in_hand(draft), draft.case.frame.pending
    if question is None:
        return carry_on(draft, lead)
    return asking(question, lead, wording=pending.text if pending.kind in ("question", "offer") else None)


def _own_question(draft: Draft, question: Question) -> Reply:
    twin = draft.case.questions.get(question.same_as or "")
    if twin is None:
        return asking(question, say(draft, "own_question"))
    merge = Choice(label=say(draft, "button_merge"), step=Do(do="merge", target=question.id))
    lead = say(draft, "own_question_twin", question=quoted(twin.label.rstrip("?")))
    return asking(question, lead).model_copy(update={"choices": (merge,)})


def _explain(draft: Draft) -> Reply:
    asked, question = draft.asked, _still_in_hand(draft)
    if asked is None:
        return _resume(draft, draft.help or say(draft, "why_in_general"))
    if question and question.help and draft.intent == "ask_plain" and not draft.help:
        return asking(question, say(draft, "explained", why=question.why), "clarify", question.plain)
    if question and draft.intent == "ask_plain":
        return asking(question, draft.help or say(draft, "plainer"), "clarify", question.plain)
    return _resume(draft, joined(draft.help or asked.why, "" if question else heard(draft)))


def _suggested(draft: Draft) -> str:
    return say(draft, "suggestion", help=draft.help) if draft.help else ""


def _help(draft: Draft) -> Reply:
    about = draft.asked or draft.case.questions.get(draft.before.frame.last_addressed or "")
    stock = (about and about.help) or draft.library.angles[about.angle if about else "own_evidence"].help
    lead = _suggested(draft) or joined(say(draft, "suggestion", help=stock), say(draft, "help_limit"))
    return _resume(draft, lead)


def _attached(draft: Draft) -> Reply:
    assert isinstance(draft.step, Attach)
    name, count = quoted(draft.step.attach), len(draft.findings)
    lead = say(draft, ("attached_nothing", "attached_one", "attached")[min(count, 2)], file=name, count=str(count))
    urgent = any(question.origin in ("contradiction", "lean") for question in draft.surfaced)
    return clarify(draft, lead) if urgent else _resume(draft, lead)


def _decision(draft: Draft) -> Finding | None:
    chosen = (f for f in draft.findings if (span := draft.span_of(f.id)) and span.intent == "decide")
    return next((finding for finding in chosen if finding.commitment == "firm"), None)


def _aside(draft: Draft, reply: Reply) -> Reply:
    """Put something to the person without losing the question in hand."""
    question = _still_in_hand(draft)
    return reply.model_copy(update={"question_id": question.id if question else None})


def _confirm_first(draft: Draft) -> Reply:
    decision = _decision(draft)
    assert decision
    choices = (
        Choice(label=say(draft, "button_confirm"), step=Do(do="confirm")),
        Choice(label=say(draft, "button_not_yet"), step=Do(do="next")),
    )
    lead, wording = say(draft, "decided", quote=quoted(decision.quote)), say(draft, "confirm")
    return _aside(
        draft,
        Reply(
            behaviour="clarify",
            lead=lead,
            puts="confirmation",
            wording=wording,
            finding_id=decision.id,
            choices=choices,
        ),
    )


def _which_correction(draft: Draft) -> Reply:
    held = draft.findings[0] if draft.findings else None
    if held is None:
        return _aside(draft, Reply(behaviour="clarify", puts="correction", wording=say(draft, "correct_what")))
    choices = tuple(
        Choice(label=short(finding.proposition), step=Do(do="correct", target=finding.id, text=held.proposition))
        for finding in candidates(draft, held.quote)[:4]
    )
    wording = say(draft, "correct_which")
    return _aside(
        draft, Reply(behaviour="clarify", puts="correction", wording=wording, finding_id=held.id, choices=choices)
    )


def _acted(draft: Draft, action: Action) -> Reply:
    case, target = draft.case, draft.target or ""
    if action == "summarise":
        return summarise(draft)
    if action == "advise":
        return offering(draft, "summarise", advice(draft), _still_in_hand(draft))
    if action == "next":
        return _next(draft)
    if action == "undo":
        return _resume(draft, say(draft, "undone" if draft.earlier else "nothing_to_undo"))
    if not target:
        return _resume(draft, say(draft, f"cannot_{action}"))
    if action == "guide":
        return carry_on(draft, say(draft, "did_guide" if draft.guide else "did_no_guide"))
    if action == "drop_option":
        return _resume(draft, say(draft, "did_drop_option"))
    if action == "confirm":
        return summarise(draft)
    if action in ("plan", "set_review", "review"):
        return _dated(draft, action, target)
    if action in ("reopen", "focus", "merge", "fill"):
        question = case.questions[target]
        return asking(question, say(draft, f"did_{action}"), wording=question.text)
    if action == "done":
        question = case.questions[target]
        state = "answered" if question.status == "answered" else "partly" if case.latest_answer(question) else "empty"
        return _resume(draft, say(draft, f"did_done_{state}"))
    finding = case.findings.get(target)
    words = quoted(finding.proposition if finding else case.interpretations[target].added)
    firmness = PLAIN_WORDS[finding.commitment] if finding else ""
    name = f"did_mark_{finding.stance}" if finding and action == "mark" else f"did_{action}"
    lead = say(draft, name, quote=words, firmness=firmness)
    if action == "correct" and draft.reading and case.frame.last_behaviour != "acknowledge":
        return offering(draft, "acknowledge", lead, _still_in_hand(draft))
    return _resume(draft, lead)


def _dated(draft: Draft, action: Action, target: str) -> Reply:
    record, question = decision_record(draft.case), draft.case.questions.get(target)
    if question is None:
        assert record
        return _resume(draft, say(draft, "did_set_review", date=spoken(record.review_on)))
    if record and action == "review":
        then = Section(lead=say(draft, "believed_then"))
        sections = (*record_sections(record, draft.library), then, *record.believed)
        return asking(question, Understanding(sections=sections).text, wording=question.text)
    if not any(isinstance(op, PlanQuestion) for op in draft.accepted):
        lead = say(draft, "plan_for", question=question.label)
        return Reply(behaviour="clarify", lead=lead, question_id=target, puts="plan", wording=say(draft, "plan"))
    lead = say(draft, "did_plan_dated", date=spoken(question.due)) if question.due else say(draft, "did_plan")
    return carry_on(draft, lead) if draft.is_message else _resume(draft, lead)


def _next(draft: Draft) -> Reply:
    pending = draft.before.frame.pending
    if pending.kind in ("offer", "correction", "plan"):
        return _resume(draft, "")
    if pending.kind == "confirmation":
        return _resume(draft, say(draft, "not_decided"))
    if draft.case.decided and next_question(draft.case) is None:
        return summarise(draft)
    if next_question(draft.case) is None:
        return offering(draft, "summarise", advice(draft))
    return carry_on(draft, say(draft, "skipped") if pending.kind == "question" else "")
