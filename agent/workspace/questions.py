"""The lists of questions. Each keeps the order in which its questions arose, so nothing jumps about."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from agent.workspace.scene import Scene
from engine.agenda import FindOut, to_find_out
from engine.draft import ORIENT
from engine.records import Question
from engine.selection import case_status, required
from engine.vocabulary import QuestionStatus

State = Literal[QuestionStatus, "finishing"]

MOST_OPEN = 6

STATE_WORDS: dict[State, str] = {
    "open": "Open",
    "answered": "Answered",
    "tentative": "Tentative",
    "to_find_out": "To find out",
    "parked": "Parked, not answered",
    "finishing": "Done for now",
}


@dataclass(frozen=True)
class QuestionItem:
    id: str
    label: str
    topic: str
    state: State
    state_words: str
    current: bool
    suggested: bool
    """Whether it is a model's idea, not yet asked."""
    optional: bool
    for_the_table: bool
    fresh: bool


@dataclass(frozen=True)
class OpenQuestions:
    items: tuple[QuestionItem, ...]
    """With an invitation, these are only the optional ones."""
    folded: int
    """How many more there are."""
    invitation: bool
    decided: bool


def item(scene: Scene, question: Question) -> QuestionItem:
    state: State = "finishing" if question.id in scene.finishing else question.status
    pending = scene.case.frame.pending
    return QuestionItem(
        id=question.id,
        label=question.label,
        topic=question.topic,
        state=state,
        state_words=STATE_WORDS[state],
        current=pending.kind == "question" and pending.question_id == question.id and state != "finishing",
        suggested=question.optional and question.origin == "model",
        optional=question.optional,
        for_the_table=question.origin == "blank",
        fresh=question.id in scene.fresh,
    )


def listed(scene: Scene, states: Iterable[State]) -> tuple[QuestionItem, ...]:
    """Two questions in the same words are one item, until the person merges them: the later stands for both.

    The decision record's own questions are shown in the record.
    """
    wanted = set(states)
    shown = (q for q in scene.case.live_questions() if q.angle != ORIENT and q.origin != "record")
    distinct = {question.label.casefold(): question for question in shown}
    return tuple(entry for question in distinct.values() if (entry := item(scene, question)).state in wanted)


def on_the_agenda(scene: Scene) -> dict[str, FindOut]:
    """The things to find out, by question. They have a list of their own, so the others leave them out."""
    unsettled = {question.id for question in listed(scene, ["open", "tentative", "to_find_out", "parked"])}
    return {each.question.id: each for each in to_find_out(scene.case, scene.library) if each.question.id in unsettled}


def remaining(scene: Scene) -> list[QuestionItem]:
    """The open questions that hold an ending back."""
    holding = {question.id for question in required(scene.case)}
    return [question for question in listed(scene, ["open"]) if question.id in holding]


def open_questions(scene: Scene) -> OpenQuestions:
    """A long list is folded, and so is whatever a decision has overtaken. What is being asked always shows."""
    case, items = scene.case, _unplanned(scene, ["open"])
    if case.decided:
        leading = remaining(scene)
    else:
        leading = sorted(items, key=lambda q: q.optional)[: MOST_OPEN if len(items) > MOST_OPEN + 2 else None]
    shown = items if scene.view.all_questions else tuple(q for q in items if q in leading or q.current or q.fresh)
    ended = case_status(case) != "investigating" and not case.decided
    invitation = ended and bool(clarified(scene)) and not scene.synthesising
    return OpenQuestions(shown, len(items) - len(shown), invitation, case.decided)


def clarified(scene: Scene) -> tuple[QuestionItem, ...]:
    return _unplanned(scene, ["answered", "tentative", "parked", "finishing"])


def _unplanned(scene: Scene, states: Iterable[State]) -> tuple[QuestionItem, ...]:
    planned = on_the_agenda(scene)
    return tuple(question for question in listed(scene, states) if question.id not in planned)
