"""The closed sets of words that the whole product shares."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    """An immutable record that refuses unknown fields."""

    model_config = ConfigDict(frozen=True, extra="forbid")


Firmness = Literal["firm", "conditional", "hedged", "reported", "relative", "unsure"]
Commitment = Literal[Firmness, "elsewhere"]
Move = Literal[
    "answer",
    "ask_why",
    "ask_help",
    "ask_advice",
    "ask_summary",
    "done",
    "correct",
    "overloaded",
    "decide",
    "lean",
    "go_on",
    "chitchat",
    "crisis",
]
# A move, or one of the finer requests that a button can also make.
Intent = Literal[Move, "ask_plain", "undo", "reopen", "agree", "not_relevant", "restore"]
SpanKind = Literal["fact", "figure", "change", "cause", "want", "option", "choice", "doubt"]
OpeningKind = Literal["decision", "diagnosis", "scattered", "empty"]
Relation = Literal["contradicts", "corrects", "unlike", "supports", "weakens", "repeats", "neutral"]
Side = Literal["favours", "counts_against", "describes"]
# A wish can be traded and a limit cannot. `tipping` names what would change their mind.
Stance = Literal["plain", "wish", "limit", "tipping"]
Asking = Literal["fair", "compound", "leading"]
Outcome = Literal["silent", "meets", "fails"]
Route = Literal["evidence", "user"]
Pattern = Literal["decision", "diagnosis", "explanation", "comparison", "comparability_check", "prioritisation"]
QuestionStatus = Literal["open", "answered", "tentative", "to_find_out", "parked"]
CaseStatus = Literal["investigating", "resolution_achieved", "evidence_limit_reached"]
Behaviour = Literal["acknowledge", "clarify", "summarise", "pause", "continue"]
Confidence = Literal["low", "medium", "high"]
Disposition = Literal["agree", "not_relevant"]
NodeKind = Literal[
    "observation",
    "reported_claim",
    "metric",
    "state",
    "transition",
    "relationship",
    "assumption",
    "unknown",
    "conclusion",
    "option",
    "criterion",
]
NodeStatus = Literal["known", "unknown", "provisional", "supported", "weakened", "contradicted", "resolved"]
EdgeKind = Literal[
    "supports",
    "weakens",
    "contradicts",
    "depends_on",
    "causes",
    "may_cause",
    "measures",
    "compares_with",
    "updates",
    "other",
]
