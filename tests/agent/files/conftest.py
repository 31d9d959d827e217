import pytest

from agent.store import Store
from tests.samples.make import rich_case


@pytest.fixture
def rich(blank):
    return rich_case(blank)


@pytest.fixture
def elsewhere(tmp_path):
    store = Store(f"sqlite:///{tmp_path / 'elsewhere.db'}")
    yield store
    store.database.close()
