"""Bytes as text, and the one rule that every kind of file shares: a sentence stays whole."""

import re

from charset_normalizer import from_bytes

from agent.errors import BadInput

# Given every code page, a short text with one accent is often taken for Baltic or Chinese.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_SENTENCE_END = re.compile(r"[.!?。][\"'”’)]*(?=\s+[^\sa-z\d]|\s*\Z)|\Z")


class Unreadable(BadInput):
    code = "unreadable_file"


def decoded(content: bytes) -> str:
    match = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False).best()
    if match is None or "\0" in (text := str(match)):
        raise Unreadable("That file is not text that can be read. Save it as UTF-8, and try again.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def cut_after_sentence(text: str) -> tuple[str, str]:
    """The rest of a sentence that began on the page before, and what follows it."""
    end = next(_SENTENCE_END.finditer(text)).end()
    return text[:end], text[end:].lstrip()


def ends_a_sentence(text: str) -> bool:
    return text.rstrip().rstrip("\"'”’)").endswith((".", "!", "?", "。"))
