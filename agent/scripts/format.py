"""The script and the dossier, and their JSON Schema."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, JsonValue, NonNegativeInt, TypeAdapter, model_validator
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from agent.document import suggestion
from agent.errors import BadInput
from agent.limits import check_step
from agent.scripts.expectations import Expect
from agent.scripts.fields import Section, Text, at_key
from agent.scripts.supplied import ModelReply
from engine.steps import Action, Ask, Do, Say, Step
from engine.vocabulary import Commitment

_STEPS = ("say", "ask", "do")


def _sendable(step: Step) -> None:
    try:
        check_step(step)
    except BadInput as error:
        raise ValueError(error.message) from None


def _message(text: str) -> str:
    _sendable(Say(say=text))
    return text


Message = Annotated[Text, AfterValidator(_message)]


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
    """The new wording, for `do: correct`."""
    model_reply: ModelReply | None = None
    expect: Expect | None = None

    @model_validator(mode="after")
    def _one_step(self) -> Self:
        if sum(key in self.model_fields_set for key in _STEPS) != 1:
            raise ValueError("a turn has exactly one of say, ask and do. Start each turn with '- '")
        for key in ("target", "text"):
            if key in self.model_fields_set and not self.do:
                raise at_key(key, f"'{key}' goes only with 'do'.")
        if self.do == "correct" and self.text is None:
            raise ValueError("'do: correct' needs the new wording, as 'text'")
        _sendable(self.step)
        return self

    @property
    def step(self) -> Step:
        if self.do:
            return Do(do=self.do, target=self.target, text=self.text)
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
