"""Running `worker` in a child process."""

import asyncio
import json
import os
import subprocess
import sys
from pathlib import Path

import agent

# A thread that spins while it waits starves its own team whenever another program wants a core.
_THREADS_REST = {"OMP_WAIT_POLICY": "passive"}


class Child:
    """The worker exits when its stdin closes, so it never outlives this process, however that ends."""

    def __init__(self, job: str, **arguments: str | int) -> None:
        # The child must import this same package, whether it is installed or a checkout, and nothing from the
        # working folder. Its own session keeps Ctrl+C for this process to handle.
        start = "import sys; sys.path.insert(0, sys.argv[1]); from agent.models.worker import main; main()"
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", start, str(Path(agent.__file__).parent.parent)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=_THREADS_REST | dict(os.environ),
            start_new_session=True,
            encoding="utf-8",
        )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._input, self._output = self._process.stdin, self._process.stdout
        # Arguments go by pipe because other users can read a command line, and one of them is a key.
        print(json.dumps({"job": job, **arguments}), file=self._input, flush=True)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    async def next_report(self) -> tuple[str, str]:
        """The worker's next line, as its first word and the rest. An exit is reported as `failed`."""
        word, _, rest = (await asyncio.to_thread(self._output.readline)).strip().partition(" ")
        if not word:
            return "failed", f"its process ended with status {await asyncio.to_thread(self._process.wait)}"
        return word, rest

    async def stop(self) -> None:
        self._process.kill()
        await asyncio.to_thread(self._process.wait)
        self._input.close()
        self._output.close()
