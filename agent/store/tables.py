"""The schema. A change here needs a migration."""

from sqlalchemy import Column, Date, ForeignKey, Index, Integer, MetaData, String, Table, Text

metadata = MetaData()


def case_key() -> Column[str]:
    """Whatever holds this column is deleted with its case."""
    return Column("case_id", String(64), ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True)


# An index over the log, for listing. Everything in it but the owner can be rebuilt from the events.
cases = Table(
    "cases",
    metadata,
    Column("id", String(64), primary_key=True),
    Column("owner", String(255), nullable=False),
    Column("title", Text, nullable=False),
    Column("seq", Integer, nullable=False),
    Column("turn", Integer, nullable=False),
    Column("started_at", String(32), nullable=False),
    Column("updated_at", String(32), nullable=False),
    Column("due", Date),
    Index("cases_by_owner", "owner", "updated_at"),
    Index("cases_by_due", "owner", "due"),
)

events = Table(
    "events",
    metadata,
    case_key(),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("type", String(32), nullable=False),
    Column("turn", Integer),
    Column("key", String(255)),
    Column("body", Text, nullable=False),
    Index("events_by_turn", "case_id", "turn"),
    Index("events_by_key", "case_id", "key", unique=True),
)

# Only a cache of the fold: a migration may empty it.
snapshots = Table(
    "snapshots",
    metadata,
    case_key(),
    Column("seq", Integer, primary_key=True, autoincrement=False),
    Column("body", Text, nullable=False),
)


def _turn_key() -> Column[int]:
    return Column("turn", Integer, primary_key=True, autoincrement=False)


# An index over the log, for filtering and counting turns. `seq` is the event that holds the turn's latest record.
turns = Table(
    "turns",
    metadata,
    case_key(),
    _turn_key(),
    Column("seq", Integer, nullable=False),
    Column("at", String(32), nullable=False),
    Column("behaviour", String(32), nullable=False),
    Column("rule", Text, nullable=False),
    Column("preempted", Text, nullable=False),
    Column("policy", Text, nullable=False),
    Column("model", Text, nullable=False),
)

labels = Table(
    "labels",
    metadata,
    case_key(),
    _turn_key(),
    Column("behaviour", String(32)),
    Column("note", Text, nullable=False),
)

thumbs = Table(
    "thumbs",
    metadata,
    case_key(),
    _turn_key(),
    Column("value", Integer, nullable=False),
    Column("comment", Text),
)

CASE_TABLES = (cases, events, snapshots, turns, labels, thumbs)
"""All that a case is made of, each table after those that it refers to."""

people = Table(
    "people",
    metadata,
    Column("name", String(64), primary_key=True),
    Column("role", String(16), nullable=False),
    Column("password_hash", Text, nullable=False),
)

# Browsers' sessions and API tokens. Only the SHA-256 of each is kept.
credentials = Table(
    "credentials",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("person", String(64), ForeignKey("people.name", ondelete="CASCADE"), nullable=False),
    Column("kind", String(16), nullable=False),
    Column("label", Text, nullable=False),
    Column("created_at", String(32), nullable=False),
)

secrets = Table(
    "secrets", metadata, Column("name", String(32), primary_key=True), Column("value", Text, nullable=False)
)
