"""How commitments rank, and what each does to the question that it answers."""

from collections.abc import Iterable
from typing import get_args

from engine.vocabulary import Firmness, QuestionStatus, Route

CAUTION: tuple[Firmness, ...] = get_args(Firmness)
HELD: tuple[Firmness, ...] = ("firm", "conditional")
POSITIONS: tuple[Firmness, ...] = (*HELD, "hedged", "reported")
PLAIN_WORDS: dict[Firmness, str] = {
    "firm": "said firmly",
    "conditional": "on a condition",
    "hedged": "a guess",
    "reported": "someone else's word",
    "relative": "a ranking, not a limit",
    "unsure": "not known",
}


def most_cautious(commitments: Iterable[Firmness]) -> Firmness:
    return max(commitments, key=CAUTION.index)


def stronger(first: Firmness, second: Firmness) -> bool:
    return CAUTION.index(first) < CAUTION.index(second)


def status_after(commitment: Firmness, route: Route) -> QuestionStatus:
    if commitment in HELD:
        return "answered"
    if commitment in POSITIONS:
        return "tentative"
    return "to_find_out" if commitment == "unsure" and route == "evidence" else "open"
