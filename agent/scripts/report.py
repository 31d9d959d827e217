"""Turns and faults as lines of plain text."""

import json
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from textwrap import indent

from agent.scripts.format import Dossier
from agent.scripts.results import Played
from agent.scripts.targets import Graph
from engine.records import Edge, Node
from engine.steps import Ask, Attach, Say, Step
from engine.turn_record import TurnRecord

_MARGIN = 13


def plain(lines: Iterable[str]) -> str:
    """Control characters are spelt out, since a terminal would obey them and XML cannot hold them."""
    text = "\n".join(lines)
    unsafe = {c for c in set(text) - {"\n", "\t"} if unicodedata.category(c) in ("Cc", "Cs") or c in "\ufffe\uffff"}
    return text.translate({ord(character): ascii(character)[1:-1] for character in unsafe})


def turn_lines(record: TurnRecord, before: Graph, after: Graph) -> Iterator[str]:
    yield from _exchange(record.turn, record.step, record)
    if record.reading:
        yield _row("reading", f"{record.reading.move}, {record.reading.commitment}")
    if record.addressed:
        yield _row("addressed", f"{record.addressed.id} is {record.addressed.status}")
    yield _row("behaviour", f"{record.behaviour} ({record.rule}); {record.status}; model calls: {record.calls.model}")
    for finding in record.findings:
        page = f" ({finding.attribution})" if finding.attribution else ""
        yield _row("finding", f"{finding.id} {finding.commitment}{page}: {finding.quote}")
    yield from _refusals(record)
    if record.error:
        yield _row("error", f"{record.error.code}: {record.error.message}")
    old, new = _described(before), _described(after)
    changed = [f"{'~' if key in old else '+'} {text}" for key, text in new.items() if old.get(key) != text]
    removed = [f"- {text}" for key, text in old.items() if key not in new]
    yield _row("change", "\n".join(changed + removed) or "none")
    yield _row("graph", "\n".join(new.values()) or "empty")


def refusal_lines(played: Played) -> Iterator[str]:
    for record in played.records:
        yield from _refusals(record, record.turn)


def fault_lines(played: Played) -> Iterator[str]:
    for fault in played.faults:
        yield f"{played.loaded.path}:{fault.line}: turn {fault.turn}: {fault.title}"
        yield from (f"  {detail}" for detail in fault.details)
    yield "Transcript so far:"
    yield from transcript(played, max(fault.turn for fault in played.faults) + 1)


def transcript(played: Played, turns: int | None = None) -> Iterator[str]:
    for number, step in enumerate(played.steps[:turns]):
        yield from _exchange(number, step, played.records[number] if number < len(played.records) else None)


def verdict(played: Played, repeats: int = 1) -> str:
    notes = [played.skipped or counted(len(played.records), "turn")]
    if played.unsent:
        notes.append(f"{played.unsent} not sent")
    if isinstance(played.loaded.content, Dossier):
        notes.append(f"{len(played.uncovered)} of {len(played.loaded.content.cruxes)} cruxes uncovered")
    return f"{played.outcome.upper()} {title(played, repeats)} ({', '.join(notes)})"


def title(played: Played, repeats: int) -> str:
    return f"{played.loaded.name}, run {played.run} of {repeats}" if repeats > 1 else played.loaded.name


def crux_lines(played: Played) -> Iterator[str]:
    content = played.loaded.content
    for index, crux in enumerate(content.cruxes if isinstance(content, Dossier) else ()):
        turn = played.uncovered.get(index)
        read = played.records[turn].reading if turn and turn < len(played.records) else None
        how = f" (meant as {crux.label}, read as {read.commitment})" if read and crux.label else ""
        yield _row(f"turn {turn}" if turn else "missed", crux.topic + how)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _exchange(number: int, step: Step, record: TurnRecord | None) -> Iterator[str]:
    if isinstance(step, Say | Ask):
        verb, words = ("say", step.say) if isinstance(step, Say) else ("ask", step.ask)
    elif isinstance(step, Attach):
        verb, words = "attach", step.attach
    else:
        named = step.model_dump(exclude={"do", "target", "text"}, exclude_none=True)
        parts = (step.do, step.target, *(f"{name}={value}" for name, value in named.items()), step.text)
        verb, words = "do", " ".join(filter(None, parts))
    yield _row(verb, words, number)
    if record:
        yield _row("reply", record.reply.replace("\n\n", "\n"))
        if record.offer:
            yield _row("offer", record.offer.text)


def _refusals(record: TurnRecord, number: int | None = None) -> Iterator[str]:
    for refusal in record.refusals:
        proposed = json.dumps(refusal.proposed, ensure_ascii=False)
        yield _row("refused", f"{refusal.code}: {refusal.detail}\nproposed: {proposed}", number)


def _row(name: str, text: str, number: int | None = None) -> str:
    head = f"{'' if number is None else number:>2} {name}".ljust(_MARGIN)
    return head + indent(text.strip(), " " * _MARGIN)[_MARGIN:]


def _described(graph: Graph) -> dict[str, str]:
    parts: Sequence[Node | Edge] = (*graph.nodes, *graph.edges)
    return {part.id: _node(part) if isinstance(part, Node) else _edge(part) for part in parts}


def _node(node: Node) -> str:
    status = "left out" if node.excluded else node.status
    return f"{node.id} {node.kind} ({status}, {node.confidence}, {node.provenance.basis}): {node.label}"


def _edge(edge: Edge) -> str:
    return f"{edge.id} {edge.source} {edge.kind} {edge.target} ({edge.provenance.basis})"
