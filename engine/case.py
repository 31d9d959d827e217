"""A case's state, and the change that takes one state to the next."""

from collections.abc import Mapping
from typing import Any, Literal, Self, TypeVar

from pydantic import BaseModel, Field

from engine.records import Contribution, Decision, Edge, Finding, Interpretation, Node, Question, Source, Understanding
from engine.vocabulary import Behaviour, Frozen, Pattern

R = TypeVar("R", bound=BaseModel)

NO_GUIDE = "none"
TABLES = ("sources", "contributions", "findings", "interpretations", "questions", "decisions", "nodes", "edges")


class Pending(Frozen):
    """What the next message is read against."""

    kind: Literal["question", "offer", "confirmation", "correction", "plan", "nothing"] = "nothing"
    text: str | None = None
    """The words that were put to the person."""
    question_id: str | None = None
    finding_id: str | None = None
    """The decision to confirm, or the correction that needs a target."""


class Pulse(Frozen):
    """What one message did for the case."""

    learned: int
    raised: int
    unsure: bool
    repeated: bool
    topic: str | None


class Frame(Frozen):
    """The part of a case whose size is fixed."""

    pattern: Pattern | None = None
    """None until the person has described a situation."""
    central_id: str | None = None
    guide: str | None = None
    """The situation guide that its questions came from, or NO_GUIDE if the person asked for none."""
    pending: Pending = Pending()
    last_addressed: str | None = None
    last_held: str | None = None
    """The question that Done was last pressed on."""
    episode_due: str | None = None
    """A finished episode that no model has yet reconsidered."""
    last_excluded: str | None = None
    dropped: tuple[str, ...] = ()
    """The options that the person has taken off the table."""
    lean_id: str | None = None
    decision_id: str | None = None
    understanding: Understanding = Understanding()
    pulses: tuple[Pulse, ...] = ()
    """The last few, since the latest pause or summary."""
    last_behaviour: Behaviour | None = None
    turns_since_summary: int = 0
    turns_since_acknowledge: int = 0
    suggestions_in_a_row: int = 0
    ended: bool = False
    undo_to: int | None = None
    """The sequence number of the state that Undo returns to."""


class Change(Frozen):
    """The records that one commit wrote or removed. Applying it takes no judgement."""

    sources: tuple[Source, ...] = ()
    contributions: tuple[Contribution, ...] = ()
    findings: tuple[Finding, ...] = ()
    interpretations: tuple[Interpretation, ...] = ()
    questions: tuple[Question, ...] = ()
    decisions: tuple[Decision, ...] = ()
    nodes: tuple[Node, ...] = ()
    edges: tuple[Edge, ...] = ()
    removed: tuple[str, ...] = ()
    frame: Frame
    issued: dict[str, int]


class Case(BaseModel):
    """Treat it as a value: `fork` before changing it. `nodes` and `edges` are the SituationGraph."""

    id: str
    owner: str
    title: str = ""
    seq: int = 0
    """The number of events folded."""
    turn: int = -1
    """The latest turn begun. The opening is turn 0."""
    turn_seq: int = 0
    """The sequence number of the event that began that turn."""
    finished: bool = True
    """False while that turn's message is saved but has no outcome."""
    started_at: str = ""
    updated_at: str = ""
    frame: Frame = Frame()
    issued: dict[str, int] = Field(default_factory=dict)
    """The last number given out for each id prefix. Undo never lowers it."""
    sources: dict[str, Source] = Field(default_factory=dict)
    contributions: dict[str, Contribution] = Field(default_factory=dict)
    findings: dict[str, Finding] = Field(default_factory=dict)
    interpretations: dict[str, Interpretation] = Field(default_factory=dict)
    questions: dict[str, Question] = Field(default_factory=dict)
    decisions: dict[str, Decision] = Field(default_factory=dict)
    nodes: dict[str, Node] = Field(default_factory=dict)
    edges: dict[str, Edge] = Field(default_factory=dict)

    def fork(self) -> Self:
        return self.model_copy(update={name: dict(getattr(self, name)) for name in (*TABLES, "issued")})

    def reframe(self, **changes: Any) -> None:
        self.frame = self.frame.model_copy(update=changes)

    def issue(self, prefix: str) -> str:
        self.issued[prefix] = self.issued.get(prefix, 0) + 1
        return f"{prefix}{self.issued[prefix]}"

    def eligible_findings(self) -> list[Finding]:
        return [finding for finding in self.findings.values() if finding.eligible]

    def eligible(self, finding_id: str | None) -> Finding | None:
        finding = self.findings.get(finding_id or "")
        return finding if finding and finding.eligible else None

    def live_questions(self) -> list[Question]:
        return [question for question in self.questions.values() if not question.dormant]

    def live_nodes(self) -> list[Node]:
        return [node for node in self.nodes.values() if not node.excluded]

    def live_edges(self) -> list[Edge]:
        return [e for e in self.edges.values() if not (self.nodes[e.source].excluded or self.nodes[e.target].excluded)]

    def options(self) -> list[Node]:
        return [node for node in self.live_nodes() if node.kind == "option" and node.id not in self.findings]

    def is_criterion(self, finding_id: str) -> bool:
        finding = self.eligible(finding_id)
        return finding is not None and finding.stance in ("limit", "wish")

    def criteria(self) -> list[Finding]:
        """Hard limits first."""
        found = [
            finding for finding in self.findings.values() if finding.stance in ("limit", "wish") and finding.eligible
        ]
        return sorted(found, key=lambda finding: finding.stance != "limit")

    def latest_answer(self, question: Question) -> list[Finding]:
        """The eligible findings of the last message that answered it."""
        findings = [finding for key in question.answers if (finding := self.eligible(key))]
        return [finding for finding in findings if finding.turn == findings[-1].turn]

    @property
    def in_hand(self) -> Question | None:
        return self.questions.get(self.frame.pending.question_id or "")

    @property
    def decided(self) -> bool:
        return self.eligible(self.frame.decision_id) is not None


def revise(table: dict[str, R], key: str, **changes: Any) -> R:
    """Replace a record in its table, unless nothing differs."""
    if any(getattr(table[key], name) != value for name, value in changes.items()):
        table[key] = table[key].model_copy(update=changes)
    return table[key]


def difference(before: Case, after: Case) -> Change:
    written: dict[str, Any] = {}
    removed: set[str] = set()
    for name in TABLES:
        old: Mapping[str, Frozen] = getattr(before, name)
        new: Mapping[str, Frozen] = getattr(after, name)
        written[name] = tuple(r for key, r in new.items() if (was := old.get(key)) is not r and was != r)
        removed |= old.keys() - new.keys()
    return Change(**written, removed=tuple(sorted(removed)), frame=after.frame, issued=after.issued)


def changed(case: Case, change: Change) -> Case:
    case = case.fork()
    for name in TABLES:
        table = getattr(case, name)
        table.update((record.id, record) for record in getattr(change, name))
        for key in change.removed:
            table.pop(key, None)
    case.frame, case.issued = change.frame, dict(change.issued)
    return case
