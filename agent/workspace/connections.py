"""The graph's edges, in plain words."""

from dataclasses import dataclass

from engine.case import Case
from engine.library import quoted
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


def connection(case: Case, edge: Edge) -> Connection:
    ends = name_of(case, edge.source), name_of(case, edge.target)
    return Connection(ends[0], _VERBS[edge.kind], ends[1], edge.provenance.by == "model")


def name_of(case: Case, key: str) -> str:
    """A finding is given whole, since a shortened one could lose its qualifier."""
    if finding := case.findings.get(key):
        return quoted(finding.proposition)
    if added := case.interpretations.get(key):
        return added.added
    return case.questions[key].label if key in case.questions else case.nodes[key].label


def is_structural(case: Case, edge: Edge) -> bool:
    """An answer's tie to its question, or a suggestion's to its finding. The layout shows these without words."""
    question, added = case.questions.get(edge.target), case.interpretations.get(edge.source)
    return bool((question and edge.source in question.answers) or (added and added.finding_id == edge.target))
