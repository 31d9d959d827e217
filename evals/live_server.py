"""The real server in a process of its own, for benchmarks, screenshots and tests. Chainlit's state is global."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import httpx

REPOSITORY = Path(__file__).parents[1]
TOKEN = "a-token-for-tests"
_PROGRAM = """
import sys
from agent.settings import load_settings
from agent.web import serve
{before}
serve(load_settings(), "127.0.0.1", int(sys.argv[1]), False)
"""


class Server:
    """Runs in `folder`, which holds its data. `before` is Python to run first, and `variables` its environment."""

    def __init__(self, folder, before="", **variables):
        self.folder, self.port, self._before = Path(folder), 0, before
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("CONFIDENCE_")}
        own = {"CONFIDENCE_HOME": str(self.folder / "home"), "CONFIDENCE_MODEL": "none", "CONFIDENCE_TOKEN": TOKEN}
        self._variables = inherited | own | {"PYTHONPATH": str(REPOSITORY)} | variables

    def __enter__(self):
        with (self.folder / "log").open("a") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-c", _PROGRAM.format(before=self._before), str(self.port)],
                cwd=self.folder,
                env=self._variables,
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
                # A shell's background job would otherwise hand down its deafness to Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        self.link = next((line.strip() for line in self._process.stdout if "/launch?" in line), None)
        assert self.link, self.log
        self.port = urlsplit(self.link).port
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(
            base_url=self.url, headers={"authorization": f"Bearer {TOKEN}"}, timeout=60, trust_env=False
        )
        return self

    def __exit__(self, *_):
        self.client.close()
        self._process.send_signal(signal.SIGINT)
        try:
            self.exit_status = self._process.wait(30)
        finally:
            self._process.kill()
            self._process.stdout.close()

    def restart(self):
        self.__exit__()
        self.__enter__()

    @property
    def log(self):
        return (self.folder / "log").read_text()

    @property
    def process_id(self):
        return self._process.pid

    def processor_seconds(self):
        """What the server has used so far, which other programs on the machine do not inflate. Linux only."""
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def case(self, scenario, *steps):
        """A case made through the API. A step is a message, or a script's step."""
        case_id = self._post("/api/cases/start", {"scenario": scenario})["case_id"]
        for step in steps:
            self.take(case_id, step)
        return case_id

    def take(self, case_id, step):
        if isinstance(step, str):
            return self._post("/api/cases/update", {"case_id": case_id, "answer": step})
        return self._post(f"/api/cases/{case_id}/actions", step)

    def _post(self, path, body):
        return self.client.post(path, json=body, params={"wait": True}).raise_for_status().json()
