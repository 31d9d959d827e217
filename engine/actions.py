"""Buttons, and the same requests made in words. Each becomes operations, like anything else."""

from collections.abc import Iterator, Sequence

from engine import deciding
from engine import proposal as ops
from engine.corrections import saved_correction
from engine.decision import ASKED_AT_ONCE, record_questions
from engine.draft import ORIENT, Draft
from engine.judge import SHORTLIST, same_question
from engine.proposal import Operation
from engine.records import Finding, Interpretation
from engine.selection import open_questions
from engine.steps import Action, Do
from engine.structure import angles, guided
from engine.vocabulary import Intent

UNTARGETED: tuple[Action, ...] = ("next", "summarise", "advise", "undo")
_SAID: dict[Intent, Action] = {
    "done": "done",
    "go_on": "next",
    "undo": "undo",
    "reopen": "reopen",
    "agree": "agree",
    "not_relevant": "not_relevant",
    "restore": "restore",
}


def requested(draft: Draft) -> Action | None:
    if isinstance(draft.step, Do):
        return draft.step.do
    if draft.is_opening or draft.intent is None:
        return None
    if draft.before.frame.pending.kind == "plan" and draft.intent in ("answer", "decide", "lean", "chitchat"):
        return "plan"
    if draft.intent == "reopen" and any(span.firmness for span in draft.spans):
        # Words that lead into news ("that opens things up") are not a request.
        return None
    if draft.intent == "agree" and draft.asked and draft.asked.same_as and not draft.asked.answers:
        return "merge"
    return "confirm" if confirms(draft) else _SAID.get(draft.intent)


def confirms(draft: Draft) -> bool:
    """A plain, unhedged yes to "Shall I record that?". "Ok" is not one."""
    if draft.before.frame.pending.kind != "confirmation" or draft.intent not in ("answer", "agree", "decide"):
        return False
    stating = [span for span in draft.spans if span.firmness]
    if any(span.firmness != "firm" or span.polarity == "no" for span in stating):
        return False
    return draft.intent == "agree" or any(span.polarity == "yes" for span in stating)


def own_question(draft: Draft, text: str) -> Iterator[Operation]:
    route = draft.judge.route(text)
    twin = same_question(draft.judge, text, [q for q in draft.case.live_questions() if q.angle != ORIENT])
    op = draft.library.question(f"own_{route}", draft.case.frame.pattern or "decision", "person")
    plain = draft.library.phrase("again", draft.case.turn, question=text)
    wording = {"by": "person", "text": text, "label": text, "plain": plain, "same_as": twin.id if twin else None}
    yield op.model_copy(update=wording)
    draft.target = draft.surfaced[-1].id


def perform(draft: Draft, action: Action) -> Iterator[Operation]:
    """Leaves `draft.target` as None when the action has nothing to apply to."""
    if action in deciding.ACTIONS:
        yield from deciding.perform(draft, action)
        return
    if action == "reopen" and (waiting := _mentioned(draft, _targets(draft, "focus"))):
        # Asked for in words, turning to an open question and going back to a closed one are the same request.
        draft.action, draft.target = ("focus" if draft.before.questions[waiting].status == "open" else action), waiting
        yield ops.HoldQuestion(by="person", question=waiting, hold="reopen")
        return
    draft.action = action
    if action == "guide":
        unknown = isinstance(draft.step, Do) and draft.step.target and draft.guide is None
        yield from () if unknown else guided(draft, "person")
        draft.target = None if unknown else draft.case.frame.guide
        return
    if action in UNTARGETED:
        yield from _untargeted(draft, action)
        return
    possible = _targets(draft, action)
    named = draft.step.target if isinstance(draft.step, Do) else None
    if action in ("not_relevant", "restore"):
        named = named or _mentioned(draft, possible)
    draft.target = target = next((key for key in possible if named in (None, key)), None)
    if target is None:
        return
    match action:
        case "done" | "reopen":
            yield ops.HoldQuestion(by="person", question=target, hold=action)
        case "agree" | "not_relevant" | "restore":
            yield ops.SetDisposition(by="person", target=target, disposition=None if action == "restore" else action)
        case "correct":
            yield from saved_correction(draft, draft.case.findings[target], draft.source.text if draft.source else "")
        case "merge":
            yield ops.MergeQuestions(by="person", keep=target, drop=draft.case.questions[target].same_as or "")
        case "confirm":
            yield ops.RecordChoice(by="person", finding=target, final=True)
            yield from record_questions(draft, ASKED_AT_ONCE)


def _untargeted(draft: Draft, action: Action) -> Iterator[Operation]:
    frame = draft.before.frame
    if action == "undo":
        yield ops.UndoTurn(by="person")
    elif action == "next" and frame.pattern:
        if frame.pending.kind == "question" and draft.asked and draft.asked.origin == "record":
            yield ops.HoldQuestion(by="person", question=draft.asked.id, hold="done")
        elif frame.pending.kind == "question" and draft.asked and len(open_questions(draft.case)) > 1:
            yield ops.HoldQuestion(by="person", question=draft.asked.id, hold="missed")
        if frame.ended and not draft.case.decided:
            yield from angles(draft, draft.library.plans[frame.pattern].further)


def _targets(draft: Draft, action: Action) -> list[str]:
    """What the action can apply to, the likeliest first."""
    case, frame = draft.before, draft.before.frame
    questions = {q.id: q for q in reversed(case.live_questions()) if q.angle != ORIENT}
    records: list[Finding | Interpretation] = [
        *reversed(case.findings.values()),
        *reversed(case.interpretations.values()),
    ]
    in_hand = frame.pending.question_id
    match action:
        case "done":
            # An offer has not been taken up yet, so the button still means the question before it.
            answered = frame.last_addressed if frame.pending.kind != "question" and draft.reading is None else None
            return _first([answered, in_hand, frame.last_addressed], list(questions))
        case "reopen":
            closed = [q.id for q in questions.values() if q.status != "open"]
            return _first([frame.last_held, frame.last_addressed], closed)
        case "focus":
            return _first([in_hand], list(questions))
        case "merge":
            return _first([in_hand], [q.id for q in questions.values() if q.same_as in questions])
        case "restore":
            return _first(
                [frame.last_excluded], [record.id for record in records if record.disposition == "not_relevant"]
            )
        case "correct":
            return list(reversed(case.findings))
        case "confirm":
            chosen = case.eligible(frame.pending.finding_id) if frame.pending.kind == "confirmation" else None
            return [chosen.id] if chosen else []
        case _:
            return [record.id for record in records if not case.nodes[record.id].excluded]


def _first(preferred: Sequence[str | None], possible: list[str]) -> list[str]:
    return list(dict.fromkeys([*(key for key in preferred if key and key in possible), *possible]))


def _mentioned(draft: Draft, possible: list[str]) -> str | None:
    """The record that a spoken request names, as in "leave out the bit about the van"."""
    if not draft.is_message or draft.source is None:
        return None
    topics = {key: f"{question.topic}: " for key, question in draft.before.questions.items()}
    texts = [topics.get(key, "") + draft.before.nodes[key].description for key in possible]
    near = draft.judge.shortlist(draft.source.text, texts, SHORTLIST)
    index = draft.judge.corrected([texts[position] for position in near], draft.source.text)
    return None if index is None else possible[near[index]]
