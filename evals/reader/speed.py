"""Times the reader. Run it on a quiet machine: `python -m evals.reader.speed`."""

import time
from collections.abc import Callable
from statistics import median

from agent.reader import Reader

QUESTION = "What money is there for care?"
REPLY = "There's the house, and maybe 30k. Why do you ask?"


def milliseconds(call: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        call()
        times.append(time.perf_counter() - began)
    return 1_000 * median(times)


def main() -> None:
    print(f"| Load | {milliseconds(Reader.shared, 1):.0f} ms |")
    reader, others = Reader.shared(), [f"Is machine {number} still under warranty?" for number in range(2_000)]
    calls = {
        "Read a short reply": (lambda: reader.read(REPLY, QUESTION), 30),
        "Compare a question with three others": (lambda: reader.same_as(QUESTION, others[:3]), 30),
        "Shortlist among 2,000, once seen": (lambda: reader.shortlist(QUESTION, others, 5), 30),
        "Read 20,000 characters": (lambda: reader.read(f"{REPLY} " * 400, QUESTION), 1),
    }
    for name, (call, runs) in calls.items():
        print(f"| {name} | {milliseconds(call, runs):.0f} ms |")


if __name__ == "__main__":
    main()
