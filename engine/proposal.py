"""The only way to change a case.

Where an operation takes an id, `s2` stands for the finding made from span 2 of this turn's message, and the name of a
library angle for its question.
"""

from datetime import date
from typing import Annotated, Literal

from pydantic import Field, JsonValue

from engine.records import Origin
from engine.vocabulary import Disposition, EdgeKind, Firmness, Frozen, Pattern, Route, Side, SpanKind, Stance

Author = Literal["person", "engine", "model"]


class Authored(Frozen):
    by: Author = "engine"
    """Set by the code that builds the operation, never by a model."""


class AddFinding(Authored):
    op: Literal["add_finding"] = "add_finding"
    span: int
    """Counted from 1."""
    commitment: Firmness
    kind: SpanKind


class LinkAnswer(Authored):
    op: Literal["link_answer"] = "link_answer"
    finding: str
    question: str


class LowerFinding(Authored):
    op: Literal["lower_finding"] = "lower_finding"
    finding: str
    commitment: Firmness


class CorrectFinding(Authored):
    op: Literal["correct_finding"] = "correct_finding"
    finding: str
    proposition: str
    commitment: Firmness


class SetDisposition(Authored):
    op: Literal["set_disposition"] = "set_disposition"
    target: str
    disposition: Disposition | None


class AddOption(Authored):
    op: Literal["add_option"] = "add_option"
    finding: str
    words: str


class AddInterpretation(Authored):
    op: Literal["add_interpretation"] = "add_interpretation"
    finding: str
    kind: Literal["assumption", "relationship", "conclusion"]
    text: str


class AddEdge(Authored):
    op: Literal["add_edge"] = "add_edge"
    source: str
    target: str
    kind: EdgeKind


class AddQuestion(Authored):
    op: Literal["add_question"] = "add_question"
    text: str
    label: str
    plain: str
    why: str
    route: Route
    pattern: Pattern
    topic: str
    origin: Origin
    angle: str
    guide: str | None = None
    help: str = ""
    cell: tuple[str, str] | None = None
    minor: bool = False
    broad: bool = False
    parent_id: str | None = None
    rests_on: tuple[str, ...] = ()
    same_as: str | None = None
    place: int | None = None
    """Its place among a model's candidates for this turn."""
    narrow: bool = False
    """As for `WordQuestion`."""


class WordQuestion(Authored):
    """Make an unasked question specific, or give an asked one its second wording."""

    op: Literal["word_question"] = "word_question"
    question: str
    text: str
    why: str | None = None
    route: Route | None = None
    place: int | None = None
    narrow: bool = False
    """From a model that saw only part of the case, and is too small to be trusted with presuming anything."""


class HoldQuestion(Authored):
    op: Literal["hold_question"] = "hold_question"
    question: str
    hold: Literal["done", "reopen", "missed", "passed_over"]


class MergeQuestions(Authored):
    op: Literal["merge_questions"] = "merge_questions"
    keep: str
    drop: str


class SetSituation(Authored):
    op: Literal["set_situation"] = "set_situation"
    pattern: Pattern
    central: str | None


class RecordChoice(Authored):
    op: Literal["record_choice"] = "record_choice"
    finding: str
    final: bool
    """A decision, rather than a lean."""


class DropOption(Authored):
    """Take an option off the table. The words that named it stay."""

    op: Literal["drop_option"] = "drop_option"
    option: str


class MarkStance(Authored):
    op: Literal["mark_stance"] = "mark_stance"
    finding: str
    stance: Stance


class PlaceFinding(Authored):
    """Put a quotation in the table, or with no side, take it out of that column."""

    op: Literal["place_finding"] = "place_finding"
    finding: str
    option: str
    side: Side | None
    criterion: str | None = None


class SettleCondition(Authored):
    """News of something that would change their mind."""

    op: Literal["settle_condition"] = "settle_condition"
    finding: str
    condition: str
    met: bool


class SetGuide(Authored):
    """Withdraw the library's questions that have not been answered, to make way for another guide's or for none."""

    op: Literal["set_guide"] = "set_guide"
    guide: str


class CoverQuestion(Authored):
    op: Literal["cover_question"] = "cover_question"
    question: str
    finding: str


class PlanQuestion(Authored):
    op: Literal["plan_question"] = "plan_question"
    question: str
    who: str | None
    due: date | None


class SetReview(Authored):
    op: Literal["set_review"] = "set_review"
    review_on: date


class UndoTurn(Authored):
    op: Literal["undo_turn"] = "undo_turn"


Operation = Annotated[
    AddFinding
    | LinkAnswer
    | LowerFinding
    | CorrectFinding
    | SetDisposition
    | AddOption
    | AddInterpretation
    | AddEdge
    | AddQuestion
    | WordQuestion
    | HoldQuestion
    | MergeQuestions
    | SetSituation
    | RecordChoice
    | DropOption
    | MarkStance
    | PlaceFinding
    | SettleCondition
    | SetGuide
    | CoverQuestion
    | PlanQuestion
    | SetReview
    | UndoTurn,
    Field(discriminator="op"),
]


class GraphUpdateProposal(Frozen):
    operations: tuple[Operation, ...] = ()


RefusalCode = Literal[
    "unknown_span",
    "unknown_id",
    "no_content",
    "counted_twice",
    "quotation_not_real",
    "invented_detail",
    "commitment_raised",
    "must_stay_open",
    "duplicate_unknown",
    "not_one_question",
    "leading_question",
    "off_the_point",
    "invalid_edge",
    "cycle",
    "excluded_finding",
    "correction_wins",
    "not_comparable",
    "needs_the_person",
    "unfaithful",
    "too_many",
    "no_target",
]


class Refusal(Frozen):
    """Why an operation was dropped or downgraded."""

    code: RefusalCode
    detail: str
    proposed: dict[str, JsonValue] = Field(default_factory=dict)
