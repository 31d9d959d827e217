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
    "measures": "speaks to",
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


def connection(case: Case, edge: Edge) -> Connection:
    ends = name_of(case, edge.source), name_of(case, edge.target)
    placing = edge.kind == "measures" or _is_option(case, edge.target)
    by = edge.provenance.by
    return Connection(ends[0], _VERBS[edge.kind], ends[1], by == "model", placing and by == "engine")


def name_of(case: Case, key: str) -> str:
    """A finding is given whole, since a shortened one could lose its qualifier."""
    if finding := case.findings.get(key):
        return subject(finding)
    if added := case.interpretations.get(key):
        return added.added
    return case.questions[key].label if key in case.questions else quoted(case.nodes[key].label)


def _is_option(case: Case, key: str) -> bool:
    return case.nodes[key].kind == "option" and key not in case.findings


def is_structural(case: Case, edge: Edge) -> bool:
    """An answer's tie to its question, or a suggestion's to its finding. The layout shows these without words."""
    question, added = case.questions.get(edge.target), case.interpretations.get(edge.source)
    return bool((question and edge.source in question.answers) or (added and added.finding_id == edge.target))
