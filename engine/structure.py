"""The structure that the engine itself adds around a message's findings, with or without a model.

Each generator is consumed one operation at a time, so it sees the effect of what it has already yielded.
"""

from collections.abc import Iterator

from engine import proposal as ops
from engine.case import NO_GUIDE
from engine.commitment import HELD, POSITIONS
from engine.draft import Draft
from engine.judge import SHORTLIST, nearest_findings, nearest_questions, same_question
from engine.library import LONGEST_QUOTED, quoted
from engine.proposal import Author, Operation
from engine.records import Finding, Origin, Question
from engine.settle import superseded
from engine.vocabulary import OpeningKind, Pattern, Relation

# A long message is recorded whole, but only this many of its findings are compared with the rest of the case.
MOST_COMPARED = 12
MOST_DOUBTS = 6
MOST_OPTIONS = 4
LEANING = "leaning"
_TERMS = ("matters", "limit", "third_option", "own_user")
PATTERNS: dict[OpeningKind, Pattern] = {
    "decision": "decision",
    "diagnosis": "diagnosis",
    "scattered": "prioritisation",
}


def options(draft: Draft) -> Iterator[Operation]:
    """People name one option in many ways. The words that state the choice come first, and give it its name."""
    asked_to_lean = draft.asked is not None and draft.asked.angle == LEANING
    for finding in sorted(draft.findings, key=lambda finding: finding.kind != "choice"):
        span = draft.span_of(finding.id)
        # A lean or a decision usually renames an option that the case already has.
        renames = span and (span.intent != "answer" or asked_to_lean) and len(draft.before.options()) > 1
        # Those named in one breath are rivals, so they are not compared with each other.
        known = [option.label for option in draft.case.options()[-MOST_OPTIONS:]]
        for start, end in span.options if span and not renames else ():
            words = draft.words(start, end)
            if words.strip() and words in finding.proposition and draft.judge.same_as(words, known) is None:
                yield ops.AddOption(finding=finding.id, words=words)


def situation(draft: Draft) -> Iterator[Operation]:
    """An opening sets the central statement and the angles that the case must cover."""
    if not (draft.reading and draft.reading.opening):
        return
    pattern = PATTERNS.get(draft.reading.opening)
    if pattern is None or not draft.findings:
        return
    stated = [finding for finding in draft.findings if finding.kind == "choice"] or draft.findings
    central = max(stated, key=lambda finding: len(span.options) if (span := draft.span_of(finding.id)) else 0)
    yield ops.SetSituation(pattern=pattern, central=None if pattern == "prioritisation" else central.id)
    if draft.guide is None:
        yield from angles(draft, draft.library.plans[pattern].core)


def guided(draft: Draft, by: Author = "engine") -> Iterator[Operation]:
    """A guide's questions take the place of the general ones, apart from any whose angle has been asked already."""
    guide, case = draft.guide, draft.case
    if case.frame.pattern is None or (guide is None and by != "person"):
        return
    yield ops.SetGuide(by=by, guide=guide.id if guide else NO_GUIDE)
    done = {key for q in case.live_questions() if q.origin == "library" for key in (q.text, q.angle)}
    for place, entry in enumerate(guide.questions) if guide else ():
        if guide and done.isdisjoint((entry.covers, entry.text)):
            yield draft.library.guided(guide, entry, case.frame.pattern, place)
    plan = draft.library.plans[case.frame.pattern]
    yield from angles(draft, plan.beside_a_guide if guide else plan.core)


def covered(draft: Draft) -> Iterator[Operation]:
    """A guide's question is not asked if they have just told us. Nothing is recorded as its answer."""
    if lean := draft.case.eligible(draft.case.frame.lean_id):
        needless = [q for q in draft.case.live_questions() if q.angle == LEANING and not q.asked]
        yield from (ops.CoverQuestion(question=question.id, finding=lean.id) for question in needless)
    for finding in [f for f in draft.findings if is_claim(f) and not f.is_bare and not f.document][:MOST_DOUBTS]:
        waiting = [q for q in draft.case.live_questions() if q.in_reserve and q.status == "open"]
        near = nearest_questions(draft.judge, finding.quote, [q for q in waiting if q != draft.asked])[:1]
        for index in draft.judge.answered_by(finding.quote, [question.label for question in near], surely=True):
            yield ops.CoverQuestion(question=near[index].id, finding=finding.id)


def angles(draft: Draft, names: tuple[str, ...]) -> Iterator[Operation]:
    fits = "several_options" if len(draft.case.options()) > 1 else "few_options"
    for name in names:
        if draft.resolve(name) == name and draft.library.angles[name].only in (None, fits):
            yield draft.library.question(name, draft.case.frame.pattern or "decision")


def answers(draft: Draft, judged: set[str]) -> Iterator[Operation]:
    """Link each finding to what it answers. Those that a model has `judged` need its word as well."""
    fresh = [finding for finding in draft.findings if finding.id not in judged]
    replies = [finding for finding in fresh if (span := draft.span_of(finding.id)) and span.replies]
    direct = [finding for finding in replies if finding.kind != "doubt"]
    if draft.asked:
        for finding in direct or ([] if draft.answer else replies):
            yield ops.LinkAnswer(finding=finding.id, question=draft.asked.id)
    volunteered = [f for f in fresh if f not in replies and f.kind != "choice" and f.commitment in POSITIONS]
    for finding in volunteered[:MOST_COMPARED]:
        waiting = _waiting(draft, finding)
        for index in draft.judge.answered_by(finding.quote, [question.label for question in waiting])[:1]:
            yield ops.LinkAnswer(finding=finding.id, question=waiting[index].id)


def _waiting(draft: Draft, finding: Finding) -> list[Question]:
    """The questions that a volunteered statement is tried against."""
    unsettled = [q for q in draft.case.live_questions() if q.status != "answered" and not (q.broad or q.in_reserve)]
    if draft.is_opening:
        return [question for question in unsettled if draft.library.angles[question.angle].in_openings]
    others = [question for question in unsettled if not (draft.asked and question.id == draft.asked.id)]
    return nearest_questions(draft.judge, finding.quote, others)[:2]


def doubts(draft: Draft) -> Iterator[Operation]:
    voiced = [f for f in draft.findings if f.kind == "doubt" and f.commitment not in HELD]
    for finding in voiced[:MOST_DOUBTS]:
        twin = same_question(draft.judge, finding.quote, draft.case.live_questions())
        if twin and (not twin.in_reserve or twin == draft.asked):
            if finding.id not in twin.answers:
                yield ops.AddEdge(source=finding.id, target=twin.id, kind="other")
        else:
            yield from [ops.CoverQuestion(question=twin.id, finding=finding.id)] if twin else []
            yield follow_up(draft, f"doubt_{draft.judge.route(finding.quote)}", "doubt", finding)


def condition(draft: Draft) -> Iterator[Operation]:
    """One follow-up a turn, and none on the answer to another, or the thread would never end."""
    if draft.intent == "lean" or (draft.asked and draft.asked.origin in ("condition", "lean", "record")):
        return
    known = {draft.case.findings[key].quote for q in draft.before.live_questions() for key in q.rests_on}
    for finding in (*draft.answer, *draft.findings):
        if finding.commitment == "conditional" and finding.quote not in known:
            # A guide that asks for their terms expects a condition, so that one is not pressed ahead of its facts.
            invited = bool(
                draft.asked and draft.asked.guide and draft.asked.angle in _TERMS and finding in draft.answer
            )
            yield follow_up(draft, "condition", "condition", finding).model_copy(update={"minor": invited})
            return


def lean(draft: Draft) -> Iterator[Operation]:
    invited = draft.answer if draft.asked and draft.asked.angle == LEANING and draft.intent == "answer" else []
    for finding in draft.findings:
        span = draft.span_of(finding.id)
        said = span and (span.intent == "lean" or (span.intent == "decide" and finding.commitment != "firm"))
        if said or (finding in invited and finding.commitment not in ("unsure", "reported")):
            yield ops.RecordChoice(finding=finding.id, final=False)
            if not any(question.angle == "change_mind" for question in draft.case.live_questions()):
                yield follow_up(draft, "change_mind", "lean", finding)
            return


def relations(draft: Draft) -> Iterator[Operation]:
    if draft.asked and draft.asked.origin in ("contradiction", "comparability"):
        yield from _outcome_of_check(draft, draft.asked)
        return
    if draft.asked and draft.asked.origin == "record":
        return
    # An answer to a follow-up only enlarges on the words that raised it.
    gone = superseded(draft.before) | set(draft.asked.rests_on if draft.asked else ())
    earlier = [
        f for f in draft.before.eligible_findings() if is_claim(f) and f.id not in gone and f.stance != "tipping"
    ]
    is_puzzle = draft.case.frame.pattern == "diagnosis"
    causes = [finding for finding in earlier if is_puzzle and finding.kind == "cause"][-SHORTLIST:]
    for finding in [f for f in draft.findings if is_claim(f)][: SHORTLIST if draft.is_message else MOST_COMPARED]:
        nearest = nearest_findings(draft.judge, claim(finding), earlier)[:2]
        others = list({other.id: other for other in (*nearest, *causes)}.values())
        verdicts = draft.judge.relate([claim(other) for other in others], claim(finding))
        for other, relation in zip(others, verdicts, strict=True):
            yield from _tie(draft, other, finding, "repeats" if _verbatim(other, finding) else relation)


def _tie(draft: Draft, old: Finding, new: Finding, relation: Relation) -> Iterator[Operation]:
    if relation in ("repeats", "supports") and old.commitment not in HELD and new.commitment == "firm":
        yield ops.AddEdge(source=new.id, target=old.id, kind="supports")
    elif relation == "repeats":
        yield ops.AddEdge(source=new.id, target=old.id, kind="other")
    elif relation in ("contradicts", "corrects"):
        yield from conflict(draft, old, new)
    elif relation == "unlike":
        yield from comparability_check(draft, old, new)
    elif (relation == "supports" or relation == "weakens") and old.kind == "cause" and new.commitment in HELD:
        yield ops.AddEdge(source=new.id, target=old.id, kind=relation)


def _verbatim(old: Finding, new: Finding) -> bool:
    """The same words again. A bare answer repeats itself only under the same question."""
    return old.proposition == new.proposition and (old.question == new.question or not new.is_bare)


def claim(finding: Finding) -> str:
    """What the reader compares. A question that itself quotes the person would be taken for part of the claim."""
    return finding.proposition if "“" in (finding.question or "") else finding.in_context


def is_claim(finding: Finding) -> bool:
    return finding.commitment in POSITIONS and finding.kind not in ("choice", "option", "doubt")


def conflict(draft: Draft, old: Finding, new: Finding) -> Iterator[Operation]:
    if old.kind == "cause":
        # Rival explanations stand side by side, and a fact against one weakens it.
        if new.kind != "cause":
            yield ops.AddEdge(source=new.id, target=old.id, kind="weakens")
    elif old.target_id and old.target_id == new.target_id and old.commitment not in HELD and not new.document:
        yield ops.AddEdge(source=new.id, target=old.id, kind="updates")
    elif not _already_checking(draft, "contradiction", old, new):
        yield ops.AddEdge(source=new.id, target=old.id, kind="contradicts")
        angle = "file_differs" if old.attribution or new.attribution else "contradiction"
        yield follow_up(draft, angle, "contradiction", old, new)


def comparability_check(draft: Draft, first: Finding, second: Finding) -> Iterator[Operation]:
    if not _already_checking(draft, "comparability", first, second):
        yield follow_up(draft, "comparability", "comparability", first, second)


def _already_checking(draft: Draft, origin: Origin, *pair: Finding) -> bool:
    """Each pair is put to the person once, and one pair a turn is enough."""
    checks = [question for question in draft.case.live_questions() if question.origin == origin]
    return any(set(q.rests_on) == {finding.id for finding in pair} or q.turn == draft.case.turn for q in checks)


def _outcome_of_check(draft: Draft, check: Question) -> Iterator[Operation]:
    answer = draft.answer
    if not answer or any(finding.commitment != "firm" for finding in answer):
        return
    pair = [draft.case.findings[key] for key in check.rests_on]
    if check.origin == "comparability":
        if answer[0].polarity == "yes":
            yield ops.AddEdge(source=pair[0].id, target=pair[1].id, kind="compares_with")
        return
    verdicts = draft.judge.relate([finding.proposition for finding in pair], " ".join(f.quote for f in answer))
    against = [f for f, verdict in zip(pair, verdicts, strict=True) if verdict in ("contradicts", "corrects")]
    if len(against) == 1:
        yield ops.AddEdge(source=answer[0].id, target=against[0].id, kind="updates")


def follow_up(draft: Draft, angle: str, origin: Origin, *raised_by: Finding) -> ops.AddQuestion:
    parent = draft.asked if origin != "lean" else None
    pattern = "comparability_check" if origin == "comparability" else draft.case.frame.pattern or "decision"
    op = draft.library.question(angle, pattern, origin, *raised_by, parent=parent.id if parent else None)
    changes = {"topic": parent.topic} if parent and origin == "condition" else {}
    if origin == "condition" and len(quoted(raised_by[0].quote)) > LONGEST_QUOTED:
        changes["text"] = draft.library.phrase("long_condition", draft.case.turn)
    return op.model_copy(update=changes)
