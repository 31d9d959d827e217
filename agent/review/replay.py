"""Replays recorded turns under two policies. No model is called, and no case is changed."""

from collections import Counter
from collections.abc import Iterable
from typing import get_args

from pydantic import BaseModel, ConfigDict, computed_field

from agent.review.feedback import Label
from agent.review.intervals import Estimate, paired_difference, proportion
from engine.assessment import assess
from engine.policy import Policy, Selection
from engine.signals import Signals
from engine.steps import Attach, Do, Step, words_of
from engine.vocabulary import Behaviour, Frozen

BEHAVIOURS: tuple[Behaviour, ...] = get_args(Behaviour)
REQUEST = "request:"
CAVEAT = (
    "Each turn is replayed alone, and later turns are the recorded ones: what the person said next, and counts such "
    "as turns_since_acknowledge, follow the replies that they really got. To see a whole conversation under a new "
    "policy, run its script with --policy."
)


class RecordedTurn(BaseModel):
    """As much of a turn record as a replay needs."""

    model_config = ConfigDict(frozen=True, extra="ignore")

    case_id: str
    turn: int
    step: Step
    behaviour: Behaviour
    rule: str
    signals: Signals
    updated_at: str = ""
    title: str = ""
    script: str = ""
    label: Label | None = None


class Side(Frozen):
    """What one policy did."""

    policy: str
    behaviours: dict[Behaviour, int]
    rules: dict[str, int]
    """How often each fired, in the policy's order."""
    never_fired: tuple[str, ...]
    right: int
    accuracy: Estimate | None


class ChangedTurn(Frozen):
    case_id: str
    turn: int
    conversation: str
    message: str
    first: Selection
    second: Selection
    should_be: Behaviour | None

    @property
    def gain(self) -> int:
        """1 if the second policy mends this turn, -1 if it breaks it."""
        return (self.second.behaviour == self.should_be) - (self.first.behaviour == self.should_be)


class Comparison(Frozen):
    turns: int
    requests: int
    """Turns that served a request, which are the same under every policy."""
    labelled: int
    first: Side
    second: Side
    mended: int
    broken: int
    difference: Estimate | None
    """The second's accuracy less the first's."""
    changed: tuple[ChangedTurn, ...]
    """Broken turns first, then mended ones, then the rest."""
    caveat: str = CAVEAT

    @computed_field  # type: ignore[prop-decorator]
    @property
    def verdict(self) -> str:
        if not self.changed:
            return "The two policies choose the same behaviour on every turn."
        if self.difference is None:
            return "No turn is labelled, so neither policy can be called better."
        if self.difference.low > 0:
            return "The second policy is more accurate on the labelled turns."
        if self.difference.high < 0:
            return "The first policy is more accurate on the labelled turns."
        return "These labels cannot tell the two apart. Label more of the turns that change."


def replay(turn: RecordedTurn, policy: Policy) -> Selection:
    if turn.rule.startswith(REQUEST):
        return Selection(behaviour=turn.behaviour, rule=turn.rule)
    return policy.select(assess(turn.signals, policy.assessment))


def message_of(step: Step) -> str:
    if isinstance(step, Do):
        return " ".join(filter(None, [f"[{step.do.replace('_', ' ')}]", step.text]))
    return f"[attach] {step.attach}" if isinstance(step, Attach) else words_of(step) or ""


def compare(turns: Iterable[RecordedTurn], first: Policy, second: Policy) -> Comparison:
    outcomes: list[tuple[Selection, Selection, Behaviour | None]] = []
    changed = []
    for turn in turns:
        one, other = replay(turn, first), replay(turn, second)
        should_be = turn.label.behaviour if turn.label else None
        outcomes.append((one, other, should_be))
        if one.behaviour != other.behaviour:
            changed.append(
                ChangedTurn(
                    case_id=turn.case_id,
                    turn=turn.turn,
                    conversation=turn.script or turn.title or turn.case_id,
                    message=message_of(turn.step),
                    first=one,
                    second=other,
                    should_be=should_be,
                )
            )
    labelled = sum(should_be is not None for *_, should_be in outcomes)
    gains = Counter(turn.gain for turn in changed)
    return Comparison(
        turns=len(outcomes),
        requests=sum(one.rule.startswith(REQUEST) for one, *_ in outcomes),
        labelled=labelled,
        first=_side(first, [(one, should_be) for one, _, should_be in outcomes], labelled),
        second=_side(second, [(other, should_be) for _, other, should_be in outcomes], labelled),
        mended=gains[1],
        broken=gains[-1],
        difference=paired_difference(gains[1], gains[-1], labelled) if labelled else None,
        changed=tuple(sorted(changed, key=lambda turn: (-1, 1, 0).index(turn.gain))),
    )


def _side(policy: Policy, outcomes: list[tuple[Selection, Behaviour | None]], labelled: int) -> Side:
    behaviours = Counter(chosen.behaviour for chosen, _ in outcomes)
    fired = Counter(chosen.rule for chosen, _ in outcomes)
    right = sum(chosen.behaviour == should_be for chosen, should_be in outcomes)
    return Side(
        policy=policy.name,
        behaviours={behaviour: behaviours[behaviour] for behaviour in BEHAVIOURS},
        rules={rule.name: fired[rule.name] for rule in policy.rules},
        never_fired=tuple(rule.name for rule in policy.rules if not fired[rule.name]),
        right=right,
        accuracy=proportion(right, labelled) if labelled else None,
    )
