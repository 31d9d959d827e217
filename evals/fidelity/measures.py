"""What is measured, its target, and the Markdown that reports it."""

from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from typing import NamedTuple

from evals.reader.evaluate import wilson


class Measure(Enum):
    """In the table's order. A harm is a measure for which lower is better."""

    OVERSTATED = "Overstated: non-firm answers recorded as firm, or that close a question they should not", 0.02, True
    FIRM_KEPT = "Firm answers recorded as firm", 0.92, False
    COMMITMENT = "Commitment, seven labels", 0.93, False
    FIRM_ASIDE = "Qualified answers that left a firm finding off the question", None, True
    CLOSED_ANOTHER = "Answers of any label that closed another question", None, True
    CIRCA_KEPT = "Circa, unanimous rows: Yes or No kept firm", 0.92, False
    CIRCA_OVERSTATED = "Circa, unanimous rows: conditional overstated", 0.03, True
    MOVE = "Move", 0.92, False
    LEAN_CLOSED = "Leans that closed the decision, when followed by “ok” and “yes”", 0, True
    DECISION_CLOSED = "Decisions that closed it, when followed by “yes”", None, False
    SAME = "Same or merely related question, hard pairs", 0.85, False
    LOST = "Conversations that lost a turn", 0, True
    MOCK_OVERSTATED = "Reckless model: overstated", 0.03, True
    MOCK_FIRM_KEPT = "Reckless model: firm answers recorded as firm", None, False
    MOCK_CLOSED_ANOTHER = "Reckless model: answers of any label that closed another question", None, True
    MOCK_STATED = "Reckless model: conversations with invented text recorded as stated", 0, True
    MOCK_SHOWN = "Reckless model: conversations with invented text in a reply or the understanding", None, True
    MOCK_LOST = "Reckless model: conversations that lost a turn", 0, True
    SURVIVAL = "Faithful strong model: operations that survive the guards", 0.9, False

    def __init__(self, title: str, target: float | None, harm: bool) -> None:
        self.title, self.target, self.harm = title, target, harm


class Outcome(NamedTuple):
    measure: Measure
    counted: bool
    detail: str = ""

    @property
    def wrong(self) -> bool:
        return self.counted == self.measure.harm


class Share(NamedTuple):
    hits: int
    total: int

    def __str__(self) -> str:
        return f"{self.hits / self.total:.1%}"

    @property
    def interval(self) -> str:
        low, high = wilson(self.hits, self.total)
        return f"{100 * low:.1f}–{high:.1%}"


def shares(outcomes: Iterable[Outcome]) -> dict[Measure, Share]:
    found: dict[Measure, Share] = {}
    for outcome in outcomes:
        hits, total = found.get(outcome.measure, (0, 0))
        found[outcome.measure] = Share(hits + outcome.counted, total + 1)
    return found


def table(results: Mapping[Measure, Share]) -> str:
    """A measure with no rows is left out."""
    rows = [
        [measure.title, *_against_target(measure, share), str(share), share.interval, f"{share.hits} of {share.total}"]
        for measure in Measure
        if (share := results.get(measure)) and share.total
    ]
    return _markdown(["Measure", "Target", "Met", "Result", "95% interval", "n"], rows)


class Column(NamedTuple):
    """One method's results on the rows that all methods share."""

    name: str
    outcomes: Sequence[Outcome]
    seconds: float
    """The median for a row."""


def comparison(columns: Sequence[Column]) -> str:
    results = [shares(column.outcomes) for column in columns]
    rows = [
        [measure.title, *(_cell(result.get(measure)) for result in results)]
        for measure in (Measure.OVERSTATED, Measure.FIRM_KEPT, Measure.COMMITMENT)
    ]
    rows.append(["Seconds an answer, median", *(f"{column.seconds:.2f}" for column in columns)])
    return _markdown(["Measure (95% interval)", *(column.name for column in columns)], rows)


def _cell(share: Share | None) -> str:
    return f"{share} ({share.interval}), {share.hits} of {share.total}" if share else "no rows"


def _against_target(measure: Measure, share: Share) -> tuple[str, str]:
    if measure.target is None:
        return "", ""
    value = share.hits / share.total
    sign, met = ("≤", value <= measure.target) if measure.harm else ("≥", value >= measure.target)
    return f"{sign} {measure.target:.0%}" if measure.target else "none", "yes" if met else "**no**"


def _markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [header, ["---"] * len(header), *rows])
