"""Everything that a drawing of the workspace depends on."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Literal

from agent.library import load_library
from agent.models import Progress
from agent.settings import Provider
from engine.case import Case
from engine.library import Library
from engine.steps import Do, Step
from engine.turn_record import TurnRecord
from engine.vocabulary import Frozen

Tab = Literal["overview", "decide", "findings", "map"]


class View(Frozen):
    """What one browser tab is looking at. None of it is part of the case."""

    tab: Tab = "overview"
    question: str | None = None
    """The question in focus, which takes the place of the tab."""
    editing: str | None = None
    """The one form that is unfolded."""
    topic: str | None = None
    everything: bool = False
    """Whether long lists are shown whole."""
    all_questions: bool = False
    details: bool = False
    back: bool = False
    """Whether the person has come back to the case, and done nothing since."""


@dataclass(frozen=True)
class Activity:
    """What the server is doing on the case."""

    working: bool = False
    queued: tuple[Step, ...] = ()
    rewriting: int | None = None
    """The turn whose understanding a model is rewriting."""
    fault: str | None = None
    """Why the latest turn ended without a record, unless it was stopped."""


@dataclass(frozen=True)
class ModelOption:
    provider: Provider
    label: str
    destination: str


@dataclass(frozen=True)
class ModelState:
    name: str | None = None
    provider: Provider = "none"
    destination: str = ""
    """A sentence on where the person's words go."""
    writes_prose: bool = False
    preparing: bool = False
    progress: Progress | None = None
    waiting: int = 0
    """Requests in the local model's queue."""
    failure: str | None = None
    options: tuple[ModelOption, ...] = ()


@dataclass(frozen=True)
class Scene:
    case: Case
    record: TurnRecord | None
    """The latest turn's, unless that is unfinished."""
    view: View = field(default_factory=View)
    activity: Activity = field(default_factory=Activity)
    model: ModelState = field(default_factory=ModelState)
    library: Library = field(default_factory=load_library)
    today: date = field(default_factory=date.today)

    @cached_property
    def fresh(self) -> frozenset[str]:
        """The ids of what this turn surfaced. An opening's standard questions are not news."""
        if (record := self.record) is None:
            return frozenset()
        known = self.case.questions
        raised = [q for q in record.surfaced if record.turn or (q.id in known and known[q.id].origin != "library")]
        added = [finding.id for finding in record.findings] + [each.id for each in record.interpretations]
        return frozenset(added + [question.id for question in raised])

    @cached_property
    def finishing(self) -> frozenset[str]:
        """The questions that Done has been pressed on, while that step waits its turn."""
        steps = self.activity.queued
        return frozenset(step.target for step in steps if isinstance(step, Do) and step.do == "done" and step.target)

    @property
    def synthesising(self) -> bool:
        """Whether the understanding is about to be replaced by a model's."""
        questions = (self.case.questions[key] for key in self.finishing if key in self.case.questions)
        awaited = self.model.writes_prose and any(self.case.latest_answer(question) for question in questions)
        return awaited or self.activity.rewriting == self.case.turn
