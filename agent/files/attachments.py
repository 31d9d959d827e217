"""Turns a file into an `Attach` step. It blocks, so async code calls it in a thread."""

from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from agent.errors import BadInput
from agent.files.limits import LARGEST_FILE, check_extent, check_size
from agent.files.pdf import pdf_pages
from agent.files.text import Unreadable, content_of, decoded, tidied
from agent.files.word import word_pages
from agent.limits import check_step
from engine.steps import PAGE_BREAK, Attach

KINDS = "Attach a text (.txt), Markdown (.md), PDF or Word (.docx) file."


def _text_pages(content: bytes) -> list[str]:
    return decoded(content).rstrip().split(PAGE_BREAK)


_READERS: dict[str, Callable[[bytes], list[str]]] = {
    **dict.fromkeys((".txt", ".text", ".md", ".markdown"), _text_pages),
    ".pdf": pdf_pages,
    ".docx": word_pages,
}


def attachment(name: str, content: bytes) -> Attach:
    """Raises BadInput. Only the last part of `name` is kept, since a folder's name may be private."""
    file = PureWindowsPath("".join(c if c.isprintable() else " " for c in name).strip())
    suffix = file.suffix.lower()
    if suffix == ".doc":
        raise BadInput("That is an old Word file (.doc). Save it as .docx or PDF.", code="unsupported_file")
    if suffix not in _READERS:
        raise BadInput(f"That type of file cannot be read. {KINDS}", code="unsupported_file")
    check_size(len(content), LARGEST_FILE)
    pages = _READERS[suffix](content) if content else []
    check_extent(len(pages), sum(map(len, pages)) + len(pages) - 1)
    pages = [tidied(page) for page in pages]
    if not any(character.isalnum() for page in pages for character in page):
        scan = " If it is a scan or a picture, run text recognition (OCR) on it first."
        raise Unreadable(f"That file has no text in it.{scan if content and suffix in ('.pdf', '.docx') else ''}")
    step = Attach(attach=file.name, pages=tuple(pages))
    check_step(step)
    return step


def attachment_at(path: Path) -> Attach:
    return attachment(path.name, content_of(path, LARGEST_FILE))
