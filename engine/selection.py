"""Which question comes next, and whether any must."""

from engine.case import Case
from engine.commitment import POSITIONS
from engine.records import Finding, Question
from engine.vocabulary import CaseStatus

# A model's own questions may run this long before a core angle gets its turn.
MOST_SUGGESTIONS_IN_A_ROW = 3
SET_BEHIND = 2
# For a small model: the turns between its follow-ups, and the words in an answer that earns one.
FOLLOW_UP_EVERY, FULL_ANSWER = 6, range(9, 60)


def open_questions(case: Case) -> list[Question]:
    """Best first. The last term of the ranking is the order of creation, so there is never a tie."""
    waiting = {q.id: q for q in case.live_questions() if q.status == "open"}
    blocking, raised = set(), set()
    for edge in case.edges.values():
        if edge.target in waiting and not case.nodes[edge.source].excluded:
            if edge.kind == "depends_on" and edge.source in waiting:
                blocking.add(edge.target)
            elif edge.kind == "other" and edge.provenance.by == "engine":
                raised.add(edge.target)
    twins = {question.same_as for question in case.questions.values()}

    def rank(question: Question) -> tuple[int, ...]:
        turn, place = question.favoured or (-1, 0)
        tier = _tier(case, question, question.id in raised)
        favoured = (-turn, place) if tier >= 3 else (0, 0)
        return question.misses, question.id in twins, tier, *favoured, question.id not in blocking, int(question.id[1:])

    return sorted(waiting.values(), key=rank)


def _tier(case: Case, question: Question, raised: bool) -> int:
    fresh = case.turn - question.turn <= 1
    favoured = question.favoured is not None and case.turn - question.favoured[0] <= 1
    if question.origin == "record":
        return -1
    if question.origin == "contradiction" or question.angle == "most_pressing":
        return 0
    if question.origin in ("person", "lean") or question.hold == "reopened":
        return 1
    if question.origin == "condition" and question.optional and not favoured:
        return 6
    if fresh and question.origin in ("condition", "comparability") and not _passed_over(case, question):
        return 2
    if favoured and not (question.optional and case.frame.suggestions_in_a_row >= MOST_SUGGESTIONS_IN_A_ROW):
        return 3
    if raised or question.origin in ("doubt", "condition", "comparability"):
        return 4
    return 7 if question.optional else 6 if question.origin == "blank" else 5


def _passed_over(case: Case, question: Question) -> bool:
    """A model worded questions on the turn that raised this one, and did not put this one first."""
    leads = (other for other in case.questions.values() if other.favoured == (question.turn, 0))
    return any(lead.id != question.id for lead in leads)


def next_question(case: Case) -> Question | None:
    return next(iter(required(case) if case.decided else open_questions(case)), None)


def worth_following_up(case: Case, answer: list[Finding]) -> Finding | None:
    """A full answer to a library question, now and then, when nothing of the person's own is waiting."""
    best = next_question(case)
    lately = any(q.origin == "model" and case.turn - q.turn < FOLLOW_UP_EVERY for q in case.questions.values())
    if best is None or best.origin != "library" or lately:
        return None
    stated = [f for f in answer if f.commitment in POSITIONS and len(f.proposition.split()) in FULL_ANSWER]
    return next((f for f in stated if case.questions[f.target_id or ""].origin == "library"), None)


def required(case: Case) -> list[Question]:
    """The open questions that hold an ending back. After a decision, only its record's and the person's own do."""
    waiting = [question for question in open_questions(case) if not question.optional]
    return [q for q in waiting if q.origin in ("record", "person") or q.hold] if case.decided else waiting


def exhausted(case: Case) -> list[Question]:
    """The remaining questions, once each of them has been put twice in vain."""
    left = required(case)
    return left if all(question.misses >= SET_BEHIND for question in left) else []


def case_status(case: Case) -> CaseStatus:
    if case.frame.pattern is None or required(case):
        return "investigating"
    settled = all(q.status == "answered" for q in case.live_questions() if not (q.optional and q.status == "open"))
    return "resolution_achieved" if settled else "evidence_limit_reached"
