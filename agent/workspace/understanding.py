"""The situation, and the Current Understanding."""

from dataclasses import dataclass

from agent.workspace.scene import Scene
from engine.commitment import PLAIN_WORDS
from engine.library import quoted
from engine.records import Line
from engine.turn_record import TurnError
from engine.vocabulary import Firmness


@dataclass(frozen=True)
class Situation:
    text: str
    described: bool


@dataclass(frozen=True)
class Point:
    """A line of the composed understanding, taken apart so that each part can be styled."""

    question: str | None
    words: str
    commitment: Firmness | None = None
    firmness: str | None = None


@dataclass(frozen=True)
class Group:
    lead: str
    points: tuple[Point, ...]


@dataclass(frozen=True)
class Understanding:
    version: int
    waiting: bool = False
    """While a model rewrites it, the old text is not sent at all."""
    prose: str = ""
    groups: tuple[Group, ...] = ()
    failure: TurnError | None = None


def situation(scene: Scene) -> Situation:
    case = scene.case
    if central := case.eligible(case.frame.central_id):
        return Situation(central.proposition, described=True)
    if case.frame.pattern:
        return Situation("You have left your first description out. Restore it under Findings.", described=False)
    return Situation("Tell me what you are deciding, or what puzzles you.", described=False)


def understanding(scene: Scene) -> Understanding:
    case, error = scene.case, scene.record.error if scene.record else None
    current, central = case.frame.understanding, case.eligible(case.frame.central_id)
    if scene.synthesising:
        return Understanding(current.version, waiting=True)
    # The situation has just said the opening.
    restates = central and current.sections and quoted(central.proposition) in current.sections[0].lead
    sections = () if current.prose else current.sections[1 if restates else 0 :]
    return Understanding(
        version=current.version,
        prose=current.text if current.prose else "",
        groups=tuple(Group(part.lead, tuple(_point(scene, line) for line in part.lines)) for part in sections),
        failure=error if error and error.after_the_reply and scene.model.writes_prose else None,
    )


def _point(scene: Scene, line: Line) -> Point:
    finding = scene.case.findings.get(line.cites[0]) if line.cites else None
    if finding is None:
        return Point(None, line.text)
    question = finding.question if finding.question and line.text.startswith(finding.question) else None
    words, firmness = line.text.removeprefix(question or "").strip(), PLAIN_WORDS[finding.commitment]
    # With evidence after it, the last qualifier on the line is not this finding's.
    alone = all(scene.case.findings[key].turn == finding.turn for key in line.cites)
    if alone and words.endswith(f" ({firmness})"):
        return Point(question, words.removesuffix(f" ({firmness})"), finding.commitment, firmness)
    return Point(question, words)
