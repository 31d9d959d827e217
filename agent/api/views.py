"""A whole case, as the API and the script runner show it."""

from collections import defaultdict
from typing import Self

from engine.agenda import FindOut, TippingPoint, tipping_points, to_find_out
from engine.case import Case
from engine.decision import DecisionRecord, decision_record
from engine.library import Library
from engine.overview import CaseConfidence, Topic, case_confidence, topics
from engine.records import Contribution, Edge, Finding, Interpretation, Node, Question, Source
from engine.selection import case_status
from engine.table import Table, table
from engine.turn_record import UnderstandingText
from engine.vocabulary import CaseStatus, EdgeKind, Frozen, Pattern


class NodeView(Node):
    """A node, with the ties that are stored once and derived here."""

    parent: str | None
    """The question that a question follows up or a finding answers, or the finding that an interpretation reads."""
    children: tuple[str, ...]
    dependencies: tuple[str, ...]
    """The targets of its `depends_on` edges."""
    effects: tuple[str, ...]
    """The targets of its `causes` and `may_cause` edges."""


class GraphView(Frozen):
    nodes: tuple[NodeView, ...]
    edges: tuple[Edge, ...]

    @classmethod
    def of(cls, case: Case) -> Self:
        parents = {
            **{finding.id: finding.target_id for finding in case.findings.values()},
            **{question.id: question.parent_id for question in case.questions.values()},
            **{reading.id: reading.finding_id for reading in case.interpretations.values()},
        }
        children: defaultdict[str | None, list[str]] = defaultdict(list)
        for child, parent in parents.items():
            children[parent].append(child)
        dependencies, effects = _targets(case, "depends_on"), _targets(case, "causes", "may_cause")
        nodes = (
            NodeView(
                **dict(node),
                parent=parents.get(node.id),
                children=tuple(children[node.id]),
                dependencies=tuple(dependencies[node.id]),
                effects=tuple(effects[node.id]),
            )
            for node in case.nodes.values()
        )
        return cls(nodes=tuple(nodes), edges=tuple(case.edges.values()))


class CaseView(Frozen):
    id: str
    title: str
    turn: int
    """The latest turn begun. The opening is turn 0."""
    finished: bool
    """False while that turn's message is saved but has no outcome."""
    started_at: str
    updated_at: str
    status: CaseStatus
    decided: bool
    pattern: Pattern | None
    question_id: str | None
    """The question in hand, asked or offered."""
    understanding: UnderstandingText
    confidence: CaseConfidence
    topics: tuple[Topic, ...]
    table: Table
    tipping_points: tuple[TippingPoint, ...]
    """What would change their mind, and any news of it."""
    to_find_out: tuple[FindOut, ...]
    decision: DecisionRecord | None
    graph: GraphView
    questions: tuple[Question, ...]
    findings: tuple[Finding, ...]
    interpretations: tuple[Interpretation, ...]
    contributions: tuple[Contribution, ...]
    sources: tuple[Source, ...]

    @classmethod
    def of(cls, case: Case, library: Library) -> Self:
        understanding = case.frame.understanding
        return cls(
            id=case.id,
            title=case.title,
            turn=case.turn,
            finished=case.finished,
            started_at=case.started_at,
            updated_at=case.updated_at,
            status=case_status(case),
            decided=case.decided,
            pattern=case.frame.pattern,
            question_id=case.frame.pending.question_id,
            understanding=UnderstandingText(text=understanding.text, version=understanding.version),
            confidence=case_confidence(case),
            topics=tuple(topics(case)),
            table=table(case),
            tipping_points=tuple(tipping_points(case)),
            to_find_out=tuple(to_find_out(case, library)),
            decision=decision_record(case),
            graph=GraphView.of(case),
            questions=tuple(case.questions.values()),
            findings=tuple(case.findings.values()),
            interpretations=tuple(case.interpretations.values()),
            contributions=tuple(case.contributions.values()),
            sources=tuple(case.sources.values()),
        )


def _targets(case: Case, *kinds: EdgeKind) -> defaultdict[str, list[str]]:
    found: defaultdict[str, list[str]] = defaultdict(list)
    for edge in case.edges.values():
        if edge.kind in kinds:
            found[edge.source].append(edge.target)
    return found
