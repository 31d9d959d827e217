"""Each guard judges one operation, and lets it pass, refuses it, or puts another in its place."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from engine import proposal as ops
from engine.commitment import stronger
from engine.draft import Draft
from engine.figures import echoes, invented, presumed
from engine.judge import same_question
from engine.proposal import Operation, Refusal
from engine.records import Question
from engine.table import columns

LONGEST_QUESTION = 280
LONGEST_SUGGESTION = 400
MOST_OF_A_KIND = 6
_ORDERING_EDGES = ("depends_on", "updates")


@dataclass(frozen=True)
class Instead:
    operation: Operation
    refusal: Refusal | None = None
    """Set when the replacement is a downgrade, rather than the same thing by another road."""


Verdict = Refusal | Instead | None
ID_FIELDS = (
    "finding",
    "question",
    "source",
    "target",
    "keep",
    "drop",
    "central",
    "parent_id",
    "rests_on",
    "option",
    "criterion",
    "condition",
)


def ids_exist(op: Operation, draft: Draft) -> Verdict:
    case = draft.case
    tables = dict.fromkeys(("finding", "central", "rests_on", "criterion", "condition"), case.findings)
    for name in ID_FIELDS:
        value = getattr(op, name, None)
        table = case.nodes if name in ("source", "target", "option") else tables.get(name, case.questions)
        for key in value if isinstance(value, tuple) else [value]:
            if key is not None and key not in table:
                return Refusal(code="unknown_id", detail=f"The case has nothing called {key[:40]!r} for {name}.")
    return None


def nothing_excluded_is_used(op: Operation, draft: Draft) -> Verdict:
    if isinstance(op, ops.SetDisposition | ops.CorrectFinding):
        return None
    named = [getattr(op, name, None) for name in ID_FIELDS] + list(getattr(op, "rests_on", ()))
    for key in named:
        if isinstance(key, str) and draft.case.nodes[key].excluded:
            return Refusal(code="excluded_finding", detail=f"{key} has been left out.")
    return None


def model_keeps_its_place(op: Operation, draft: Draft) -> Verdict:
    """A model suggests. Correcting, setting aside and deciding belong to the person."""
    if op.by != "model":
        return None
    if type(op) not in _OPEN_TO_MODELS or (isinstance(op, ops.AddQuestion) and op.origin != "model"):
        return Refusal(code="needs_the_person", detail="Only the person can do that.")
    if isinstance(op, ops.AddFinding | ops.LinkAnswer):
        return None
    if sum(type(done) is type(op) and done.by == "model" for done in draft.accepted) >= MOST_OF_A_KIND:
        return Refusal(code="too_many", detail=f"A turn takes {MOST_OF_A_KIND} of these from a model.")
    return None


def quotation_is_real(op: ops.AddFinding, draft: Draft) -> Verdict:
    """A finding must point at a whole span that the person wrote, and that says something."""
    if not 1 <= op.span <= len(draft.spans):
        return Refusal(code="unknown_span", detail=f"The message has no span {op.span}.")
    if op.span in draft.from_span:
        return Refusal(code="counted_twice", detail=f"Span {op.span} is already a finding.")
    if draft.spans[op.span - 1].firmness is None:
        return Refusal(code="no_content", detail=f"Span {op.span} states nothing.")
    return None


def commitment_is_not_raised(op: ops.AddFinding, draft: Draft) -> Verdict:
    read = draft.spans[op.span - 1].firmness
    if read and stronger(op.commitment, read):
        refusal = Refusal(code="commitment_raised", detail=f"Span {op.span} reads as {read}, not {op.commitment}.")
        return Instead(op.model_copy(update={"commitment": read}), refusal)
    return None


def revision_only_lowers(op: ops.LowerFinding, draft: Draft) -> Verdict:
    finding = draft.case.findings[op.finding]
    if finding.correction_id or finding.disposition == "agree":
        return Refusal(code="correction_wins", detail=f"The person has settled {op.finding} themselves.")
    if stronger(op.commitment, finding.commitment):
        return Refusal(code="commitment_raised", detail=f"{op.finding} is {finding.commitment}.")
    return None


def answer_is_an_answer(op: ops.LinkAnswer, draft: Draft) -> Verdict:
    """A question closes only if the reader, too, would close it."""
    question, span = draft.case.questions[op.question], draft.span_of(op.finding)
    if op.finding in question.answers:
        return Refusal(code="counted_twice", detail=f"{op.finding} already answers {op.question}.")
    if span and draft.asked and draft.asked.id == op.question:
        answers = span.replies
    elif span and question.status != "answered" and not question.broad:
        quote = draft.case.findings[op.finding].quote
        answers = op.by == "engine" or bool(draft.judge.answered_by(quote, [question.label]))
    else:
        answers = False
    if not answers:
        return Refusal(code="must_stay_open", detail=f"{op.finding} does not read as an answer to {op.question}.")
    return None


def option_is_quoted(op: ops.AddOption, draft: Draft) -> Verdict:
    if not op.words.strip() or op.words not in draft.case.findings[op.finding].proposition:
        return Refusal(code="quotation_not_real", detail=f"Those words are not in {op.finding}.")
    return None


def nothing_is_invented(op: ops.AddInterpretation | ops.AddQuestion | ops.WordQuestion, draft: Draft) -> Verdict:
    if op.by != "model":
        return None
    texts = [getattr(op, name, None) or "" for name in ("text", "why", "topic", "label", "plain")]
    if not op.text.strip() or max(map(len, texts)) > LONGEST_SUGGESTION:
        return Refusal(code="too_many", detail=f"A suggestion has from 1 to {LONGEST_SUGGESTION} characters.")
    hypothetical = not isinstance(op, ops.AddInterpretation)
    return invention(draft, "\n".join(texts), draft.all_words(), hypothetical=hypothetical)


def invention(draft: Draft, text: str, known: Sequence[str], *, hypothetical: bool = False) -> Refusal | None:
    if details := invented(text, known, draft.judge.is_word, hypothetical=hypothetical):
        return Refusal(code="invented_detail", detail=f"The person never said {', '.join(dict.fromkeys(details))}.")
    return None


def asks_one_thing(op: ops.AddQuestion | ops.WordQuestion, draft: Draft) -> Verdict:
    text = op.text.strip()
    if op.by == "model" and (text.count("?") != 1 or not text.endswith("?") or len(text) > LONGEST_QUESTION):
        return Refusal(code="not_one_question", detail="A question is short, and ends with its only question mark.")
    return None


def asks_fairly(op: ops.AddQuestion | ops.WordQuestion, draft: Draft) -> Verdict:
    match draft.judge.asking(op.text) if op.by == "model" else "fair":
        case "compound":
            return Refusal(code="not_one_question", detail="It asks two things.")
        case "leading":
            return Refusal(code="leading_question", detail="It pushes an answer.")
    return None


def keeps_to_the_point(op: ops.AddQuestion, draft: Draft) -> Verdict:
    """A small model's follow-up must be about what was said, and not answered by it."""
    said = [draft.case.findings[key].proposition for key in op.rests_on]
    if op.narrow and (
        not draft.judge.relevant(said, [op.text], 1) or draft.judge.answered_by(" ".join(said), [op.text])
    ):
        return Refusal(code="off_the_point", detail="It does not follow from what was said.")
    return None


def unknown_is_new(op: ops.AddQuestion, draft: Draft) -> Verdict:
    """A model's wording for an unknown that the case already has, and has not yet asked, rewords that one."""
    if op.by != "model":
        return None
    if op.narrow:
        twin = _echoed(op.text, _put(draft), draft)
        return _duplicate(twin) if twin else None
    raised = [q for q in draft.surfaced if q.origin in ("doubt", "condition", "lean") and q.rests_on == op.rests_on]
    twin = raised[0] if raised and not raised[0].favoured else _twin(op, draft)
    if twin is None:
        return None
    if twin.asked or twin.status != "open" or twin.origin == "person":
        return _duplicate(twin)
    return Instead(
        ops.WordQuestion(by="model", question=twin.id, text=op.text, why=op.why, route=op.route, place=op.place)
    )


def wording_is_new(op: ops.WordQuestion, draft: Draft) -> Verdict:
    question = draft.case.questions[op.question]
    if question.status != "open" or (question.asked and op.text == question.text):
        return _duplicate(question)
    if question.origin in ("person", "contradiction") and not question.asked:
        return Refusal(code="needs_the_person", detail=f"{question.id} keeps the person's own words.")
    others = [other for other in _put(draft) if other.id != question.id and (other.asked or other.status != "open")]
    # A full-mode model saw what was asked, and names this unknown as another. Only a small one needs the reader's eye.
    twin = _echoed(op.text, others, draft) if op.narrow else _repeated(op.text, others)
    return _duplicate(twin) if twin and twin.id != question.parent_id else None


def nothing_is_presumed(op: ops.AddQuestion | ops.WordQuestion, draft: Draft) -> Verdict:
    if op.narrow and (words := presumed(op.text, draft.all_words())):
        return Refusal(code="invented_detail", detail=f"The question presumes: {', '.join(words)}.")
    return None


def edge_is_valid(op: ops.AddEdge, draft: Draft) -> Verdict:
    edges = draft.case.edges.values()
    if op.source == op.target:
        return Refusal(code="invalid_edge", detail="An edge joins two different nodes.")
    if op.kind in ("contradicts", "updates") and not {op.source, op.target} <= draft.case.findings.keys():
        return Refusal(code="invalid_edge", detail=f"Only findings can be joined by {op.kind}.")
    reached = frontier = {op.target} if op.kind in _ORDERING_EDGES else set[str]()
    while frontier := {e.target for e in edges if e.kind == op.kind and e.source in frontier} - reached:
        reached = reached | frontier
    if op.source in reached:
        return Refusal(code="cycle", detail=f"That {op.kind} edge would close a loop.")
    return None


def figures_are_comparable(op: ops.AddEdge, draft: Draft) -> Verdict:
    pair = {op.source, op.target}
    if op.kind != "compares_with" or any(draft.case.nodes[key].kind != "metric" for key in pair):
        return None
    checks = [q for q in draft.case.questions.values() if q.origin == "comparability" and set(q.rests_on) == pair]
    answers = [finding for check in checks for finding in draft.case.latest_answer(check)]
    if answers and all(f.commitment == "firm" for f in answers) and answers[0].polarity == "yes":
        return None
    return Refusal(code="not_comparable", detail="The figures are not known to share period, unit and base.")


def disposition_has_a_subject(op: ops.SetDisposition, draft: Draft) -> Verdict:
    if op.target not in draft.case.findings and op.target not in draft.case.interpretations:
        return Refusal(code="unknown_id", detail=f"{op.target} is neither a finding nor a suggestion.")
    return None


def correction_has_a_source(op: ops.CorrectFinding, draft: Draft) -> Verdict:
    if draft.source is None or not op.proposition.strip():
        return Refusal(code="needs_the_person", detail="A correction needs the person's words.")
    return None


def no_closure_without_the_person(op: ops.RecordChoice, draft: Draft) -> Verdict:
    pending = draft.before.frame.pending
    confirmed = op.by == "person" and pending.kind == "confirmation" and pending.finding_id == op.finding
    if op.final and not (confirmed and draft.case.findings[op.finding].commitment == "firm"):
        return Refusal(code="needs_the_person", detail="Only their own unhedged words, confirmed, close a decision.")
    return None


def limit_is_firm(op: ops.MarkStance, draft: Draft) -> Verdict:
    """A guess, a ranking or a file's words are no hard limit, unless the person marks them so."""
    finding = draft.case.findings[op.finding]
    if op.by != "person" and op.stance == "limit" and finding.commitment != "firm":
        return Instead(op.model_copy(update={"stance": "wish"}))
    return None


def place_is_in_the_table(op: ops.PlaceFinding, draft: Draft) -> Verdict:
    case = draft.case
    if op.option == op.finding or op.option not in (column.id for column in columns(case)):
        return Refusal(code="no_target", detail=f"{op.option} is not a column of the table.")
    if op.criterion and (op.criterion == op.finding or not case.is_criterion(op.criterion)):
        return Refusal(code="no_target", detail=f"{op.criterion} is not a row of the table.")
    return None


def there_is_a_decision(op: ops.SetReview, draft: Draft) -> Verdict:
    return None if draft.case.decided else Refusal(code="no_target", detail="No decision is recorded.")


def merge_joins_two(op: ops.MergeQuestions, draft: Draft) -> Verdict:
    if draft.case.questions[op.keep].same_as != op.drop:
        return Refusal(code="no_target", detail=f"{op.keep} is not the same question as {op.drop}.")
    return None


def there_is_a_turn_to_undo(op: ops.UndoTurn, draft: Draft) -> Verdict:
    return None if draft.earlier else Refusal(code="no_target", detail="There is no turn to undo.")


def _twin(op: ops.AddQuestion, draft: Draft) -> Question | None:
    """A follow-up resembles much that was asked or worded, but repeats only a follow-up on the same words."""
    questions = _put(draft)
    rivals = [q for q in questions if not (op.rests_on and (q.asked or q.favoured)) or q.rests_on == op.rests_on]
    return _repeated(op.text, questions) or same_question(draft.judge, op.text, rivals)


def _echoed(text: str, questions: list[Question], draft: Draft) -> Question | None:
    """An echo sounds like a repeat whatever it means, and the library's wording is always there instead."""
    echoed = next((question for question in questions if echoes(text, question.text)), None)
    return echoed or same_question(draft.judge, text, questions, broad=True)


def _repeated(text: str, questions: list[Question]) -> Question | None:
    return next((q for q in questions if text.casefold() in (q.text.casefold(), q.label.casefold())), None)


def _put(draft: Draft) -> list[Question]:
    return [question for question in draft.case.live_questions() if question.origin not in ("contradiction", "record")]


def _duplicate(twin: Question) -> Refusal:
    return Refusal(code="duplicate_unknown", detail=f"The case already has that question, as {twin.id}.")


Guard = Callable[[Any, Draft], Verdict]

_FOR_ALL: tuple[Guard, ...] = (model_keeps_its_place, ids_exist, nothing_excluded_is_used)
_OPEN_TO_MODELS: dict[type, tuple[Guard, ...]] = {
    ops.AddFinding: (quotation_is_real, commitment_is_not_raised),
    ops.LinkAnswer: (answer_is_an_answer,),
    ops.LowerFinding: (revision_only_lowers,),
    ops.AddOption: (option_is_quoted,),
    ops.AddInterpretation: (nothing_is_invented,),
    ops.AddEdge: (edge_is_valid, figures_are_comparable),
    ops.AddQuestion: (
        asks_one_thing,
        nothing_is_invented,
        nothing_is_presumed,
        keeps_to_the_point,
        asks_fairly,
        unknown_is_new,
    ),
    ops.WordQuestion: (
        asks_one_thing,
        nothing_is_invented,
        wording_is_new,
        nothing_is_presumed,
        asks_fairly,
    ),
}
_GUARDS: dict[type, tuple[Guard, ...]] = _OPEN_TO_MODELS | {
    ops.SetDisposition: (disposition_has_a_subject,),
    ops.CorrectFinding: (correction_has_a_source,),
    ops.RecordChoice: (no_closure_without_the_person,),
    ops.MarkStance: (limit_is_firm,),
    ops.PlaceFinding: (place_is_in_the_table,),
    ops.SetReview: (there_is_a_decision,),
    ops.MergeQuestions: (merge_joins_two,),
    ops.UndoTurn: (there_is_a_turn_to_undo,),
}


def judge_operation(op: Operation, draft: Draft) -> Verdict:
    """The verdict of the first guard that objects."""
    verdicts = (guard(op, draft) for guard in (*_FOR_ALL, *_GUARDS.get(type(op), ())))
    return next((verdict for verdict in verdicts if verdict is not None), None)
