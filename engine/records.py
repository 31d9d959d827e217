"""What a case keeps apart. A finding, question or interpretation shares its id with its node in the graph."""

import hashlib
from datetime import date
from typing import Literal, Self

from engine.vocabulary import (
    Confidence,
    Disposition,
    EdgeKind,
    Firmness,
    Frozen,
    NodeKind,
    NodeStatus,
    Pattern,
    QuestionStatus,
    Route,
    SpanKind,
    Stance,
)

Origin = Literal[
    "library", "person", "doubt", "condition", "contradiction", "comparability", "lean", "blank", "record", "model"
]


class Source(Frozen):
    """The person's words or a file's text, verbatim. Assistant text is never a source."""

    id: str
    """The SHA-256 of the text."""
    type: Literal["user_input", "document"] = "user_input"
    text: str

    @classmethod
    def of(cls, text: str, type: Literal["user_input", "document"] = "user_input") -> Self:
        return cls(id=hashlib.sha256(text.encode()).hexdigest(), type=type, text=text)


class Contribution(Frozen):
    """One exchange: what was asked, what came back, and what was derived from it."""

    id: str
    turn: int
    source_id: str
    question: str | None = None
    target_id: str | None = None
    originating_id: str | None = None
    """The question that the target follows up."""
    observations: tuple[str, ...] = ()
    uncertainties: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    relationships: tuple[str, ...] = ()
    follow_ups: tuple[str, ...] = ()


class Finding(Frozen):
    """A quotation, and how firmly it was said."""

    id: str
    quote: str
    source_id: str
    start: int
    end: int
    commitment: Firmness
    proposition: str
    """The quotation, until the person corrects it."""
    kind: SpanKind
    contribution_id: str
    turn: int
    target_id: str | None = None
    """The question that it answers, if any."""
    question: str | None = None
    """The question that it was said in reply to, without which it may mean nothing."""
    polarity: Literal["yes", "no"] | None = None
    disposition: Disposition | None = None
    correction_id: str | None = None
    """The source of the latest correction."""
    corrected_turn: int | None = None
    document: str | None = None
    """The name of the file that it is from. Such a finding is only ever a reported claim."""
    page: int | None = None
    stance: Stance = "plain"
    """A wish or a limit is a criterion."""
    news: tuple[str, bool] | None = None
    """For what would change their mind: the latest finding that settles it, and whether that meets it."""

    @property
    def attribution(self) -> str | None:
        return f"{self.document}, page {self.page}" if self.document and not self.correction_id else None

    @property
    def eligible(self) -> bool:
        return self.disposition != "not_relevant"

    @property
    def is_bare(self) -> bool:
        """An answer of so few words that its subject is in its question."""
        return self.question is not None and len(self.proposition.split()) <= 3

    @property
    def in_context(self) -> str:
        return f"{self.question} {self.proposition}" if self.question else self.proposition


class Interpretation(Frozen):
    """What a model added beyond the words. It settles nothing until the person agrees."""

    id: str
    source_id: str
    finding_id: str
    supported: str
    added: str
    disposition: Disposition | None = None


class Question(Frozen):
    """An unknown, as it is put to the person."""

    id: str
    text: str
    label: str
    """Its short form, for lists."""
    plain: str
    """A second wording, for when the first goes unanswered."""
    why: str
    route: Route
    pattern: Pattern
    topic: str
    origin: Origin
    angle: str
    """The library entry behind it."""
    guide: str | None = None
    """The situation guide that it is from, if any."""
    help: str = ""
    """How to find out, where that differs from its angle's."""
    cell: tuple[str, str] | None = None
    """The option and the criterion whose blank it would fill."""
    broad: bool = False
    """So general that almost anything could pass for its answer, or for the same question."""
    turn: int
    parent_id: str | None = None
    rests_on: tuple[str, ...] = ()
    """The findings that raised it."""
    same_as: str | None = None
    answers: tuple[str, ...] = ()
    """The findings that answer it, oldest first."""
    favoured: tuple[int, int] | None = None
    """The turn on which a model last put it forward, and in which place."""
    asked: bool = False
    misses: int = 0
    """How often it was put and left unanswered."""
    hold: Literal["parked", "reopened"] | None = None
    covered_by: str | None = None
    """A finding that made it needless before it was asked."""
    who: str | None = None
    """Who or what could tell them, in their words."""
    due: date | None = None
    status: QuestionStatus = "open"
    """Derived in `engine.settle`, and nowhere else."""
    dormant: bool = False
    """Derived: what raised it has been left out or corrected, or it is no longer needed."""

    minor: bool = False
    """Worth asking only if they want to go on."""

    @property
    def wording(self) -> str:
        return self.plain if self.misses else self.text

    @property
    def in_reserve(self) -> bool:
        """A guide's question that has not been put. It gives way to the person's own words, and takes no answer."""
        return self.guide is not None and not self.asked and not self.answers

    @property
    def optional(self) -> bool:
        """A model's suggestion, or a minor question, holds no ending back until it has been asked."""
        return (self.origin == "model" or self.minor) and not self.asked


class Provenance(Frozen):
    """Stated by the person, with the findings that show it, or inferred. Code assigns it."""

    basis: Literal["stated", "inferred"]
    by: Literal["person", "engine", "model"]
    evidence: tuple[str, ...] = ()
    """Finding ids, or the source id of a question that the person wrote."""


class Node(Frozen):
    id: str
    kind: NodeKind
    label: str
    description: str
    provenance: Provenance
    status: NodeStatus = "provisional"
    confidence: Confidence = "low"
    value: float | None = None
    unit: str | None = None
    excluded: bool = False
    """Derived: out of all reasoning, with its provenance kept."""


class Edge(Frozen):
    id: str
    source: str
    target: str
    kind: EdgeKind
    provenance: Provenance


class Line(Frozen):
    text: str
    cites: tuple[str, ...] = ()


class Section(Frozen):
    """A lead sentence, and the lines under it."""

    lead: str
    lines: tuple[Line, ...] = ()


class Understanding(Frozen):
    """Presentation only: nothing reasons from it."""

    version: int = 0
    sections: tuple[Section, ...] = ()
    prose: tuple[Line, ...] = ()
    """A model's checked sentences. When there are any, they are shown instead of the sections."""

    @property
    def text(self) -> str:
        if self.prose:
            return " ".join(line.text for line in self.prose)
        return "\n\n".join("\n".join([s.lead, *(f"• {line.text}" for line in s.lines)]) for s in self.sections)


class Decision(Frozen):
    """A confirmed choice, under its finding's id. Its reasons, risks and outcome are answers to its own questions."""

    id: str
    made_on: date
    review_on: date
    believed: tuple[Section, ...]
    """The understanding when it was made. Nothing later changes it."""
