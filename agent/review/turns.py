"""Finds and counts the turns that one person may review. Every method blocks."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field
from sqlalchemy import ColumnElement, Row, Select, Table, and_, func, select, tuple_

from agent.errors import NotFound
from agent.review.feedback import Label, Thumb
from agent.store import Store
from agent.store.owners import runs_of
from agent.store.tables import cases, events, labels, people, thumbs, turns
from engine.turn_record import TurnRecord
from engine.vocabulary import Behaviour, Frozen

LabelFilter = Literal["unlabelled", "labelled", "right", "wrong", "thumb_up", "thumb_down"]
_BATCH = 500
_PRINTABLE = r"^[^\x00]*$"
_Query = Select[*tuple[Any, ...]]
R = TypeVar("R", bound=BaseModel)


class Filter(BaseModel):
    model_config = ConfigDict(frozen=True, extra="ignore")

    behaviour: Behaviour | None = None
    rule: str | None = Field(default=None, pattern=_PRINTABLE)
    policy: str | None = Field(default=None, pattern=_PRINTABLE)
    model: str | None = Field(default=None, pattern=_PRINTABLE)
    label: LabelFilter | None = None
    should_be: Behaviour | None = None
    since: date | None = None
    until: date | None = None
    """Both days count, in UTC."""
    case: str | None = Field(default=None, pattern=_PRINTABLE)


class ReviewedTurn(TurnRecord):
    """A turn record with what people thought of it: a line of the export."""

    title: str = ""
    label: Label | None = None
    thumb: Thumb | None = None


class Tally(Frozen):
    """How many turns share these values."""

    policy: str
    rule: str
    preempted: tuple[str, ...]
    behaviour: Behaviour
    should_be: Behaviour | None
    thumb: int | None
    turns: int


class Mark(Frozen):
    """One turn on a timeline."""

    turn: int
    behaviour: Behaviour
    rule: str
    should_be: Behaviour | None
    matches: bool = True


class Conversation(Frozen):
    id: str
    owner: str
    title: str
    turn: int
    """The latest begun. One that did not finish has no mark."""
    updated_at: str
    marks: tuple[Mark, ...]

    @property
    def is_run(self) -> bool:
        return self.owner.startswith(runs_of(""))


def _same_turn(table: Table) -> ColumnElement[bool]:
    return and_(table.c.case_id == turns.c.case_id, table.c.turn == turns.c.turn)


_JOINED = turns.join(cases).outerjoin(labels, _same_turn(labels)).outerjoin(thumbs, _same_turn(thumbs))
_OF_A_CONVERSATION = (cases.c.id, cases.c.owner, cases.c.title, cases.c.turn, cases.c.updated_at)
_SHOULD_BE = labels.c.behaviour.label("should_be")
_LABELS: dict[LabelFilter, ColumnElement[bool]] = {
    "unlabelled": labels.c.behaviour.is_(None),
    "labelled": labels.c.behaviour.is_not(None),
    "right": labels.c.behaviour == turns.c.behaviour,
    "wrong": labels.c.behaviour != turns.c.behaviour,
    "thumb_up": thumbs.c.value == 1,
    "thumb_down": thumbs.c.value == -1,
}


@dataclass(frozen=True)
class Turns:
    """An owner's conversations and opened runs, narrowed by a filter."""

    store: Store
    owner: str
    filter: Filter = Filter()  # noqa: RUF009
    is_reviewer: bool = False
    """A reviewer also sees the conversations of everyone who can sign in, since those people are told so."""

    def count(self) -> int:
        return int(self._rows(self._select(func.count()))[0][0])

    def count_up_to(self, case_id: str, turn: int) -> int:
        """Where the list goes on after a turn. Labelling moves turns out of a filter, so an offset would skip some."""
        then = self.conversation(case_id).updated_at
        earlier = (cases.c.id < case_id) | ((cases.c.id == case_id) & (turns.c.turn <= turn))
        before = (cases.c.updated_at > then) | ((cases.c.updated_at == then) & earlier)
        return int(self._rows(self._select(func.count()).where(before))[0][0])

    def read(self, shape: type[R], offset: int = 0, limit: int | None = None) -> Iterator[R]:
        """The latest conversation first, each in order. `shape` takes what it needs of a `ReviewedTurn`'s fields."""
        order = (cases.c.updated_at.desc(), cases.c.id, turns.c.turn)
        wanted = self._select(turns.c.case_id, turns.c.seq, cases.c.title, _SHOULD_BE, labels.c.note)
        rows = self._rows(
            wanted.add_columns(thumbs.c.value, thumbs.c.comment).order_by(*order).offset(offset).limit(limit)
        )
        # Records are large, so they come a batch at a time, with no transaction held open in between.
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            keys = tuple_(events.c.case_id, events.c.seq).in_([(row.case_id, row.seq) for row in batch])
            found = select(events.c.case_id, events.c.seq, events.c.body)
            found = found.where(events.c.case_id.in_({row.case_id for row in batch}), keys)
            bodies = {(case_id, seq): body for case_id, seq, body in self._rows(found)}
            for row in batch:
                if body := bodies.get((row.case_id, row.seq)):
                    label = None if row.note is None else Label(behaviour=row.should_be, note=row.note)
                    thumb = row.value and Thumb(value=row.value, comment=row.comment)
                    extras = {"title": row.title, "label": label, "thumb": thumb}
                    yield shape.model_validate(json.loads(body)["record"] | extras)

    def tallies(self) -> list[Tally]:
        shared = (
            turns.c.policy,
            turns.c.rule,
            turns.c.preempted,
            turns.c.behaviour,
            _SHOULD_BE,
            thumbs.c.value.label("thumb"),
        )
        rows = self._rows(self._select(*shared, func.count().label("turns")).group_by(*shared))
        return [Tally(**row._asdict() | {"preempted": json.loads(row.preempted)}) for row in rows]

    def values(self, column: Literal["rule", "policy", "model"]) -> list[str]:
        return sorted(value for (value,) in self._rows(self._select(turns.c[column]).distinct()))

    def conversation_count(self) -> int:
        return int(self._rows(self._select(func.count(cases.c.id.distinct())))[0][0])

    def conversations(self, offset: int, limit: int) -> list[Conversation]:
        """Those with a turn that passes the filter, the latest first, each with its whole timeline."""
        page = self._select(*_OF_A_CONVERSATION).distinct()
        return self._with_marks(page.order_by(cases.c.updated_at.desc(), cases.c.id).offset(offset).limit(limit))

    def conversation(self, case_id: str) -> Conversation:
        wanted = select(*_OF_A_CONVERSATION)
        found = case_id.isprintable() and self._with_marks(wanted.where(self._owned(), cases.c.id == case_id))
        if not found:
            raise NotFound("There is no such conversation. It may have been deleted.")
        return found[0]

    def _with_marks(self, query: _Query) -> list[Conversation]:
        found = self._rows(query)
        matches = func.coalesce(and_(True, *self._tests()), False).label("matches")
        wanted = select(turns.c.case_id, turns.c.turn, turns.c.behaviour, turns.c.rule, _SHOULD_BE, matches)
        wanted = wanted.select_from(_JOINED).where(turns.c.case_id.in_([row.id for row in found]))
        marks = defaultdict(list)
        for row in self._rows(wanted.order_by(turns.c.turn)):
            marks[row.case_id].append(Mark(**{name: getattr(row, name) for name in Mark.model_fields}))
        return [Conversation(**row._asdict(), marks=tuple(marks[row.id])) for row in found]

    def _owned(self) -> ColumnElement[bool]:
        own = cases.c.owner.in_([self.owner, runs_of(self.owner)])
        return own | cases.c.owner.in_(select(people.c.name)) if self.is_reviewer else own

    def _tests(self) -> list[ColumnElement[bool]]:
        wanted, day = self.filter, func.substr(turns.c.at, 1, 10)
        equal = [(turns.c[name], getattr(wanted, name)) for name in ("behaviour", "rule", "policy", "model")]
        equal += [(labels.c.behaviour, wanted.should_be), (turns.c.case_id, wanted.case)]
        tests = [column == value for column, value in equal if value]
        if wanted.label:
            tests.append(_LABELS[wanted.label])
        if wanted.since:
            tests.append(day >= wanted.since.isoformat())
        if wanted.until:
            tests.append(day <= wanted.until.isoformat())
        return tests

    def _select(self, *columns: ColumnElement[Any]) -> _Query:
        return select(*columns).select_from(_JOINED).where(self._owned(), *self._tests())

    def _rows(self, query: _Query) -> list[Row[*tuple[Any, ...]]]:
        with self.store.database.transaction() as db:
            return list(db.execute(query))
