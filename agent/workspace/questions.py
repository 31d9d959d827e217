"""The lists of questions. Each keeps the order in which its questions arose, so nothing jumps about."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from agent.workspace.scene import Scene
from engine.draft import ORIENT
from engine.records import Question
from engine.selection import case_status
from engine.vocabulary import QuestionStatus

State = Literal[QuestionStatus, "finishing"]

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
    fresh: bool


@dataclass(frozen=True)
class OpenQuestions:
    items: tuple[QuestionItem, ...]
    """With an invitation, these are only a model's further suggestions."""
    invitation: bool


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
        suggested=question.optional,
        fresh=question.id in scene.fresh,
    )


def listed(scene: Scene, states: Iterable[State]) -> tuple[QuestionItem, ...]:
    """Two questions in the same words are one item, until the person merges them: the later stands for both."""
    wanted = set(states)
    distinct = {q.label.casefold(): q for q in scene.case.live_questions() if q.angle != ORIENT}
    return tuple(entry for question in distinct.values() if (entry := item(scene, question)).state in wanted)


def open_questions(scene: Scene) -> OpenQuestions:
    ended = case_status(scene.case) != "investigating"
    return OpenQuestions(listed(scene, ["open"]), ended and bool(clarified(scene)) and not scene.synthesising)


def to_find_out(scene: Scene) -> tuple[QuestionItem, ...]:
    return listed(scene, ["to_find_out"])


def clarified(scene: Scene) -> tuple[QuestionItem, ...]:
    return listed(scene, ["answered", "tentative", "parked", "finishing"])
