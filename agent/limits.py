"""What a person may send. Anything else is refused before it is saved or read."""

from agent.errors import BadInput
from engine.steps import Action, Ask, Attach, Do, Step

LONGEST_MESSAGE = 20_000
LONGEST_QUESTION = 500
LONGEST_TITLE = 120
LONGEST_KEY = 255
MOST_PAGES = 200
LONGEST_DOCUMENT = 1_000_000
# The fields that a button needs, and those that it may also have.
_FIELDS: dict[Action, tuple[tuple[str, ...], tuple[str, ...]]] = {
    "correct": (("text",), ()),
    "add_option": (("text",), ()),
    "add_criterion": (("text",), ()),
    "mark": (("stance",), ()),
    "place": (("option",), ("criterion", "side")),
    "fill": (("option",), ("criterion",)),
    "plan": ((), ("text", "date")),
    "set_review": (("date",), ()),
}


def check_step(step: Step) -> None:
    if isinstance(step, Attach):
        check_text(step.attach, "file name", LONGEST_KEY)
        if len(step.pages) > MOST_PAGES:
            raise BadInput(f"That file has {len(step.pages):,} pages, and the limit is {MOST_PAGES}.", code="too_long")
        check_text(step.text, "file", LONGEST_DOCUMENT)
    elif isinstance(step, Do):
        _check_button(step)
    elif isinstance(step, Ask):
        check_text(step.ask, "question", LONGEST_QUESTION)
    else:
        check_text(step.say, "message", LONGEST_MESSAGE)


def _check_button(step: Do) -> None:
    needed, allowed = _FIELDS.get(step.do, ((), ()))
    given = step.model_dump(exclude={"do"}, exclude_none=True)
    for name, value in given.items():
        if name not in ("target", *needed, *allowed):
            takers = [action for action, fields in _FIELDS.items() if name in (*fields[0], *fields[1])]
            raise BadInput(f"'{step.do}' takes no {name}. That goes with: {', '.join(takers)}.")
        if name in ("target", "option", "criterion"):
            check_text(value, name, 64)
    if step.do == "correct":
        check_text(step.text or "", "correction", LONGEST_MESSAGE)
    elif missing := [name for name in needed if name not in given]:
        raise BadInput(f"'{step.do}' needs its {missing[0]}.")
    elif step.text is not None:
        check_text(step.text, "text", LONGEST_QUESTION)


def check_text(text: str, noun: str, longest: int) -> None:
    if len(text) > longest:
        raise BadInput(
            f"That {noun} has {len(text):,} characters, and the limit is {longest:,}. Send it in shorter parts.",
            code="too_long",
        )
    if not any(character.isprintable() and not character.isspace() for character in text):
        raise BadInput(f"That {noun} is empty. Write a few words and send it again.", code="empty")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise BadInput(f"That {noun} has a broken character at position {error.start + 1}.") from None


def title_from(text: str) -> str:
    words = " ".join("".join(c if c.isprintable() else " " for c in text[: 4 * LONGEST_TITLE]).split())
    return words if len(words) <= LONGEST_TITLE else words[: LONGEST_TITLE - 1].rsplit(" ", 1)[0] + "…"
