"""The Decide tab: the table, the person's lean, and what would change their mind."""

from dataclasses import dataclass
from typing import Literal

from agent.workspace.questions import QuestionItem, item
from agent.workspace.quotes import Quote, quote
from agent.workspace.scene import Scene
from engine.agenda import tipping_points
from engine.library import briefly
from engine.records import Finding, Node
from engine.table import Cell, Row, table
from engine.understanding import qualified, standing
from engine.vocabulary import Side, Stance

PLACING = "placing"
"""What `View.editing` holds while a finding is being chosen for the table."""


@dataclass(frozen=True)
class Column:
    id: str
    number: int
    name: str
    explanation: Quote | None
    """A puzzle's column is itself a finding."""


@dataclass(frozen=True)
class Placed:
    quote: Quote
    side: Side
    theirs: bool


@dataclass(frozen=True)
class CellItem:
    column: Column
    entries: tuple[Placed, ...]
    question: QuestionItem | None


@dataclass(frozen=True)
class RowItem:
    key: str
    heading: Quote | None
    stance: Stance | None
    """None unless the heading is a criterion."""
    cells: tuple[CellItem, ...]


@dataclass(frozen=True)
class Comparison:
    puzzle: bool
    columns: tuple[Column, ...]
    rows: tuple[RowItem, ...]
    filled: bool
    """Whether any cell holds a quotation."""
    names: dict[str, str]
    """The columns' names, by id."""
    criteria: dict[str, str]
    placeable: dict[str, str]
    """The findings to choose from, the latest first. Built only while one is being chosen."""


@dataclass(frozen=True)
class Tipping:
    condition: Quote
    state: Literal["met", "unmet", "unknown"]
    news: Quote | None


@dataclass(frozen=True)
class Lean:
    lean: Quote | None
    decision: Quote | None
    points: tuple[Tipping, ...]


def comparison(scene: Scene) -> Comparison | None:
    """None until there is a situation."""
    case = scene.case
    if case.frame.pattern is None:
        return None
    grid = table(case)
    puzzle = grid.kind == "explanations"
    columns = {node.id: _column(scene, node, number) for number, node in enumerate(grid.columns, 1)}
    criteria = {row.heading.id: briefly(row.heading) for row in grid.rows if row.heading and not puzzle}
    findings = reversed(standing(case)) if scene.view.editing == PLACING else ()
    taken = {*columns, *criteria}

    def cell(each: Cell) -> CellItem:
        entries = tuple(
            Placed(quote(e.finding, with_question=not _answers(e.finding, each)), e.side, e.theirs)
            for e in each.entries
        )
        question = item(scene, case.questions[each.question_id]) if each.question_id else None
        return CellItem(columns[each.column_id], entries, question)

    def row(each: Row) -> RowItem:
        cells, heading = tuple(map(cell, each.cells)), each.heading
        if heading is None:
            return RowItem("rest", None, None, cells)
        return RowItem(heading.id, quote(heading), None if puzzle else heading.stance, cells)

    return Comparison(
        puzzle=puzzle,
        columns=tuple(columns.values()),
        rows=tuple(map(row, grid.rows)),
        filled=any(each.entries for line in grid.rows for each in line.cells),
        names={key: column.name for key, column in columns.items()},
        criteria=criteria,
        placeable={f.id: qualified(briefly(f), f) for f in findings if f.id not in taken},
    )


def lean(scene: Scene) -> Lean | None:
    case = scene.case
    if case.frame.pattern is None:
        return None
    leaning, decision = case.eligible(case.frame.lean_id), case.eligible(case.frame.decision_id)
    invited = {question.id for question in case.questions.values() if question.angle == "change_mind"}
    points = tuple(
        Tipping(
            quote(point.condition, with_question=point.condition.target_id not in invited),
            "met" if point.met else "unmet" if point.news else "unknown",
            quote(point.news) if point.news else None,
        )
        for point in tipping_points(case)
    )
    return Lean(quote(leaning) if leaning else None, quote(decision) if decision else None, points)


def _column(scene: Scene, node: Node, number: int) -> Column:
    finding = scene.case.findings.get(node.id)
    return Column(node.id, number, briefly(finding) if finding else node.label, quote(finding) if finding else None)


def _answers(finding: Finding, cell: Cell) -> bool:
    return cell.question_id is not None and finding.target_id == cell.question_id
