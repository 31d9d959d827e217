"""What people thought of a turn: a user's thumb, and a product team's label. Every function blocks."""

from typing import Any, Literal

from pydantic import Field
from sqlalchemy import Row, Table, delete, insert, select

from agent.errors import BadInput, NotFound
from agent.limits import check_text
from agent.store import Store, tables
from agent.store.cases import latest_seq
from engine.vocabulary import Behaviour, Frozen

LONGEST_NOTE = 2_000
LAST_TURN = 2**31 - 1


class Thumb(Frozen):
    value: Literal[1, -1]
    comment: str | None = Field(default=None, max_length=LONGEST_NOTE)


class Label(Frozen):
    behaviour: Behaviour | None = None
    """What the turn should have done: its own behaviour if it was right. None while there is only a note."""
    note: str = Field(default="", max_length=LONGEST_NOTE)


def set_thumb(
    store: Store, owner: str, case_id: str, turn: int, value: Literal[1, -1] | None, comment: str | None = None
) -> None:
    """None takes the thumb back."""
    if value not in (1, -1, None):
        raise BadInput("A thumb is 1 (up) or -1 (down).")
    thumb = Thumb(value=value, comment=tidy(comment or "", "comment") or None) if value else None
    _replace(store, owner, case_id, turn, tables.thumbs, thumb)


def thumbs(store: Store, owner: str, case_id: str) -> dict[int, Thumb]:
    """By turn."""
    rows = _rows(store, owner, case_id, tables.thumbs)
    return {row.turn: Thumb(value=row.value, comment=row.comment) for row in rows}


def set_label(store: Store, owner: str, case_id: str, turn: int, label: Label) -> None:
    """An empty label clears the one before."""
    label = Label(behaviour=label.behaviour, note=tidy(label.note, "note"))
    _replace(store, owner, case_id, turn, tables.labels, None if label == Label() else label)


def labels(store: Store, owner: str, case_id: str) -> dict[int, Label]:
    """By turn."""
    return {
        row.turn: Label(behaviour=row.behaviour, note=row.note) for row in _rows(store, owner, case_id, tables.labels)
    }


def _rows(store: Store, owner: str, case_id: str, table: Table) -> list[Row[Any]]:
    with store.database.transaction() as db:
        latest_seq(db, owner, case_id)
        return list(db.execute(select(table).where(table.c.case_id == case_id)))


def tidy(text: str, noun: str) -> str:
    """A note or a comment as it is stored. Raises BadInput."""
    # PostgreSQL cannot hold a null character.
    text = text.replace("\0", "").strip()
    if text:
        check_text(text, noun, LONGEST_NOTE)
    return text


def _replace(store: Store, owner: str, case_id: str, turn: int, table: Table, value: Frozen | None) -> None:
    index = tables.turns.c
    with store.database.transaction(write=True) as db:
        latest_seq(db, owner, case_id)
        # Locking the turn makes two writes at once queue, rather than collide.
        finished = select(index.seq).where(index.case_id == case_id, index.turn == turn).with_for_update()
        if not 0 <= turn <= LAST_TURN or db.scalar(finished) is None:
            raise NotFound(f"That conversation has no finished turn {turn}.")
        db.execute(delete(table).where(table.c.case_id == case_id, table.c.turn == turn))
        if value:
            db.execute(insert(table).values(case_id=case_id, turn=turn, **value.model_dump()))
