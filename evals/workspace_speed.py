"""How long the workspace's buttons take on a long case, with the real reader and no generative model.

    python -m evals.workspace_speed [--turns 200] [--repeats 20]

A time is a client's wait over loopback for both requests that a button makes: the step, then the new drawing.
On a busy machine, read the server's processor time instead. It runs on Linux.
"""

import argparse
import statistics
import tempfile
import time
from collections import defaultdict

from evals.live_server import Server

TARGET_MS = 100
THINGS = ("rent", "fuel", "insurance", "wages", "packing", "heating", "repairs", "software", "security", "cleaning")
SITES = ("Leeds", "Derby", "Hull", "York", "Stoke", "Bath", "Luton", "Crewe", "Ely", "Truro")
ANSWERS = ("It is {n},000 a year.", "Maybe {n},000, at a guess.", "The agent says it is {n},000.", "No idea.")


def long_case(server, turns):
    """Two turns in three are answers. Returns the case's id, and an answered question with its finding."""
    case_id = server.case("We may move our warehouse to cut costs.")
    answered = None
    for turn in range(turns):
        number, place = divmod(turn, 3)
        thing, site = THINGS[number % len(THINGS)], SITES[number // len(THINGS) % len(SITES)]
        step = (
            {"ask": f"What do we pay for {thing} at {site}?"},
            ANSWERS[number % len(ANSWERS)].format(n=number + 2),
            f"The {site} contract for {thing} runs until {2028 + number % 5}.",
        )[place]
        for finding in server.take(case_id, step)["findings"]:
            if finding["target_id"]:
                answered = finding["target_id"], finding["id"]
    return case_id, *answered


def actions(question, finding, repeat):
    """Each is a name, a step or None, and the view that is then drawn."""
    findings, focused = {"tab": "findings"}, {"question": question}
    correction = {"do": "correct", "target": finding, "text": f"It is {repeat + 300},000 a year."}
    return [
        ("Overview", None, {}),
        ("Findings", None, findings),
        ("Map", None, {"tab": "map"}),
        ("Open a question", None, focused),
        ("Agree", {"do": "agree", "target": finding}, findings),
        ("Not relevant", {"do": "not_relevant", "target": finding}, findings),
        ("Restore", {"do": "restore", "target": finding}, findings),
        ("Save a correction", correction, findings),
        ("Done for now", {"do": "done", "target": question}, {}),
        ("Re-open", {"do": "reopen", "target": question}, focused),
        ("Add my own question", {"ask": f"Who owns unit {repeat + 1}?"}, {}),
        ("Undo", {"do": "undo"}, {}),
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    waits, work = defaultdict(list), defaultdict(list)
    with tempfile.TemporaryDirectory() as folder, Server(folder) as server:
        case_id, question, finding = long_case(server, options.turns)
        path = f"/workspace/cases/{case_id}"
        for repeat in range(options.repeats):
            for name, step, view in actions(question, finding, repeat):
                began, worked = time.perf_counter(), server.processor_seconds()
                if step:
                    server.client.post(f"{path}/steps", json=step).raise_for_status()
                server.client.get(path, params=view).raise_for_status()
                waits[name].append((time.perf_counter() - began) * 1000)
                work[name].append((server.processor_seconds() - worked) * 1000)

    print("| Action | Median wait, ms | Slowest wait, ms | Mean processor time, ms |\n|---|---|---|---|")
    for name, times in waits.items():
        print(f"| {name} | {statistics.median(times):.0f} | {max(times):.0f} | {statistics.mean(work[name]):.0f} |")
    if slow := [name for name, times in waits.items() if statistics.median(times) > TARGET_MS]:
        raise SystemExit(f"Over {TARGET_MS} ms: {', '.join(slow)}.")


if __name__ == "__main__":
    main()
