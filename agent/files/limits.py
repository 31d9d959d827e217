"""How large a file may be. `agent.limits` has the limits on its text."""

from agent.errors import BadInput
from agent.limits import LONGEST_DOCUMENT, MOST_PAGES
from engine.steps import Attach, Step

LARGEST_FILE = 10 * 1024 * 1024
LARGEST_UPLOAD = LARGEST_FILE + 64 * 1024
"""A file, with the form that carries it."""
LARGEST_EXPORT = 50 * 1024 * 1024


def check_size(size: int, largest: int) -> None:
    if size > largest:
        raise BadInput(f"That file is over the limit of {megabytes(largest)}.", code="too_large")


def check_extent(pages: int, characters: int) -> None:
    """For use while a file is being read, so that a long one is refused early."""
    remedy = "Attach the part that matters."
    if pages > MOST_PAGES:
        raise BadInput(f"That file has {pages:,} pages, and the limit is {MOST_PAGES}. {remedy}", code="too_long")
    if characters > LONGEST_DOCUMENT:
        raise BadInput(f"That file has over {LONGEST_DOCUMENT:,} characters, the limit. {remedy}", code="too_long")


def without_pages(step: Step) -> Step:
    """A step as lists and records show it."""
    return Attach(attach=step.attach) if isinstance(step, Attach) else step


def megabytes(size: int) -> str:
    return f"{size // 1024**2} MB"
