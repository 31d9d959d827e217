"""A case is its events. State is a fold over them, which never runs a guard or a model."""

from typing import Annotated, Literal, assert_never

from pydantic import Field

from engine.case import Case, Change, changed
from engine.steps import Step
from engine.turn_record import TurnRecord
from engine.vocabulary import Frozen


class CaseNamed(Frozen):
    type: Literal["case_named"] = "case_named"
    at: str
    title: str


class StepReceived(Frozen):
    """The person's words or button, saved before anything reads them."""

    type: Literal["step_received"] = "step_received"
    at: str
    turn: int
    step: Step
    key: str | None = None
    """The caller's idempotency key."""


class TurnCompleted(Frozen):
    """A turn's outcome. A later one for the same turn, from Retry or the work after a reply, supersedes its record."""

    type: Literal["turn_completed"] = "turn_completed"
    at: str
    record: TurnRecord
    change: Change


Event = Annotated[CaseNamed | StepReceived | TurnCompleted, Field(discriminator="type")]


def fold(case: Case, event: Event) -> Case:
    update: dict[str, object] = {"seq": case.seq + 1, "started_at": case.started_at or event.at}
    match event:
        case CaseNamed():
            update |= {"title": event.title}
        case StepReceived():
            update |= {"turn": event.turn, "turn_seq": case.seq + 1, "finished": False, "updated_at": event.at}
        case TurnCompleted():
            case = changed(case, event.change)
            update |= {"finished": True, "updated_at": event.at}
        case _:
            assert_never(event)
    return case.model_copy(update=update)
