"""The graph's edges, in plain words."""

from dataclasses import dataclass

from engine.case import Case
from engine.library import quoted, subject
from engine.records import Edge
from engine.vocabulary import EdgeKind

_VERBS: dict[EdgeKind, str] = {
    "supports": "counts in favour of",
    "weakens": "counts against",
    "contradicts": "conflicts with",
    "depends_on": "depends on",
    "causes": "causes",
    "may_cause": "may cause",
    "measures": "measures",
    "compares_with": "compares with",
    "updates": "replaces",
    "other": "bears on",
}


@dataclass(frozen=True)
class Connection:
    source: str
    verb: str
    target: str
    suggested: bool
    """Whether it is only a model's idea."""
    read: bool
    """Whether it is our reading of where a finding goes in the table."""
    criterion: str | None
    """The row of the table that it is in."""


def connection(case: Case, edge: Edge) -> Connection:
    ends = name_of(case, edge.source), name_of(case, edge.target)
    by, placed = edge.provenance.by, _is_option(case, edge.target)
    rows = (e.target for e in (case.edges.values() if placed else ()) if e.source == edge.source and _is_row(case, e))
    criterion = next((name_of(case, key) for key in rows), None)
    return Connection(ends[0], _VERBS[edge.kind], ends[1], by == "model", placed and by == "engine", criterion)


def name_of(case: Case, key: str) -> str:
    """A finding is given whole, since a shortened one could lose its qualifier."""
    if finding := case.findings.get(key):
        return subject(finding)
    if added := case.interpretations.get(key):
        return added.added
    return case.questions[key].label if key in case.questions else quoted(case.nodes[key].label)


def _is_option(case: Case, key: str) -> bool:
    return case.nodes[key].kind == "option" and key not in case.findings


def _is_row(case: Case, edge: Edge) -> bool:
    criterion = case.eligible(edge.target) if edge.kind == "measures" else None
    return criterion is not None and criterion.stance in ("limit", "wish")


def is_structural(case: Case, edge: Edge) -> bool:
    """An answer's tie to its question, or a suggestion's to its finding. The layout shows these without words.

    A finding's row in the table is said along with its option.
    """
    if _is_row(case, edge):
        return True
    question, added = case.questions.get(edge.target), case.interpretations.get(edge.source)
    return bool((question and edge.source in question.answers) or (added and added.finding_id == edge.target))
