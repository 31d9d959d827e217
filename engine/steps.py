"""What a person can do on a turn: write a message, ask their own question, press a button, or attach a file."""

import datetime
from typing import Literal

from engine.vocabulary import Frozen, Side, Stance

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
    "advise",
    "guide",
    "add_option",
    "drop_option",
    "add_criterion",
    "mark",
    "place",
    "fill",
    "plan",
    "set_review",
    "review",
]
PAGE_BREAK = "\f"


class Say(Frozen):
    say: str


class Ask(Frozen):
    ask: str


class Do(Frozen):
    do: Action
    target: str | None = None
    """A question, finding or interpretation. By default, the latest that the action can apply to.

    For `guide`, the situation guide to take questions from. Without one, the general questions are asked.
    """
    text: str | None = None
    """The wording, for `correct`, `add_option` and `add_criterion`. For `plan`, who or what could tell them."""
    option: str | None = None
    """A column of the table, for `place` and `fill`: an option, or a puzzle's explanation."""
    criterion: str | None = None
    """A row of the table, for `place` and `fill`."""
    side: Side | None = None
    """For `place`. Without one, the finding is taken out of that column."""
    stance: Stance | None = None
    """For `mark`."""
    date: datetime.date | None = None
    """For `plan` and `set_review`."""


class Attach(Frozen):
    attach: str
    """The file's name."""
    pages: tuple[str, ...] = ()
    """Its text. A turn record leaves this out."""

    @property
    def text(self) -> str:
        return PAGE_BREAK.join(page.replace(PAGE_BREAK, "\n") for page in self.pages)


Step = Say | Ask | Do | Attach


def words_of(step: Step) -> str | None:
    """What the person wrote, if anything."""
    if isinstance(step, Say):
        return step.say
    if isinstance(step, Attach):
        return None
    return step.ask if isinstance(step, Ask) else step.text
