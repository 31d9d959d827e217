"""What each operation does to a case, once its guards have passed it."""

from datetime import timedelta
from typing import Any, assert_never

from engine import proposal as ops
from engine.case import TABLES, Case, revise
from engine.draft import ORIENT, Draft
from engine.figures import figures
from engine.proposal import Author, Operation
from engine.records import Contribution, Decision, Edge, Finding, Interpretation, Node, Provenance, Question
from engine.selection import SET_BEHIND
from engine.settle import earned_status
from engine.steps import PAGE_BREAK, Attach
from engine.table import EDGE_OF
from engine.understanding import compose
from engine.vocabulary import NodeKind, SpanKind

LONGEST_LABEL = 80
FIRST_REVIEW = timedelta(days=30)
_NODE_KINDS: dict[SpanKind, NodeKind] = {
    "fact": "observation",
    "figure": "metric",
    "change": "transition",
    "cause": "assumption",
    "want": "criterion",
    "option": "option",
    "choice": "state",
    "doubt": "state",
}


def apply(op: Operation, draft: Draft) -> None:
    case = draft.case
    match op:
        case ops.AddFinding():
            _add_finding(op, draft)
        case ops.LinkAnswer():
            _link_answer(op, draft)
        case ops.LowerFinding():
            _draw(case, revise(case.findings, op.finding, commitment=op.commitment))
        case ops.CorrectFinding():
            _correct(op, draft)
        case ops.SetDisposition():
            _set_disposition(op, case)
        case ops.AddOption():
            _add_option(op, case)
        case ops.AddInterpretation():
            _add_interpretation(op, draft)
        case ops.AddEdge():
            _add_edge(op, draft)
        case ops.AddQuestion():
            _add_question(op, draft)
        case ops.WordQuestion():
            _word_question(op, case)
        case ops.HoldQuestion():
            _hold(op, case)
        case ops.MergeQuestions():
            _merge(op, case)
        case ops.SetSituation():
            case.reframe(pattern=op.pattern, central_id=op.central)
            for placeholder in [q.id for q in case.questions.values() if q.angle == ORIENT]:
                _remove_question(case, placeholder, None)
        case ops.RecordChoice():
            _record_choice(op, draft)
        case ops.DropOption():
            case.reframe(dropped=(*case.frame.dropped, op.option))
        case ops.MarkStance():
            revise(case.findings, op.finding, stance=op.stance)
        case ops.PlaceFinding():
            _place(op, draft)
        case ops.SettleCondition():
            revise(case.findings, op.condition, news=(op.finding, op.met))
        case ops.SetGuide():
            _set_guide(op, case)
        case ops.CoverQuestion():
            revise(case.questions, op.question, covered_by=op.finding)
        case ops.PlanQuestion():
            revise(case.questions, op.question, who=op.who, due=op.due)
        case ops.SetReview():
            revise(case.decisions, case.frame.decision_id or "", review_on=op.review_on)
        case ops.UndoTurn():
            assert draft.earlier
            for name in TABLES:
                setattr(case, name, dict(getattr(draft.earlier, name)))
            case.frame = draft.earlier.frame
        case _:
            assert_never(op)


def short(text: str) -> str:
    words = " ".join(text.split())
    return words if len(words) <= LONGEST_LABEL else words[:LONGEST_LABEL].rsplit(" ", 1)[0] + "…"


def _contribution(draft: Draft) -> Contribution | None:
    """This turn's exchange, made when something is first derived from the person's words."""
    case, source = draft.case, draft.source
    if source is None:
        return None
    key = f"k{case.turn + 1}"
    if key not in case.contributions:
        asked = draft.asked if draft.is_message else None
        case.sources.setdefault(source.id, source)
        case.contributions[key] = Contribution(
            id=key,
            turn=case.turn,
            source_id=source.id,
            question=draft.before.frame.pending.text if asked else None,
            target_id=asked.id if asked else None,
            originating_id=asked.parent_id if asked else None,
        )
    return case.contributions[key]


def _derive(draft: Draft, role: str, key: str) -> None:
    if contribution := _contribution(draft):
        revise(draft.case.contributions, contribution.id, **{role: (*getattr(contribution, role), key)})


def _draw(case: Case, finding: Finding) -> None:
    kind = "reported_claim" if finding.commitment == "reported" else _NODE_KINDS[finding.kind]
    if finding.commitment in ("unsure", "relative"):
        # Neither is a position: no figure, limit or cause may be read out of it.
        kind = "state"
    found = figures(finding.proposition) if kind == "metric" else []
    case.nodes[finding.id] = Node(
        id=finding.id,
        kind=kind,
        label=short(finding.proposition),
        description=finding.in_context,
        provenance=Provenance(basis="stated", by="person", evidence=(finding.id,)),
        value=found[0].value if len(found) == 1 else None,
        unit=found[0].unit if len(found) == 1 else None,
        excluded=not finding.eligible,
    )


def _add_finding(op: ops.AddFinding, draft: Draft) -> None:
    case, span, contribution = draft.case, draft.spans[op.span - 1], _contribution(draft)
    assert contribution
    quote = draft.words(span.start, span.end)
    finding = Finding(
        id=case.issue("f"),
        quote=quote,
        source_id=contribution.source_id,
        start=span.start,
        end=span.end,
        commitment=op.commitment,
        proposition=quote,
        kind=op.kind,
        contribution_id=contribution.id,
        turn=case.turn,
        question=_as_context(draft) if span.replies else None,
        polarity=span.polarity if span.replies else None,
        document=draft.step.attach if isinstance(draft.step, Attach) else None,
        page=draft.words(0, span.start).count(PAGE_BREAK) + 1 if isinstance(draft.step, Attach) else None,
    )
    case.findings[finding.id] = finding
    draft.from_span[op.span] = finding.id
    _draw(case, finding)
    _derive(draft, "uncertainties" if op.commitment == "unsure" else "observations", finding.id)


def _as_context(draft: Draft) -> str | None:
    """The question as it was put, less a guide's way in, or the "You said" that leads into a follow-up."""
    asked, put = draft.asked, draft.before.frame.pending.text
    if asked and asked.guide and put and put.endswith(asked.text):
        return asked.text
    if asked is None or put != asked.text or asked.label == put:
        return put
    return asked.label if asked.label.endswith("?") else draft.library.phrase("on_a_doubt", 0, doubt=asked.label)


def _link_answer(op: ops.LinkAnswer, draft: Draft) -> None:
    case = draft.case
    revise(case.questions, op.question, answers=(*case.questions[op.question].answers, op.finding), hold=None)
    if case.findings[op.finding].target_id is None:
        revise(case.findings, op.finding, target_id=op.question)
    _add_edge(ops.AddEdge(source=op.finding, target=op.question, kind="supports"), draft, stated=True)


def _correct(op: ops.CorrectFinding, draft: Draft) -> None:
    contribution = _contribution(draft)
    assert contribution
    corrected = revise(
        draft.case.findings,
        op.finding,
        proposition=op.proposition,
        commitment=op.commitment,
        disposition=None,
        polarity=None,
        news=None,
        correction_id=contribution.source_id,
        corrected_turn=draft.case.turn,
    )
    _draw(draft.case, corrected)
    # Whatever was inferred from the old words no longer follows.
    for condition in [f for f in draft.case.findings.values() if f.news and f.news[0] == op.finding]:
        revise(draft.case.findings, condition.id, news=None)
    for edge in list(draft.case.edges.values()):
        if op.finding in (edge.source, edge.target) and edge.provenance.basis == "inferred":
            del draft.case.edges[edge.id]


def _set_disposition(op: ops.SetDisposition, case: Case) -> None:
    table: dict[str, Any] = case.findings if op.target in case.findings else case.interpretations
    revise(table, op.target, disposition=op.disposition)
    if op.disposition == "not_relevant":
        revise(case.nodes, op.target, excluded=True)
        case.reframe(last_excluded=op.target)


def _add_option(op: ops.AddOption, case: Case) -> None:
    words, known = op.words.casefold(), [option.label.casefold() for option in case.options()]
    # In a message, "move" is taken to name "move to Leeds" again. What the person adds by hand stands as it is.
    if words in known or (op.by != "person" and any(f" {words} " in f" {label} " for label in known)):
        return
    key = case.issue("o")
    provenance = Provenance(basis="stated", by="person", evidence=(op.finding,))
    description = case.findings[op.finding].proposition
    case.nodes[key] = Node(id=key, kind="option", label=op.words, description=description, provenance=provenance)


def _record_choice(op: ops.RecordChoice, draft: Draft) -> None:
    case, today = draft.case, draft.calendar.today
    if op.final:
        believed = compose(case, draft.library, without=op.finding)
        case.decisions[op.finding] = Decision(
            id=op.finding, made_on=today, review_on=today + FIRST_REVIEW, believed=believed
        )
    case.reframe(**{"decision_id" if op.final else "lean_id": op.finding})


def _set_guide(op: ops.SetGuide, case: Case) -> None:
    tied = {end for edge in case.edges.values() for end in (edge.source, edge.target)}
    for question in list(case.questions.values()):
        untouched = question.id not in tied and not (question.hold or question.who or question.due)
        withdrawable = op.by == "person" or not (question.asked or question.id == case.frame.pending.question_id)
        if question.origin == "library" and untouched and withdrawable:
            _remove_question(case, question.id, None)
    case.reframe(guide=op.guide)


def _place(op: ops.PlaceFinding, draft: Draft) -> None:
    """The person's placing replaces any other. The reader's stands beside a model's."""
    case, theirs = draft.case, op.by == "person"
    for edge in [edge for edge in case.edges.values() if theirs and edge.source == op.finding]:
        if edge.target == op.option or (op.side and edge.kind == "measures"):
            del case.edges[edge.id]
    if op.side:
        _add_edge(ops.AddEdge(source=op.finding, target=op.option, kind=EDGE_OF[op.side]), draft, stated=theirs)
        if op.criterion:
            _add_edge(ops.AddEdge(source=op.finding, target=op.criterion, kind="measures"), draft, stated=theirs)


def _inferred(by: Author, *evidence: str) -> Provenance:
    return Provenance(basis="inferred", by="model" if by == "model" else "engine", evidence=evidence)


def _add_interpretation(op: ops.AddInterpretation, draft: Draft) -> None:
    case, finding = draft.case, draft.case.findings[op.finding]
    if any(known.added == op.text for known in case.interpretations.values()):
        return
    key = case.issue("i")
    case.interpretations[key] = Interpretation(
        id=key, source_id=finding.source_id, finding_id=finding.id, supported=finding.proposition, added=op.text
    )
    provenance = _inferred(op.by, finding.id)
    case.nodes[key] = Node(id=key, kind=op.kind, label=short(op.text), description=op.text, provenance=provenance)
    _add_edge(ops.AddEdge(by=op.by, source=key, target=finding.id, kind="depends_on"), draft)
    _derive(draft, "relationships" if op.kind == "relationship" else "assumptions", key)


def _add_edge(op: ops.AddEdge, draft: Draft, *, stated: bool = False) -> None:
    case = draft.case
    evidence = tuple(key for key in (op.source, op.target) if key in case.findings)
    provenance = Provenance(basis="stated", by="person", evidence=evidence) if stated else _inferred(op.by, *evidence)
    # A cause that nobody stated is only ever a possible one.
    kind = "may_cause" if op.kind == "causes" else op.kind
    if any(e.source == op.source and e.target == op.target and e.kind == kind for e in case.edges.values()):
        return
    key = case.issue("e")
    case.edges[key] = Edge(id=key, source=op.source, target=op.target, kind=kind, provenance=provenance)
    if len(evidence) == 2:
        _derive(draft, "relationships", key)


def _add_question(op: ops.AddQuestion, draft: Draft) -> None:
    case = draft.case
    key = case.issue("q")
    favoured = None if op.place is None else (case.turn, op.place)
    case.questions[key] = Question(
        id=key, turn=case.turn, favoured=favoured, **op.model_dump(exclude={"op", "by", "place", "narrow"})
    )
    provenance = _inferred(op.by, *op.rests_on)
    if op.origin == "doubt" and op.rests_on:
        provenance = Provenance(basis="stated", by="person", evidence=op.rests_on)
    elif op.origin == "person" and draft.source:
        provenance = Provenance(basis="stated", by="person", evidence=(draft.source.id,))
    case.nodes[key] = Node(id=key, kind="unknown", label=short(op.label), description=op.label, provenance=provenance)
    if op.parent_id:
        _add_edge(ops.AddEdge(by=op.by, source=op.parent_id, target=key, kind="depends_on"), draft)
    if op.origin not in ("library", "blank", "record"):
        _derive(draft, "follow_ups", key)


def _word_question(op: ops.WordQuestion, case: Case) -> None:
    question, text = case.questions[op.question], op.text.strip()
    if op.place is not None:
        revise(case.questions, question.id, favoured=(case.turn, op.place))
    if question.asked:
        revise(case.questions, question.id, plain=text)
        return
    revise(
        case.questions, question.id, text=text, label=text, why=op.why or question.why, route=op.route or question.route
    )
    revise(case.questions, question.id, broad=question.broad and op.narrow, help="")
    # A doubt's node stays in the person's own words.
    if case.nodes[question.id].provenance.basis == "inferred":
        provenance = _inferred(op.by, *question.rests_on)
        revise(case.nodes, question.id, label=short(text), description=text, provenance=provenance)


def _hold(op: ops.HoldQuestion, case: Case) -> None:
    question = case.questions[op.question]
    if op.hold in ("missed", "passed_over"):
        revise(case.questions, question.id, misses=question.misses + (1 if op.hold == "missed" else SET_BEHIND))
    elif op.hold == "done":
        revise(case.questions, question.id, hold=None if earned_status(case, question) == "answered" else "parked")
        case.reframe(last_held=question.id)
    else:
        returns_as_it_was = question.hold == "parked" or earned_status(case, question) == "open"
        revise(case.questions, question.id, hold=None if returns_as_it_was else "reopened")


def _merge(op: ops.MergeQuestions, case: Case) -> None:
    answers = {*case.questions[op.keep].answers, *case.questions[op.drop].answers}
    revise(case.questions, op.keep, answers=tuple(key for key in case.findings if key in answers))
    _remove_question(case, op.drop, op.keep)


def _remove_question(case: Case, gone: str, heir: str | None) -> None:
    """Whatever pointed at the question now points at its heir."""
    del case.questions[gone], case.nodes[gone]
    pointers: list[tuple[dict[str, Any], tuple[str, ...]]] = [
        (case.findings, ("target_id",)),
        (case.contributions, ("target_id", "originating_id")),
        (case.questions, ("parent_id", "same_as")),
    ]
    for table, names in pointers:
        for key, record in table.items():
            revise(table, key, **{n: None if heir == key else heir for n in names if getattr(record, n) == gone})
    for edge in [edge for edge in case.edges.values() if gone in (edge.source, edge.target)]:
        if heir and heir not in (edge.source, edge.target):
            revise(case.edges, edge.id, **{"source" if edge.source == gone else "target": heir})
        else:
            del case.edges[edge.id]
