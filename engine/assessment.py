"""Phase, progress and health. In each dimension the first test that holds gives the value."""

from collections.abc import Sequence
from typing import Generic, Literal, TypeVar

from engine.signals import ChangeKind, Signals
from engine.vocabulary import Behaviour, CaseStatus, Frozen, Move

Undetermined = Literal["cannot_determine"]
Phase = Literal["orienting", "exploring", "focusing", "deepening", "synthesising", "concluding", Undetermined]
Progress = Literal["accelerating", "steady", "stalled", "looping", "spiralling", Undetermined]
Health = Literal[
    "healthy", "repetitive", "too_broad", "too_narrow", "user_overloaded", "user_under_informed", Undetermined
]
Certainty = Literal[Undetermined, "low", "medium", "high"]
Quality = Literal["weak", "mixed", "strong"]
Trend = Literal["rising", "level", "falling"]
Method = Literal["snapshot", "history"]
V = TypeVar("V", bound=str)

_CERTAINTIES: tuple[Certainty, ...] = ("cannot_determine", "low", "medium", "high")


class Dimension(Frozen, Generic[V]):
    value: V
    confidence: Certainty
    signals: tuple[str, ...]
    evidence: dict[str, int]


class Assessment(Frozen):
    """All that the behaviour selector sees."""

    phase: Dimension[Phase]
    progress: Dimension[Progress]
    health: Dimension[Health]
    confidence: Certainty
    move: Move | None
    changes: tuple[ChangeKind, ...]
    status: CaseStatus
    just_ended: bool
    evidence_quality: Quality
    understanding_trend: Trend
    uncertainty_trend: Trend
    resolved: int
    observations: int
    last_behaviour: Behaviour | None
    turns_since_summary: int
    turns_since_acknowledge: int


Test = tuple[str, bool, str]


def assess(s: Signals, method: Method) -> Assessment:
    phases, progresses, healths = _snapshot(s) if method == "snapshot" else _history(s)
    counts = {"active": s.active, "resolved": s.resolved, "observations": s.observations, "nodes": s.nodes}
    recent = {"messages": len(s.pulses), "learned": sum(p.learned for p in s.pulses)}
    phase = _first(Dimension[Phase], phases, counts, s.findings)
    progress = _first(
        Dimension[Progress], progresses, counts | recent, s.resolved if method == "snapshot" else len(s.pulses)
    )
    health = _first(Dimension[Health], healths, counts | recent, s.findings)
    firm_share = s.firm_findings / max(s.findings, 1)
    last = s.pulses[-2:]
    learned = sum(p.learned for p in last)
    opened = sum(p.raised + p.unsure for p in last)
    return Assessment(
        phase=phase,
        progress=progress,
        health=health,
        confidence=min(phase.confidence, progress.confidence, health.confidence, key=_CERTAINTIES.index),
        move=s.move,
        changes=s.changes,
        status=s.status,
        just_ended=s.just_ended,
        evidence_quality="strong" if firm_share >= 2 / 3 else "mixed" if firm_share >= 1 / 3 else "weak",
        understanding_trend="falling" if "contradiction" in s.changes else "rising" if learned else "level",
        uncertainty_trend="rising" if opened > learned else "falling" if learned > opened else "level",
        resolved=s.resolved,
        observations=s.observations,
        last_behaviour=s.last_behaviour,
        turns_since_summary=s.turns_since_summary,
        turns_since_acknowledge=s.turns_since_acknowledge,
    )


def _first(kind: type[Dimension[V]], tests: Sequence[Test], evidence: dict[str, int], support: int) -> Dimension[V]:
    """`support` is how many records stand behind the verdict."""
    value, signals = next(((v, (why,)) for v, holds, why in tests if holds), ("cannot_determine", ()))
    confidence = _CERTAINTIES[1 + (support >= 2) + (support >= 4) if signals else 0]
    return kind.model_validate({"value": value, "confidence": confidence, "signals": signals, "evidence": evidence})


def _snapshot(s: Signals) -> tuple[list[Test], list[Test], list[Test]]:
    ratio = s.resolved / max(s.nodes, 1)
    phases = [
        ("concluding", s.active == 0 and s.resolved >= 2, "no active unknown, and at least 2 resolved"),
        ("synthesising", s.active <= 1 and ratio > 0.5, "at most 1 active unknown, and over half of nodes resolved"),
        ("focusing", s.active == 1 and s.observations >= 3, "1 active unknown, and at least 3 observations"),
        ("exploring", s.observations >= 2 and ratio < 0.4, "at least 2 observations, and under 0.4 resolved"),
        ("deepening", s.active > 1 and s.resolved >= 3, "several active unknowns, and at least 3 resolved"),
    ]
    progresses = [
        ("accelerating", ratio > 0.6, "over 0.6 of nodes resolved"),
        ("steady", ratio >= 0.2, "from 0.2 to 0.6 of nodes resolved"),
        ("stalled", s.resolved >= 1, "under 0.2 of nodes resolved"),
    ]
    healths = [
        ("too_broad", s.active > 3 and s.resolved < 2, "over 3 active unknowns, and under 2 resolved"),
        ("too_narrow", s.observations <= 1 and s.has_question, "at most 1 observation"),
        ("healthy", s.active >= 1 and s.has_question, "an unknown, and a question to ask"),
    ]
    return phases, progresses, healths


def _history(s: Signals) -> tuple[list[Test], list[Test], list[Test]]:
    two, three = s.pulses[-2:], s.pulses[-3:]
    # History alone never interrupts: the pattern has to reach into this very message.
    live = "evidence" in s.changes
    looping = live and bool(two) and two[-1].repeated and sum(p.repeated for p in s.pulses) >= 2
    raised = sum(p.raised for p in three)
    spiralling = (
        live and raised >= 3 and sum(p.raised > 0 for p in three) >= 2 and raised > sum(p.learned for p in three)
    )
    lost = live and len(three) == 3 and all(p.unsure for p in three)
    one_track = len(s.pulses) >= 4 and len({p.topic for p in s.pulses}) == 1
    no_choice = s.pattern == "decision" and s.options <= 1 and s.resolved >= 4
    phases = [
        ("orienting", s.pattern is None or s.scattered, "no single situation yet"),
        ("concluding", s.decided or s.status == "resolution_achieved", "decided, or every question answered"),
        ("synthesising", s.status != "investigating", "nothing left that the person can answer now"),
        ("deepening", s.following_up, "the next question follows from an answer"),
        ("focusing", s.leaning or s.required <= 2, "a lean, or at most 2 questions left"),
        ("exploring", True, "several angles still to cover"),
    ]
    progresses = [
        ("looping", looping, "the same ground twice in the last 4 messages"),
        ("spiralling", spiralling, "doubts are arriving faster than answers"),
        ("stalled", len(two) == 2 and not any(p.learned for p in two), "nothing learned from the last 2 messages"),
        ("accelerating", len(two) == 2 and two[1].learned > max(two[0].learned, 1), "more learned than last time"),
        ("steady", bool(s.pulses), "answers are arriving"),
    ]
    healths = [
        ("user_overloaded", s.move == "overloaded", "they said that it is too much"),
        ("user_overloaded", lost, "3 don't-knows in a row"),
        ("too_broad", s.scattered, "several unrelated worries"),
        ("repetitive", looping, "the same ground twice in the last 4 messages"),
        ("user_under_informed", s.move == "ask_help", "they asked for help"),
        ("user_under_informed", sum(p.unsure for p in three) >= 2, "2 don't-knows in the last 3 messages"),
        ("too_narrow", one_track or no_choice, "one topic for 4 messages, or only one option in view"),
        ("healthy", s.pattern is not None, "no sign of strain"),
    ]
    return phases, progresses, healths
