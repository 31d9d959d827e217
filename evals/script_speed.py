"""Times `confidence run` on ten-turn scripts, and `confidence --help`: python -m evals.script_speed [SCRIPTS]

The words come from the reader's training examples. No message is in two scripts, which is the slowest case:
a run remembers the reader's verdicts.
"""

import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from evals.reader.examples import Message, read_split

HELP_RUNS = 9


def write_scripts(folder: Path, count: int) -> None:
    """Each has four questions with their answers, a remark that nobody asked for, and Done."""
    messages = list({m.text: m for m in read_split("train") if isinstance(m, Message)}.values())
    random.Random(0).shuffle(messages)
    openings = (m.text for m in messages if m.opening in ("decision", "diagnosis", "scattered"))
    answers = (m for m in messages if m.route and all(span.intent == "answer" for span in m.spans))
    for number in range(count):
        pairs = [next(answers) for _ in range(4)]
        turns = [turn for pair in pairs for turn in ({"ask": pair.question}, {"say": pair.text})]
        turns += [{"say": next(answers).text}, {"do": "done"}]
        script = {"scenario": next(openings), "turns": [turn | {"expect": {"calls": 0}} for turn in turns]}
        (folder / f"{number:03}.json").write_text(json.dumps(script, indent=1), encoding="utf-8")


def timed(*arguments: str) -> tuple[float, float, str]:
    """Seconds on the clock, seconds of CPU, and what was printed."""
    before, began = _cpu(), time.perf_counter()
    command = [sys.executable, "-m", "agent.cli", *arguments]
    output = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, check=True).stdout
    return time.perf_counter() - began, _cpu() - before, output


def _cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main(count: int) -> None:
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start")
    clock, cpu, _ = zip(*(timed("--help") for _ in range(HELP_RUNS)), strict=True)
    print(f"--help, median of {HELP_RUNS}: {statistics.median(clock):.2f} s, {statistics.median(cpu):.2f} s of CPU")
    with tempfile.TemporaryDirectory() as folder:
        write_scripts(Path(folder), count)
        seconds, spent, output = timed("run", folder, "--model", "none", "--json")
        few = sorted(map(str, Path(folder).iterdir()))[: count // 10]
        again, spent_again, _ = timed("run", *few, "--model", "none", "--repeat", "10")
    records = [json.loads(line) for line in output.splitlines()]
    print(f"{count} scripts, {len(records):,} turns with their openings: {seconds:.1f} s, {spent:.1f} s of CPU")
    nodes: Counter[str] = Counter()
    for record in records:
        nodes.update(record["diagnostics"]["node_ms"])
    print("By node:", ", ".join(f"{name} {ms / nodes.total():.0%}" for name, ms in nodes.most_common(5)))
    print(f"{len(few)} of them ten times each, with every turn printed: {again:.1f} s, {spent_again:.1f} s of CPU")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
