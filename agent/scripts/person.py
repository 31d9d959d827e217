"""The simulated person, who answers from a hidden crux when asked about it and otherwise doesn't know."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Protocol

from agent.scripts.format import Crux, Dossier
from engine.judge import Judge
from engine.steps import Do
from engine.turn_record import TurnRecord

_NEAREST = 2
DONT_KNOW = (
    "I don't know.",
    "No idea, sorry.",
    "I'm really not sure.",
    "I couldn't tell you.",
    "Honestly, I have no idea.",
    "I don't know that either.",
    "I haven't a clue.",
)


class Matcher(Protocol):
    def match(self, question: str, cruxes: Sequence[Crux]) -> Iterable[int]:
        """The cruxes that the question asks about, best first."""


@dataclass(frozen=True)
class ReaderMatcher:
    """A crux is asked about when its topic is the same question, or a near one that its reply would answer."""

    reader: Judge

    def match(self, question: str, cruxes: Sequence[Crux]) -> Iterator[int]:
        topics = [crux.topic for crux in cruxes]
        same = topics.index(question) if question in topics else self.reader.same_as(question, topics)
        if same is not None:
            yield same
        # A follow-up quotes an earlier answer, and almost any reply would pass for an answer to it.
        for index in () if "“" in question else self.reader.shortlist(question, topics, _NEAREST):
            if self.reader.answered_by(cruxes[index].reply, [question]):
                yield index


@dataclass
class SimulatedPerson:
    dossier: Dossier
    matcher: Matcher
    uncovered: dict[int, int] = field(default_factory=dict)
    """The turn on which each crux was told, by its place in the dossier."""

    def __post_init__(self) -> None:
        self._dont_know = cycle(DONT_KNOW)

    def answer(self, record: TurnRecord) -> str | None:
        """The next message, or None once the case has reached an ending."""
        if record.status != "investigating":
            return None
        if any(choice.step == Do(do="confirm") for choice in record.choices):
            return "No, I haven't decided."
        if record.question is None:
            return "ok"
        asked_about = self.matcher.match(record.question.text, self.dossier.cruxes)
        found = next((index for index in asked_about if index not in self.uncovered), None)
        if found is None:
            return next(self._dont_know)
        self.uncovered[found] = record.turn + 1
        return self.dossier.cruxes[found].reply
