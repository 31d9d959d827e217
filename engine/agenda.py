"""What is waiting on the person: things to find out, what would change their mind, and the recap when they return."""

from datetime import date

from engine.behaviours import Choice, joined
from engine.case import Case
from engine.decision import decision_record, spoken
from engine.effects import short
from engine.library import Library, briefly, quoted
from engine.records import Finding, Question
from engine.selection import case_status, required
from engine.steps import Do
from engine.understanding import qualified, standing
from engine.vocabulary import Frozen

MOST_RECAPPED = 3


class FindOut(Frozen):
    question: Question
    """It holds what, from whom and by when."""
    suggestion: str
    """The library's idea of where to look. It is never evidence."""
    hangs_on: str


class TippingPoint(Frozen):
    condition: Finding
    news: Finding | None
    met: bool


class Recap(Frozen):
    text: str
    choices: tuple[Choice, ...]
    due: bool
    """Whether anything in it has come due."""


def to_find_out(case: Case, library: Library) -> list[FindOut]:
    """The don't-knows, and any other unsettled question that they have planned. The soonest come first."""
    chosen = [
        q for q in case.live_questions() if q.status == "to_find_out" or (q.status != "answered" and (q.who or q.due))
    ]
    return [
        FindOut(question=q, suggestion=q.help or library.angles[q.angle].help, hangs_on=_hangs_on(case, library, q))
        for q in sorted(chosen, key=lambda question: question.due or date.max)
    ]


def _hangs_on(case: Case, library: Library, question: Question) -> str:
    """The reason for asking it. One that the person raised has none, so it is what it follows from, or the choice."""
    if question.cell:
        option, criterion = case.nodes[question.cell[0]].label, case.findings[question.cell[1]].proposition
        return library.phrase("hangs_cell", 0, option=quoted(option), quote=quoted(criterion))
    parent, central = case.questions.get(question.parent_id or ""), case.eligible(case.frame.central_id)
    if question.origin in ("person", "doubt") and parent:
        return library.phrase("hangs_question", 0, question=parent.label)
    if question.origin in ("person", "doubt") and central:
        return library.phrase("hangs_situation", 0, quote=quoted(central.proposition))
    return question.why


def tipping_points(case: Case) -> list[TippingPoint]:
    points = []
    for condition in case.eligible_findings():
        if condition.stance == "tipping":
            key, met = condition.news or (None, False)
            news = case.eligible(key)
            points.append(TippingPoint(condition=condition, news=news, met=met and news is not None))
    return points


def next_due(case: Case) -> date | None:
    """The earliest day on which something is due, past or to come."""
    record = decision_record(case)
    days = [q.due for q in case.questions.values() if q.due and q.status != "answered" and not q.dormant]
    return min([*days, *([record.review_on] if record and not record.outcome else [])], default=None)


def recap(case: Case, library: Library, today: date) -> Recap | None:
    """None until there is a situation to recap."""
    if case.frame.pattern is None:
        return None

    def say(name: str, **values: str) -> str:
        return library.phrase(f"recap_{name}", 0, **values)

    def errand(question: Question) -> str:
        day, plan = question.due, say("who", who=quoted(question.who)) if question.who else ""
        when = say("overdue" if day < today else "today" if day == today else "by", date=spoken(day)) if day else ""
        return joined("•", question.label, plan, when)

    record, lean, central = (
        decision_record(case),
        case.eligible(case.frame.lean_id),
        case.eligible(case.frame.central_id),
    )
    opening = [say("situation", quote=quoted(central.proposition if central else case.title))]
    if record:
        opening.append(say("decided", date=spoken(record.made_on), quote=quoted(record.choice.proposition)))
    elif lean:
        opening.append(say("lean", quote=quoted(lean.proposition)))
    blocks, choices = [" ".join(opening)], []
    latest = [f for f in standing(case) if f not in (lean, central) and f.commitment != "unsure"][-MOST_RECAPPED:]
    if latest and not record:
        blocks.append("\n".join([say("latest"), *(f"• {qualified(briefly(f), f)}" for f in latest)]))
    if errands := [item.question for item in to_find_out(case, library)]:
        shown = [q for place, q in enumerate(errands) if place < MOST_RECAPPED or (q.due and q.due <= today)]
        lines = [errand(question) for question in shown]
        more = [say("more", count=str(len(errands) - len(shown)))] if len(errands) > len(shown) else []
        blocks.append("\n".join([say("find_out"), *lines, *more]))
        choices += [
            Choice(label=say("button_answer", question=short(q.label)), step=Do(do="focus", target=q.id))
            for q in shown[:MOST_RECAPPED]
        ]
    if record and not record.outcome:
        blocks.append(say("review_due" if record.review_on <= today else "review", date=spoken(record.review_on)))
        choices.insert(0, Choice(label=say("button_review"), step=Do(do="review")))
    elif not record and case_status(case) == "investigating":
        blocks.append(say("remaining", count=str(len(required(case)))))
    due = next_due(case)
    return Recap(text="\n\n".join(blocks), choices=tuple(choices), due=due is not None and due <= today)
