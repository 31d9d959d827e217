"""What greets someone who comes back: a case's recap, and the cases with something due."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from agent.store import DueCase
from agent.workspace.errands import Day, day
from agent.workspace.scene import Scene
from engine.agenda import recap
from engine.behaviours import Choice

MOST_DUE = 5
_BULLET = "\n• "


@dataclass(frozen=True)
class Block:
    lead: str
    points: tuple[str, ...]


@dataclass(frozen=True)
class Welcome:
    blocks: tuple[Block, ...]
    choices: tuple[Choice, ...]
    due: bool


@dataclass(frozen=True)
class Reminder:
    case_id: str
    title: str
    due: Day


@dataclass(frozen=True)
class Reminders:
    cases: tuple[Reminder, ...] = ()
    more: int = 0


def welcome_back(scene: Scene) -> Welcome | None:
    """None in the middle of a turn, and after one that did not finish."""
    if not scene.view.back or scene.record is None or scene.activity.working:
        return None
    if (found := recap(scene.case, scene.library, scene.today)) is None:
        return None
    parts = (block.split(_BULLET) for block in found.text.split("\n\n"))
    return Welcome(tuple(Block(lead, tuple(points)) for lead, *points in parts), found.choices, found.due)


def reminders(cases: Sequence[DueCase], total: int, today: date) -> Reminders:
    return Reminders(tuple(Reminder(case.id, case.title, day(case.due, today)) for case in cases), total - len(cases))
