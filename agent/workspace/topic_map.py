"""The map of topics, and which part of the graph is drawn under it."""

from collections import defaultdict
from dataclasses import dataclass

from agent.workspace.drawing import Branch, Drawing, lay_out
from agent.workspace.scene import Scene
from engine.case import Case
from engine.draft import ORIENT
from engine.overview import questions_by_topic, topics

BACKGROUND = "Background"
"""Holds what the person said that answers no question."""
MOST_AT_ONCE = 18
MOST_IN_A_TOPIC = 40


@dataclass(frozen=True)
class Tile:
    name: str
    state: str | None
    """None for the background, which has no question to settle."""
    evidence: int


@dataclass(frozen=True)
class TopicMap:
    topics: tuple[Tile, ...]
    chosen: str | None
    """None when the whole case is drawn."""
    small: bool
    drawing: Drawing
    undrawn: int


def topic_map(scene: Scene) -> TopicMap:
    case = scene.case
    groups = _branches(case)
    known = [Tile(topic.name, topic.state, topic.evidence) for topic in topics(case) if topic.name in groups]
    if BACKGROUND in groups and all(topic.name != BACKGROUND for topic in known):
        known.insert(0, Tile(BACKGROUND, None, sum(branch.id in case.findings for branch in groups[BACKGROUND])))
    small = sum(map(len, groups.values())) <= MOST_AT_ONCE
    chosen = scene.view.topic if scene.view.topic in groups else None
    if chosen is None and not small:
        chosen = max(known, key=lambda topic: (topic.state == "current" and topic.evidence > 0, topic.evidence)).name
    wanted = groups[chosen] if chosen else [branch for group in groups.values() for branch in group]
    # One finding may answer several questions. It is drawn under the first.
    first = {branch.id: branch for branch in reversed(wanted)}
    branches = [branch for branch in wanted if first[branch.id] is branch]
    drawn = branches if scene.view.everything else branches[-MOST_IN_A_TOPIC:]
    return TopicMap(tuple(known), chosen, small, lay_out(case, drawn), len(branches) - len(drawn))


def _branches(case: Case) -> dict[str, list[Branch]]:
    """Each topic's questions, with their answers, and under each answer whatever rests on it."""
    resting = defaultdict(list)
    for added in case.interpretations.values():
        if not case.nodes[added.id].excluded:
            resting[added.finding_id].append(added.id)
    for option in case.options():
        resting[next(key for key in option.provenance.evidence if case.eligible(key))].append(option.id)

    def grow(key: str, parent: str | None) -> list[Branch]:
        return [Branch(key, parent), *(Branch(child, key) for child in resting[key])]

    groups: dict[str, list[Branch]] = {BACKGROUND: []}
    answering = set()
    for name, questions in questions_by_topic(case).items():
        for question in (question for question in questions if question.angle != ORIENT):
            answers = [key for key in question.answers if case.eligible(key)]
            answering.update(answers)
            group = groups.setdefault(name, [])
            group += [Branch(question.id), *(branch for key in answers for branch in grow(key, question.id))]
    for finding in case.eligible_findings():
        if finding.id not in answering:
            groups[BACKGROUND] += grow(finding.id, None)
    return {name: group for name, group in groups.items() if group}
