"""The overview's figures: the behaviour mix, confusion against the labels, and how often each rule fires."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from agent.review.intervals import Estimate, proportion
from agent.review.replay import BEHAVIOURS, REQUEST
from agent.review.turns import Tally
from engine.policy import Policy
from engine.vocabulary import Behaviour


@dataclass
class RuleUse:
    behaviour: Behaviour | None = None
    fired: int = 0
    preempted: int = 0
    """How often it matched, and an earlier rule or a request came first."""
    right: int = 0
    wrong: int = 0


@dataclass
class Report:
    mix: Counter[Behaviour] = field(default_factory=Counter)
    confusion: Counter[tuple[Behaviour, Behaviour]] = field(default_factory=Counter)
    """By what it should have been, then what it was."""
    thumbs: Counter[int | None] = field(default_factory=Counter)
    requests: Counter[str] = field(default_factory=Counter)
    rules: dict[str, dict[str, RuleUse]] = field(default_factory=dict)
    """By policy, then rule."""

    @property
    def accuracy(self) -> Estimate | None:
        labelled = self.confusion.total()
        return proportion(sum(self.confusion[each, each] for each in BEHAVIOURS), labelled) if labelled else None


def report(tallies: Iterable[Tally], policies: Iterable[Policy]) -> Report:
    """A rule that never even matches leaves no trace in a turn, so it is known only from `policies`."""
    found, known = Report(), {policy.name: policy.rules for policy in policies}
    for tally in tallies:
        found.mix[tally.behaviour] += tally.turns
        found.thumbs[tally.thumb] += tally.turns
        if tally.should_be:
            found.confusion[tally.should_be, tally.behaviour] += tally.turns
        if tally.policy not in found.rules:
            found.rules[tally.policy] = {rule.name: RuleUse(rule.behaviour) for rule in known.get(tally.policy, ())}
        rules = found.rules[tally.policy]
        for name in tally.preempted:
            rules.setdefault(name, RuleUse()).preempted += tally.turns
        if tally.rule.startswith(REQUEST):
            found.requests[tally.rule] += tally.turns
            continue
        use = rules.setdefault(tally.rule, RuleUse())
        use.behaviour = tally.behaviour
        use.fired += tally.turns
        if tally.should_be == tally.behaviour:
            use.right += tally.turns
        elif tally.should_be:
            use.wrong += tally.turns
    return found
