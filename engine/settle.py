"""Derives every status and confidence from the findings and edges. Nothing else sets them."""

from collections import defaultdict
from collections.abc import Sequence

from engine.case import Case, revise
from engine.commitment import HELD, most_cautious, status_after
from engine.records import Finding, Node, Question
from engine.vocabulary import Confidence, EdgeKind, NodeStatus, QuestionStatus

Verdict = tuple[NodeStatus, Confidence]

_UNKNOWNS: dict[QuestionStatus, Verdict] = {
    "answered": ("resolved", "high"),
    "tentative": ("provisional", "low"),
    "open": ("unknown", "low"),
    "to_find_out": ("unknown", "low"),
    "parked": ("unknown", "low"),
}


def earned_status(case: Case, question: Question) -> QuestionStatus:
    """The status that its answers give it, whatever the person has pressed."""
    answer = case.latest_answer(question) if question.answers else None
    if not answer:
        return "open"
    status = status_after(most_cautious(f.commitment for f in answer), question.route)
    # "Not very sure" is a whole answer to how sure they are.
    return "tentative" if status == "open" and question.origin == "record" else status


def superseded(case: Case) -> set[str]:
    """Findings that the person has since said no longer hold."""
    updates = (edge for edge in case.edges.values() if edge.kind == "updates" and edge.provenance.by != "model")
    return {
        edge.target for edge in updates if not (case.nodes[edge.source].excluded or case.nodes[edge.target].excluded)
    }


def settle(case: Case) -> None:
    sources: dict[str, set[str]] = defaultdict(set)
    gone = superseded(case)
    for edge in case.edges.values():
        if edge.source not in gone:
            sources[edge.target].add(edge.source)
    for question in case.questions.values():
        status = earned_status(case, question)
        if question.hold == "reopened":
            status = "open"
        elif question.hold == "parked" and status != "answered":
            status = "parked"
        dormant = _dormant(case, question, sources) or bool(question.cell and question.cell[1] in gone)
        if status != question.status or dormant != question.dormant:
            revise(case.questions, question.id, status=status, dormant=dormant)
    for node in case.nodes.values():
        if (excluded := _excluded(case, node)) != node.excluded:
            revise(case.nodes, node.id, excluded=excluded)
    ties = _ties(case)
    for node in case.nodes.values():
        status_now, confidence = _verdict(case, node, ties.get(node.id, ()))
        if (status_now, confidence) != (node.status, node.confidence):
            revise(case.nodes, node.id, status=status_now, confidence=confidence)


def _dormant(case: Case, question: Question, sources: dict[str, set[str]]) -> bool:
    if question.origin == "library":
        return case.eligible(question.covered_by) is not None
    if question.origin == "record":
        return not case.decided or question.rests_on != (case.frame.decision_id,)
    if question.cell:
        option, criterion = question.cell
        if _excluded(case, case.nodes[option]) or case.findings[criterion].stance not in ("limit", "wish"):
            return True
        if not question.answers and any(map(case.eligible, sources[criterion] & sources[option])):
            return True
    grounds = [case.findings[key] for key in question.rests_on]
    return bool(grounds) and any(
        not finding.eligible or _corrected_since(finding, question.turn) for finding in grounds
    )


def _corrected_since(finding: Finding, turn: int) -> bool:
    return finding.corrected_turn is not None and finding.corrected_turn > turn


def _excluded(case: Case, node: Node) -> bool:
    if node.id in case.questions:
        return case.questions[node.id].dormant
    if interpretation := case.interpretations.get(node.id):
        ground = case.findings[interpretation.finding_id]
        stale = ground.proposition != interpretation.supported
        return interpretation.disposition == "not_relevant" or not ground.eligible or stale
    if node.id in case.findings:
        return not case.findings[node.id].eligible
    if node.id in case.frame.dropped:
        return True
    # An option stands while the words that named it do.
    grounds = [case.findings[key] for key in node.provenance.evidence]
    return not any(finding.eligible and node.label in finding.proposition for finding in grounds)


def _ties(case: Case) -> dict[str, list[EdgeKind]]:
    """For each node, the edges that bear on how far it can be trusted. A model's edges are only suggestions."""
    ties: dict[str, list[EdgeKind]] = defaultdict(list)
    gone = superseded(case)
    for edge in case.live_edges():
        source = case.findings.get(edge.source)
        if edge.provenance.by == "model" or source is None or edge.source in gone:
            continue
        if edge.kind == "contradicts" and edge.target not in gone:
            ties[edge.source].append("contradicts")
        if edge.kind in ("contradicts", "updates"):
            ties[edge.target].append("contradicts")
        elif source.commitment in HELD:
            ties[edge.target].append(edge.kind)
    return ties


def _verdict(case: Case, node: Node, ties: Sequence[EdgeKind]) -> Verdict:
    if node.id in case.questions:
        return _UNKNOWNS[case.questions[node.id].status]
    if interpretation := case.interpretations.get(node.id):
        return ("supported", "medium") if interpretation.disposition == "agree" else ("provisional", "low")
    finding = case.findings.get(node.id)
    if finding is None:
        return "provisional", "medium"
    if "contradicts" in ties:
        return "contradicted", "low"
    if "weakens" in ties:
        return "weakened", "low"
    if finding.commitment == "firm":
        return "known", "high"
    if finding.commitment == "conditional":
        return "known", "medium"
    if finding.commitment == "unsure":
        return "unknown", "low"
    if "supports" in ties:
        return "supported", "medium"
    return "provisional", "medium" if finding.disposition == "agree" else "low"
