"""How far the case has come, and the card that closes it."""

from dataclasses import dataclass
from typing import Literal

from agent.workspace.questions import listed, remaining
from agent.workspace.scene import Scene
from engine.overview import CaseConfidence, case_confidence
from engine.selection import case_status


@dataclass(frozen=True)
class Status:
    started_at: str
    updated_at: str
    answered: int
    remaining: int
    """Still open, and holding the ending back."""
    unsettled: int
    """Tentative, parked or to find out."""
    confidence: CaseConfidence


@dataclass(frozen=True)
class Closing:
    ending: Literal["resolution_achieved", "evidence_limit_reached"]
    heading: str
    text: str


def status(scene: Scene) -> Status:
    return Status(
        started_at=scene.case.started_at,
        updated_at=scene.case.updated_at,
        answered=len(listed(scene, ["answered"])),
        remaining=len(remaining(scene)),
        unsettled=len(listed(scene, ["tentative", "parked", "to_find_out"])),
        confidence=case_confidence(scene.case),
    )


def closing(scene: Scene) -> Closing | None:
    """None after a decision, whose record takes its place."""
    case = scene.case
    ending = case_status(case)
    if ending == "investigating" or case.decided or case.frame.pattern is None:
        return None
    if ending == "resolution_achieved":
        text = "Nothing is left open. That does not make the choice for you, but you can now say what it rests on."
        return Closing(ending, "Every question is answered", text)
    text = "What remains is tentative, parked or needs finding out. Come back when you know more."
    return Closing(ending, "As far as you can get today", text)
