"""The simulated person, who answers from a hidden crux when asked about it and otherwise doesn't know."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Protocol

from agent.reader.sentences import Sentences
from agent.scripts.format import Crux, Dossier
from engine.judge import Judge
from engine.steps import Do
from engine.turn_record import TurnRecord

# Cosines, set against a strong model's verdicts on the dev dossiers.
_VERY_NEAR, _FAIRLY_NEAR = 0.55, 0.3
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
    """A crux is asked about when its topic is very near the question, or fairly near and the reader agrees."""

    reader: Judge

    def match(self, question: str, cruxes: Sequence[Crux]) -> Iterator[int]:
        # A follow-up's quotation of an earlier answer is not what it asks.
        vectors = Sentences.shared().vectors([question.rpartition("”")[2] or question, *(c.topic for c in cruxes)])
        nearness = vectors[1:] @ vectors[0]
        for index in map(int, (-nearness).argsort(kind="stable")):
            crux = cruxes[index]
            if nearness[index] >= _VERY_NEAR or (nearness[index] >= _FAIRLY_NEAR and self._agrees(question, crux)):
                yield index

    def _agrees(self, question: str, crux: Crux) -> bool:
        return self.reader.same_as(question, [crux.topic]) == 0 or bool(self.reader.answered_by(crux.reply, [question]))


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
