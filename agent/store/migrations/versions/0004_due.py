"""The day on which each case next has something due."""

from functools import reduce

import sqlalchemy as sa
from alembic import op
from pydantic import TypeAdapter

from engine.agenda import next_due
from engine.case import Case
from engine.events import Event, fold

revision = "0004"
down_revision = "0003"

_cases = sa.table("cases", sa.column("id"), sa.column("due", sa.Date))
_events = sa.table("events", sa.column("case_id"), sa.column("seq"), sa.column("body", sa.Text))


def upgrade() -> None:
    op.add_column("cases", sa.Column("due", sa.Date))
    op.create_index("cases_by_due", "cases", ["owner", "due"])
    db, body = op.get_bind(), _events.c.body
    event: TypeAdapter[Event] = TypeAdapter(Event)
    # Only a log that holds a date is worth folding.
    dated = sa.or_(body.contains('"due":"'), body.contains('"review_on":"'))
    for case_id in db.scalars(sa.select(_events.c.case_id).where(dated).distinct()).all():
        log = db.scalars(sa.select(body).where(_events.c.case_id == case_id).order_by(_events.c.seq))
        case = reduce(fold, map(event.validate_json, log), Case(id=case_id, owner=""))
        db.execute(sa.update(_cases).where(_cases.c.id == case_id).values(due=next_due(case)))
