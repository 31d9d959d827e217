"""Keeps the turns of a `confidence run --json` file, or of an export, so that they can be read and labelled."""

import gzip
import uuid
import zlib
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from typing import BinaryIO, Self

from pydantic import Field, field_validator, model_validator

from agent.errors import BadInput, NotFound
from agent.files.limits import without_pages
from agent.limits import title_from
from agent.review.feedback import LAST_TURN, set_label, set_thumb, tidy
from agent.review.lines import read_lines
from agent.review.replay import message_of
from agent.review.turns import ReviewedTurn, Turns
from agent.store import Store
from agent.store.owners import runs_of
from engine.case import Case, difference
from engine.events import CaseNamed, Event, StepReceived, TurnCompleted
from engine.steps import Step
from engine.turn_record import TurnRecord

LARGEST_UPLOAD = 1_000_000
LARGEST_RUN = 50_000_000


class _Line(ReviewedTurn):
    turn: int = Field(ge=0, le=LAST_TURN)
    script: str = ""
    entry: str = ""
    updated_at: str

    @field_validator("updated_at")
    @classmethod
    def _in_utc(cls, time: str) -> str:
        """The store sorts and filters times as text."""
        return datetime.fromisoformat(time).astimezone(UTC).isoformat(timespec="microseconds")

    @field_validator("step")
    @classmethod
    def _by_name(cls, step: Step) -> Step:
        """A turn record never holds a file's text, and this is no way to bring one in."""
        return without_pages(step)

    @model_validator(mode="after")
    def _feedback_can_be_stored(self) -> Self:
        """Refused any later, it would leave part of the file behind."""
        try:
            tidy(self.label.note if self.label else "", "note")
            tidy((self.thumb and self.thumb.comment) or "", "comment")
        except BadInput:
            raise ValueError("a note or a comment is blank or broken") from None
        return self

    @property
    def name(self) -> str:
        script = "#".join(filter(None, [self.script, self.entry]))
        return f"{script}: {message_of(self.step)}" if script else self.title or message_of(self.step)


def open_run(store: Store, owner: str, file: BinaryIO, name: str) -> list[str]:
    """The ids of the file's conversations. A bad line keeps none of them, and one already here is left as it is."""
    conversations: dict[tuple[str, str], dict[int, _Line]] = defaultdict(dict)
    for line in read_lines(_Line, _unpacked(file, name).splitlines(), name.removesuffix(".gz")):
        conversations[line.script, line.case_id][line.turn] = line
    if not conversations:
        raise BadInput(f"{name.removesuffix('.gz')} is empty. Make one with `confidence run PATH --json > run.jsonl`.")
    return [_keep(store, owner, [turns[number] for number in sorted(turns)]) for turns in conversations.values()]


def _unpacked(file: BinaryIO, name: str) -> bytes:
    """The page compresses a run before it sends it, since records are large and a request is small."""
    try:
        content = (gzip.open(file) if name.endswith(".gz") else file).read(LARGEST_RUN + 1)  # noqa: SIM115
    except (OSError, EOFError, zlib.error):
        raise BadInput(f"{name} is not a whole gzip file.") from None
    if len(content) > LARGEST_RUN:
        raise BadInput("That run is over the limit of 50 MB. Run fewer scripts to each file.", code="too_large")
    return content


def _keep(store: Store, owner: str, lines: list[_Line]) -> str:
    first, keeper = lines[0], runs_of(owner)
    case_id = str(
        uuid.uuid5(uuid.NAMESPACE_OID, repr((owner, first.script, first.case_id, first.updated_at, len(lines))))
    )
    for known in (first.case_id, case_id):
        with suppress(NotFound):
            return Turns(store, owner).conversation(known).id
    case = Case(id=case_id, owner=keeper)
    events: list[Event] = [CaseNamed(at=first.updated_at, title=title_from(first.name))]
    for line in lines:
        record = TurnRecord(**{name: getattr(line, name) for name in TurnRecord.model_fields} | {"case_id": case_id})
        events.append(StepReceived(at=line.updated_at, turn=line.turn, step=line.step))
        events.append(TurnCompleted(at=line.updated_at, record=record, change=difference(case, case)))
    store.append(case, *events)
    for line in lines:
        if line.label:
            set_label(store, keeper, case_id, line.turn, line.label)
        if line.thumb:
            set_thumb(store, keeper, case_id, line.turn, line.thumb.value, line.thumb.comment)
    return case_id
