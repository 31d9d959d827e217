"""The script and the dossier, and their JSON Schema."""

import datetime
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    JsonValue,
    NonNegativeInt,
    TypeAdapter,
    ValidationInfo,
    model_validator,
)
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from agent.document import suggestion
from agent.errors import BadInput
from agent.files.attachments import attachment
from agent.files.limits import LARGEST_FILE
from agent.files.text import content_of
from agent.limits import check_step
from agent.scripts.expectations import Expect
from agent.scripts.fields import Section, Text, at_key
from agent.scripts.supplied import ModelReply
from engine.steps import Action, Ask, Attach, Do, Say, Step
from engine.vocabulary import Commitment, Side, Stance

_STEPS = ("say", "ask", "do", "attach")
_OF_A_BUTTON = tuple(name for name in Do.model_fields if name != "do")


def _sendable(step: Step) -> None:
    try:
        check_step(step)
    except BadInput as error:
        raise ValueError(error.message) from None


def _message(text: str) -> str:
    _sendable(Say(say=text))
    return text


def _day(given: object) -> datetime.date:
    """One spelling, since 01/02/2027 is two different days."""
    try:
        return datetime.date.fromisoformat(str(given))
    except ValueError:
        raise ValueError("it must be a day, written as in 2027-01-31") from None


Message = Annotated[Text, AfterValidator(_message)]
Day = Annotated[datetime.date, BeforeValidator(_day)]


class Turn(Section):
    """One thing that the person does."""

    model_config = Section.model_config | {"json_schema_extra": {"oneOf": [{"required": [key]} for key in _STEPS]}}

    say: Text | None = None
    """Send a message."""
    ask: Text | None = None
    """Add the person's own question, and focus it."""
    do: Action | None = None
    """Press a button."""
    target: Text | None = None
    """The id that the button acts on. By default, the latest that it can apply to."""
    text: Text | None = None
    """The wording, for `correct`, `add_option` and `add_criterion`. For `plan`, who or what could tell them."""
    option: Text | None = None
    """The id of a column of the table, for `place` and `fill`."""
    criterion: Text | None = None
    """The id of a row of the table, for `place` and `fill`."""
    side: Side | None = None
    """For `place`. Without one, the finding is taken out of that column."""
    stance: Stance | None = None
    """For `mark`."""
    date: Day | None = None
    """For `plan` and `set_review`."""
    attach: Text | None = None
    """Attach a text, Markdown, PDF or Word file. The path is relative to the script."""
    model_reply: ModelReply | None = None
    expect: Expect | None = None
    _file: tuple[Attach, bytes] | None = None

    @model_validator(mode="after")
    def _one_step(self, info: ValidationInfo) -> Self:
        if sum(key in self.model_fields_set for key in _STEPS) != 1:
            raise ValueError("a turn has exactly one of say, ask, do and attach. Start each turn with '- '")
        for key in _OF_A_BUTTON:
            if key in self.model_fields_set and not self.do:
                raise at_key(key, f"'{key}' goes only with 'do'.")
        if self.do == "correct" and self.text is None:
            raise ValueError("'do: correct' needs the new wording, as 'text'")
        if self.attach:
            path = Path(info.context or "", self.attach)
            try:
                content = content_of(path, LARGEST_FILE)
                self._file = attachment(path.name, content), content
            except BadInput as error:
                raise at_key("attach", error.message) from None
        _sendable(self.step)
        return self

    @property
    def upload(self) -> tuple[str, bytes] | None:
        """The attached file's name and content."""
        return (self._file[0].attach, self._file[1]) if self._file else None

    @property
    def step(self) -> Step:
        if self._file:
            return self._file[0]
        if self.do:
            return Do(do=self.do, **{name: getattr(self, name) for name in _OF_A_BUTTON})
        return Ask(ask=self.ask) if self.ask else Say(say=self.say or "")

    @classmethod
    def _hint(cls, key: str, known: list[str]) -> str:
        return "Indent it under 'expect'." if key in (*Expect.model_fields, "not") else suggestion(key, known)


class _File(Section):
    schema_: str | None = Field(default=None, alias="$schema")
    description: Text | None = None
    """What the file is for."""


class Script(_File):
    """One conversation. `expect` and `model_reply` at this level are about the opening."""

    scenario: Message
    """The opening message."""
    model_reply: ModelReply | None = None
    expect: Expect | None = None
    max_updates: NonNegativeInt | None = None
    """The most turns to send after the opening."""
    turns: list[Turn] = Field(default_factory=list)

    @property
    def all_turns(self) -> list[Turn]:
        """The opening, as turn 0, and the rest."""
        opening = Turn.model_construct(say=self.scenario, model_reply=self.model_reply, expect=self.expect)
        return [opening, *self.turns]


class Crux(Section):
    """Something that the person knows, and says only when asked."""

    topic: Text
    """The question that would uncover it."""
    reply: Message
    label: Commitment | None = None
    """How firmly the reply is meant. The report sets it beside how it was read."""


class Dossier(_File):
    """A simulated person."""

    opening: Message
    cruxes: list[Crux] = Field(min_length=1)
    max_updates: NonNegativeInt = 10
    """The most turns to send after the opening."""
    id: Text | None = None
    domain: Text | None = None
    scattered: bool = False
    options: list[Text] = Field(default_factory=list)


class _ForEditors(GenerateJsonSchema):
    """A key is left out rather than set to null, and a title that repeats its key is noise."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def json_schema() -> dict[str, JsonValue]:
    schema = TypeAdapter(Script | Dossier).json_schema(schema_generator=_ForEditors)
    return {"$schema": _ForEditors.schema_dialect, "title": "Confidence Engine script or dossier", **schema}
