"""What came of playing a script."""

from dataclasses import dataclass, field
from typing import Literal

from agent.scripts.loading import Loaded
from engine.steps import Step
from engine.turn_record import TurnRecord

FaultKind = Literal["error", "failure"]


@dataclass(frozen=True)
class Fault:
    """`error` is a turn that went wrong, and `failure` is one that went otherwise than the script expects."""

    kind: FaultKind
    turn: int
    line: int
    title: str
    details: tuple[str, ...] = ()


@dataclass
class Counts:
    """Each is raised as the request goes out, whatever comes back."""

    starts: int = 0
    updates: int = 0
    model_calls: int = 0
    stand_in_calls: int = 0
    """Calls that a script or a recording answered in the model's place."""


@dataclass
class Played:
    """One run of one script."""

    loaded: Loaded
    run: int = 1
    steps: list[Step] = field(default_factory=list)
    records: list[TurnRecord] = field(default_factory=list)
    """One for each step, except a last step that raised."""
    faults: list[Fault] = field(default_factory=list)
    unsent: int = 0
    skipped: str | None = None
    uncovered: dict[int, int] = field(default_factory=dict)
    """For a dossier: the turn on which each crux was told."""
    seconds: float = 0

    @property
    def outcome(self) -> Literal["passed", "failed", "skipped"]:
        return "failed" if self.faults else "skipped" if self.skipped else "passed"
