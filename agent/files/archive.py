"""A whole case as JSON: its event log, of which everything else is a fold. Every function blocks."""

import uuid
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, Field, JsonValue, ValidationError

from agent.errors import BadInput, Conflict
from agent.files.limits import LARGEST_EXPORT, check_size
from agent.files.soundness import check_log
from agent.files.text import decoded
from agent.store import Store
from engine.case import Case
from engine.events import Event, TurnCompleted
from engine.library import Library
from engine.vocabulary import Frozen

FORMAT, VERSION = "confidence-engine-case", 1


class _Heading(BaseModel):
    format: JsonValue = None
    version: JsonValue = None


class Archive(Frozen):
    format: Literal["confidence-engine-case"]
    version: Literal[1]
    id: str = Field(pattern=r"^[A-Za-z0-9_-]{1,64}$")
    events: tuple[Event, ...]


def export_case(store: Store, owner: str, case_id: str) -> str:
    """One event a line. It names no owner, and the same case always gives the same text."""
    empty = Archive(format="confidence-engine-case", version=1, id="x", events=()).model_copy(update={"id": case_id})
    events = ",\n".join(event.model_dump_json() for event in store.events(owner, case_id))
    return f"{empty.model_dump_json().removesuffix(']}')}\n{events}\n]}}\n"


def import_case(store: Store, library: Library, owner: str, content: bytes) -> Case:
    """All or nothing. If its id is taken, by anyone, it comes in as a copy with a new one."""
    archive = _parsed(content)
    check_log(archive.id, archive.events, library)
    try:
        return store.append(Case(id=archive.id, owner=owner), *archive.events)
    except Conflict:
        fresh = str(uuid.uuid4())
        return store.append(Case(id=fresh, owner=owner), *_under(fresh, archive.events))


def _under(case_id: str, events: Sequence[Event]) -> list[Event]:
    return [
        event.model_copy(update={"record": event.record.model_copy(update={"case_id": case_id})})
        if isinstance(event, TurnCompleted)
        else event
        for event in events
    ]


def _parsed(content: bytes) -> Archive:
    check_size(len(content), LARGEST_EXPORT)
    foreign = "That file is not an exported case. Make one with: confidence export CASE --format json"
    text = decoded(content)
    try:
        heading = _Heading.model_validate_json(text)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        if first["type"] != "json_invalid" or not text.lstrip().startswith("{"):
            raise BadInput(foreign, code="bad_export") from None
        cause = first["ctx"]["error"]
        raise BadInput(f"That file is cut short, or is not valid JSON: {cause}.", code="bad_export") from None
    if heading.format != FORMAT:
        raise BadInput(foreign, code="bad_export")
    if isinstance(heading.version, int) and heading.version > VERSION:
        newer = f"That export is from a newer version of Confidence Engine. This one reads format {VERSION}. Upgrade."
        raise BadInput(newer, code="newer_export")
    try:
        # Twice, since the store must be able to read back what it writes: NaN, for one, is written as null.
        return Archive.model_validate_json(Archive.model_validate_json(text).model_dump_json())
    except ValidationError as error:
        # A step with one bad value also fails as each other kind of step, with fields missing and unknown.
        first = min(error.errors(include_input=False), key=lambda each: each["type"] in ("missing", "extra_forbidden"))
        # These two would repeat what the file holds.
        unknown = first["type"] in ("extra_forbidden", "union_tag_invalid")
        place = ".".join(map(str, first["loc"][: -1 if first["type"] == "extra_forbidden" else None])) or "its top"
        problem = "It has a field or a kind of event that is not known" if unknown else first["msg"]
        raise BadInput(f"That export is damaged at {place[:200]}. {problem}.", code="bad_export") from None
