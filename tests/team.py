"""A team's real `confidence serve` processes, and its people at the page, the socket and the API."""

import itertools
import json
import os
import subprocess
import sys
import time
import uuid
from contextlib import ExitStack
from pathlib import Path

import httpx
from websockets.sync.client import connect

from agent.accounts import Credentials, People
from agent.store import Store

PASSWORD = "correct horse battery"
OPENING = "Should we move the Quillfeather warehouse to Leeds?"
PATIENCE = 60


def eventually(check):
    deadline = time.monotonic() + PATIENCE
    while not (result := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
    return result


class Process:
    def __init__(self, folder, *flags, **variables):
        self.folder = folder
        folder.mkdir()
        command = [sys.executable, "-m", "agent.cli", "serve", "--no-browser", "--port", "0", "--home", folder / "home"]
        with (folder / "log").open("w") as log:
            self._process = subprocess.Popen(
                [*command, "--sign-in", "password", *flags],
                env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[1]), "CONFIDENCE_MODEL": "none"} | variables,
                cwd=folder,
                stdout=log,
                stderr=log,
            )

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def url(self):
        eventually(lambda: "\n  http://" in self.log or self._process.poll() is not None)
        assert "\n  http://" in self.log, self.log
        return self.log.split("\n  ", 1)[1].split()[0]

    def kill(self):
        self._process.kill()
        self._process.wait()


class Team(ExitStack):
    def __init__(self, folder, database_url):
        super().__init__()
        self.folder, self.database_url, self._numbers = folder, database_url, itertools.count()
        self.store = Store(database_url)
        self.callback(self.store.database.close)
        self.people, self.credentials = People(self.store), Credentials(self.store)
        self.people.add("founder", PASSWORD)

    def serve(self, *flags, **variables):
        """Each process has a data folder of its own, as it would on another machine."""
        folder = self.folder / f"process{next(self._numbers)}"
        process = Process(folder, "--database-url", self.database_url, *flags, **variables)
        self.callback(process.kill)
        return process

    def client(self, process, **options):
        return self.enter_context(httpx.Client(base_url=process.url, trust_env=False, timeout=PATIENCE, **options))

    def member(self, process, name, role="member"):
        name = self.people.add(f"{name}{next(self._numbers)}", PASSWORD, role).name
        page = self.client(process)
        sign_in(page, name).raise_for_status()
        return Member(self, process, name, dict(page.cookies), self.credentials.create_token(name))


def sign_in(client, name, password=PASSWORD):
    return client.post("/login", data={"username": name, "password": password})


class Member:
    """`page` sends their cookie, and `api` their token."""

    def __init__(self, team, process, name, cookies, token):
        self.team, self.process, self.name, self.cookies, self.token = team, process, name, cookies, token
        self.page = team.client(process, cookies=cookies)
        self.api = team.client(process, headers={"authorization": f"Bearer {token}"})

    def at(self, process):
        return Member(self.team, process, self.name, self.cookies, self.token)

    def start(self, scenario=OPENING):
        return self.api.post("/api/cases/start", json={"scenario": scenario}).raise_for_status().json()["case_id"]

    def say(self, case_id, words, **headers):
        return self.api.post("/api/cases/update", json={"case_id": case_id, "answer": words}, headers=headers)

    def turns(self, case_id):
        """The messages that have an outcome, and those that have none."""
        page = self.api.get(f"/api/cases/{case_id}/turns").raise_for_status().json()
        return tuple([each["step"]["say"] for each in page[part]] for part in ("items", "unfinished"))

    def socket(self, **headers):
        address = f"{self.process.url.replace('http', 'ws')}/ws/socket.io/?EIO=4&transport=websocket"
        headers["Cookie"] = "; ".join(map("=".join, self.cookies.items()))
        return self.team.enter_context(connect(address, additional_headers=headers, proxy=None, max_queue=None))

    def tab(self, case_id=""):
        return Tab(self.socket(), case_id).join()


class Tab:
    """Speaks to the chat's socket as the page does. `heard` keeps all that came."""

    def __init__(self, socket, case_id="", session=None):
        self.socket, self.heard, self.session = socket, [], session or str(uuid.uuid4())
        self.wait_for("pingInterval")
        socket.send("40" + json.dumps({"sessionId": self.session, "clientType": "webapp", "threadId": case_id}))
        self.accepted = self.wait_for("").startswith("40")

    def join(self):
        self.emit("connection_successful")
        self.wait_for("window_message")
        return self

    def emit(self, *event):
        self.socket.send("42" + json.dumps(event))

    def say(self, words):
        message = {"id": str(uuid.uuid4()), "name": "You", "type": "user_message", "createdAt": "", "output": words}
        self.emit("client_message", {"message": message})

    def open_case(self, scenario=OPENING):
        self.say(scenario)
        return json.loads(self.wait_for('"opened"')[2:])[1]["thread_id"]

    def wait_for(self, text):
        """The next packet that holds `text`."""
        deadline = time.monotonic() + PATIENCE
        while True:
            packet = self.socket.recv(max(0, deadline - time.monotonic()))
            if packet == "2":
                self.socket.send("3")
                continue
            self.heard.append(packet)
            if text in packet:
                return packet

    def has_heard(self, text):
        return any(text in packet for packet in self.heard)
