"""Options against the person's own criteria, or a puzzle's explanations against the evidence. There is no score."""

from collections import defaultdict
from collections.abc import Collection
from typing import Literal

from engine.case import Case
from engine.commitment import POSITIONS
from engine.records import Edge, Finding, Node
from engine.settle import superseded
from engine.vocabulary import EdgeKind, Frozen, Side

EDGE_OF: dict[Side, EdgeKind] = {"favours": "supports", "counts_against": "weakens", "describes": "other"}
_SIDE_OF = {kind: side for side, kind in EDGE_OF.items()}


class Entry(Frozen):
    finding: Finding
    side: Side
    theirs: bool
    """Whether the person placed it, rather than a reader."""


class Cell(Frozen):
    """Blank when it has no entries."""

    column_id: str
    entries: tuple[Entry, ...]
    question_id: str | None = None
    """The question that asks for it, once there is one."""


class Row(Frozen):
    heading: Finding | None
    """A criterion, or a piece of evidence. None heads what bears on an option under no criterion."""
    cells: tuple[Cell, ...]


class Table(Frozen):
    kind: Literal["options", "explanations"]
    columns: tuple[Node, ...]
    rows: tuple[Row, ...]

    def entries(self, column_id: str, side: Side) -> list[Finding]:
        cells = (cell for row in self.rows for cell in row.cells if cell.column_id == column_id)
        return list({e.finding.id: e.finding for cell in cells for e in cell.entries if e.side == side}.values())


def columns(case: Case) -> list[Node]:
    if case.frame.pattern != "diagnosis":
        return case.options()
    return [case.nodes[f.id] for f in case.eligible_findings() if f.kind == "cause" and f.commitment in POSITIONS]


def standing_criteria(case: Case) -> list[Finding]:
    gone = superseded(case)
    return [criterion for criterion in case.criteria() if criterion.id not in gone]


def placed(case: Case, column_ids: Collection[str]) -> dict[tuple[str, str | None], list[Entry]]:
    """The cells that are not blank, by column and row. A puzzle's row is the evidence itself."""
    ties: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    measures: dict[str, list[str]] = defaultdict(list)
    gone = superseded(case)
    for edge in case.edges.values():
        if edge.target in column_ids and edge.kind in _SIDE_OF and edge.source not in column_ids:
            ties[edge.source, edge.target].append(edge)
        elif edge.kind == "measures" and edge.target not in gone:
            measures[edge.source].append(edge.target)
    cells = defaultdict(list)
    for (key, column_id), edges in ties.items():
        if (finding := case.eligible(key)) and key not in gone:
            rows = [key] if case.frame.pattern == "diagnosis" else [k for k in measures[key] if case.is_criterion(k)]
            for row in dict.fromkeys(rows) or [None]:
                cells[column_id, row].append(_entry(finding, edges))
    return dict(cells)


def table(case: Case) -> Table:
    heads, is_puzzle = columns(case), case.frame.pattern == "diagnosis"
    cells = placed(case, {head.id for head in heads})
    asking = {question.cell: question.id for question in case.live_questions() if question.cell}
    criteria = [] if is_puzzle else [criterion.id for criterion in standing_criteria(case)]
    rows = tuple(
        Row(
            heading=case.findings[key] if key else None,
            cells=tuple(
                Cell(
                    column_id=h.id, entries=tuple(cells.get((h.id, key), ())), question_id=asking.get((h.id, key or ""))
                )
                for h in heads
            ),
        )
        for key in dict.fromkeys([*criteria, *(row for _, row in cells)])
    )
    return Table(kind="explanations" if is_puzzle else "options", columns=tuple(heads), rows=rows)


def _entry(finding: Finding, edges: list[Edge]) -> Entry:
    """The person's word settles the side. Readers that disagree give it none, and nor does a don't-know."""
    theirs = [edge for edge in edges if edge.provenance.by == "person"]
    sides = {_SIDE_OF[edge.kind] for edge in theirs or edges} - {"describes"}
    sided = len(sides) == 1 and finding.commitment in POSITIONS
    return Entry(finding=finding, side=sides.pop() if sided else "describes", theirs=bool(theirs))
