"""Turns a file into an `Attach` step. It blocks, so async code calls it in a thread."""

from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from agent.errors import BadInput
from agent.files.pdf import pdf_pages
from agent.files.text import Unreadable, decoded
from agent.files.word import word_pages
from agent.limits import LARGEST_FILE, check_step, megabytes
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
    _check_size(len(content), LARGEST_FILE)
    pages = _READERS[suffix](content) if content else []
    if not any(character.isalnum() for page in pages for character in page):
        scan = " If it is a scan or a picture, run text recognition (OCR) on it first."
        raise Unreadable(f"That file has no text in it.{scan if content and suffix in ('.pdf', '.docx') else ''}")
    step = Attach(attach=file.name, pages=tuple(pages))
    check_step(step)
    return step


def attachment_at(path: Path) -> Attach:
    return attachment(path.name, content_of(path, LARGEST_FILE))


def content_of(path: Path, largest: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(largest + 1)
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise Unreadable("That is not the path of a file.") from None
    _check_size(len(content), largest)
    return content


def _check_size(size: int, largest: int) -> None:
    if size > largest:
        raise BadInput(f"That file is over the limit of {megabytes(largest)}.", code="too_large")
