import pytest

from tests.desk import Desk


@pytest.fixture
def blank(tmp_path):
    """A conversation with a scripted reader, before its opening."""
    desk = Desk(tmp_path)
    yield desk
    desk.service.store.database.close()


@pytest.fixture
def desk(blank):
    blank.start("Should we [move the warehouse] or [stay put]? {firm choice}")
    return blank
