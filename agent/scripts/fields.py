"""The building blocks of the script format: sections that catch typos, text, and lists of one."""

from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    GetJsonSchemaHandler,
    WithJsonSchema,
    model_validator,
)
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema, PydanticCustomError

from agent.document import suggestion

T = TypeVar("T")

# An editor sees `say: 12` as a number and `say: true` as a boolean.
TEXT_SCHEMA = {"type": ["string", "number", "boolean"], "minLength": 1}


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty")
    return text


Text = Annotated[str, AfterValidator(_not_blank), WithJsonSchema(TEXT_SCHEMA)]


def at_key(key: str, problem: str) -> PydanticCustomError:
    """An error that is reported on the line of one of a section's keys."""
    return PydanticCustomError("at_key", "{problem}", {"key": key, "problem": problem})


class Section(BaseModel):
    """A mapping in a script. An unknown or empty key is an error, so that it can never be a check that passes."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, protected_namespaces=())

    @model_validator(mode="before")
    @classmethod
    def _every_key_counts(cls, given: Any) -> Any:
        if given == {}:
            raise ValueError("it is empty. Fill it in, or remove it")
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key, value in given.items() if isinstance(given, dict) else ():
            if key not in known:
                raise at_key(key, f"'{key}' is not a key here. {cls._hint(key, known)}")
            if value is None:
                raise at_key(key, f"'{key}' has no value. Give it one, or remove it.")
        return given

    @classmethod
    def _hint(cls, key: str, known: list[str]) -> str:
        return suggestion(key, known)


class Also:
    """Tells the JSON Schema of the short forms that a validator accepts."""

    def __init__(self, *forms: JsonSchemaValue, one: bool = False) -> None:
        self._forms, self._one = forms, one

    def __get_pydantic_json_schema__(self, core: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        schema = handler(core)
        return {"anyOf": [*self._forms, *([schema["items"]] if self._one else []), schema]}


def listed(given: Any) -> Any:
    return given if isinstance(given, list) else [given]


Some = Annotated[list[T], Field(min_length=1), BeforeValidator(listed), Also(one=True)]
