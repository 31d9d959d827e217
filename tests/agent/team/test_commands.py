"""The operator's commands, on each kind of database."""

from datetime import timedelta

import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from agent.accounts import Credentials, People, credentials
from agent.cli import app
from agent.embed import Agent
from agent.errors import NotFound
from agent.review.feedback import set_thumb, thumbs
from agent.store import tables
from tests.agent.test_store import connect, opened, store  # noqa: F401
from tests.team import PASSWORD


@pytest.fixture
def confidence(database_url):
    def run(words, typed=f"{PASSWORD}\n{PASSWORD}\n", status=0):
        result = CliRunner().invoke(app, ["--database-url", database_url, *words.split()], typed)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return run


def rows(printed):
    return [line.split() for line in printed.splitlines()[1:]]


def test_people_are_added_listed_changed_and_removed(confidence, store):
    sessions = Credentials(store)
    assert PASSWORD not in confidence("people add Ann")
    confidence("people add bob@example.com --role reviewer --password-stdin", "cafe\u0301 au lait, please\r\n")
    assert sessions.sign_in(" Bob@example.com", "café au lait, please")
    confidence("people role ann reviewer")
    confidence("people role bob@example.com member")
    assert rows(confidence("people list")) == [["ann", "reviewer", "0"], ["bob@example.com", "member", "0"]]
    session = sessions.sign_in("ann", PASSWORD)
    confidence("people password ann --password-stdin", "quite another phrase\n")
    assert (sessions.holder("session", session), sessions.sign_in("ann", PASSWORD)) == (None, None)
    assert sessions.sign_in("ann", "quite another phrase")
    confidence("people remove ann")
    assert sessions.sign_in("ann", "quite another phrase") is None


def test_a_mistake_is_named_and_changes_nothing(confidence):
    confidence("people add ann")
    for words, cause in [
        ("people add ANN", "already"),
        ("people add local", "is not 'local'"),
        ("people add removed:ann", "A name has"),
        ("people role bob reviewer", "Nobody has that name"),
        ("people role ann king", "king"),
        ("people remove bob", "Nobody has that name"),
        ("tokens create bob", "Nobody has that name"),
        ("tokens revoke 0", "No token"),
        ("cases move local ann", "no cases"),
        ("cases copy absent.db", "not a file"),
    ]:
        assert cause in confidence(words, status=2)
    assert "12 to 256" in confidence("people add bob --password-stdin", "short\n", status=2)
    assert rows(confidence("people list")) == [["ann", "member", "0"]]


def test_no_password_token_or_session_is_stored_and_each_ends(confidence, store, monkeypatch):
    confidence("people add ann")
    known = Credentials(store)
    token, session = confidence("tokens create ann --label nightly").strip(), known.sign_in("ann", PASSWORD)
    with store.database.transaction() as db:
        stored = str([db.execute(select(table)).all() for table in tables.metadata.sorted_tables])
    assert "$argon2id$" in stored and not any(secret in stored for secret in (PASSWORD, token, session))
    assert known.holder("token", session) is None and known.holder("session", session).name == "ann"
    monkeypatch.setattr(credentials, "SESSION_LIFE", timedelta())
    assert known.holder("session", session) is None and known.holder("token", token).name == "ann"
    ((token_id, person, _, label),) = rows(confidence("tokens list"))
    assert (person, label) == ("ann", "nightly")
    confidence(f"tokens revoke {token_id}")
    assert known.holder("token", token) is None


def test_a_newcomer_does_not_inherit_the_cases_of_a_name(confidence, store):
    for case_id, flag in [("first", ""), ("second", ""), ("third", "--delete-cases")]:
        People(store).add("ann", PASSWORD)
        opened(store, case_id, "ann")
        assert store.summaries("ann", 0, 9)[1] == 1
        confidence(f"people remove ann {flag}")
    assert [(row[0], row[-1]) for row in rows(confidence("people list"))] == [
        ("removed:ann", "1"),
        ("removed:ann+", "1"),
    ]
    confidence("people add bob")
    confidence("cases move removed:ann bob")
    assert store.load("bob", "first").owner == "bob"
    with pytest.raises(NotFound):
        store.load("ann", "first")


def test_the_local_users_cases_come_along_whole(confidence, store, home):
    with Agent.open(model="none") as agent:
        conversation = agent.conversation()
        records = [conversation.start("Should I sell the van?"), conversation.say("It is worth 4,000 pounds.")]
        case = conversation.case
        set_thumb(agent.service.store, "local", case.id, 1, 1)
    assert [confidence(f"cases copy {home}/confidence.db") for _ in "12"] == [
        "Cases copied: 1.\n",
        "Cases copied: 0.\n",
    ]
    confidence("people add ann")
    confidence("cases move local ann")
    assert store.load("ann", case.id) == case.model_copy(update={"owner": "ann"})
    assert [each.record for each in store.exchanges("ann", case.id)] == records
    assert list(thumbs(store, "ann", case.id)) == [1]
