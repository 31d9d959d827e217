"""A Word file's pages. It has no fixed ones, so these are the breaks that it recorded when it was last saved."""

import io
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import docx
from docx.oxml.ns import qn

from agent.errors import BadInput
from agent.files.limits import check_extent, megabytes
from agent.files.text import Unreadable
from engine.sentences import cut_after_sentence, ends_a_sentence
from engine.steps import PAGE_BREAK

LARGEST_UNPACKED = 50 * 1024 * 1024
MOST_TAGS = 1_500_000
"""Parsed, a tag takes far more room and time than its few bytes."""
# Word keeps an encrypted file, and the old format, in this container and not in a zip.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_RENDERED_BREAK = "\v"
_MARKS = {"tab": " ", "cr": "\n", "noBreakHyphen": "-", "lastRenderedPageBreak": _RENDERED_BREAK}
# Tracked deletions, formatting, and the second copy of a text box.
_UNREAD = ("del", "moveFrom", "pPr", "rPr", "Fallback")
_OFF = ("0", "false", "off")

Element = Any


def word_pages(content: bytes) -> list[str]:
    body, pages = _body(content), _Pages()
    # A section is described at its end, and says how it began.
    later_sections = iter(body.xpath("./w:p/w:pPr/w:sectPr | ./w:sectPr")[1:])
    for block in _within(body, "p", "tbl"):
        if _name(block) == "tbl":
            for row in _rows(block):
                pages.add(row)
            continue
        pages.add((_RENDERED_BREAK if _is_on(block, "pPr", "pageBreakBefore") else "") + _text(block))
        if _child(block, "pPr", "sectPr") is not None:
            kind = _child(next(later_sections, None), "type")
            pages.add("" if kind is not None and kind.get(qn("w:val")) == "continuous" else _RENDERED_BREAK)
    return ["\n\n".join(page) for page in pages.pages[: None if pages.pages[-1] else -1]]


@dataclass
class _Pages:
    pages: list[list[str]] = field(default_factory=lambda: [[]])
    characters: int = 0

    def add(self, paragraph: str) -> None:
        """A sentence counts as being on the page where it starts."""
        for number, part in enumerate(paragraph.split(PAGE_BREAK)):
            if number:
                self.pages.append([])
            first, *others = part.split(_RENDERED_BREAK)
            for following in others:
                if first.strip() and not ends_a_sentence(first):
                    rest, following = cut_after_sentence(following)
                    first += rest
                self._write(first)
                # Word records a rendered break after an explicit one too.
                self.pages += [[]] if self.pages[-1] else []
                first = following
            self._write(first)

    def _write(self, text: str) -> None:
        if text.strip():
            self.pages[-1].append(text.strip())
            self.characters += len(text)
            check_extent(0, self.characters)


def _body(content: bytes) -> Element:
    if content.startswith(_COMPOUND_FILE):
        raise Unreadable("That Word file is protected by a password, or is an old .doc. Save a plain .docx copy.")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as packed:
            if sum(part.file_size for part in packed.infolist()) > LARGEST_UNPACKED:
                limit = megabytes(LARGEST_UNPACKED)
                raise BadInput(f"That Word file unpacks to more than the limit of {limit}.", code="too_large")
            # python-docx would inflate a whole part before it noticed that the stated size was false.
            plain, tags = io.BytesIO(), 0
            with zipfile.ZipFile(plain, "w") as unpacked:
                for part in {part.filename: part for part in packed.infolist()}.values():
                    if part.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                        data = packed.open(part).read(part.file_size)
                        tags += data.count(b"<")
                        unpacked.writestr(part.filename, data)
        if tags > MOST_TAGS:
            raise BadInput("That Word file is too intricate to read. Save it as a PDF.", code="too_large")
        body = docx.Document(plain).element.body
        assert body is not None
    except BadInput:
        raise
    except Exception:  # The zip, XML and Word layers each have errors of their own, and document few.
        raise Unreadable("That Word file is broken, or is not a .docx. Open it in Word and save it again.") from None
    return body


def _name(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _child(element: Element, *path: str) -> Element:
    return None if element is None else element.find("/".join(qn(f"w:{name}") for name in path))


def _is_on(element: Element, *path: str) -> bool:
    switch = _child(element, *path)
    return switch is not None and switch.get(qn("w:val")) not in _OFF


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost of these, through wrappers such as content controls."""
    for child in element:
        if _name(child) in names:
            yield child
        elif _name(child) not in _UNREAD:
            yield from _within(child, *names)


def _text(element: Element) -> str:
    name = _name(element)
    if name == "t":
        return str(element.text or "")
    if name == "br":
        return PAGE_BREAK if element.get(qn("w:type")) == "page" else "\n"
    if name in _UNREAD or (name == "r" and _is_on(element, "rPr", "vanish")):
        return ""
    return _MARKS.get(name) or "".join(map(_text, element)) + (" " if name == "p" else "")


def _rows(table: Element) -> Iterator[str]:
    """A row is a paragraph, with each cell named by its column where the table has headings."""
    headings: list[str] = []
    for number, row in enumerate(_within(table, "tr")):
        texts = [_text(cell).replace(PAGE_BREAK, _RENDERED_BREAK) for cell in _within(row, "tc")]
        cells = [" ".join(text.replace(_RENDERED_BREAK, "").split()) for text in texts]
        # Word takes any first row for headings, so one with a figure in it must have been marked as such.
        looks_like_headings = len(cells) > 2 and not any(map(str.isdigit, "".join(cells)))
        if number == 0 and (_is_on(row, "trPr", "tblHeader") or looks_like_headings):
            headings = cells
        elif len(cells) == len(headings):
            cells = [f"{head}: {cell}" if head and cell else cell for head, cell in zip(headings, cells, strict=True)]
        # Each cell of a row records the same break.
        before = _RENDERED_BREAK if any(text.startswith(_RENDERED_BREAK) for text in texts) else ""
        after = _RENDERED_BREAK if any(_RENDERED_BREAK in text[1:] for text in texts) else ""
        yield before + " | ".join(filter(None, cells)) + after
