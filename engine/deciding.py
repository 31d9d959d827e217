"""The buttons of the table, of things to find out, and of the decision record. Each becomes operations."""

from collections.abc import Iterator

from engine import proposal as ops
from engine.commitment import most_cautious
from engine.decision import OUTCOME, decision_record, record_questions
from engine.draft import Draft
from engine.proposal import Operation
from engine.reading import Reading, Span
from engine.steps import Action, Do
from engine.table import columns
from engine.weighing import blank

ACTIONS: tuple[Action, ...] = (
    "add_option",
    "drop_option",
    "add_criterion",
    "mark",
    "place",
    "fill",
    "plan",
    "set_review",
    "review",
)


def perform(draft: Draft, action: Action) -> Iterator[Operation]:
    """Leaves `draft.target` as None when the action has nothing to apply to."""
    step = draft.step if isinstance(draft.step, Do) else Do(do=action)
    case, draft.action = draft.case, action
    latest = next((finding.id for finding in reversed(case.eligible_findings())), "")
    finding = case.eligible(step.target or latest)
    if action in ("add_option", "add_criterion"):
        yield from _add(draft, action, step.text or "")
    elif action == "drop_option":
        for option in [option for option in case.options() if step.target in (None, option.id)][-1:]:
            yield from _done(draft, ops.DropOption(by="person", option=option.id), option.id)
    elif action == "mark" and finding and step.stance:
        yield from _done(draft, ops.MarkStance(by="person", finding=finding.id, stance=step.stance), finding.id)
    elif action == "place" and finding and step.option:
        place = ops.PlaceFinding(
            by="person", finding=finding.id, option=step.option, side=step.side, criterion=step.criterion
        )
        yield from _done(draft, place, finding.id)
    elif action == "fill":
        yield from _fill(draft, step)
    elif action == "plan":
        yield from _plan(draft, step)
    elif action == "set_review" and step.date:
        yield from _done(draft, ops.SetReview(by="person", review_on=step.date), case.frame.decision_id)
    elif action == "review":
        yield from record_questions(draft, (OUTCOME,))
        record = decision_record(case)
        draft.target = record.questions[OUTCOME] if record else None


def _done(draft: Draft, op: Operation, target: str | None) -> Iterator[Operation]:
    yield op
    draft.target = target if draft.accepted[-1:] == [op] else None


def _add(draft: Draft, action: Action, text: str) -> Iterator[Operation]:
    """They have said what kind of thing it is. The reader still judges how firmly it is put."""
    if draft.case.frame.pattern is None:
        return
    is_puzzle, words = draft.case.frame.pattern == "diagnosis", text.strip()
    read = most_cautious([span.firmness for span in draft.judge.read(text).spans if span.firmness] or ["firm"])
    firmness = "hedged" if is_puzzle and action == "add_option" else read
    span = Span(start=text.index(words), end=text.index(words) + len(words), firmness=firmness)
    draft.reading = Reading(spans=(span,))
    yield ops.AddFinding(
        by="person",
        span=1,
        commitment=firmness,
        kind="want" if action == "add_criterion" else "cause" if is_puzzle else "option",
    )
    draft.target = key = draft.findings[0].id
    if action == "add_criterion":
        yield ops.MarkStance(finding=key, stance="limit" if draft.judge.stance(None, words) == "limit" else "wish")
    elif not is_puzzle:
        yield ops.AddOption(by="person", finding=key, words=words)


def _fill(draft: Draft, step: Do) -> Iterator[Operation]:
    case, is_puzzle = draft.case, draft.case.frame.pattern == "diagnosis"
    criterion = None if is_puzzle else next((c for c in case.criteria() if c.id == step.criterion), None)
    if step.option is None or step.option not in (c.id for c in columns(case)) or not (criterion or is_puzzle):
        return
    op = blank(draft, step.option, criterion)
    asking = [q for q in case.live_questions() if (q.origin, q.cell, q.rests_on) == ("blank", op.cell, op.rests_on)]
    if not asking:
        yield op
    draft.target = (asking or draft.surfaced)[-1].id


def _plan(draft: Draft, step: Do) -> Iterator[Operation]:
    """A button with neither words nor a date asks for them, and the next message gives them."""
    case, words = draft.case, draft.source.text.strip() if draft.source else None
    unsettled = [q for q in case.live_questions() if q.status != "answered"]
    named = draft.before.frame.pending.question_id if draft.is_message else step.target
    possible = [q for q in unsettled if q.id == named] if named else [q for q in unsettled if q.status == "to_find_out"]
    if not possible:
        return
    question = next((q for q in possible if q.id == case.frame.last_addressed), possible[-1])
    draft.target = question.id
    if words or step.date:
        due = step.date or draft.calendar.find(words or "") or question.due
        yield ops.PlanQuestion(by="person", question=question.id, who=words or question.who, due=due)
