"""`confidence compare`: two policies over recorded turns, as text or JSON."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from rich import box
from rich.console import Console
from rich.table import Table

from agent.errors import BadInput
from agent.library import load_policy
from agent.limits import title_from
from agent.review.intervals import Estimate
from agent.review.lines import read_paths
from agent.review.replay import BEHAVIOURS, Comparison, RecordedTurn, compare
from agent.review.turns import Turns
from agent.service import LOCAL_USER
from agent.settings import Settings
from agent.store import Store

CHANGES_SHOWN = 20


def run_compare(settings: Settings, first: str, second: str, paths: Sequence[Path], as_json: bool) -> int:
    """Replay the files' turns, or else the local user's stored ones. Bad input raises a ConfidenceError."""
    policies = load_policy(first), load_policy(second)
    if paths:
        comparison = compare(read_paths(paths), *policies)
    else:
        store = Store(settings.resolved_database_url)
        with closing(store.database):
            comparison = compare(Turns(store, LOCAL_USER).read(RecordedTurn), *policies)
    if not comparison.turns:
        raise BadInput(
            "There are no turns to replay. Have a conversation, or give a file from `confidence run --json`."
        )
    if as_json:
        print(comparison.model_dump_json())
    else:
        _print(comparison, Console(markup=False, highlight=False, emoji=False))
    return 0


def _print(comparison: Comparison, console: Console) -> None:
    first, second, total = comparison.first, comparison.second, comparison.turns
    console.print(f"{len(comparison.changed):,} of {total:,} turns change.", style="bold")
    console.print(f"Requests, the same under every policy: {comparison.requests:,}. Labelled: {comparison.labelled:,}.")
    table = Table("", f"First: {first.policy}", f"Second: {second.policy}", box=box.SIMPLE_HEAD)
    for behaviour in BEHAVIOURS:
        counts = (side.behaviours[behaviour] for side in (first, second))
        table.add_row(behaviour.capitalize(), *(f"{count / total:.0%} ({count:,})" for count in counts))
    if first.accuracy and second.accuracy:
        table.add_row("Accuracy (95% interval)", _share(first.accuracy), _share(second.accuracy), style="bold")
    console.print(table)
    if gain := comparison.difference:
        console.print(
            f"Difference: {gain.value * 100:+.0f} points ({gain.low * 100:+.0f} to {gain.high * 100:+.0f}). "
            f"Mended: {comparison.mended:,}. Broken: {comparison.broken:,}."
        )
    console.print(comparison.verdict, style="bold", end="\n\n")
    for turn in comparison.changed[:CHANGES_SHOWN]:
        label = f", labelled {turn.should_be}" if turn.should_be else ""
        # `title_from` also drops control characters, which a terminal would obey.
        console.print(f"{title_from(turn.conversation)}, turn {turn.turn}: {title_from(turn.message)}")
        console.print(
            f"  {turn.first.behaviour} ({turn.first.rule}) -> {turn.second.behaviour} ({turn.second.rule}){label}"
        )
    if len(comparison.changed) > CHANGES_SHOWN:
        console.print(f"...and {len(comparison.changed) - CHANGES_SHOWN:,} more, which --json lists.")
    if comparison.changed:
        console.print()
    for side in (first, second):
        if side.never_fired:
            console.print(f"Never fired in {side.policy}: {', '.join(side.never_fired)}.")
    console.print(f"\n{comparison.caveat}")


def _share(estimate: Estimate) -> str:
    return f"{estimate.value:.0%} ({estimate.low:.0%} to {estimate.high:.0%})"
