"""The case at a glance: its map of topics, and its confidence in three parts."""

from typing import Literal

from engine.case import Case
from engine.commitment import HELD, POSITIONS
from engine.records import Question
from engine.understanding import standing
from engine.vocabulary import Confidence, Frozen


class Topic(Frozen):
    name: str
    state: Literal["established", "current", "unknown"]
    evidence: int
    """How many eligible findings answer its questions."""


class CaseConfidence(Frozen):
    evidence: Confidence
    """How much of what the person has stated is held firmly, and is not contradicted."""
    completeness: Confidence
    """How many of the questions are answered."""
    conclusion: Confidence
    """The lower of those two, and low while there is neither a lean nor a decision."""


def questions_by_topic(case: Case) -> dict[str, list[Question]]:
    grouped: dict[str, list[Question]] = {}
    for question in case.live_questions():
        if not (question.optional and question.status == "open"):
            grouped.setdefault(question.topic, []).append(question)
    return grouped


def topics(case: Case) -> list[Topic]:
    found = []
    for name, questions in questions_by_topic(case).items():
        evidence = {key for question in questions for key in question.answers if case.findings[key].eligible}
        current = case.in_hand is not None and case.in_hand.topic == name
        answered = all(question.status == "answered" for question in questions)
        state: Literal["established", "current", "unknown"] = "established" if answered else "unknown"
        found.append(Topic(name=name, state="current" if current else state, evidence=len(evidence)))
    return found


def case_confidence(case: Case) -> CaseConfidence:
    claims = [finding for finding in standing(case) if finding.commitment in POSITIONS and finding.kind != "choice"]
    solid = sum(f.commitment in HELD and case.nodes[f.id].confidence != "low" for f in claims)
    questions = [question for group in questions_by_topic(case).values() for question in group]
    answered = sum(question.status == "answered" for question in questions)
    # Fewer than three claims is too little to be sure of, however firmly they were made.
    evidence, completeness = _level(solid, max(len(claims), 3)), _level(answered, max(len(questions), 1))
    concluded = case.decided or case.eligible(case.frame.lean_id) is not None
    levels: tuple[Confidence, ...] = ("low", "medium", "high")
    conclusion = levels[min(evidence, completeness) if concluded else 0]
    return CaseConfidence(evidence=levels[evidence], completeness=levels[completeness], conclusion=conclusion)


def _level(part: int, whole: int) -> int:
    return (part / whole >= 0.4) + (part / whole >= 0.75)
