"""What the reader made of a message."""

from typing import Literal

from engine.vocabulary import Firmness, Frozen, Intent, OpeningKind, SpanKind


class Span(Frozen):
    """A sentence or a clause that stands alone, with its qualifier. Offsets count code points."""

    start: int
    end: int
    intent: Intent = "answer"
    firmness: Firmness | None = None
    """None when the span has no content, as in a request or a greeting."""
    kind: SpanKind = "fact"
    answers: bool = False
    """Whether it answers the question that it was read against."""
    polarity: Literal["yes", "no"] | None = None
    options: tuple[tuple[int, int], ...] = ()
    """Where in the message it names options."""
    foreign: bool = False
    """Not English, so the reader could not judge it and holds it as hedged."""

    @property
    def replies(self) -> bool:
        """A correction, a lean or a decision is about the case, not about the question in hand."""
        return self.answers and self.intent not in ("correct", "lean", "decide")


class Reading(Frozen):
    """A message's spans, in order. Together they hold every character that is not white space."""

    spans: tuple[Span, ...]
    opening: OpeningKind | None = None
