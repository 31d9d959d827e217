"""Where a sentence ends. A doubtful stop is passed over, since a cut could part a claim from its qualifier."""

import re
from collections.abc import Iterator

_SHORTENED = ("Mr", "Mrs", "Ms", "Mx", "Dr", "Prof", "Rev", "Jr", "Sr", "St", "Mt", "approx", "e.g", "i.e", "vs")
_NOT_SHORTENED = "".join(rf"(?<!\b{re.escape(word)}\.)" for word in _SHORTENED)
_STOP = re.compile(rf"[.!?。]{_NOT_SHORTENED}[\"'”’)]*(?=\s+[^\sa-z\d£$€]|\s*\Z)")


def sentence_ends(text: str) -> Iterator[int]:
    """The offset just past each stop, with the quotation marks and brackets that close on it."""
    return (stop.end() for stop in _STOP.finditer(text))


def ends_a_sentence(text: str) -> bool:
    return len(text.rstrip()) in sentence_ends(text)


def cut_after_sentence(text: str) -> tuple[str, str]:
    """The first sentence, or what is left of one, and what follows it."""
    end = next(sentence_ends(text), len(text))
    return text[:end], text[end:].lstrip()
