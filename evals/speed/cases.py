"""Messages and long cases to time. The words come from the reader's examples, and no message is used twice."""

import random
from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

from engine.steps import Ask, Say, Step
from evals.reader.examples import Message, read_split


class Row(NamedTuple):
    measure: str
    result: str
    target: str = ""
    met: bool | None = None


def messages() -> list[Message]:
    found = list({m.text: m for m in read_split("train") if isinstance(m, Message)}.values())
    random.Random(0).shuffle(found)
    return found


def openings() -> Iterator[str]:
    return cycle([message.text for message in messages() if message.opening in ("decision", "diagnosis")])


def answers() -> Iterator[Message]:
    return cycle([m for m in messages() if m.route and all(span.intent == "answer" for span in m.spans)])


def long_conversation() -> Iterator[Step]:
    """Endlessly: a question of their own, its answer, and a remark that nobody asked for."""
    supply = answers()
    for message in supply:
        yield from (Ask(ask=message.question), Say(say=message.text), Say(say=next(supply).text))
