"""An index of turns, a product team's labels and users' thumbs."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_LATEST_RECORDS = """
    SELECT case_id, turn, seq, body FROM events JOIN (
        SELECT case_id, max(seq) AS seq FROM events WHERE type = 'turn_completed' GROUP BY case_id, turn
    ) AS latest USING (case_id, seq)
"""


def upgrade() -> None:
    turns = op.create_table(
        "turns",
        *_of_a_turn(),
        sa.Column("seq", sa.Integer, nullable=False),
        sa.Column("at", sa.String(32), nullable=False),
        sa.Column("behaviour", sa.String(32), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("rule", "preempted", "policy", "model")),
    )
    op.create_table(
        "labels", *_of_a_turn(), sa.Column("behaviour", sa.String(32)), sa.Column("note", sa.Text, nullable=False)
    )
    op.create_table(
        "thumbs", *_of_a_turn(), sa.Column("value", sa.Integer, nullable=False), sa.Column("comment", sa.Text)
    )
    rows = []
    for case_id, turn, seq, body in op.get_bind().execute(sa.text(_LATEST_RECORDS)):
        event = json.loads(body)
        record = event["record"]
        rows.append(
            {"case_id": case_id, "turn": turn, "seq": seq, "at": event["at"], "model": record["diagnostics"]["model"]}
            | {name: record[name] for name in ("behaviour", "rule", "policy")}
            | {"preempted": json.dumps(record["preempted"])}
        )
    op.bulk_insert(turns, rows)


def _of_a_turn() -> tuple[sa.Column[str], sa.Column[int]]:
    return (
        sa.Column("case_id", sa.String(64), sa.ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("turn", sa.Integer, primary_key=True, autoincrement=False),
    )
