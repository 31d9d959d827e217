import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import func, select

from agent.errors import BadInput, ModelError, NotFound
from agent.review.feedback import Label, Thumb, labels, set_label, set_thumb, thumbs
from agent.review.turns import ReviewedTurn, Turns
from agent.store import Store, tables


def test_a_thumb_is_kept_replaced_and_taken_back(database_url, store, case_id):
    set_thumb(store, "me", case_id, 1, 1, None)
    set_thumb(store, "me", case_id, 3, 1, "")
    set_thumb(store, "me", case_id, 3, -1, " Too\0 curt. ")
    assert thumbs(store, "me", case_id) == {1: Thumb(value=1), 3: Thumb(value=-1, comment="Too curt.")}
    set_thumb(store, "me", case_id, 1, None, None)
    assert list(thumbs(store, "me", case_id)) == [3]


def test_a_note_may_stand_alone_and_an_empty_label_clears(database_url, store, case_id):
    set_label(store, "me", case_id, 1, Label(note="Ask Sam."))
    assert labels(store, "me", case_id) == {1: Label(note="Ask Sam.")}
    set_label(store, "me", case_id, 1, Label())
    assert labels(store, "me", case_id) == {}


def test_only_the_owner_reads_or_gives_feedback(store, case_id):
    for call in (
        lambda: set_thumb(store, "you", case_id, 1, 1, None),
        lambda: set_label(store, "you", case_id, 1, Label(behaviour="pause")),
        lambda: thumbs(store, "you", case_id),
        lambda: labels(store, "you", case_id),
    ):
        with pytest.raises(NotFound):
            call()


def test_bad_feedback_is_refused_and_the_old_is_kept(database_url, store, case_id):
    set_thumb(store, "me", case_id, 1, 1, "Good.")
    for turn in (5, -1, 10**30):
        with pytest.raises(NotFound, match="no finished turn"):
            set_thumb(store, "me", case_id, turn, 1, None)
    for value, comment in [(0, None), (1, "x" * 2001), (1, "a\ud800")]:
        with pytest.raises(BadInput):
            set_thumb(store, "me", case_id, 1, value, comment)
    assert thumbs(store, "me", case_id) == {1: Thumb(value=1, comment="Good.")}


def test_everything_is_deleted_with_its_case(database_url, store, case_id):
    def counts():
        with store.database.transaction() as db:
            return [
                db.scalar(select(func.count()).select_from(t)) for t in (tables.turns, tables.labels, tables.thumbs)
            ]

    set_thumb(store, "me", case_id, 1, 1, "Good.")
    set_label(store, "me", case_id, 1, Label(behaviour="pause"))
    assert counts() == [5, 1, 1]
    store.delete("me", case_id)
    assert counts() == [0, 0, 0]


def retried(desk):
    desk.connect(ModelError("timeout", "Too slow."))
    assert desk.say("The lease ends in June. {firm}").error
    set_label(desk.service.store, "me", desk.case_id, 5, Label(behaviour="clarify"))
    desk.retry(use_model=False)


def test_a_retried_turn_is_listed_once_with_its_latest_record_and_its_label(desk, store, talk):
    retried(desk)
    turns = list(Turns(store, "me").read(ReviewedTurn))
    assert [turn.turn for turn in turns] == [0, 1, 2, 3, 4, 5]
    assert (turns[5].error, turns[5].label.behaviour) == (None, "clarify")


def test_the_migration_indexes_turns_that_were_already_there(database_url, desk, store, talk):
    retried(desk)
    index = select(tables.turns).order_by(tables.turns.c.turn)
    with store.database.transaction(write=True) as db:
        before = db.execute(index).all()
        first = (tables.cases, tables.events, tables.snapshots)
        tables.metadata.drop_all(db, [table for table in tables.metadata.tables.values() if table not in first])
        db.exec_driver_sql("DROP INDEX cases_by_due")
        db.exec_driver_sql("ALTER TABLE cases DROP COLUMN due")
        config = Config(attributes={"connection": db})
        config.set_main_option("script_location", "agent.store:migrations")
        command.stamp(config, "0001")
    upgraded = Store(database_url).database
    with upgraded.transaction() as db:
        assert db.execute(index).all() == before
    upgraded.close()
