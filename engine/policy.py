"""A policy: ordered rules, without weights. The first that matches chooses the behaviour."""

from typing import Self

from pydantic import model_validator

from engine.assessment import Assessment, Certainty, Dimension, Health, Method, Phase, Progress, Quality, Trend
from engine.signals import ChangeKind
from engine.vocabulary import Behaviour, CaseStatus, Frozen, Move


class Range(Frozen):
    at_least: int = 0
    at_most: int | None = None

    def __contains__(self, count: int) -> bool:
        return count >= self.at_least and (self.at_most is None or count <= self.at_most)


class Condition(Frozen):
    """Tests on the assessment's fields of the same names. A list passes when it has the field's value."""

    phase: tuple[Phase, ...] | None = None
    progress: tuple[Progress, ...] | None = None
    health: tuple[Health, ...] | None = None
    confidence: tuple[Certainty, ...] | None = None
    move: tuple[Move, ...] | None = None
    changes: tuple[ChangeKind, ...] | None = None
    status: tuple[CaseStatus, ...] | None = None
    just_ended: bool | None = None
    evidence_quality: tuple[Quality, ...] | None = None
    understanding_trend: tuple[Trend, ...] | None = None
    uncertainty_trend: tuple[Trend, ...] | None = None
    last_behaviour: tuple[Behaviour, ...] | None = None
    resolved: Range | None = None
    observations: Range | None = None
    turns_since_summary: Range | None = None
    turns_since_acknowledge: Range | None = None

    def results(self, assessment: Assessment) -> list[bool]:
        return [_passes(test, getattr(assessment, name)) for name, test in self if test is not None]


def _passes(test: bool | Range | tuple[str, ...], actual: object) -> bool:
    if isinstance(test, bool):
        return test == actual
    if isinstance(test, Range):
        return isinstance(actual, int) and actual in test
    values = actual if isinstance(actual, tuple) else (actual.value if isinstance(actual, Dimension) else actual,)
    return any(value in test for value in values)


class Rule(Frozen):
    name: str
    behaviour: Behaviour
    when: Condition = Condition()
    """Every test must pass."""
    unless: Condition = Condition()
    """No test may pass."""

    def matches(self, assessment: Assessment) -> bool:
        return all(self.when.results(assessment)) and not any(self.unless.results(assessment))


class Selection(Frozen):
    behaviour: Behaviour
    rule: str
    preempted: tuple[str, ...] = ()
    """The later rules that matched too."""


class Policy(Frozen):
    name: str
    assessment: Method
    rules: tuple[Rule, ...]

    @model_validator(mode="after")
    def _always_chooses(self) -> Self:
        names = [rule.name for rule in self.rules]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise ValueError(f"two rules are called {repeated[0]!r}")
        if not self.rules or (self.rules[-1].when, self.rules[-1].unless) != (Condition(), Condition()):
            raise ValueError("the last rule must have no 'when' or 'unless', so that every turn gets a behaviour")
        return self

    def select(self, assessment: Assessment) -> Selection:
        first, *rest = (rule for rule in self.rules if rule.matches(assessment))
        return Selection(behaviour=first.behaviour, rule=first.name, preempted=tuple(rule.name for rule in rest))
