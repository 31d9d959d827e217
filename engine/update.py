"""The guarded update: judge each operation, apply what passes, and add the structure that follows from it."""

from collections.abc import Iterable

from engine import actions, structure, weighing
from engine import proposal as ops
from engine.corrections import said_correction
from engine.decision import review_date
from engine.documents import read_document
from engine.draft import ORIENT, Draft
from engine.effects import apply
from engine.guards import ID_FIELDS, Instead, judge_operation
from engine.proposal import GraphUpdateProposal, Operation, Refusal
from engine.selection import exhausted
from engine.settle import settle
from engine.steps import Ask, Attach


def submit(draft: Draft, operations: Iterable[Operation]) -> None:
    """Refuse the part, keep the turn: a bad operation never stops the next."""
    for proposed in operations:
        draft.proposed.append(proposed)
        op = _resolved(proposed, draft)
        while isinstance(verdict := judge_operation(op, draft), Instead):
            refuse(draft, verdict.refusal, proposed)
            op = verdict.operation
        refuse(draft, verdict, proposed)
        if verdict is None:
            apply(op, draft)
            draft.accepted.append(op)


def refuse(draft: Draft, refusal: Refusal | None, proposed: Operation) -> None:
    if refusal:
        draft.refusals.append(refusal.model_copy(update={"proposed": proposed.model_dump(mode="json")}))


def guarded_update(draft: Draft, proposal: GraphUpdateProposal) -> None:
    """Take the step, with whatever a model proposed about it."""
    rest = list(proposal.operations)
    if isinstance(draft.step, Attach):
        draft.reading = read_document(draft)
    if actions.requested(draft) == "plan":
        # How they mean to find something out says nothing yet about the answer.
        rest = []
    elif draft.reading:
        rest = _record_message(draft, rest)
    elif isinstance(draft.step, Ask):
        submit(draft, actions.own_question(draft, draft.step.ask))
    if draft.case.frame.pattern is None and draft.resolve(ORIENT) == ORIENT:
        submit(draft, [draft.library.question(ORIENT, "decision")])
    settle(draft.case)
    settled = len(draft.accepted)
    _consider(draft, rest)
    if draft.action is None and (action := actions.requested(draft)):
        submit(draft, actions.perform(draft, action))
        if draft.target is None and action not in actions.UNTARGETED:
            draft.refusals.append(Refusal(code="no_target", detail=f"There is nothing that {action} can apply to."))
    _settle_again(draft, settled)
    if draft.action != "undo":
        _weigh(draft)
        _count_misses(draft)


def add_question(draft: Draft, op: ops.AddQuestion) -> None:
    """Take a question that was written after the step had been."""
    already = len(draft.accepted)
    submit(draft, [op])
    _settle_again(draft, already)


def _weigh(draft: Draft) -> None:
    already = len(draft.accepted)
    if draft.action in (None, "correct"):
        submit(draft, weighing.stances(draft))
    for more in (weighing.tipping_points, weighing.placements, weighing.blanks, structure.covered, review_date):
        submit(draft, more(draft))
    _settle_again(draft, already)


def _settle_again(draft: Draft, settled: int) -> None:
    """It reads the whole case, so it is run again only if an operation since has been accepted."""
    if len(draft.accepted) > settled:
        settle(draft.case)


def revise_episode(draft: Draft, proposal: GraphUpdateProposal) -> None:
    """Take a model's second look at a finished episode. The step itself has already been taken."""
    _consider(draft, list(proposal.operations))
    draft.case.reframe(episode_due=None)
    settle(draft.case)


def _resolved(op: Operation, draft: Draft) -> Operation:
    names = {name: value for name in ID_FIELDS if (value := getattr(op, name, None))}
    ids = {n: draft.resolve(v) if isinstance(v, str) else tuple(map(draft.resolve, v)) for n, v in names.items()}
    return op if ids == names else op.model_copy(update=ids)


def _record_message(draft: Draft, operations: list[Operation]) -> list[Operation]:
    """Findings first, since everything else rests on them. Returns the operations that are still to be judged."""
    correction, used = said_correction(draft)
    submit(draft, correction)
    if actions.confirms(draft):
        used = {number for number, span in enumerate(draft.spans, 1) if span.polarity}
    if draft.intent == "undo" or (draft.reading and draft.reading.opening == "empty"):
        used = set(range(1, len(draft.spans) + 1))
    used |= {number for number, span in enumerate(draft.spans, 1) if span.intent == "crisis"}
    spent = {f"s{number}" for number in used}
    operations = [op for op in operations if _span_named(op) not in spent]
    labels = [op for op in operations if isinstance(op, ops.AddFinding)]
    labelled = {op.span for op in labels}
    unlabelled = [
        ops.AddFinding(span=number, commitment=span.firmness, kind=span.kind)
        for number, span in enumerate(draft.spans, 1)
        if span.firmness and number not in used | labelled
    ]
    submit(draft, sorted([*labels, *unlabelled], key=lambda op: op.span))

    named = [op for op in operations if isinstance(op, ops.AddOption)]
    submit(draft, named)
    if not labels:
        submit(draft, structure.options(draft))
    submit(draft, structure.situation(draft))
    submit(draft, structure.guided(draft))
    links = [op for op in operations if isinstance(op, ops.LinkAnswer)]
    submit(draft, links)
    judged = {key for number, key in draft.from_span.items() if number in labelled}
    submit(draft, structure.answers(draft, judged))
    if draft.asked and not draft.answer:
        draft.disputed = any(op.question == draft.asked.id for op in links) or any(s.replies for s in draft.spans)
    for follow_ups in (structure.relations, structure.doubts, structure.condition, structure.lean):
        submit(draft, follow_ups(draft))
    return [op for op in operations if not isinstance(op, ops.AddFinding | ops.AddOption | ops.LinkAnswer)]


def _span_named(op: Operation) -> str | None:
    return f"s{op.span}" if isinstance(op, ops.AddFinding) else getattr(op, "finding", None)


def _consider(draft: Draft, operations: list[Operation]) -> None:
    """A conflict or a comparison that a model sees is put to the person, not taken on its word."""
    for op in operations:
        if isinstance(op, ops.AddQuestion) and draft.case.frame.pattern is None:
            continue
        already = len(draft.refusals)
        submit(draft, [op])
        codes = [refusal.code for refusal in draft.refusals[already:]]
        if isinstance(op, ops.AddEdge) and (codes == ["not_comparable"] or (op.kind == "contradicts" and not codes)):
            ids = {draft.resolve(op.source), draft.resolve(op.target)}
            old, new = (finding for finding in draft.case.findings.values() if finding.id in ids)
            submit(draft, (structure.comparability_check if codes else structure.conflict)(draft, old, new))


def _count_misses(draft: Draft) -> None:
    """A question left unanswered is reworded once, then set behind the others, and at the last set aside."""
    asked = draft.asked
    pressed = draft.before.frame.pending.kind == "question" or bool(draft.answer)
    if asked and pressed and asked.angle != ORIENT and draft.intent == "answer" and draft.action is None:
        now = draft.case.questions.get(asked.id)
        if now and now.status == "open":
            # Someone who talks past a guide's question has news that matters more, so it is not pressed.
            passed_over = now.guide and not draft.answer
            submit(draft, [ops.HoldQuestion(question=asked.id, hold="passed_over" if passed_over else "missed")])
    if leftovers := [question for question in exhausted(draft.case) if question.id != draft.target]:
        submit(draft, [ops.HoldQuestion(question=question.id, hold="done") for question in leftovers])
        settle(draft.case)
