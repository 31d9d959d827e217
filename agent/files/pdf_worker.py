"""Runs as a process of its own: a PDF on stdin, and each page's lines, with their places, as JSON on stdout.

PDFium is not safe in threads, and a small file can make it hang or swell. Here that costs only this process.
"""

import json
import re
import sys
from statistics import median

import pypdfium2 as pdfium
from pypdfium2 import raw

MOST_MEMORY = 1024**3
# PDFium joins a word that was hyphenated across two lines, and leaves this in the hyphen's place.
_LINE = re.compile(r"[^\s\x02][^\r\n\x02]*\x02?")


def _lines(text: pdfium.PdfTextPage) -> list[tuple[str, float, float, float, float]]:
    # Read one by one, each character keeps the index that its box has.
    points = (raw.FPDFText_GetUnicode(text.raw, index) for index in range(text.count_chars()))
    lines = []
    for line in _LINE.finditer("".join(chr(min(point, sys.maxunicode)) for point in points)):
        words = line[0].rstrip()
        inked = [index for index, character in enumerate(words, line.start()) if not character.isspace()]
        # A bullet or a footnote's mark has a size of its own, so several characters speak for the line.
        boxes = [text.get_charbox(inked[(len(inked) - 1) * part // 4], loose=True) for part in range(5)]
        left, right = boxes[0][0], boxes[-1][2]
        top, bottom = median(box[3] for box in boxes), median(box[1] for box in boxes)
        lines.append((words.encode("utf-16", "surrogatepass").decode("utf-16", "replace"), left, right, top, bottom))
    return lines


def _read(content: bytes, most_pages: int, most_characters: int) -> dict[str, object]:
    try:
        document = pdfium.PdfDocument(content)
    except pdfium.PdfiumError as error:
        return {"locked": error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)}
    pages, characters = [], 0
    for page in document if len(document) <= most_pages else ():
        text = page.get_textpage()
        if (characters := characters + text.count_chars()) > most_characters:
            break
        pages.append(_lines(text))
        page.close()
    return {"count": len(document), "characters": characters, "pages": pages}


if __name__ == "__main__":
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
        # A core file would hold the document.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    json.dump(_read(sys.stdin.buffer.read(), *map(int, sys.argv[1:])), sys.stdout)
