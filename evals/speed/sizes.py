"""Everything else that a person waits for, at the usual size and at ten times that, through a real server and the CLI.

It uses the cases that `growth` leaves behind.
"""

import subprocess
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median
from textwrap import wrap

from sqlalchemy import insert

from agent.service import LOCAL_USER
from agent.store import Store
from agent.store.tables import cases
from evals.compare_speed import fill
from evals.live_server import Server
from evals.speed.cases import Row, answers
from evals.speed.growth import OPENING
from tests.papers import typeset

RUNS = 3


def timed(work: Callable[[], object], runs: int = RUNS) -> str:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return f"{median(times):.1f} s" if median(times) >= 1 else f"{1000 * median(times):.0f} ms"


def _list_cases(store: Store, first: int, last: int) -> None:
    """Only the index, which is all that the history list reads."""
    same = {"owner": LOCAL_USER, "seq": 1, "turn": 0, "started_at": "2027", "updated_at": "2027"}
    with store.database.transaction(write=True) as db:
        db.execute(insert(cases), [{"id": f"listed{n}", "title": f"Case {n}", **same} for n in range(first, last)])


async def measure(folder: Path) -> list[Row]:
    supply, server = (message.text for message in answers()), Server(folder)
    rows = [Row("Start-up, until the server answers", timed(server.__enter__, 1))]
    store = Store(f"sqlite:///{folder / 'home/confidence.db'}")

    def get(path: str, **params: str) -> None:
        server.client.get(path, params=params).raise_for_status()

    def each(name: str, sizes: tuple[int, ...], work: Callable[[int], object], runs: int = RUNS) -> None:
        times = (timed(lambda size=size: work(size), runs) for size in sizes)
        rows.append(Row(name.format(", ".join(f"{size:,}" for size in sizes)), ", ".join(times)))

    def resume(turns: int) -> None:
        get(f"/project/thread/turns-{turns}")
        get(f"/workspace/cases/turns-{turns}")

    def export(turns: int) -> None:
        command = [sys.executable, "-m", "agent.cli", "export", f"turns-{turns}", "--home", folder / "home"]
        subprocess.run(command, check=True, capture_output=True)

    def attach(pages: int) -> None:
        path = f"/api/cases/{fresh[pages]}/attachments"
        server.client.post(path, files={"file": ("notes.pdf", papers[pages])}).raise_for_status()

    try:
        del server.client.headers["authorization"]
        server.client.headers["origin"] = server.url
        server.client.get(server.link)
        turns = (20, 200, 2_000)
        each("Resume in the page, from a cold start: {} turns", turns, resume, 1)
        each("The Decide tab: {} turns", turns, lambda n: get(f"/workspace/cases/turns-{n}", tab="decide"))
        for form in ("html", "json"):
            each(
                f"Export as {form}, by API: {{}} turns",
                turns,
                lambda n, f=form: get(f"/api/cases/turns-{n}/export", format=f),
            )
        each("Export as md, by CLI: {} turns", turns, export, 1)
        each("Review one conversation: {} turns", turns, lambda n: get(f"/review/cases/turns-{n}"))
        fresh = {size: server.case(OPENING) for size in (20, 200, 2_000, 20_000)}
        text = " ".join(islice(supply, 600))
        each("A message of {} characters", (2_000, 20_000), lambda n: server.take(fresh[n], text[:n]), 1)
        papers = {
            pages: typeset(*(wrap(" ".join(islice(supply, 35)), 85)[:48] for _ in range(pages))) for pages in (20, 200)
        }
        each("A PDF of {} pages", (20, 200), attach, 1)
        fill(store)
        rows.append(
            Row(
                "Review's overview and its list of turns: 10,000 turns",
                ", ".join(timed(lambda p=p: get(p)) for p in ("/review/", "/review/turns")),
            )
        )
        listing = {"pagination": {"first": 35}, "filter": {}}
        for first, last in ((0, 10_000), (10_000, 100_000)):
            _list_cases(store, first, last)
            page = timed(lambda: server.client.post("/project/threads", json=listing).raise_for_status())
            search = timed(lambda: get("/api/cases", search="Case 99"))
            rows.append(Row(f"The history list, and a search of it: {last:,} cases", f"{page}, {search}"))
    finally:
        server.__exit__()
        store.database.close()
    return rows
