"""Blind sheets for a strong model to judge, and the figures from its verdicts. The product judges nothing here."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path

from agent.scripts.format import Dossier
from evals.behaviour import share
from evals.questions.play import Exchange

Played = dict[str, dict[str, list[Exchange]]]
"""By partner, then by dossier."""
OURS, RIVAL = "embedded", "plain"


def key(*texts: str) -> str:
    return hashlib.sha256("\n".join(texts).encode()).hexdigest()[:8]


def read_verdicts(folder: Path) -> dict[str, dict]:
    lines = [line for path in sorted(folder.glob("verdicts*.jsonl")) for line in path.read_text("utf-8").splitlines()]
    return {verdict["id"]: verdict for verdict in map(json.loads, lines)}


def _transcript(exchanges: list[Exchange]) -> str:
    return "\n".join(f"PERSON: {exchange.message}\nADVISER: {exchange.reply}" for exchange in exchanges)


def _pair(played: Played, dossier: str) -> tuple[str, list[str]]:
    """The pair's id, and the partners in the order in which it shows them."""
    name = key(*(_transcript(played[partner][dossier]) for partner in (OURS, RIVAL)))
    return name, [OURS, RIVAL][:: 1 if int(name, 16) % 2 else -1]


def _shared(played: Played, dossiers: list[Dossier]) -> list[Dossier]:
    return [d for d in dossiers if all(d.id in played.get(partner, ()) for partner in (OURS, RIVAL))]


def question_sheet(played: Played, dossiers: list[Dossier], judged: dict[str, dict]) -> Iterator[str]:
    """Every partner's questions are pooled, and sorted by a hash."""
    for dossier in dossiers:
        asked = {
            key(dossier.id, e.question): e.question
            for by in played.values()
            for e in by.get(dossier.id, ())
            if e.question
        }
        if waiting := sorted(asked.keys() - judged.keys()):
            yield f"\nOPENING: {dossier.opening}"
            yield from (
                f"CRUX {n}: {crux.topic} (They would say: {crux.reply})" for n, crux in enumerate(dossier.cruxes)
            )
            yield from (f"{name}: {asked[name]}" for name in waiting)


def preference_sheet(played: Played, dossiers: list[Dossier], judged: dict[str, dict]) -> Iterator[str]:
    for dossier in _shared(played, dossiers):
        name, order = _pair(played, dossier.id)
        if name not in judged:
            for letter, partner in zip("AB", order, strict=True):
                yield f"\n===== PAIR {name}, TRANSCRIPT {letter}\n{_transcript(played[partner][dossier.id])}"


def report(played: Played, dossiers: list[Dossier], judged: dict[str, dict]) -> Iterator[str]:
    shared = _shared(played, dossiers)
    alike = {f"{OURS}, on the {RIVAL} chat's dossiers": {d.id: played[OURS][d.id] for d in shared}} if shared else {}
    yield "| Partner | Cruxes uncovered | Questions about their situation | Asked twice | The person's matcher agrees |"
    yield "|---|---|---|---|---|"
    for partner, by in (played | alike).items():
        hidden = sum(len(dossier.cruxes) for dossier in dossiers if dossier.id in by)
        asked = [(name, e, judged.get(key(name, e.question))) for name in by for e in by[name] if e.question]
        if unjudged := sum(verdict is None for *_, verdict in asked):
            yield f"| {partner} | {unjudged} questions are not judged yet | | | |"
            continue
        found = len({(name, crux) for name, _, verdict in asked for crux in verdict["cruxes"]})
        specific = sum(verdict["specific"] for *_, verdict in asked)
        repeats = len(asked) - len({(name, exchange.question.casefold()) for name, exchange, _ in asked})
        agreed = sum(e.matched in v["cruxes"] if e.matched is not None else not v["cruxes"] for _, e, v in asked)
        cells = (partner, share(found, hidden), share(specific, len(asked)), repeats, f"{agreed / len(asked):.0%}")
        yield f"| {' | '.join(map(str, cells))} |"
    pairs = [_pair(played, dossier.id) for dossier in shared]
    if pairs and all(name in judged for name, _ in pairs):
        won = sum(order["AB".index(judged[name]["better"])] == OURS for name, order in pairs)
        yield f"\nPreferred to the plain chat: {share(won, len(pairs))}"
