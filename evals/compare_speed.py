"""Times `confidence compare` over 10,000 turns, from the store and from a file: python -m evals.compare_speed"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from agent.review.export import as_lines
from agent.review.feedback import Label, set_label
from agent.review.turns import ReviewedTurn, Turns
from agent.service import LOCAL_USER
from agent.store import Store
from engine.case import Case
from engine.events import TurnCompleted

TURNS, RUNS = 10_000, 3
SCRIPTS = Path(__file__).parents[1] / "docs/walk"


def confidence(home: Path, *arguments: str | Path) -> str:
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("CONFIDENCE_")}
    command = [sys.executable, "-m", "agent.cli", *arguments, "--home", home]
    return subprocess.run(command, env=inherited, check=True, capture_output=True, text=True).stdout


def fill(store: Store) -> None:
    """Copies the store's real conversations until it is full, and labels one turn of each copy."""
    cases, _ = store.summaries(LOCAL_USER, 0, 100)
    logs = [store.events(LOCAL_USER, case.id) for case in cases]
    missing = TURNS - Turns(store, LOCAL_USER).count()
    for number, log in enumerate(cycle(logs)):
        case_id = f"copy{number}"
        completed = [place for place, event in enumerate(log) if isinstance(event, TurnCompleted)][:missing]
        if not completed:
            return
        events = [
            event.model_copy(update={"record": event.record.model_copy(update={"case_id": case_id})})
            if isinstance(event, TurnCompleted)
            else event
            for event in islice(log, completed[-1] + 1)
        ]
        store.append(Case(id=case_id, owner=LOCAL_USER), *events)
        set_label(store, LOCAL_USER, case_id, 0, Label(behaviour="continue"))
        missing -= len(completed)


def timed(home: Path, *paths: Path) -> tuple[float, float]:
    """Wall and processor seconds for the whole command, start-up included."""
    began, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    output = confidence(home, "compare", "baseline", "default", *paths, "--json")
    times = time.perf_counter() - began, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used
    assert json.loads(output)["turns"] == TURNS
    return times


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        home, export = Path(folder), Path(folder) / "turns.jsonl"
        confidence(home, "run", SCRIPTS / "first", SCRIPTS / "fresh", "--model", "none", "--keep")
        store = Store(f"sqlite:///{home / 'confidence.db'}")
        fill(store)
        with export.open("w", encoding="utf-8") as file:
            file.writelines(as_lines(Turns(store, LOCAL_USER).read(ReviewedTurn)))
        store.database.close()
        for source, paths in (("SQLite", []), (f"a file of {export.stat().st_size / 1e6:.0f} MB", [export])):
            wall, processor = map(median, zip(*(timed(home, *paths) for _ in range(RUNS)), strict=True))
            print(
                f"{TURNS:,} turns from {source}: {wall:.1f} s, {processor:.1f} s of processor time (median of {RUNS})"
            )


if __name__ == "__main__":
    main()
