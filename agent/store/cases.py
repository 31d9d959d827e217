"""Appends to a case's log and folds it. Every method blocks, so async code calls it in a thread."""

import json
import threading
from collections import OrderedDict
from collections.abc import Collection
from datetime import date

from pydantic import TypeAdapter
from sqlalchemy import Connection, delete, func, insert, select, update

from agent.errors import Conflict, NotFound
from agent.store.database import Database
from agent.store.tables import cases, events, snapshots, turns
from engine.agenda import next_due
from engine.case import Case
from engine.events import Event, StepReceived, TurnCompleted, fold
from engine.steps import Step
from engine.turn_record import TurnRecord
from engine.vocabulary import Frozen

SNAPSHOT_EVERY = 100
CASES_IN_MEMORY = 128
_EVENT: TypeAdapter[Event] = TypeAdapter(Event)


class CaseSummary(Frozen):
    id: str
    owner: str
    title: str
    turn: int
    started_at: str
    updated_at: str


class DueCase(Frozen):
    id: str
    title: str
    due: date


class Exchange(Frozen):
    """A step, and its outcome unless the turn was stopped first."""

    turn: int
    at: str
    step: Step
    record: TurnRecord | None = None


class Store:
    def __init__(self, url: str) -> None:
        self.database = Database(url)
        # Never the only copy: each load checks the log, so several processes can share a database.
        self._recent: OrderedDict[str, Case] = OrderedDict()
        self._lock = threading.Lock()

    def append(self, case: Case, *new: Event) -> Case:
        """Commit the events whole, provided that nothing else has been added since `case` was loaded."""
        rows, after = [], case
        for event in new:
            after = fold(after, event)
            rows.append({"case_id": case.id, "seq": after.seq, "body": event.model_dump_json(), **_columns(event)})
        index = after.model_dump(include={"title", "seq", "turn", "started_at", "updated_at"}) | {
            "due": next_due(after)
        }
        with self.database.transaction(write=True) as db:
            if case.seq == 0:
                db.execute(insert(cases).values(id=case.id, owner=case.owner, **index))
            elif not db.execute(update(cases).where(cases.c.id == case.id, cases.c.seq == case.seq), index).rowcount:
                raise Conflict("The case was changed or deleted elsewhere. Reload it and try again.")
            db.execute(insert(events), rows)
            _index_turns(db, case, new)
            if after.seq // SNAPSHOT_EVERY > case.seq // SNAPSHOT_EVERY:
                _snapshot(db, after)
        return self._remember(after)

    def load(self, owner: str, case_id: str, seq: int | None = None) -> Case:
        """The case now, or as it was after `seq` events."""
        with self.database.transaction() as db:
            latest = latest_seq(db, owner, case_id)
            wanted = latest if seq is None else seq
            case = self._recent.get(case_id)
            # Another process may have deleted the case and begun a new one with the same id.
            began = select(cases.c.started_at).where(cases.c.id == case_id)
            if case is None or case.seq > wanted or case.started_at != db.scalar(began):
                earlier = select(snapshots.c.body).where(snapshots.c.case_id == case_id, snapshots.c.seq <= wanted)
                body = db.scalar(earlier.order_by(snapshots.c.seq.desc()).limit(1))
                case = Case.model_validate_json(body) if body else Case(id=case_id, owner=owner)
            rest = select(events.c.body).where(events.c.case_id == case_id, events.c.seq.between(case.seq + 1, wanted))
            for body in db.scalars(rest.order_by(events.c.seq)) if case.seq < wanted else ():
                case = fold(case, _EVENT.validate_json(body))
        if case.owner != owner:
            # It has been given to someone else since it was cached or snapshotted.
            case = case.model_copy(update={"owner": owner})
        return self._remember(case) if wanted == latest else case

    def events(self, owner: str, case_id: str) -> list[Event]:
        with self.database.transaction() as db:
            latest_seq(db, owner, case_id)
            bodies = db.scalars(select(events.c.body).where(events.c.case_id == case_id).order_by(events.c.seq))
            return [_EVENT.validate_json(body) for body in bodies]

    def exchanges(self, owner: str, case_id: str, first: int = 0, limit: int | None = None) -> list[Exchange]:
        query = select(events.c.body).where(events.c.case_id == case_id, events.c.turn >= first).order_by(events.c.seq)
        found: dict[int, Exchange] = {}
        with self.database.transaction() as db:
            latest_seq(db, owner, case_id)
            for body in db.scalars(query if limit is None else query.where(events.c.turn < first + limit)):
                event = _EVENT.validate_json(body)
                if isinstance(event, StepReceived):
                    found[event.turn] = Exchange(turn=event.turn, at=event.at, step=event.step)
                elif isinstance(event, TurnCompleted):
                    found[event.record.turn] = found[event.record.turn].model_copy(update={"record": event.record})
        return list(found.values())

    def turn_with_key(self, case_id: str, key: str) -> int | None:
        with self.database.transaction() as db:
            turn: int | None = db.scalar(select(events.c.turn).where(events.c.case_id == case_id, events.c.key == key))
        return turn

    def summaries(self, owner: str, offset: int, limit: int, search: str = "") -> tuple[list[CaseSummary], int]:
        """A page of the owner's cases, the latest first, and how many there are in all."""
        if not search.isprintable():
            return [], 0  # No title holds such characters, and a database may refuse them.
        wanted = (cases.c.owner == owner, cases.c.title.icontains(search, autoescape=True))[: 2 if search else 1]
        columns = [cases.c[name] for name in CaseSummary.model_fields]
        page = select(*columns).where(*wanted).order_by(cases.c.updated_at.desc(), cases.c.id)
        with self.database.transaction() as db:
            rows = db.execute(page.offset(offset).limit(limit)).mappings()
            return [CaseSummary(**row) for row in rows], db.scalar(select(func.count()).where(*wanted)) or 0

    def due(self, owner: str, by: date, limit: int) -> tuple[list[DueCase], int]:
        """The owner's cases with something due by that day, the latest to fall due first, and how many in all."""
        wanted = (cases.c.owner == owner, cases.c.due <= by)
        page = select(cases.c.id, cases.c.title, cases.c.due).where(*wanted).order_by(cases.c.due.desc(), cases.c.id)
        with self.database.transaction() as db:
            rows = db.execute(page.limit(limit)).mappings()
            return [DueCase(**row) for row in rows], db.scalar(select(func.count()).where(*wanted)) or 0

    def delete(self, owner: str, case_id: str) -> None:
        with self.database.transaction(write=True) as db:
            latest_seq(db, owner, case_id)
            db.execute(delete(cases).where(cases.c.id == case_id))
        with self._lock:
            self._recent.pop(case_id, None)
        self.database.forget_deleted()

    def positions(self, case_ids: Collection[str]) -> dict[str, int]:
        """How many events each of these has. A deleted case is left out."""
        wanted = [case_id for case_id in case_ids if _could_exist(case_id)]
        if not wanted:
            return {}
        with self.database.transaction() as db:
            return dict(db.execute(select(cases.c.id, cases.c.seq).where(cases.c.id.in_(wanted))).all())

    def drop_deleted(self) -> None:
        """Let go of the cases in memory that another process has deleted."""
        with self._lock:
            held = set(self._recent)
        gone = held - self.positions(held).keys()
        with self._lock:
            for case_id in gone:
                self._recent.pop(case_id, None)

    def _remember(self, case: Case) -> Case:
        with self._lock:
            self._recent[case.id] = case
            self._recent.move_to_end(case.id)
            if len(self._recent) > CASES_IN_MEMORY:
                self._recent.popitem(last=False)
        return case


def _columns(event: Event) -> dict[str, str | int | None]:
    if isinstance(event, StepReceived):
        return {"type": event.type, "turn": event.turn, "key": event.key}
    return {"type": event.type, "turn": event.record.turn if isinstance(event, TurnCompleted) else None, "key": None}


def _index_turns(db: Connection, before: Case, new: tuple[Event, ...]) -> None:
    latest = {
        event.record.turn: {"case_id": before.id, "seq": seq, "at": event.at}
        | event.record.model_dump(include={"turn", "behaviour", "rule", "policy"})
        | {"preempted": json.dumps(event.record.preempted), "model": event.record.diagnostics.model}
        for seq, event in enumerate(new, before.seq + 1)
        if isinstance(event, TurnCompleted)
    }
    if latest:
        db.execute(delete(turns).where(turns.c.case_id == before.id, turns.c.turn.in_(latest)))
        db.execute(insert(turns), list(latest.values()))


def _could_exist(case_id: str) -> bool:
    return case_id.isascii() and case_id.isprintable()


def latest_seq(db: Connection, owner: str, case_id: str) -> int:
    """Someone else's case is as absent as one that never was."""
    known = _could_exist(case_id)
    seq: int | None = (
        db.scalar(select(cases.c.seq).where(cases.c.id == case_id, cases.c.owner == owner)) if known else None
    )
    if seq is None:
        raise NotFound("There is no such case. It may have been deleted.")
    return seq


def _snapshot(db: Connection, case: Case) -> None:
    """The one before is kept too, so that Undo never has far to fold."""
    stale = snapshots.c.seq < case.seq - 1.5 * SNAPSHOT_EVERY
    db.execute(delete(snapshots).where(snapshots.c.case_id == case.id, stale))
    db.execute(insert(snapshots).values(case_id=case.id, seq=case.seq, body=case.model_dump_json()))
