"""What requests carry, and the envelopes of replies. The service checks lengths, so the schema only states them."""

from typing import Annotated, Generic, Literal, TypeVar

from pydantic import Discriminator, Field, Tag

from agent.limits import LONGEST_MESSAGE
from agent.store import CaseSummary
from engine.steps import Ask, Do, Say, Step
from engine.turn_record import TurnRecord
from engine.vocabulary import Frozen

T = TypeVar("T")

Words = Annotated[str, Field(json_schema_extra={"minLength": 1, "maxLength": LONGEST_MESSAGE})]

STEP_KINDS = ("ask", "do", "say")


def _kind(body: object) -> str | None:
    return next((kind for kind in STEP_KINDS if kind in body), None) if isinstance(body, dict) else None


StepBody = Annotated[
    Annotated[Ask, Tag("ask")] | Annotated[Do, Tag("do")] | Annotated[Say, Tag("say")],
    Discriminator(_kind, custom_error_type="step", custom_error_message="Give one of 'ask', 'do' or 'say'"),
]


class Start(Frozen):
    scenario: Words


class Update(Frozen):
    case_id: str
    answer: Words


class Rename(Frozen):
    title: Words


class Unfinished(Frozen):
    """A step that was saved, and whose turn is still running or was stopped."""

    turn: int
    step: Step
    at: str


class Page(Frozen, Generic[T]):
    items: list[T]
    total: int
    offset: int
    limit: int
    next_offset: int | None
    """Null on the last page."""


class CasePage(Page[CaseSummary]):
    pass


class TurnPage(Page[TurnRecord]):
    unfinished: list[Unfinished]
    """The turns in this page's range that have no record."""


class Health(Frozen):
    status: Literal["ok"] = "ok"
