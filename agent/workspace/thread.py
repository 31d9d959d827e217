"""The focused view: one question and its follow-ups, and nothing from any other."""

from dataclasses import dataclass

from agent.workspace.connections import Connection, connection, is_structural
from agent.workspace.errands import Errand, errand
from agent.workspace.findings import FindingItem, SuggestionItem, finding_item, suggestion_item
from agent.workspace.questions import QuestionItem, item
from agent.workspace.scene import Scene
from engine.commitment import HELD
from engine.records import Question


@dataclass(frozen=True)
class Answer:
    id: str
    follow_up: str | None
    """The follow-up that it was given to, if not to the question itself."""
    text: str


@dataclass(frozen=True)
class Thread:
    question: QuestionItem
    text: str
    why: str
    twin: str | None
    """An earlier question that this one can be merged with."""
    errand: Errand | None
    can_plan: bool
    answers: tuple[Answer, ...]
    """The person's own. What a file says is among the findings."""
    tells_us: tuple[FindingItem, ...]
    unclear: tuple[FindingItem, ...]
    left_out: tuple[FindingItem, ...]
    raises: tuple[QuestionItem, ...]
    assumptions: tuple[SuggestionItem, ...]
    connections: tuple[Connection, ...]


def thread(scene: Scene) -> Thread | None:
    """None when no question is in focus, or the one that was has been undone or merged away."""
    case = scene.case
    question = case.questions.get(scene.view.question or "")
    if question is None or question.dormant:
        return None
    family = _family(scene, question)
    # A reply that answered another question belongs to that question's thread, whatever had been asked.
    given = {key: asked for asked in reversed(family) for key in asked.answers}
    own = [finding for finding in case.findings.values() if finding.id in given]
    turns = {finding.contribution_id: given[finding.id] for finding in own if not finding.document}
    answers = [
        Answer(
            key, None if asked is question else asked.label, " ".join(f.quote for f in own if f.contribution_id == key)
        )
        for key, asked in turns.items()
    ]
    added = [each for each in case.interpretations.values() if each.finding_id in given]
    inside = {*given, *(each.id for each in added)}
    edges = [e for e in case.live_edges() if inside & {e.source, e.target} and not is_structural(case, e)]
    twin = case.questions.get(question.same_as or "")
    return Thread(
        question=item(scene, question),
        text=question.text,
        why=question.why,
        twin=twin.label if twin and not twin.dormant else None,
        errand=errand(scene, question.id),
        can_plan=question.route == "evidence" and question.status != "answered",
        answers=tuple(answers),
        tells_us=tuple(finding_item(scene, f) for f in own if f.eligible and f.commitment in HELD),
        unclear=tuple(finding_item(scene, f) for f in own if f.eligible and f.commitment not in HELD),
        left_out=tuple(finding_item(scene, f) for f in own if not f.eligible),
        raises=tuple(item(scene, each) for each in family[1:]),
        assumptions=tuple(suggestion_item(scene, each) for each in added if not case.nodes[each.id].excluded),
        connections=tuple(connection(case, edge) for edge in edges),
    )


def _family(scene: Scene, question: Question) -> list[Question]:
    """The question, then its follow-ups. A follow-up always arises after its parent."""
    family = {question.id: question}
    for other in scene.case.live_questions():
        if other.parent_id in family:
            family[other.id] = other
    return list(family.values())
