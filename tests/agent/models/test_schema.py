from enum import StrEnum
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field

from agent.errors import ModelError
from agent.models import Message, Request, ScriptedModel, parse_reply, strict_schema
from tests.mock_server import schema_problem


class Route(StrEnum):
    USER = "user"
    EVIDENCE = "evidence"


class Ask(BaseModel):
    model_config = ConfigDict(extra="forbid")
    kind: Literal["ask"]
    route: Route = Field(description="Who can settle it")
    title: str = Field("", max_length=10)


class Note(BaseModel):
    kind: Literal["note"]
    span: int | None = Field(None, ge=1)


class Plan(BaseModel):
    steps: list[Annotated[Ask | Note, Field(discriminator="kind")]] = Field(max_length=3)


def test_a_strict_schema_passes_where_pydantics_own_is_refused():
    assert schema_problem(Plan.model_json_schema())
    assert schema_problem(strict_schema(Plan)) is None


def test_references_are_inlined_and_enums_and_descriptions_kept():
    assert strict_schema(Plan)["properties"]["steps"]["items"]["anyOf"][0] == {
        "type": "object",
        "properties": {
            "kind": {"type": "string", "enum": ["ask"]},
            "route": {"type": "string", "enum": ["user", "evidence"], "description": "Who can settle it"},
            "title": {"type": "string"},
        },
        "required": ["kind", "route", "title"],
        "additionalProperties": False,
    }


class Tree(BaseModel):
    branches: list["Tree"]


class Tally(BaseModel):
    counts: dict[str, int]


@pytest.mark.parametrize("reply_type", [Tree, Tally])
def test_a_type_that_no_provider_could_take_is_refused(reply_type):
    with pytest.raises(TypeError):
        strict_schema(reply_type)


@pytest.mark.parametrize("text", ['{"steps": []}', ' ```json\n{"steps": []}\n```\n'])
def test_a_reply_is_parsed_with_or_without_a_fence(text):
    assert parse_reply(Plan, text) == Plan(steps=[])


@pytest.mark.parametrize(
    ("text", "field"),
    [
        ("", None),
        ("my secret", None),
        ("[" * 100_000, None),
        ('{"steps": "\ud800 my secret"}', None),
        ("{}", "steps"),
        ('{"steps": [{"kind": "my secret"}]}', "steps.0"),
        ('{"steps": [{"kind": "ask", "route": "my secret"}]}', "steps.0.ask.route"),
        ('{"steps": [{"kind": "ask", "route": "user", "my secret": 1}]}', "steps.0.ask"),
        ('{"steps": [{"kind": "note", "span": 0}]}', "steps.0.note.span"),
    ],
    ids=range(9),
)
def test_a_bad_reply_names_the_field_and_repeats_nothing(text, field):
    with pytest.raises(ModelError) as caught:
        parse_reply(Plan, text)
    assert (caught.value.code, caught.value.field) == ("malformed_reply", field)
    assert "secret" not in caught.value.message
    assert caught.value.__context__ is None


async def test_a_scripted_model_replies_in_order_and_keeps_its_requests():
    request = Request("ask", (Message("user", "Hi"),), None, 10, 0)
    model = ScriptedModel(["One.", ModelError("timeout", "Slow.")])
    assert (await model.complete(request)).text == "One."
    with pytest.raises(ModelError, match="Slow"):
        await model.complete(request)
    with pytest.raises(ModelError, match="no reply left"):
        await model.complete(request)
    assert model.requests == [request] * 3
    assert (await ScriptedModel(lambda asked: asked.purpose).complete(request)).text == "ask"
