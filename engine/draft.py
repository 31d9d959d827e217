"""A turn in progress: a private copy of the case, the message being read, and what has been proposed so far."""

from dataclasses import dataclass, field
from functools import cached_property

from engine.case import Case
from engine.judge import Calendar, Judge
from engine.library import Guide, Library
from engine.proposal import Operation, Refusal
from engine.reading import Reading, Span
from engine.records import Finding, Question, Source
from engine.steps import Action, Attach, Say, Step, words_of
from engine.vocabulary import Intent

# The first of these that any span has is what the message as a whole does.
_PRECEDENCE: tuple[Intent, ...] = (
    "crisis",
    "overloaded",
    "undo",
    "correct",
    "not_relevant",
    "restore",
    "reopen",
    "ask_advice",
    "ask_help",
    "ask_summary",
    "ask_plain",
    "ask_why",
    "lean",
    "decide",
    "done",
    "answer",
    "agree",
    "go_on",
    "chitchat",
)
ORIENT = "orient"


@dataclass
class Draft:
    before: Case
    step: Step
    judge: Judge
    library: Library
    calendar: Calendar
    reading: Reading | None = None
    guide: Guide | None = None
    """The situation guide that this message was found to fit, or that the person picked."""
    worry: Finding | None = None
    """The one of several that the guide was picked for, when the person could not put one first."""
    near_guides: tuple[Guide, ...] = ()
    earlier: Case | None = None
    """The state that Undo returns to, when the step asks for it."""
    case: Case = field(init=False)
    from_span: dict[int, str] = field(default_factory=dict)
    proposed: list[Operation] = field(default_factory=list)
    accepted: list[Operation] = field(default_factory=list)
    refusals: list[Refusal] = field(default_factory=list)
    action: Action | None = None
    """The button that was pressed, or asked for in words."""
    target: str | None = None
    """What the action, or the person's own question, came to."""
    disputed: bool = False
    """The two readers disagree on whether the question in hand was answered."""
    reflection: str = ""
    """A model's few words on what was just heard, once they have passed their checks."""
    help: str = ""
    """A model's answer to a request for help or advice. It is never evidence."""

    def __post_init__(self) -> None:
        self.case = self.before.fork()

    @cached_property
    def source(self) -> Source | None:
        if isinstance(self.step, Attach):
            return Source.of(self.step.text, "document")
        words = words_of(self.step)
        return Source.of(words) if words else None

    @property
    def spans(self) -> tuple[Span, ...]:
        return self.reading.spans if self.reading else ()

    def words(self, start: int, end: int) -> str:
        return self.source.text[start:end] if self.source else ""

    @property
    def is_message(self) -> bool:
        return isinstance(self.step, Say)

    @property
    def intent(self) -> Intent | None:
        """Only a message has one. Whatever a file says, it asks for nothing."""
        spans = self.spans if self.is_message else ()
        return min((span.intent for span in spans), key=_PRECEDENCE.index, default=None)

    @property
    def is_opening(self) -> bool:
        return self.reading is not None and self.reading.opening is not None

    @property
    def asked(self) -> Question | None:
        """The question that the message was read against, as it stood."""
        replying = self.before.frame.pending.kind in ("question", "offer") and not self.is_opening
        return self.before.in_hand if replying and not isinstance(self.step, Attach) else None

    @property
    def findings(self) -> list[Finding]:
        return [self.case.findings[key] for key in self.from_span.values()]

    @property
    def answer(self) -> list[Finding]:
        """This turn's findings that answer the question in hand."""
        question = self.case.questions.get(self.asked.id) if self.asked else None
        return [finding for finding in self.findings if question and finding.id in question.answers]

    @property
    def surfaced(self) -> list[Question]:
        return [question for key, question in self.case.questions.items() if key not in self.before.questions]

    def span_of(self, finding_id: str) -> Span | None:
        return next((self.spans[n - 1] for n, key in self.from_span.items() if key == finding_id), None)

    def resolve(self, name: str) -> str:
        """The id that a name in an operation stands for. An unknown name comes back as it is."""
        if name in self.library.angles:
            return next((q.id for q in self.case.questions.values() if q.angle == name), name)
        return next((key for n, key in self.from_span.items() if name == f"s{n}"), name)

    def all_words(self) -> list[str]:
        """Everything that a model may draw a number or a name from."""
        own_questions = [q.text for q in self.case.questions.values() if q.origin == "person"]
        said = [finding.in_context for finding in self.case.eligible_findings()]
        return [words_of(self.step) or "", *own_questions, *said]


def takes_an_opening(case: Case) -> bool:
    """Whether the next message is read as the description of a situation."""
    return case.frame.pattern is None and (case.in_hand is None or case.in_hand.angle == ORIENT)
