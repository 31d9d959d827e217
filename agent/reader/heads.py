"""What each column of the network's output means. Training and reading share this layout."""

from typing import get_args

from engine.vocabulary import Asking, Firmness, Intent, OpeningKind, Outcome, Relation, Route, Side, SpanKind, Stance

Heads = dict[str, tuple[str, ...]]
NO_YES = ("no", "yes")

# Read at a word's first token.
WORD_HEADS: Heads = {"cut": NO_YES, "option": ("outside", "begins", "continues")}
# Averaged over a span's tokens.
SPAN_HEADS: Heads = {
    "intent": get_args(Intent),
    "firmness": (*get_args(Firmness), "none"),
    "kind": get_args(SpanKind),
    "answers": NO_YES,
    # "Yes." answers whatever was asked. This head says whether the words would answer it had it not been asked.
    "volunteers": NO_YES,
    "polarity": ("none", "yes", "no"),
    "foreign": NO_YES,
}
# Read once for the whole input.
WHOLE_HEADS: Heads = {
    "opening": get_args(OpeningKind),
    "route": get_args(Route),
    "sameness": ("related", "same"),
    "relation": get_args(Relation),
    "fidelity": ("distorts", "faithful"),
    "bearing": ("apart", *get_args(Side)),
    "stance": get_args(Stance),
    "concern": ("beside", "measures"),
    "outcome": get_args(Outcome),
    "asking": get_args(Asking),
}
TOKEN_HEADS = WORD_HEADS | SPAN_HEADS
LABELS = TOKEN_HEADS | WHOLE_HEADS


def _columns(heads: Heads) -> dict[str, slice]:
    columns, start = {}, 0
    for name, labels in heads.items():
        columns[name] = slice(start, start + len(labels))
        start += len(labels)
    return columns


COLUMNS = _columns(TOKEN_HEADS) | _columns(WHOLE_HEADS)
