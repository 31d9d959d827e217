"""Things to find out: what, from whom, by when, and what hangs on it."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

from agent.workspace.questions import QuestionItem, item, on_the_agenda
from agent.workspace.scene import Scene
from engine.agenda import FindOut
from engine.decision import spoken


@dataclass(frozen=True)
class Day:
    iso: str
    words: str
    when: Literal["overdue", "today", "coming"]


@dataclass(frozen=True)
class Errand:
    question: QuestionItem
    who: str | None
    """Their plan. Without one, the suggestion is shown."""
    suggestion: str
    due: Day | None
    hangs_on: str


def day(due: date, today: date) -> Day:
    return Day(due.isoformat(), spoken(due), "overdue" if due < today else "today" if due == today else "coming")


def errands(scene: Scene) -> tuple[Errand, ...]:
    """The soonest first."""
    return tuple(_errand(scene, each) for each in on_the_agenda(scene).values())


def errand(scene: Scene, question_id: str) -> Errand | None:
    found = on_the_agenda(scene).get(question_id)
    return _errand(scene, found) if found else None


def _errand(scene: Scene, found: FindOut) -> Errand:
    question = found.question
    due = day(question.due, scene.today) if question.due else None
    return Errand(item(scene, question), question.who, found.suggestion, due, found.hangs_on)
