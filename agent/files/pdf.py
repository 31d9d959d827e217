"""A PDF's pages as paragraphs. A PDF holds only lines, so the wraps and hyphens that layout added are taken out."""

import re
import subprocess
import sys
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from agent.files.limits import check_extent
from agent.files.text import Unreadable
from agent.limits import LONGEST_DOCUMENT, MOST_PAGES
from agent.reader import Reader
from engine.sentences import cut_after_sentence, ends_a_sentence

MOST_SECONDS = 30
# Ligatures, and the typesetter's hyphen.
_AS_TYPED = {point: unicodedata.normalize("NFKC", chr(point)) for point in range(0xFB00, 0xFB07)} | {0x2010: "-"}
_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN = re.compile(r"\b(\w+)[\x02\xad-]\r(\w+)")
# Stands for a wrap until the hyphens have been dealt with.
_WRAP = "\r"
# A running header or footer may stand between the two halves of a sentence.
_NEAR_THE_EDGE = 3


class _Line(NamedTuple):
    text: str
    left: float
    right: float
    top: float
    bottom: float

    @property
    def height(self) -> float:
        return max(self.top - self.bottom, 1)


class _Report(BaseModel):
    locked: bool = False
    count: int = 0
    characters: int = 0
    pages: list[list[_Line]] = []


def pdf_pages(content: bytes) -> list[str]:
    report = _report(content)
    if report.locked:
        raise Unreadable("That PDF is protected by a password. Save a copy without one, and attach that.")
    if not report.count:
        raise Unreadable("That PDF is broken, or is not a PDF. Save or print it as a PDF again.")
    check_extent(report.count, report.characters)
    pages = [[_paragraph(block) for block in _blocks(lines)] for lines in report.pages]
    _drop_running_lines(pages)
    for page, following in pairwise(pages):
        _finish_last_sentence(page, following)
    texts = ["\n\n".join(filter(None, page)).translate(_AS_TYPED) for page in pages]
    words = set(_WORD.findall(" ".join(texts).lower()))
    mended = (_BROKEN.sub(lambda found: _rejoined(found, words), text) for text in texts)
    return [text.replace(_WRAP, " ").replace("\x02", "-") for text in mended]


def _report(content: bytes) -> _Report:
    command = [sys.executable, "-P", str(Path(__file__).with_name("pdf_worker.py")), str(MOST_PAGES)]
    try:
        done = subprocess.run(
            [*command, str(LONGEST_DOCUMENT)], input=content, capture_output=True, timeout=MOST_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise Unreadable(f"That PDF could not be read in {MOST_SECONDS} s. Attach the pages that matter.") from None
    return _Report() if done.returncode else _Report.model_validate_json(done.stdout)


def _blocks(lines: list[_Line]) -> Iterator[list[_Line]]:
    """A paragraph ends at a gap or a change of size, unless its sentence plainly runs on, as into the next column."""
    pitches = sorted(drop for above, line in pairwise(lines) if (drop := _pitch(above, line)) > 0.5)
    usual = min(pitches[len(pitches) // 4], 2.5) if pitches else 0
    widest = max((line.right - line.left for line in lines), default=0)
    block: list[_Line] = []
    for line in lines:
        if block:
            above = block[-1]
            follows = 0 < _pitch(above, line) < 1.25 * usual and 0.85 < line.height / above.height < 1.18
            # A line that stands alone and far off is a running header, whatever comes next.
            near = 0 < _pitch(above, line) < 1.6 * usual
            is_full = above.right - above.left > 0.75 * widest
            goes_on = (
                (block[1:] or near or (is_full and above.text[-1] == "\x02"))
                if line.text[0].islower()
                else (is_full and near)
            )
            if not (follows or (goes_on and not ends_a_sentence(above.text))):
                yield block
                block = []
        block.append(line)
    if block:
        yield block


def _pitch(above: _Line, line: _Line) -> float:
    return (above.bottom - line.bottom) / line.height


def _paragraph(block: list[_Line]) -> str:
    """A line was wrapped if the next word would not have fitted on it. Any other break is the author's."""
    width = max(line.right - line.left for line in block)
    parts = [block[0].text]
    for above, line in pairwise(block):
        word = (line.right - line.left) * (len(line.text.split()[0]) + 2) / len(line.text)
        wrapped = line.text[0].islower() or above.right - above.left + word > 0.9 * width
        parts += [_WRAP if wrapped and not line.text.startswith(("•", "- ")) else "\n", line.text]
    return "".join(parts)


def _drop_running_lines(pages: list[list[str]]) -> None:
    """A short header or footer that repeats, but for its page's number, is kept only where it first stands."""
    edges = [
        {
            text: text.replace(str(number), "", 1)
            for text in (*page[:2], *page[-2:])
            if len(text) < 100 and _WRAP not in text
        }
        for number, page in enumerate(pages, 1)
    ]
    counts = Counter(form for edge in edges for form in set(edge.values()))
    seen: set[str] = set()
    for page, edge in zip(pages, edges, strict=True):
        page[:] = [text for text in page if text not in edge or seen.isdisjoint((text, edge[text]))] or page
        seen |= {form for form in edge.values() if counts[form] > max(2, len(pages) / 2)}


def _finish_last_sentence(page: list[str], following: list[str]) -> None:
    """A sentence counts as being on the page where it starts, so that no quotation loses its beginning or its end."""
    unfinished = [i for i in range(len(page))[-_NEAR_THE_EDGE:] if not ends_a_sentence(page[i])]
    if not unfinished or not following:
        return
    last = max(unfinished, key=lambda i: len(page[i]))
    first = next((i for i, text in enumerate(following[:_NEAR_THE_EDGE]) if text[0].islower()), None)
    if first is None and _WRAP in page[last]:
        first = next(
            (i for i, text in enumerate(following[:_NEAR_THE_EDGE]) if _WRAP in text or ends_a_sentence(text)), None
        )
    if first is not None:
        rest, following[first] = cut_after_sentence(following[first])
        page[last] += _WRAP + rest
        following[:] = filter(None, following)


def _rejoined(found: re.Match[str], words: set[str]) -> str:
    """The file's own spelling elsewhere decides. Failing that, two whole words keep their hyphen."""
    head, tail = found.groups()
    closed = (head + tail).lower()
    if "\xad" in found[0]:
        return head + tail
    if not (closed.isalpha() and (tail.islower() or head.isupper())) or f"{head}-{tail}".lower() in words:
        return f"{head}-{tail}"
    if closed in words:
        return head + tail
    is_word = Reader.shared().is_word
    compound = min(len(head), len(tail)) > 2 and is_word(head.lower()) and is_word(tail.lower()) and not is_word(closed)
    return f"{head}-{tail}" if compound else head + tail
