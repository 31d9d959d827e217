"""The five behaviours. Each plans a reply from the draft, and changes nothing."""

from typing import Literal

from engine import proposal as ops
from engine.commitment import PLAIN_WORDS, most_cautious
from engine.decision import decision_record, record_sections
from engine.draft import ORIENT, Draft
from engine.library import LONGEST_QUOTED, briefly, quoted
from engine.records import Finding, Question, Understanding
from engine.selection import case_status, next_question, open_questions
from engine.signals import changes, needs_rewording, weighed
from engine.steps import Do, Step
from engine.understanding import compose, qualified
from engine.vocabulary import Behaviour, Frozen


class Choice(Frozen):
    """A button under a reply."""

    label: str
    step: Step


class Reply(Frozen):
    behaviour: Behaviour
    lead: str = ""
    """What is said before the question, or instead of one."""
    question_id: str | None = None
    puts: Literal["question", "offer", "confirmation", "correction", "plan", "nothing"] = "nothing"
    wording: str | None = None
    """The words to put, where they are not the question's own."""
    finding_id: str | None = None
    choices: tuple[Choice, ...] = ()


def say(draft: Draft, name: str, **values: str) -> str:
    return draft.library.phrase(name, draft.case.turn, **values)


def joined(*parts: str, by: str = " ") -> str:
    return by.join(part for part in parts if part)


def asking(question: Question, lead: str, behaviour: Behaviour = "continue", wording: str | None = None) -> Reply:
    return Reply(behaviour=behaviour, lead=lead, question_id=question.id, puts="question", wording=wording)


def offering(draft: Draft, behaviour: Behaviour, lead: str, question: Question | None = None) -> Reply:
    """A turn that asks nothing always shows a way on, and "ok" takes it."""
    case = draft.case
    if case_status(case) == "investigating" and (question := question or next_question(case)):
        name = "way_on_paused" if behaviour == "pause" else "way_on_record" if question.origin == "record" else "way_on"
        way_on = say(draft, name)
        return Reply(behaviour=behaviour, lead=joined(lead, way_on, by="\n\n"), question_id=question.id, puts="offer")
    further = draft.library.plans[case.frame.pattern].further if case.frame.pattern else ()
    more = bool(open_questions(case)) or any(draft.resolve(name) == name for name in further)
    way_on = say(draft, "way_on_decided" if case.decided else "way_on_further" if more else "way_on_ended")
    choices = (Choice(label=say(draft, "button_further"), step=Do(do="next")),) if more and not case.decided else ()
    return Reply(behaviour=behaviour, lead=joined(lead, way_on, by="\n\n"), choices=choices)


def notice(draft: Draft) -> str:
    """What they must be told whatever else the turn does."""
    case, told = draft.case, []
    for op in draft.accepted:
        if isinstance(op, ops.SettleCondition):
            news, was = case.findings[op.finding], draft.before.findings[op.condition].news
            words = {"quote": quoted(case.findings[op.condition].proposition), "news": qualified(briefly(news), news)}
            if was is None or was[1] != op.met:
                told.append(say(draft, "condition_met" if op.met else "condition_failed", **words))
    if draft.asked and draft.asked.angle == "review_date" and draft.answer:
        dated = any(isinstance(op, ops.SetReview) for op in draft.accepted)
        told += [] if dated else [say(draft, "no_date")]
    if draft.worry:
        told.append(say(draft, "starting_with", quote=quoted(draft.worry.proposition)))
    return joined(*told[:2], by="\n\n")


def heard(draft: Draft) -> str:
    """A few words on what was just said, and how it has been held."""
    if (draft.asked and draft.asked.origin == "record") or notice(draft):
        return ""
    if draft.reflection or not draft.findings:
        return draft.reflection
    if draft.is_opening:
        return say(draft, f"opened_{draft.case.frame.pattern}")
    did = changes(draft)
    if "lean" in did:
        return say(draft, "heard_lean")
    if marks := [f.stance for f in draft.findings if f.stance in ("limit", "tipping")]:
        return say(draft, f"heard_{marks[0]}")
    if not draft.answer:
        return say(draft, "heard_doubt" if "doubt" in did else "heard_aside")
    commitment = most_cautious(finding.commitment for finding in draft.answer)
    return say(draft, "heard_to_find_out" if "to_find_out" in did else f"heard_{commitment}")


def carry_on(draft: Draft, lead: str | None = None) -> Reply:
    """Continue: move to the best open question. With none left, say where that leaves things."""
    question = (
        next_question(draft.case) if case_status(draft.case) == "investigating" or draft.action == "next" else None
    )
    if question is None:
        if draft.case.frame.ended and lead:
            return offering(draft, "acknowledge", lead)
        return summarise(draft, lead or "")
    return asking(question, heard(draft) if lead is None else lead)


def guide_buttons(draft: Draft) -> tuple[Choice, ...]:
    """A guide that was picked for them can be turned down or changed for a rival. If none fitted, they may pick."""
    frame, picked = draft.case.frame, draft.guide is not None and draft.is_message
    choices = []
    for guide in draft.near_guides if frame.pattern and (picked or frame.guide is None) else ():
        label = say(draft, "button_guide", about=guide.description[0].lower() + guide.description[1:])
        choices.append(Choice(label=label, step=Do(do="guide", target=guide.id)))
    return (*choices, *([Choice(label=say(draft, "button_no_guide"), step=Do(do="guide"))] if picked else []))


def plan_button(draft: Draft) -> tuple[Choice, ...]:
    gap = draft.asked if "to_find_out" in changes(draft) else None
    return (Choice(label=say(draft, "button_plan"), step=Do(do="plan", target=gap.id)),) if gap else ()


def clarify(draft: Draft, lead: str = "") -> Reply:
    best = next_question(draft.case)
    if best and best.angle == ORIENT:
        return asking(best, say(draft, "welcome"), "clarify", best.plain if best.asked else None)
    if missed := needs_rewording(draft):
        commitment = most_cautious(finding.commitment for finding in draft.answer) if draft.answer else "elsewhere"
        reworded = missed.favoured is not None and missed.favoured[0] == draft.case.turn
        wording = say(draft, "on_its_own", question=missed.text) if commitment == "relative" and not reworded else None
        return asking(missed, draft.reflection or say(draft, f"missed_{commitment}"), "clarify", wording)
    if best is None or case_status(draft.case) != "investigating":
        return summarise(draft)
    reply = asking(best, lead if lead or best.origin in ("contradiction", "comparability") else heard(draft), "clarify")
    if best.origin != "contradiction":
        return reply
    pair = zip(("button_first_holds", "button_second_holds"), reversed(best.rests_on), strict=True)
    choices = tuple(Choice(label=say(draft, name), step=Do(do="not_relevant", target=other)) for name, other in pair)
    return reply.model_copy(update={"choices": choices})


def acknowledge(draft: Draft) -> Reply:
    said = "" if notice(draft) else draft.reflection or _what_changed(draft) or say(draft, "heard_firm")
    return offering(draft, "acknowledge", said)


def _what_changed(draft: Draft) -> str:
    case, did = draft.case, changes(draft)

    def words(finding: Finding) -> str:
        alike = [f for f in draft.findings if (f.kind, f.commitment) == (finding.kind, finding.commitment)]
        text = " ".join(quoted(f.proposition) for f in (alike if finding in alike else [finding]))
        return text if len(text) <= LONGEST_QUOTED else say(draft, "what_you_said")

    for op in draft.accepted:
        if isinstance(op, ops.AddEdge) and op.by == "engine" and op.kind in ("supports", "weakens"):
            moved = case.findings[op.target]
            return say(draft, f"changed_{op.kind}" if moved.kind == "cause" else "changed_guess", quote=words(moved))
    for op in draft.accepted:
        was = draft.before.questions.get(op.question) if isinstance(op, ops.LinkAnswer) else None
        if was and case.questions[was.id].status == "answered" and (was.status != "open" or was != draft.asked):
            return say(draft, "changed_settled", question=quoted(was.label.rstrip("?")))
    for finding in draft.findings:
        if "option" in did and any(finding.id in option.provenance.evidence for option in case.options()):
            return say(draft, "changed_option", quote=words(finding))
        if finding.kind == "cause" and finding.commitment == "firm" and "explanation" in did:
            return say(draft, "changed_explanation", quote=words(finding))
        if finding.stance == "limit":
            return say(draft, "changed_limit", quote=words(finding))
        if finding.kind == "want" and finding.commitment == "firm" and case.frame.pattern != "diagnosis":
            return say(draft, "changed_want", quote=words(finding))
    if not draft.findings:
        return ""
    if point := weighed(draft):
        finding, option = case.findings[point.finding], quoted(case.nodes[point.option].label)
        return say(draft, f"changed_{point.side}", option=option, quote=qualified(words(finding), finding))
    if "firmed_up" in did:
        return say(draft, "changed_firmed_up", quote=words(draft.answer[0] if draft.answer else draft.findings[0]))
    first = (draft.answer or draft.findings)[0]
    return say(draft, "changed_noted", quote=words(first), firmness=PLAIN_WORDS[first.commitment])


def summarise(draft: Draft, lead: str = "") -> Reply:
    case = draft.case
    status = case_status(case)
    if record := decision_record(case):
        # Once it has its own reasons, the record is the summary.
        grounds = () if record.reasons or draft.action == "confirm" else record.believed
        body = Understanding(sections=(*record_sections(record, draft.library), *grounds)).text
        return offering(draft, "summarise", joined(joined(lead, say(draft, "summary_decided")), body, by="\n\n"))
    body = Understanding(sections=compose(case, draft.library)).text or say(draft, "nothing_yet")
    waiting = open_questions(case) if status == "investigating" else []
    parked = [question for question in case.live_questions() if question.status == "parked"]
    lists = [
        say(draft, name, topics=", ".join(list(dict.fromkeys(q.topic.lower() for q in questions))[:8]))
        for name, questions in (("summary_open", waiting), ("summary_parked", parked))
        if questions and case.frame.pattern
    ]
    heading = say(draft, f"summary_{status}")
    return offering(draft, "summarise", joined(joined(lead, heading), body, joined(*lists), by="\n\n"))


def pause(draft: Draft) -> Reply:
    reason = "overloaded" if draft.intent == "overloaded" else "doubts" if "doubt" in changes(draft) else "unsure"
    if reason == "unsure" and not any(finding.commitment == "unsure" for finding in draft.findings):
        reason = "thinking"
    return offering(draft, "pause", say(draft, f"pause_{reason}"))
