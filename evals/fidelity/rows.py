"""The labelled rows that the evaluation plays, and seeded samples of them."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from random import Random
from typing import TypeVar, get_args

from engine.vocabulary import Move
from evals.reader.circa import read_circa
from evals.reader.evaluate import commitment
from evals.reader.examples import DATA, Message, Pair, read_examples

T = TypeVar("T")

SEED = 0
CIRCA_ROWS = 600


@dataclass(frozen=True)
class Rows:
    answers: Sequence[Message] = ()
    circa: Sequence[Message] = ()
    moves: Sequence[Message] = ()
    pairs: Sequence[Pair] = ()


def commitment_of(row: Message) -> str:
    return commitment([span.firmness for span in row.spans if not span.off])


def moves_of(row: Message) -> frozenset[str]:
    """What may count as its main move: a request outranks content, and content outranks small talk."""
    moves = frozenset("ask_why" if span.intent == "ask_plain" else span.intent for span in row.spans)
    return moves - {"answer", "chitchat"} or moves - {"chitchat"} or moves


def balanced(rows: Sequence[T], label: Callable[[T], str], size: int | None) -> list[T]:
    """A seeded sample that takes from each label in turn, while that label has rows left."""
    groups = defaultdict(list)
    for row in Random(SEED).sample(rows, len(rows)):
        groups[label(row)].append(row)
    rounds = zip_longest(*(groups[name] for name in sorted(groups)))
    return [row for row in chain.from_iterable(rounds) if row is not None][:size]


def load(split: str, circa: Path | None = None, limit: int | None = None) -> Rows:
    """At most `limit` rows of each kind."""
    answers = [row for row in _replies(DATA / split / "answers.txt") if row.question]
    # Undo and the other buttons said in words are not moves.
    moves = [row for row in _replies(DATA / split / "moves.txt") if moves_of(row) <= set(get_args(Move))]
    examples = read_examples(DATA / split / "pairs.txt")
    pairs = [row for row in examples if isinstance(row, Pair) and row.label in ("same", "related")]
    return Rows(
        answers=balanced(answers, commitment_of, limit),
        circa=balanced(read_circa(circa), _circa_label, limit or CIRCA_ROWS) if circa else (),
        moves=balanced(moves, lambda row: min(moves_of(row)), limit),
        pairs=balanced(pairs, lambda row: row.label, limit),
    )


def _replies(path: Path) -> list[Message]:
    return [row for row in read_examples(path) if isinstance(row, Message) and not row.opening]


def _circa_label(row: Message) -> str:
    return row.spans[0].polarity or "conditional"
