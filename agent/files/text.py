"""What every kind of file shares: its bytes, and their text."""

import re
import unicodedata
from pathlib import Path

from bs4.dammit import UnicodeDammit

from agent.errors import BadInput
from agent.files.limits import check_size

# In this order, unless a byte order mark says otherwise. A guess among code pages misreads short texts.
_ENCODINGS = ["utf-8", "windows-1252"]
# A terminal's colours, control codes, soft hyphens and stray byte order marks.
_UNSEEN = re.compile(r"\x1b\[[0-9;]*m|[\x00-\x08\x0b-\x1f\x7f-\x9f\xad\ufeff]")


class Unreadable(BadInput):
    code = "unreadable_file"


def content_of(path: Path, largest: int) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(largest + 1)
    except OSError as error:
        raise Unreadable(f"{path} cannot be read: {error.strerror}.") from None
    except ValueError:
        raise Unreadable("That is not the path of a file.") from None
    check_size(len(content), largest)
    return content


def decoded(content: bytes) -> str:
    text = UnicodeDammit(content, user_encodings=_ENCODINGS).unicode_markup
    if text is None or "\0" in text:
        raise Unreadable("That file is not text that can be read. Save it as UTF-8, and try again.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def tidied(page: str) -> str:
    """Pages that look the same become the same."""
    text = unicodedata.normalize("NFC", _UNSEEN.sub("", page.replace("\v", "\n"))).replace("\xa0", " ")
    return "\n".join(line.rstrip() for line in text.split("\n"))
