"""Structured replies: the schema that goes out, and the validation of what comes back."""

from functools import cache
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from agent.errors import ModelError
from agent.models.seam import Schema

Reply = TypeVar("Reply", bound=BaseModel)


@cache
def strict_schema(reply_type: type[BaseModel]) -> Schema:
    """A schema in the subset that every provider accepts: inlined, closed, all required, and without bounds.

    `parse_reply` still enforces the bounds. A recursive type, a mapping or a tuple of fixed shape is a TypeError.
    """
    schema = reply_type.model_json_schema()
    return _strict(schema, schema.get("$defs", {}), inside=())


def _strict(node: dict[str, Any], definitions: dict[str, Any], inside: tuple[str, ...]) -> Schema:
    strict: Schema = {key: node[key] for key in ("type", "enum", "description") if key in node}
    if "$ref" in node:
        name = node["$ref"].rpartition("/")[2]
        if name in inside:
            raise TypeError(f"{name} is recursive, which a strict schema cannot express.")
        return _strict(definitions[name], definitions, (*inside, name)) | strict
    if "const" in node:
        strict["enum"] = [node["const"]]
    if choices := node.get("anyOf") or node.get("oneOf"):
        strict["anyOf"] = [_strict(choice, definitions, inside) for choice in choices]
    elif "items" in node:
        strict["items"] = _strict(node["items"], definitions, inside)
    elif "properties" in node:
        strict["properties"] = {name: _strict(field, definitions, inside) for name, field in node["properties"].items()}
        strict["required"] = list(node["properties"])
        strict["additionalProperties"] = False
    elif node.get("type") in (None, "object", "array"):
        raise TypeError(f"{node.get('title', 'A field')} has no shape that a strict schema can express.")
    return strict


def parse_reply(reply_type: type[Reply], text: str) -> Reply:
    """Validate a model's reply. A Markdown fence around the whole of it is ignored."""
    text = text.strip()
    if text.startswith("```") and text.endswith("```"):
        text = text[3:-3].removeprefix("json")
    try:
        return reply_type.model_validate_json(text)
    except ValidationError as error:
        problem = error.errors()[0]
    # Pydantic's wording, and the name of an unexpected key, can repeat the person's words: only its code is used.
    path = problem["loc"][:-1] if problem["type"] == "extra_forbidden" else problem["loc"]
    field = ".".join(str(part) for part in path) or None
    fault = "was not JSON" if problem["type"] == "json_invalid" else f"had the wrong shape ({problem['type']})"
    raise ModelError(
        "malformed_reply",
        f"The model's reply {fault}{f' at {field}' if field else ''}. "
        "Retry, or use narrow mode or a stronger model if it keeps happening.",
        field=field,
    )
