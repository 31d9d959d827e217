"""The questions of meaning that the engine puts to the reader. The same texts always get the same verdict."""

from collections.abc import Sequence
from datetime import date
from typing import Protocol

from engine.reading import Reading
from engine.records import Finding, Question
from engine.vocabulary import Asking, Outcome, Relation, Route, Side, Stance

# Only this many candidates get a full reading, which keeps a turn's cost flat.
SHORTLIST = 3


class Judge(Protocol):
    def read(self, text: str, question: str | None = None, *, opening: bool = False) -> Reading: ...

    def answered_by(self, statement: str, questions: Sequence[str], *, surely: bool = False) -> list[int]: ...

    def same_as(self, question: str, others: Sequence[str]) -> int | None: ...

    def relate(self, earlier: Sequence[str], statement: str) -> list[Relation]: ...

    def corrected(self, earlier: Sequence[str], correction: str) -> int | None: ...

    def route(self, question: str) -> Route: ...

    def faithful(self, said: str, sentence: str) -> bool: ...

    def stance(self, question: str | None, statement: str) -> Stance: ...

    def bearings(self, options: Sequence[str], statement: str) -> list[Side | None]: ...

    def measured(self, criteria: Sequence[str], statement: str) -> int | None: ...

    def outcomes(self, conditions: Sequence[str], statement: str) -> list[Outcome]: ...

    def asking(self, question: str) -> Asking: ...

    def relevant(self, concerns: Sequence[str], passages: Sequence[str], limit: int) -> list[int]: ...

    def is_word(self, word: str) -> bool: ...

    def shortlist(self, text: str, others: Sequence[str], limit: int) -> list[int]: ...


class Calendar(Protocol):
    """The engine has no clock."""

    @property
    def today(self) -> date: ...

    def find(self, text: str) -> date | None:
        """The day to come that the text names, if any."""


def nearest_questions(judge: Judge, text: str, questions: Sequence[Question]) -> list[Question]:
    return [questions[index] for index in judge.shortlist(text, [q.label for q in questions], SHORTLIST)]


def nearest_findings(judge: Judge, text: str, findings: Sequence[Finding]) -> list[Finding]:
    return [findings[index] for index in judge.shortlist(text, [f.in_context for f in findings], SHORTLIST)]


def same_question(judge: Judge, text: str, questions: Sequence[Question], *, broad: bool = False) -> Question | None:
    """The question whose answer would answer this one too. Broad ones are passed over unless asked for."""
    for question in questions:
        if text.casefold() in (question.text.casefold(), question.label.casefold()):
            return question
    near = nearest_questions(judge, text, [question for question in questions if broad or not question.broad])
    index = judge.same_as(text, [question.label for question in near])
    return None if index is None else near[index]
