"""What a person may send. Anything else is refused before it is saved or read."""

from agent.errors import BadInput
from engine.steps import Ask, Do, Step, words_of

LONGEST_MESSAGE = 20_000
LONGEST_QUESTION = 500
LONGEST_TITLE = 120
LONGEST_KEY = 255


def check_step(step: Step) -> None:
    if isinstance(step, Do):
        if step.target is not None:
            check_text(step.target, "target", 64)
        if step.do != "correct":
            if step.text is not None:
                raise BadInput(f"Only 'correct' takes a text, and this is '{step.do}'.")
            return
    noun = "question" if isinstance(step, Ask) else "correction" if isinstance(step, Do) else "message"
    check_text(words_of(step) or "", noun, LONGEST_QUESTION if isinstance(step, Ask) else LONGEST_MESSAGE)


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
