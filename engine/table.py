"""Options against the person's own criteria, or a puzzle's explanations against the evidence. There is no score."""

from collections import defaultdict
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


def table(case: Case) -> Table:
    heads = columns(case)
    ids, gone = {head.id for head in heads}, superseded(case)
    ties: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    measures: dict[str, set[str]] = defaultdict(set)
    for edge in case.live_edges():
        if edge.source not in case.findings or edge.source in gone or edge.source in ids:
            continue
        if edge.target in ids and edge.kind in _SIDE_OF:
            ties[edge.source, edge.target].append(edge)
        elif edge.kind == "measures":
            measures[edge.source].add(edge.target)
    placed = {pair: _entry(case.findings[pair[0]], edges) for pair, edges in ties.items()}
    asking = {question.cell: question.id for question in case.live_questions() if question.cell}

    def row(heading: Finding | None, members: set[str]) -> Row:
        cells = (
            Cell(
                column_id=head.id,
                entries=tuple(entry for (key, end), entry in placed.items() if end == head.id and key in members),
                question_id=asking.get((head.id, heading.id)) if heading else None,
            )
            for head in heads
        )
        return Row(heading=heading, cells=tuple(cells))

    keys = list(dict.fromkeys(key for key, _ in placed))
    if case.frame.pattern == "diagnosis":
        return Table(kind="explanations", columns=tuple(heads), rows=tuple(row(case.findings[k], {k}) for k in keys))
    criteria = [criterion for criterion in case.criteria() if criterion.id not in gone]
    rows = [row(criterion, {key for key in keys if criterion.id in measures[key]}) for criterion in criteria]
    if rest := {key for key in keys if measures[key].isdisjoint(criterion.id for criterion in criteria)}:
        rows.append(row(None, rest))
    return Table(kind="options", columns=tuple(heads), rows=tuple(rows))


def _entry(finding: Finding, edges: list[Edge]) -> Entry:
    """The person's word settles the side. Readers that disagree give it none, and nor does a don't-know."""
    theirs = [edge for edge in edges if edge.provenance.by == "person"]
    sides = {_SIDE_OF[edge.kind] for edge in theirs or edges} - {"describes"}
    sided = len(sides) == 1 and finding.commitment in POSITIONS
    return Entry(finding=finding, side=sides.pop() if sided else "describes", theirs=bool(theirs))
