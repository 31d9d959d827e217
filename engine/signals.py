"""Everything that an assessment is made from. It is stored with each turn, so any policy can be replayed over it."""

from typing import Literal

from engine import proposal as ops
from engine.case import Pulse
from engine.commitment import HELD, POSITIONS, most_cautious
from engine.draft import Draft
from engine.records import Question
from engine.selection import case_status, next_question, required
from engine.vocabulary import Behaviour, CaseStatus, Commitment, Frozen, Intent, Move, Pattern

ChangeKind = Literal[
    "situation",
    "evidence",
    "answered",
    "tentative",
    "to_find_out",
    "unanswered",
    "firmed_up",
    "answered_another",
    "criterion",
    "option",
    "claim_moved",
    "weighed",
    "explanation",
    "doubt",
    "condition",
    "contradiction",
    "comparability",
    "lean",
    "tipping_point",
]
PULSES_KEPT = 4
_UNSETTLED = ("tentative", "to_find_out", "parked")
_MOVES: dict[Intent, Move] = {
    "ask_plain": "ask_why",
    "undo": "correct",
    "not_relevant": "correct",
    "restore": "correct",
    "reopen": "go_on",
    "agree": "go_on",
}


class Verdict(Frozen):
    """The engine's final reading of a message."""

    move: Move
    commitment: Commitment


class Signals(Frozen):
    turn: int
    move: Move | None
    commitment: Commitment | None
    changes: tuple[ChangeKind, ...]
    """What this turn did."""
    pattern: Pattern | None
    status: CaseStatus
    just_ended: bool
    decided: bool
    leaning: bool
    scattered: bool
    """Several unrelated worries, and none yet put first."""
    has_question: bool
    following_up: bool
    """The best open question follows from an earlier answer."""
    nodes: int
    resolved: int
    active: int
    required: int
    observations: int
    options: int
    findings: int
    firm_findings: int
    pulses: tuple[Pulse, ...]
    last_behaviour: Behaviour | None
    turns_since_summary: int
    turns_since_acknowledge: int


def verdict(draft: Draft) -> Verdict | None:
    intent = draft.intent
    if intent is None:
        return None
    answer = draft.answer if draft.asked else draft.findings
    move: Move = _MOVES.get(intent, intent)  # type: ignore[arg-type]
    return Verdict(move=move, commitment=most_cautious(f.commitment for f in answer) if answer else "elsewhere")


def needs_rewording(draft: Draft) -> Question | None:
    """The question in hand, if this is the first time that it went unanswered and nothing better came up."""
    now = draft.case.questions.get(draft.asked.id) if draft.asked else None
    missed = now and draft.asked and draft.asked.misses == 0 and now.misses == 1 and now.status == "open"
    raised = any(question.origin in ("doubt", "contradiction", "lean") for question in draft.surfaced)
    # They may well think that they have answered a broad question, so it waits its turn.
    arguable = draft.disputed or (now is not None and now.broad and bool(draft.findings) and not draft.answer)
    # A guide's other questions often supply the answer, so one that they cannot answer yet comes back after those.
    # Where it asked for a trade-off, a ranking is no evasion either.
    expected = ("unsure", "relative") if now and now.angle == "matters" else ("unsure",)
    premature = now is not None and now.guide and all(finding.commitment in expected for finding in draft.answer)
    return now if missed and not (arguable or raised or premature or draft.action) else None


def weighed(draft: Draft) -> ops.PlaceFinding | None:
    """The first of this turn's statements that was read as a point for or against an option."""
    placed = (op for op in draft.accepted if isinstance(op, ops.PlaceFinding) and op.side != "describes")
    return next(
        (op for op in placed if any(f.id == op.finding and f.commitment in POSITIONS for f in draft.findings)), None
    )


def changes(draft: Draft) -> tuple[ChangeKind, ...]:
    case, asked = draft.case, draft.asked
    status = case.questions[asked.id].status if asked and draft.answer else None
    closed = [
        was
        for op in draft.accepted
        if isinstance(op, ops.LinkAnswer) and (was := draft.before.questions.get(op.question))
        if case.questions[was.id].status == "answered"
    ]
    edges = [op for op in draft.accepted if isinstance(op, ops.AddEdge) and op.by == "engine"]
    origins = {question.origin for question in draft.surfaced if not question.minor}
    twin = draft.before.questions.get(asked.same_as or "") if asked and status == "answered" else None
    later = not draft.is_opening
    is_puzzle = case.frame.pattern == "diagnosis"
    wants = later and not is_puzzle and not (asked and asked.origin in ("lean", "condition"))
    found: dict[ChangeKind, object] = {
        "situation": draft.is_opening and case.frame.pattern,
        "evidence": draft.findings,
        "answered": status == "answered",
        "tentative": status == "tentative",
        "to_find_out": status == "to_find_out",
        "unanswered": needs_rewording(draft),
        "firmed_up": any(was.status in _UNSETTLED for was in closed) or (twin and twin.status in _UNSETTLED),
        "answered_another": any(asked is None or was.id != asked.id for was in closed),
        "criterion": wants and any(f.kind == "want" and f.commitment == "firm" for f in draft.findings),
        "option": later and draft.intent == "answer" and len(case.options()) > len(draft.before.options()),
        "claim_moved": any(op.kind in ("supports", "weakens") for op in edges),
        "weighed": later and weighed(draft),
        "explanation": later
        and is_puzzle
        and any(f.kind == "cause" and f.commitment == "firm" for f in draft.findings),
        "doubt": later and "doubt" in origins,
        "condition": later and "condition" in origins,
        "contradiction": "contradiction" in origins,
        "comparability": "comparability" in origins,
        "lean": case.frame.lean_id != draft.before.frame.lean_id,
        "tipping_point": any(question.angle in ("tipping_point", "lean_now") for question in draft.surfaced),
    }
    return tuple(kind for kind, happened in found.items() if happened)


def pulses(draft: Draft) -> tuple[Pulse, ...]:
    earlier = draft.case.frame.pulses
    if draft.is_opening or not draft.findings or not draft.is_message:
        return earlier
    ties = [op for op in draft.accepted if isinstance(op, ops.AddEdge) and op.by == "engine" and op.kind == "other"]
    repeats = {op.source for op in ties}
    pulse = Pulse(
        learned=sum(f.commitment in POSITIONS and f.id not in repeats for f in draft.findings),
        raised=sum(question.origin == "doubt" for question in draft.surfaced),
        unsure=all(f.commitment == "unsure" and f.kind != "doubt" for f in draft.findings),
        repeated=all(finding.id in repeats for finding in draft.findings),
        topic=draft.asked.topic if draft.asked else None,
    )
    return (*earlier, pulse)[-PULSES_KEPT:]


def signals(draft: Draft) -> Signals:
    case, frame = draft.case, draft.case.frame
    nodes, questions, findings = case.live_nodes(), case.live_questions(), case.eligible_findings()
    read, status, best = verdict(draft), case_status(case), next_question(case)
    resolved = sum(question.status in ("answered", "parked") for question in questions)
    return Signals(
        turn=case.turn,
        move=read.move if read else None,
        commitment=read.commitment if read else None,
        changes=changes(draft),
        pattern=frame.pattern,
        status=status,
        just_ended=status != "investigating" and not frame.ended,
        decided=case.decided,
        leaning=case.eligible(frame.lean_id) is not None,
        scattered=any(q.angle == "most_pressing" and q.status == "open" and not q.asked for q in questions),
        has_question=best is not None,
        following_up=best is not None and best.parent_id is not None,
        nodes=len(nodes),
        resolved=resolved,
        active=len(questions) - resolved,
        required=len(required(case)),
        observations=sum(
            (node.kind == "observation" and node.status in ("known", "resolved"))
            or (node.confidence == "high" and node.kind not in ("unknown", "state"))
            for node in nodes
        ),
        options=len(case.options()),
        findings=len(findings),
        firm_findings=sum(finding.commitment in HELD for finding in findings),
        pulses=pulses(draft),
        last_behaviour=frame.last_behaviour,
        turns_since_summary=frame.turns_since_summary,
        turns_since_acknowledge=frame.turns_since_acknowledge,
    )
