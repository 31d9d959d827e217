"""Sessions and API tokens. Each is looked up on every use, so ending one holds at once, in every process."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from secrets import token_urlsafe
from typing import Literal

from sqlalchemy import Connection, delete, func, insert, select

from agent.accounts.passwords import matches
from agent.accounts.people import Person, canonical, existing
from agent.errors import BadInput, Conflict, NotFound
from agent.limits import LONGEST_TITLE
from agent.store import Store
from agent.store.tables import credentials, people, secrets
from engine.vocabulary import Frozen

Kind = Literal["session", "token"]
SESSION_LIFE = timedelta(days=14)
_ID_LENGTH = 12
_ID = func.substr(credentials.c.digest, 1, _ID_LENGTH)


class Token(Frozen):
    id: str
    person: str
    label: str
    created_at: str


@dataclass(frozen=True)
class Credentials:
    """Every method blocks."""

    store: Store

    def sign_in(self, name: str, password: str) -> str | None:
        """A new session's secret, if the password is right."""
        name = canonical(name)
        current = select(people.c.password_hash).where(people.c.name == name)
        with self.store.database.transaction() as db:
            stored = db.scalar(current)
        if not matches(stored, password):
            return None
        with self.store.database.transaction(write=True) as db:
            # The password may have been changed while it was being checked.
            if db.scalar(current.with_for_update()) != stored:
                return None
            own = (credentials.c.person == name, credentials.c.kind == "session")
            db.execute(delete(credentials).where(*own, credentials.c.created_at < _ago(SESSION_LIFE)))
            return _issue(db, name, "session")

    def sign_out(self, session: str) -> None:
        with self.store.database.transaction(write=True) as db:
            db.execute(delete(credentials).where(credentials.c.digest == _digest(session)))

    def holder(self, kind: Kind, secret: str) -> Person | None:
        query = select(people.c.name, people.c.role).join(credentials)
        query = query.where(credentials.c.digest == _digest(secret), credentials.c.kind == kind)
        if kind == "session":
            query = query.where(credentials.c.created_at >= _ago(SESSION_LIFE))
        with self.store.database.transaction() as db:
            row = db.execute(query).first()
        return Person(name=row.name, role=row.role) if row else None

    def create_token(self, name: str, label: str = "") -> str:
        """The token itself, which cannot be read again."""
        if len(label) > LONGEST_TITLE or not label.isprintable():
            raise BadInput(f"A label is one line of at most {LONGEST_TITLE} characters.")
        with self.store.database.transaction(write=True) as db:
            return _issue(db, existing(db, name), "token", label)

    def tokens(self) -> list[Token]:
        query = select(_ID.label("id"), credentials.c.person, credentials.c.label, credentials.c.created_at)
        query = query.where(credentials.c.kind == "token").order_by(credentials.c.created_at)
        with self.store.database.transaction() as db:
            return [Token(**row) for row in db.execute(query).mappings()]

    def revoke_token(self, token_id: str) -> None:
        revoke = delete(credentials).where(credentials.c.kind == "token", _ID.in_([token_id]))
        with self.store.database.transaction(write=True) as db:
            if not (token_id.isprintable() and db.execute(revoke).rowcount):
                raise NotFound("No token has that id. See `confidence tokens list`.")

    def cookie_secret(self) -> str:
        """What signs the cookies, in every process on this database. Alone it opens nothing: a session is needed."""
        # Of the processes that ask, the first one's stays.
        with suppress(Conflict), self.store.database.transaction(write=True) as db:
            if db.scalar(stored := select(secrets.c.value).where(secrets.c.name == "cookie")) is None:
                db.execute(insert(secrets).values(name="cookie", value=token_urlsafe(32)))
        with self.store.database.transaction() as db:
            return str(db.scalar(stored))


def _issue(db: Connection, name: str, kind: Kind, label: str = "") -> str:
    secret = f"ce_{token_urlsafe(32)}"
    row = {"digest": _digest(secret), "person": name, "kind": kind, "label": label, "created_at": _ago(timedelta())}
    db.execute(insert(credentials), row)
    return secret


def _digest(secret: str) -> str:
    """A fast hash is enough for 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def _ago(span: timedelta) -> str:
    return (datetime.now(UTC) - span).isoformat(timespec="microseconds")
