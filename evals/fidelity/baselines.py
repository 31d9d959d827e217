"""Two other ways to label an answer with the embedded model: a prompt alone, and LangExtract."""

import asyncio
import json
import os
import subprocess
import sys
import time
import venv
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path
from statistics import median
from typing import get_args

from agent.errors import ConfidenceError
from agent.library import read_yaml
from agent.models import Message, Model, Request, parse_reply, strict_schema
from agent.models.http import Endpoint, HttpModel
from agent.models.openai import Compatible
from agent.models.weights import Weights
from engine.vocabulary import Commitment, Frozen
from evals.fidelity.judging import label_outcomes, label_overstates
from evals.fidelity.measures import Column, Outcome
from evals.fidelity.progress import counted
from evals.fidelity.rows import commitment_of
from evals.reader import examples
from evals.reader.evaluate import commitment
from evals.serving import Server, serving

Labeller = Callable[[str], Awaitable[str]]

LANGEXTRACT = "1.7.1"
_HERE = Path(__file__).parent
_CONTEXT = 3072


class Label(Frozen):
    commitment: Commitment


class _Example(Label):
    question: str
    answer: str


class _Brief(Frozen):
    labels: str
    prompted: str
    extraction: str
    examples: tuple[_Example, ...]


BRIEF = _Brief.model_validate(read_yaml(_HERE / "baselines.yaml"))


async def run_baselines(rows: Sequence[examples.Message], weights: Weights, python: Path) -> list[Column]:
    """One method after the other, since the server caches a single prompt."""
    async with serving(weights, _CONTEXT) as server:
        endpoint = Endpoint(server.url, {"authorization": f"Bearer {server.key}"})
        model = HttpModel(weights.label, Compatible("local"), endpoint, timeout=None)
        try:
            alone = await column("Prompted alone", rows, prompted(model))
        finally:
            await model.aclose()
        async with _langextract(python, server) as label:
            return [alone, await column(f"LangExtract {LANGEXTRACT}", rows, label)]


async def column(name: str, rows: Sequence[examples.Message], label: Labeller) -> Column:
    # The first call reads the fixed prefix into the server's cache, so it is not timed.
    await label(_exchange(BRIEF.examples[0].question, BRIEF.examples[0].answer))
    outcomes: list[Outcome] = []
    seconds = []
    for row in counted(name, rows):
        began = time.perf_counter()
        wanted, got = commitment_of(row), await label(_exchange(row.question, row.text))
        seconds.append(time.perf_counter() - began)
        detail = f"{row.question} >> {row.text} [{wanted} read as {got}]"
        outcomes += label_outcomes(wanted, got, label_overstates(wanted, got), detail)
    return Column(name, outcomes, median(seconds))


def prompted(model: Model) -> Labeller:
    prefix = [Message("system", f"{BRIEF.prompted}\n{BRIEF.labels}")]
    for example in BRIEF.examples:
        prefix.append(Message("user", _exchange(example.question, example.answer)))
        prefix.append(Message("assistant", json.dumps({"commitment": example.commitment})))

    async def label(text: str) -> str:
        request = Request("label", (*prefix, Message("user", text)), strict_schema(Label), max_tokens=48, temperature=0)
        return parse_reply(Label, (await model.complete(request)).text).commitment

    return label


def install_langextract(cache: Path) -> Path:
    """The interpreter of an environment that holds it. Once it is there, pip has nothing to fetch."""
    folder = cache / f"langextract-{LANGEXTRACT}"
    python = folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    print(f"Setting up LangExtract in {folder}", file=sys.stderr)
    venv.create(folder, with_pip=True, symlinks=sys.platform != "win32")
    command = [str(python), "-m", "pip", "install", "--quiet", f"langextract[openai]=={LANGEXTRACT}"]
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        raise ConfidenceError(f"LangExtract could not be installed in {folder}. See pip's message above.")
    return python


@asynccontextmanager
async def _langextract(python: Path, server: Server) -> AsyncIterator[Labeller]:
    worker = await asyncio.create_subprocess_exec(
        python,
        "-I",
        _HERE / "langextract_worker.py",
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"no_proxy": "*"},
    )
    assert worker.stdin and worker.stdout
    questions, replies = worker.stdin, worker.stdout
    job = server._asdict() | {
        "prompt": f"{BRIEF.extraction}\n{BRIEF.labels}",
        "labels": get_args(Commitment),
        "examples": [(_exchange(e.question, e.answer), e.answer, e.commitment) for e in BRIEF.examples],
    }
    questions.write(f"{json.dumps(job)}\n".encode())

    async def label(text: str) -> str:
        """Like the engine's reading: the most cautious part that answers, or `elsewhere` if none does."""
        questions.write(f"{json.dumps(text)}\n".encode())
        if not (line := await replies.readline()):
            raise ConfidenceError("LangExtract stopped. See its message above.")
        return commitment([found for found in json.loads(line) if found != "elsewhere"])

    try:
        yield label
    finally:
        questions.close()
        await worker.wait()


def _exchange(question: str, answer: str) -> str:
    return f"Question: {question}\nAnswer: {answer}"
