"""The decision record: the choice, and their own answers on why, at what risk, how sure, and how it went."""

from collections.abc import Iterator
from datetime import date

from engine import proposal as ops
from engine.case import Case
from engine.draft import Draft
from engine.library import Library, quoted
from engine.proposal import Operation
from engine.reading import Reading
from engine.records import Finding, Line, Section
from engine.understanding import qualified
from engine.vocabulary import Frozen

ASKED_AT_ONCE = ("reasons", "accepted_risks", "how_sure", "review_date")
OUTCOME = "outcome"


class DecisionRecord(Frozen):
    choice: Finding
    made_on: date
    review_on: date
    believed: tuple[Section, ...]
    """The understanding on the day."""
    reasons: tuple[Finding, ...]
    accepted_risks: tuple[Finding, ...]
    how_sure: tuple[Finding, ...]
    outcome: tuple[Finding, ...]
    questions: dict[str, str]
    """The id of the question behind each of those four, once it exists."""


def decision_record(case: Case) -> DecisionRecord | None:
    choice = case.eligible(case.frame.decision_id)
    if choice is None:
        return None
    own = {question.angle: question for question in case.live_questions() if question.origin == "record"}
    answers = {
        name: tuple(finding for key in own[name].answers if (finding := case.eligible(key))) if name in own else ()
        for name in ("reasons", "accepted_risks", "how_sure", OUTCOME)
    }
    return DecisionRecord(
        choice=choice,
        **case.decisions[choice.id].model_dump(exclude={"id"}),
        **answers,
        questions={name: own[name].id for name in answers if name in own},
    )


def record_sections(record: DecisionRecord, library: Library) -> tuple[Section, ...]:
    def say(name: str, **values: str) -> str:
        return library.phrase(f"record_{name}", 0, **values)

    sections = [Section(lead=say("choice", date=spoken(record.made_on), quote=quoted(record.choice.proposition)))]
    for name in ("reasons", "accepted_risks", "how_sure", OUTCOME):
        findings: tuple[Finding, ...] = getattr(record, name)
        words = [quoted(f.proposition) if name == "how_sure" else qualified(quoted(f.proposition), f) for f in findings]
        if lines := tuple(Line(text=text, cites=(f.id,)) for text, f in zip(words, findings, strict=True)):
            sections.append(Section(lead=say(name), lines=lines))
    if not record.outcome:
        sections.append(Section(lead=say("review", date=spoken(record.review_on))))
    return tuple(sections)


def spoken(day: date) -> str:
    months = "January February March April May June July August September October November December"
    return f"{day.day} {months.split()[day.month - 1]} {day.year}"


def record_questions(draft: Draft, names: tuple[str, ...]) -> Iterator[Operation]:
    choice = draft.case.eligible(draft.case.frame.decision_id)
    known = {question.angle for question in draft.case.live_questions() if choice and question.rests_on == (choice.id,)}
    for name in names if choice else ():
        if choice and name not in known:
            yield draft.library.question(name, "decision", "record", choice)


def read_for_the_record(draft: Draft, reading: Reading) -> Reading:
    """Whatever is stated in reply to one of the record's questions goes in it, even if it sounds like a lean."""
    asked = draft.before.in_hand if draft.before.frame.pending.kind == "question" else None
    if asked is None or asked.origin != "record":
        return reading
    plain = {"intent": "answer", "answers": True, "kind": "fact", "options": ()}
    spans = (s.model_copy(update=plain) if s.firmness and s.intent in ("answer", "lean") else s for s in reading.spans)
    return Reading(spans=tuple(spans))


def review_date(draft: Draft) -> Iterator[Operation]:
    named = draft.asked and draft.asked.angle == "review_date" and draft.answer
    if named and (day := draft.calendar.find(" ".join(finding.quote for finding in draft.answer))):
        yield ops.SetReview(by="person", review_on=day)
