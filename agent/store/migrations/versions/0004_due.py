"""The day on which each case next has something due. No earlier case has one, so there is nothing to fill in."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("cases", sa.Column("due", sa.Date))
    op.create_index("cases_by_due", "cases", ["owner", "due"])
