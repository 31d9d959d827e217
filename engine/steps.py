"""What a person can do on a turn: write a message, ask their own question, or press a button."""

from typing import Literal

from engine.vocabulary import Frozen

Action = Literal[
    "next",
    "done",
    "reopen",
    "agree",
    "not_relevant",
    "restore",
    "correct",
    "undo",
    "focus",
    "merge",
    "confirm",
    "summarise",
]


class Say(Frozen):
    say: str


class Ask(Frozen):
    ask: str


class Do(Frozen):
    do: Action
    target: str | None = None
    """A question, finding or interpretation. By default, the latest that the action can apply to."""
    text: str | None = None
    """The new wording, for `correct`."""


Step = Say | Ask | Do


def words_of(step: Step) -> str | None:
    """What the person wrote, if anything."""
    if isinstance(step, Say):
        return step.say
    return step.ask if isinstance(step, Ask) else step.text
