"""Cases, their events and their snapshots."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "cases",
        sa.Column("id", sa.String(64), primary_key=True),
        sa.Column("owner", sa.String(255), nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("turn", sa.Integer, nullable=False),
        sa.Column("started_at", sa.String(32), nullable=False),
        sa.Column("updated_at", sa.String(32), nullable=False),
        sa.Index("cases_by_owner", "owner", "updated_at"),
    )
    op.create_table(
        "events",
        *_within_a_case(),
        sa.Column("type", sa.String(32), nullable=False),
        sa.Column("turn", sa.Integer),
        sa.Column("key", sa.String(255)),
        sa.Column("body", sa.Text, nullable=False),
        sa.Index("events_by_turn", "case_id", "turn"),
        sa.Index("events_by_key", "case_id", "key", unique=True),
    )
    op.create_table("snapshots", *_within_a_case(), sa.Column("body", sa.Text, nullable=False))


def _within_a_case() -> tuple[sa.Column[str], sa.Column[int]]:
    return (
        sa.Column("case_id", sa.String(64), sa.ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("seq", sa.Integer, primary_key=True, autoincrement=False),
    )
