"""The structure that deciding needs: criteria, what bears on each option, blanks, and what would change their mind.

As in `engine.structure`, each generator sees the effect of what it has already yielded.
"""

from collections.abc import Iterator

from engine import proposal as ops
from engine.commitment import POSITIONS
from engine.draft import Draft
from engine.judge import SHORTLIST
from engine.library import LONGEST_QUOTED
from engine.proposal import Operation
from engine.records import Finding, Question
from engine.structure import MOST_OPTIONS, claim, follow_up
from engine.table import columns, placed, standing_criteria
from engine.vocabulary import Side

MOST_PLACED = 6
MOST_BLANKS = 6
MOST_WATCHED = 3
# A statement of this many words usually names its own subject.
STANDS_ALONE = 8
# Whatever is said in reply to these may be a criterion, however it is put.
_ASK_FOR_CRITERIA = ("matters", "limit", "change_mind")
_SIDES: dict[str | None, Side] = {"yes": "favours", "no": "counts_against"}


def _fresh(draft: Draft) -> list[Finding]:
    """This turn's findings and corrections, apart from those that fill in a decision's record."""
    corrected = [draft.case.findings[op.finding] for op in draft.accepted if isinstance(op, ops.CorrectFinding)]
    apart = draft.answer if draft.asked and draft.asked.origin == "record" else []
    return [finding for finding in (*draft.findings, *corrected) if finding not in apart and finding.eligible]


def stances(draft: Draft) -> Iterator[Operation]:
    asked = draft.asked
    for finding in _fresh(draft)[: 2 * MOST_PLACED]:
        question = draft.case.questions.get(finding.target_id or "")
        invited = question is not None and question.angle in _ASK_FOR_CRITERIA
        candidate = finding.kind == "want" or invited or finding.commitment in ("relative", "conditional")
        if finding.attribution or finding.commitment in ("unsure", "reported") or not candidate:
            continue
        if finding.kind in ("choice", "option") and not (invited or finding.commitment == "conditional"):
            continue
        if asked and asked.cell and finding in draft.answer:
            continue
        stance = draft.judge.stance(finding.question, finding.proposition)
        if stance == "tipping" and not (draft.case.frame.lean_id or finding.commitment == "conditional"):
            # With no lean there is nothing to tip, so the question has probably misled the reader.
            stance = "limit" if draft.judge.stance(None, finding.proposition) == "limit" else "wish"
        if question and question.angle == "change_mind" and stance != "plain":
            stance = "tipping"
        if stance != finding.stance:
            yield ops.MarkStance(finding=finding.id, stance=stance)


def tipping_points(draft: Draft) -> Iterator[Operation]:
    """What would change their mind is asked about first, and each later statement is tried against it."""
    case = draft.case
    earlier = [f for f in draft.before.eligible_findings() if f.stance == "tipping"][-MOST_WATCHED:]
    for finding in [f for f in _fresh(draft) if earlier and _is_evidence(f) and f.stance == "plain"][:MOST_PLACED]:
        # News often comes in place of an answer, and then the question only distracts.
        news = finding.proposition if len(finding.proposition.split()) >= STANDS_ALONE else claim(finding)
        outcomes = draft.judge.outcomes([condition.proposition for condition in earlier], news)
        for condition, outcome in zip(earlier, outcomes, strict=True):
            if outcome == "silent" or condition.id == finding.id:
                continue
            was = case.findings[condition.id].news
            yield ops.SettleCondition(finding=finding.id, condition=condition.id, met=outcome == "meets")
            for check in _checks(draft, condition):
                if finding.id not in check.answers and check.status != "answered" and check != draft.asked:
                    yield ops.LinkAnswer(finding=finding.id, question=check.id)
            if outcome == "meets" and not (was and was[1]):
                yield follow_up(draft, "lean_now", "lean", finding)
    marked = [op.finding for op in draft.accepted if isinstance(op, ops.MarkStance) and op.stance == "tipping"]
    for finding in [case.findings[key] for key in marked[:2]]:
        following = any(
            finding.id in question.rests_on for question in case.live_questions() if question.origin == "condition"
        )
        if not (following or _checks(draft, finding) or len(finding.proposition) > LONGEST_QUOTED):
            yield follow_up(draft, "tipping_point", "lean", finding)


def _checks(draft: Draft, condition: Finding) -> list[Question]:
    questions = draft.case.live_questions()
    return [q for q in questions if q.angle in ("tipping_point", "condition") and q.rests_on == (condition.id,)]


def _is_evidence(finding: Finding) -> bool:
    return (
        finding.commitment in POSITIONS
        and finding.stance in ("plain", "wish")
        and finding.kind not in ("choice", "doubt")
    )


def placements(draft: Draft) -> Iterator[Operation]:
    """Each statement goes under the options that it is about, in the row of the criterion that it speaks to."""
    case = draft.case
    options = case.options()[-MOST_OPTIONS:] if case.frame.pattern != "diagnosis" else []
    cell = draft.asked.cell if draft.asked and not draft.asked.dormant else None
    for finding in draft.answer if cell else ():
        assert cell
        # A model may have turned the question round, and then "yes" is no guide.
        reworded = draft.asked is not None and draft.asked.favoured is not None
        side = (
            _SIDES.get(None if reworded else finding.polarity)
            or draft.judge.bearings([case.nodes[cell[0]].label], finding.proposition)[0]
        )
        yield ops.PlaceFinding(finding=finding.id, option=cell[0], criterion=cell[1], side=side or "describes")
    # What was said before an option was named is tried against it then.
    named = [option for option in options if option.id not in draft.before.nodes]
    fresh = [f for f in _fresh(draft) if not (cell and f in draft.answer)]
    earlier = draft.before.eligible_findings()[-MOST_PLACED:] if named else []
    for findings, heads in ((fresh, options), (earlier, named)):
        for finding in [f for f in findings if heads and _is_evidence(f) and f.kind != "option"][:MOST_PLACED]:
            sides = draft.judge.bearings([option.label for option in heads], claim(finding))
            criterion = _criterion_of(draft, finding, case.criteria()) if any(sides) else None
            for option, side in zip(heads, sides, strict=True):
                if side:
                    yield ops.PlaceFinding(finding=finding.id, option=option.id, side=side, criterion=criterion)
    yield from _into_new_rows(draft)


def _into_new_rows(draft: Draft) -> Iterator[Operation]:
    case = draft.case
    new = [
        case.findings[op.finding]
        for op in draft.accepted
        if isinstance(op, ops.MarkStance) and case.is_criterion(op.finding)
    ]
    cells = placed(case, {option.id for option in case.options()[-MOST_OPTIONS:]}) if new else {}
    loose = [(option, e) for (option, row), entries in cells.items() if row is None for e in entries if not e.theirs]
    for option, entry in [(option, e) for option, e in loose if e.finding.turn < case.turn][-MOST_PLACED:]:
        if criterion := _criterion_of(draft, entry.finding, new):
            yield ops.PlaceFinding(finding=entry.finding.id, option=option, side=entry.side, criterion=criterion)


def _criterion_of(draft: Draft, finding: Finding, criteria: list[Finding]) -> str | None:
    criteria = [criterion for criterion in criteria if criterion.id != finding.id]
    texts = [criterion.in_context if criterion.is_bare else criterion.proposition for criterion in criteria]
    near = draft.judge.shortlist(claim(finding), texts, SHORTLIST + 1)
    index = draft.judge.measured([texts[position] for position in near], claim(finding))
    return None if index is None else criteria[near[index]].id


def blanks(draft: Draft) -> Iterator[Operation]:
    """Blank cells become questions, a few at a time. Only those under a hard limit hold the ending back."""
    case = draft.case
    raised = [question for question in case.questions.values() if question.origin == "blank"]
    room = MOST_BLANKS - sum(question.status == "open" and not question.dormant for question in raised)
    heads = [column.id for column in columns(case)[-MOST_OPTIONS:]] if room > 0 and not case.decided else []
    if not heads:
        return
    cells = placed(case, heads)
    if case.frame.pattern == "diagnosis":
        tried = {key for key, _ in cells} | {key for question in raised for key in question.rests_on}
        found = [blank(draft, key, None) for key in heads if key not in tried]
    else:
        taken = {*cells, *(question.cell for question in raised if not question.dormant)}
        short = [c for c in standing_criteria(case) if len(c.proposition) <= LONGEST_QUOTED]
        empty = [(key, criterion) for criterion in short for key in heads if (key, criterion.id) not in taken]
        found = [blank(draft, key, criterion) for key, criterion in empty[:room]]
    yield from found[:room]


def blank(draft: Draft, column_id: str, criterion: Finding | None) -> ops.AddQuestion:
    case = draft.case
    if criterion is None:
        op = draft.library.question("test_explanation", "diagnosis", "blank", case.findings[column_id])
        return op.model_copy(update={"minor": True})
    heading = criterion.model_copy(update={"proposition": criterion.in_context}) if criterion.polarity else criterion
    op = draft.library.question("fit", "comparison", "blank", heading, option=case.nodes[column_id].label)
    return op.model_copy(update={"cell": (column_id, criterion.id), "minor": criterion.stance != "limit"})
