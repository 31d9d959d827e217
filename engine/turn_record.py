"""One turn, as scripts, the API and the pages all see it."""

from pydantic import Field

from engine.assessment import Assessment
from engine.behaviours import Choice
from engine.overview import Topic
from engine.proposal import GraphUpdateProposal, Operation, Refusal
from engine.reading import Span
from engine.records import Finding, Interpretation
from engine.signals import Signals, Verdict
from engine.steps import Step
from engine.vocabulary import Behaviour, CaseStatus, Frozen, Pattern, QuestionStatus, Route


class PutQuestion(Frozen):
    id: str
    text: str
    why: str
    route: Route
    pattern: Pattern
    same_as: str | None = None


class Addressed(Frozen):
    id: str
    status: QuestionStatus


class Surfaced(Frozen):
    id: str
    text: str


class UnderstandingText(Frozen):
    text: str
    version: int


class TurnError(Frozen):
    code: str
    stage: str
    """The node of the turn where it happened."""
    message: str
    recoverable: bool
    provider_available: bool
    field: str | None = None

    @property
    def after_the_reply(self) -> bool:
        return self.stage in ("reconsider", "synthesise")


class Calls(Frozen):
    """Real requests to the generative model."""

    model: int = 0
    prompt_tokens: int = 0
    output_tokens: int = 0


class Diagnostics(Frozen):
    model: str = "none"
    mode: str = "narrow"
    prompt_version: str | None = None
    temperature: float | None = None
    validation: str = "not_called"
    """Of the model's latest reply: `valid`, `invalid`, or `not_called`."""
    node_ms: dict[str, float] = Field(default_factory=dict)


class TurnRecord(Frozen):
    case_id: str
    turn: int
    step: Step
    """What the person did."""
    behaviour: Behaviour
    rule: str
    """The policy's rule, or `request:NAME` when what the person asked for shaped the turn."""
    preempted: tuple[str, ...]
    policy: str
    reply: str
    """Plain text. When the turn asks something, that is its last paragraph."""
    question: PutQuestion | None
    offer: PutQuestion | None
    """The next question, when the turn asks nothing and offers it on a button."""
    choices: tuple[Choice, ...]
    """The buttons under the reply, the offer's included."""
    reading: Verdict | None
    spans: tuple[Span, ...]
    addressed: Addressed | None
    findings: tuple[Finding, ...]
    revised: tuple[Finding, ...]
    """Earlier findings that this turn corrected, lowered, or gave a disposition."""
    interpretations: tuple[Interpretation, ...]
    surfaced: tuple[Surfaced, ...]
    refusals: tuple[Refusal, ...]
    understanding: UnderstandingText
    status: CaseStatus
    decided: bool
    assessment: Assessment
    signals: Signals
    resolved_ids: tuple[str, ...]
    affected_ids: tuple[str, ...]
    proposal: GraphUpdateProposal
    accepted: tuple[Operation, ...]
    topics: tuple[Topic, ...]
    checkpoint: bool
    """Whether a model, in full mode, rewrites the understanding after this reply."""
    episode_id: str | None
    """A question finished with content, which a model, in full mode, reconsiders after this reply."""
    error: TurnError | None = None
    calls: Calls = Calls()
    duration_ms: int = 0
    started_at: str = ""
    """When the case began."""
    updated_at: str = ""
    diagnostics: Diagnostics = Diagnostics()
