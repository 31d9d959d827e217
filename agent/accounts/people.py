"""Who may sign in. A person's name is the owner of their cases. Every method blocks."""

import re
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, insert, select, update

from agent.accounts.passwords import hashed
from agent.errors import BadInput, NotFound
from agent.service import LOCAL_USER
from agent.store import Store
from agent.store.owners import change_owner, delete_cases
from agent.store.tables import cases, credentials, people
from engine.vocabulary import Frozen

Role = Literal["member", "reviewer"]
_NAME = re.compile(r"[a-z0-9][a-z0-9._@+-]{0,63}")


class Person(Frozen):
    name: str
    role: Role


def canonical(name: str) -> str:
    """The name as it is stored, or nothing if nobody could have it."""
    name = name.strip().lower()
    return name if _NAME.fullmatch(name) and name != LOCAL_USER else ""


def existing(db: Connection, name: str) -> str:
    """The stored name. The person cannot change or be removed until the transaction ends."""
    found: str | None = db.scalar(select(people.c.name).where(people.c.name == canonical(name)).with_for_update())
    if found is None:
        raise NotFound("Nobody has that name. See `confidence people list`.")
    return found


@dataclass(frozen=True)
class People:
    store: Store

    def add(self, name: str, password: str, role: Role = "member") -> Person:
        if not (name := canonical(name)):
            raise BadInput(f"A name has up to 64 ASCII letters, digits and . _ @ + -, and is not '{LOCAL_USER}'.")
        password_hash = hashed(password)
        with self.store.database.transaction(write=True) as db:
            if db.scalar(select(people.c.name).where(people.c.name == name)):
                raise BadInput(f"There is already a person named {name}.")
            db.execute(insert(people).values(name=name, role=role, password_hash=password_hash))
        return Person(name=name, role=role)

    def everyone(self) -> list[Person]:
        with self.store.database.transaction() as db:
            rows = db.execute(select(people.c.name, people.c.role).order_by(people.c.name))
            return [Person(name=name, role=role) for name, role in rows]

    def reviewers(self) -> list[str]:
        with self.store.database.transaction() as db:
            return list(db.scalars(select(people.c.name).where(people.c.role == "reviewer").order_by(people.c.name)))

    def set_role(self, name: str, role: Role) -> None:
        with self.store.database.transaction(write=True) as db:
            db.execute(update(people).where(people.c.name == existing(db, name)).values(role=role))

    def set_password(self, name: str, password: str) -> None:
        """This ends the person's sessions. Their tokens, which only an operator can make, stay."""
        password_hash = hashed(password)
        with self.store.database.transaction(write=True) as db:
            name = existing(db, name)
            db.execute(update(people).where(people.c.name == name).values(password_hash=password_hash))
            db.execute(delete(credentials).where(credentials.c.person == name, credentials.c.kind == "session"))

    def remove(self, name: str, *, with_cases: bool = False) -> str:
        """Their sessions and tokens end. Returns the owner that keeps their cases from a newcomer of the same name."""
        with self.store.database.transaction(write=True) as db:
            name = existing(db, name)
            keeper = f"removed:{name}"
            # An earlier person of that name may have left cases too.
            while db.scalar(select(cases.c.id).where(cases.c.owner == keeper).limit(1)):
                keeper += "+"
            db.execute(delete(people).where(people.c.name == name))
            change_owner(db, name, keeper)
        if with_cases:
            delete_cases(self.store, keeper)
        return keeper

    def give_cases(self, owner: str, name: str) -> int:
        """Give a person every case of another owner. Returns how many."""
        with self.store.database.transaction(write=True) as db:
            name = existing(db, name)
            if not (moved := owner.isprintable() and change_owner(db, owner, name)):
                raise NotFound("That owner has no cases. See `confidence people list`.")
        return moved
