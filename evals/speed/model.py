"""Reply times on the embedded model, beside the two rivals on the same model, and the memory that it takes."""

import os
import time
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from pathlib import Path
from statistics import median

from agent.scripts.format import Dossier
from agent.service import LOCAL_USER, Conversations
from agent.settings import load_settings
from evals.behaviour import rows
from evals.questions.play import Partner, Said, plain, play, product
from evals.rivals import CONTEXT, PlainChat, WholeGraph
from evals.serving import embedded_weights, serving
from evals.speed.cases import Row

DOSSIERS = 3
# The baseline slows as its graph grows, so stopping it early flatters it.
BASELINE_TURNS = 4


class Stopwatch:
    def __init__(self) -> None:
        self.openings: list[float] = []
        self.replies: list[float] = []

    def timing(self, partner: Callable[[str], Awaitable[Said]]) -> Partner:
        times = self.openings

        async def say(text: str) -> Said:
            nonlocal times
            began = time.perf_counter()
            said = await partner(text)
            times.append(time.perf_counter() - began)
            times = self.replies
            return said

        return say


def resident_megabytes(process: int) -> float:
    """With its children. Linux only."""
    folder = Path(f"/proc/{process}")
    own = int((folder / "statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6
    children = [child for task in folder.glob("task/*/children") for child in task.read_text().split()]
    return own + sum(resident_megabytes(int(child)) for child in children)


async def measure(folder: Path) -> list[Row]:
    dossiers = [Dossier.model_validate(row) for row in rows("dossiers-test")[:DOSSIERS]]
    ours, chat, graph = Stopwatch(), Stopwatch(), Stopwatch()
    settings = load_settings(model="embedded", home=folder, database_url=f"sqlite:///{folder}/model.db")
    async with aclosing(Conversations.open(settings)) as service:
        await service.prepare()
        played = [await play(ours.timing(product(service)), dossier, n) for n, dossier in enumerate(dossiers)]
        cases, _ = await service.cases(LOCAL_USER)
        records = [e.record for case in cases for e in await service.exchanges(LOCAL_USER, case.id) if e.record]
    async with serving(embedded_weights(), CONTEXT) as server:
        # Like ours, each rival's prefix is read into the cache before the clock starts.
        await PlainChat(server).say("Hello.")
        for number, dossier in enumerate(dossiers):
            await play(chat.timing(plain(PlainChat(server))), dossier, number)
        await WholeGraph(server).say("Hello.")
        for exchanges in played:
            baseline = WholeGraph(server)
            say = graph.timing(baseline.say)
            for exchange in exchanges[:BASELINE_TURNS]:
                await say(exchange.message)
                baseline.question = exchange.question or baseline.question

    def ratio(name: str, mine: list[float], theirs: list[float], most: int) -> Row:
        part, whole = median(mine), median(theirs)
        result = f"1/{whole / part:.1f}: {part:.2f} s against {whole:.1f} s (n = {len(mine)}, {len(theirs)})"
        return Row(name, result, f"≤ 1/{most}", part * most <= whole)

    called = [record.duration_ms / 1000 for record in records if record.calls.model and record.turn]
    calls = max(record.calls.model for record in records)
    return [
        ratio("Median reply, against the whole-graph baseline", ours.replies, graph.replies, 10),
        ratio("Median reply, against a plain chat", ours.replies, chat.replies, 2),
        ratio("Only the replies that call the model, against the baseline", called, graph.replies, 10)._replace(
            target="", met=None
        ),
        ratio("Only the replies that call the model, against a plain chat", called, chat.replies, 2)._replace(
            target="", met=None
        ),
        ratio("First question, against the baseline's", ours.openings, graph.openings, 3),
        Row("Generative calls before a reply, at most", str(calls), "≤ 1", calls <= 1),
    ]
