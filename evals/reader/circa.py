"""Reads Circa's indirect answers from a JSON Lines file that is not part of this project."""

import json
from pathlib import Path

from evals.reader.examples import Message, TaggedSpan

# Circa's other labels record the listener's doubt rather than the speaker's.
TAGS = {"Yes": ("firm", "yes"), "No": ("firm", "no"), "Yes, subject to some conditions": ("conditional", None)}


def read_circa(path: Path, *, votes_for_conditional: int = 5) -> list[Message]:
    """The rows that all five crowd workers agreed on. Conditional ones are scarce, so training admits more."""
    messages = []
    for row in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
        firmness, polarity = TAGS.get(row["label"], (None, None))
        text = row["answer"].strip()
        if text and firmness and row["agreement"] >= (5 if firmness == "firm" else votes_for_conditional):
            span = TaggedSpan(0, len(text), firmness=firmness, polarity=polarity)
            messages.append(Message(row["question"], None, None, text, (span,), ()))
    return messages
