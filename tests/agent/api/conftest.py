import socket
import threading
from contextlib import ExitStack

import httpx
import pytest
import uvicorn
from fastapi import FastAPI

from agent.api import create_api
from agent.library import load_policy
from agent.service import Conversations
from agent.store import Store

OWNERS = {"Bearer anns-token": "ann", "Bearer bobs-token": "bob"}


@pytest.fixture
def service(tmp_path):
    store = Store(f"sqlite:///{tmp_path / 'cases.db'}?timeout=1")
    yield Conversations(store, None, "narrow", load_policy("default"))
    store.database.close()


@pytest.fixture
def url(service):
    """A real server, since an in-process client would wait for background work."""
    app = FastAPI()
    app.mount("/api", create_api(service, lambda request: OWNERS.get(request.headers.get("authorization"))))
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join(30)


@pytest.fixture
def client_for(url):
    with ExitStack() as clients:

        def client(token):
            headers = {"Authorization": f"Bearer {token}"} if token else {}
            options = {"headers": headers, "trust_env": False, "verify": False, "timeout": 60}
            return clients.enter_context(httpx.Client(base_url=f"{url}/api", **options))

        yield client


@pytest.fixture
def api(client_for):
    return client_for("anns-token")


@pytest.fixture
def case_id(api):
    return api.post("/cases/start", json={"scenario": "Should we move the warehouse to Leeds?"}).json()["case_id"]
