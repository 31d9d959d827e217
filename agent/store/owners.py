"""Whose cases are whose, and passing them from one owner or database to another. Every function blocks."""

from sqlalchemy import Connection, func, insert, select, update

from agent.store.cases import Store
from agent.store.tables import CASE_TABLES, cases


def runs_of(owner: str) -> str:
    """Opened runs are cases of a second owner, so the chat never offers to continue one. No name has a line break."""
    return f"runs\n{owner}"


def case_counts(store: Store) -> dict[str, int]:
    """By owner, without opened runs."""
    counts = select(cases.c.owner, func.count()).where(~cases.c.owner.startswith(runs_of(""))).group_by(cases.c.owner)
    with store.database.transaction() as db:
        return dict(db.execute(counts.order_by(cases.c.owner)).all())


def change_owner(db: Connection, old: str, new: str) -> int:
    """How many cases moved. Opened runs go too."""
    db.execute(update(cases).where(cases.c.owner == runs_of(old)).values(owner=runs_of(new)))
    return db.execute(update(cases).where(cases.c.owner == old).values(owner=new)).rowcount


def delete_cases(store: Store, owner: str) -> None:
    owned = select(cases.c.owner, cases.c.id).where(cases.c.owner.in_([owner, runs_of(owner)]))
    with store.database.transaction() as db:
        found = db.execute(owned).all()
    for keeper, case_id in found:
        store.delete(keeper, case_id)


def copy_cases(source: Store, target: Store) -> int:
    """Copy, each whole, the cases that the target lacks. Returns how many."""
    with target.database.transaction() as db:
        present = set(db.scalars(select(cases.c.id)))
    with source.database.transaction() as old:
        missing = set(old.scalars(select(cases.c.id))) - present
        for case_id in missing:
            with target.database.transaction(write=True) as new:
                for table in CASE_TABLES:
                    key = cases.c.id if table is cases else table.c.case_id
                    if rows := [row._asdict() for row in old.execute(select(table).where(key == case_id))]:
                        new.execute(insert(table), rows)
    return len(missing)
