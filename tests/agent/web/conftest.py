import httpx
import pytest

from agent.service import Conversations
from agent.settings import load_settings
from evals.live_server import Server
from tests.mock_server import MockProvider


@pytest.fixture(scope="package")
def outside():
    """Stands for every service that the server's environment invites it to report to."""
    with MockProvider() as listener:
        yield listener


@pytest.fixture(scope="package")
def server(tmp_path_factory, outside):
    folder = tmp_path_factory.mktemp("server")
    (folder / ".env").write_text("CHAINLIT_COOKIE_SAMESITE=none\nFROM_DOT_ENV=1\n")
    invitations = {
        "LANGSMITH_TRACING": "true",
        "LANGSMITH_API_KEY": "key",
        "LANGSMITH_ENDPOINT": outside.url,
        "LITERAL_API_KEY": "key",
        "LITERAL_API_URL": outside.url,
        "DATABASE_URL": outside.url.replace("http", "postgresql"),
        "SLACK_BOT_TOKEN": "key",
        "SLACK_SIGNING_SECRET": "key",
        "TEAMS_APP_ID": "key",
        "TEAMS_APP_PASSWORD": "key",
    }
    with Server(folder, **invitations) as running:
        yield running
    assert running.exit_status == 0
    assert outside.requests == []


@pytest.fixture
def stranger(server):
    with httpx.Client(base_url=server.url, trust_env=False) as client:
        yield client


@pytest.fixture
def browser(server, stranger):
    """A client that has followed the launch link."""
    stranger.get(server.link)
    return stranger


@pytest.fixture
async def same_store(server):
    """A second service on the server's database."""
    service = Conversations.open(load_settings(model="none", home=server.folder / "home"))
    yield service
    await service.aclose()
