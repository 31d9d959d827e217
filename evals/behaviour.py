"""Measures the choice of behaviour: `python -m evals.behaviour [--split test] [--model embedded] [--show]`.

Moments are short scripts with one clearly right behaviour on their last turn. Dossiers are whole conversations with a
simulated person, which are also checked for errors, repeated questions, dead ends and inexact quotations.
"""

import argparse
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from pydantic import TypeAdapter

from agent.embed import Agent
from agent.library import load_policy
from agent.scripts.format import Dossier
from agent.scripts.person import ReaderMatcher, SimulatedPerson
from engine.steps import Step, words_of
from engine.turn_record import TurnRecord
from evals.reader.evaluate import wilson

CASES = Path(__file__).parent / "cases"
STEP: TypeAdapter[Step] = TypeAdapter(Step)


def rows(name: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (CASES / f"{name}.jsonl").read_text(encoding="utf-8").splitlines()]


def share(count: int, total: int) -> str:
    low, high = wilson(count, total)
    return f"{count / total:.0%} ({low:.0%} to {high:.0%}, n = {total})"


def show(records: list[TurnRecord]) -> None:
    for record in records:
        read = f"{record.reading.move}, {record.reading.commitment}; " if record.reading else ""
        print(
            f"> {words_of(record.step)}\n  [{read}{record.behaviour}: {record.rule}] {record.reply}\n".replace(
                "\n\n", "\n  "
            )
        )


def moments(agent: Agent, split: str, verbose: bool) -> None:
    cases = rows(f"moments-{split}")
    for name in ("baseline", "default"):
        agent.service.policy, right = load_policy(name), 0
        for moment in cases:
            conversation = agent.conversation()
            records = [conversation.start(moment["scenario"])]
            records += [conversation.take(STEP.validate_python(step)) for step in moment["turns"]]
            right += records[-1].behaviour == moment["behaviour"]
            if verbose and name == "default" and records[-1].behaviour != moment["behaviour"]:
                print(f"--- {moment['id']}: {moment['kind']}; wanted {moment['behaviour']}")
                show([record for record in records if record.reading][-3:])
        print(f"Moments right under {name}: {share(right, len(cases))}")


def play(agent: Agent, dossier: Dossier) -> tuple[list[TurnRecord], int]:
    """The conversation, and how many cruxes came out in it."""
    person, conversation = SimulatedPerson(dossier, ReaderMatcher(agent.service.reader)), agent.conversation()
    records = [conversation.start(dossier.opening)]
    while len(records) <= dossier.max_updates and (message := person.answer(records[-1])):
        records.append(conversation.say(message))
    return records, len(person.uncovered)


def faults(records: list[TurnRecord]) -> Iterator[str]:
    asked = [record.question.text for record in records if record.question]
    yield from (f"repeated: {text}" for text, times in Counter(asked).items() if times > 1)
    for record in records:
        if record.error:
            yield f"turn {record.turn}: {record.error.code}"
        if record.status == "investigating" and not (record.question or record.choices):
            yield f"turn {record.turn}: dead end"
        if any((words_of(record.step) or "")[f.start : f.end] != f.quote for f in record.findings):
            yield f"turn {record.turn}: inexact quotation"


def dossiers(agent: Agent, split: str, verbose: bool) -> None:
    turns: list[TurnRecord] = []
    found, hidden, problems = 0, 0, []
    for dossier in map(Dossier.model_validate, rows(f"dossiers-{split}")):
        records, uncovered = play(agent, dossier)
        turns += records
        found, hidden = found + uncovered, hidden + len(dossier.cruxes)
        problems += [f"{dossier.id}, {fault}" for fault in faults(records)]
        if verbose:
            print(f"--- {dossier.id}")
            show(records)
    mix = Counter(turn.behaviour for turn in turns)
    print(f"Behaviour over {len(turns)} turns:", ", ".join(f"{b} {n / len(turns):.0%}" for b, n in mix.most_common()))
    print(f"Cruxes uncovered in ten turns: {share(found, hidden)}")
    for name, called in (("with", True), ("without", False)):
        if times := [turn.duration_ms for turn in turns if bool(turn.calls.model) is called]:
            print(f"Median turn {name} a model call: {median(times):.0f} ms (n = {len(times)})")
    print("Faults:", "; ".join(problems) or "none")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--model", default="none")
    parser.add_argument("--only", choices=("moments", "dossiers"))
    parser.add_argument("--show", action="store_true", help="print the dossiers' transcripts and the missed moments")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        settings = {"home": home, "database_url": f"sqlite:///{home}/cases.db", "policy": "default"}
        with Agent.open(model=options.model, **settings) as agent:
            agent.prepare()
            for measure in (moments, dossiers):
                if options.only in (None, measure.__name__):
                    measure(agent, options.split, options.show)


if __name__ == "__main__":
    main()
