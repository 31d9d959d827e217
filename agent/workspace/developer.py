"""The workings of the latest turn, for whoever is building on the engine."""

from dataclasses import dataclass

from pydantic_core import to_json

from agent.workspace.scene import Scene
from engine.case import Case
from engine.records import Node


@dataclass(frozen=True)
class Detail:
    name: str
    text: str


def details(scene: Scene) -> tuple[Detail, ...]:
    """Built only while it is unfolded, since it is larger than the rest of the workspace."""
    if not scene.view.details:
        return ()
    case, record = scene.case, scene.record
    nodes = [
        f"{n.id} {n.kind} {n.status} {n.confidence}{' excluded' * n.excluded}: {n.label}" for n in case.nodes.values()
    ]
    edges = [f"{e.id} {e.source} {e.kind} {e.target} ({e.provenance.basis})" for e in case.edges.values()]
    measured = {"turn", "behaviour", "rule", "preempted", "policy", "calls", "duration_ms", "error", "diagnostics"}
    return (
        Detail("Graph", "\n".join([*nodes, *edges])),
        Detail("Proposal", _json(record and record.proposal)),
        Detail("Refusals", _json(record and record.refusals)),
        Detail("Evidence chains", "\n".join(_chain(case, node) for node in case.live_nodes())),
        Detail("Assessment", _json(record and record.assessment)),
        Detail("Diagnostics", _json(record and record.model_dump(include=measured))),
    )


def _chain(case: Case, node: Node) -> str:
    """From a node, through its findings, to the characters of the message behind each."""
    question = case.questions.get(node.id)
    keys = dict.fromkeys([*node.provenance.evidence, *(question.answers if question else ())])
    grounds = (case.findings[key] for key in keys if key in case.findings)
    links = (f"\n  ← {f.id} ← {f.contribution_id} ← {f.source_id[:12]}[{f.start}:{f.end}] {f.quote!r}" for f in grounds)
    return f"{node.id} {node.provenance.basis} by {node.provenance.by}{''.join(links)}"


def _json(value: object) -> str:
    return to_json(value, indent=2).decode()
