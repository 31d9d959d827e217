"""The end of a run: totals, what it reached, and how stable its turns were."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import get_args

from agent.scripts.format import Dossier
from agent.scripts.report import counted
from agent.scripts.results import Counts, Played
from engine.policy import Policy
from engine.proposal import RefusalCode
from engine.turn_record import TurnRecord
from engine.vocabulary import Behaviour


def totals(runs: Sequence[Played], counts: Counts, seconds: float) -> Iterator[str]:
    hidden = sum(len(run.loaded.content.cruxes) for run in runs if isinstance(run.loaded.content, Dossier))
    if hidden:
        yield f"Cruxes uncovered: {sum(len(run.uncovered) for run in runs)} of {hidden}."
    refusals = sum(len(record.refusals) for run in runs for record in run.records)
    sent = [counted(counts.starts, "start"), counted(counts.updates, "update")]
    sent.append(counted(counts.model_calls, "model call"))
    if counts.stand_in_calls:
        sent.append(f"{counts.stand_in_calls:,} answered by a script or recording")
    yield f"{', '.join(sent)}, {counted(refusals, 'refusal')}."
    outcomes = Counter(run.outcome for run in runs)
    skipped = f", {outcomes['skipped']} skipped" if outcomes["skipped"] else ""
    yield f"{outcomes['passed']} passed, {outcomes['failed']} failed{skipped} in {seconds:.1f} s."


def coverage(runs: Sequence[Played], policy: Policy, *, in_full: bool) -> Iterator[str]:
    records = [record for run in runs for record in run.records]
    rules = Counter(record.rule for record in records if not record.rule.startswith("request:"))
    # A server may run a policy that this process has never seen.
    known = all(record.policy == policy.name for record in records)
    parts: dict[str, tuple[Counter[str], Iterable[str]]] = {
        "Behaviours": (Counter(record.behaviour for record in records), get_args(Behaviour)),
        "Rules": (rules, [rule.name for rule in policy.rules] if known else ()),
        "Guards": (Counter(refusal.code for record in records for refusal in record.refusals), get_args(RefusalCode)),
    }
    shares = []
    for name, (reached, possible) in parts.items():
        missed = [value for value in possible if value not in reached]
        share = f"{len(reached)} of {len(reached) + len(missed)}" if possible else str(len(reached))
        shares.append(f"{name.lower()} {share}")
        if in_full:
            yield f"{name} reached: {_tally(reached) or 'none'}."
            if missed:
                yield f"  Not reached: {', '.join(missed)}."
    requests = Counter(r.rule.removeprefix("request:") for r in records if r.rule.startswith("request:"))
    if in_full and requests:
        yield f"Requests served: {_tally(requests)}."
    yield f"Coverage: {', '.join(shares)}."


def stability(runs: Sequence[Played]) -> Iterator[str]:
    """For each turn, how many of the declared runs held, and how many came to the commonest outcome."""
    for name, group in groupby((run for run in runs if not run.skipped), key=lambda run: run.loaded.name):
        repeats = list(group)
        yield f"Stability of {name} over {len(repeats)} runs:"
        for turn in range(max(len(run.steps) for run in repeats)):
            reached = [run for run in repeats if turn < len(run.records)]
            held = sum(all(fault.turn != turn for fault in run.faults) for run in reached)
            outcomes = Counter(_outcome(run, turn) for run in repeats)
            wordings = counted(len({run.records[turn].reply for run in reached}), "wording")
            alike, total = outcomes.most_common(1)[0][1], len(repeats)
            yield f"  turn {turn}: held {held}/{total}, alike {alike}/{total}, {wordings}"
            if len(outcomes) > 1:
                yield from (f"    {count} × {outcome}" for outcome, count in outcomes.most_common())


def _outcome(run: Played, turn: int) -> str:
    if turn >= len(run.records):
        return "error" if turn < len(run.steps) else "not sent"
    return _decisions(run.records[turn])


def _decisions(record: TurnRecord) -> str:
    if record.error:
        return f"error {record.error.code}"
    parts = [f"{record.behaviour} ({record.rule})"]
    parts += [record.reading.move, record.reading.commitment] if record.reading else []
    parts += [record.addressed.status] if record.addressed else []
    return ", ".join([*parts, record.status, *(f"refused {refusal.code}" for refusal in record.refusals)])


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.most_common())
