"""A finding as it is quoted in the table, the record and the lean."""

from dataclasses import dataclass

from engine.commitment import PLAIN_WORDS
from engine.records import Finding
from engine.vocabulary import Firmness


@dataclass(frozen=True)
class Quote:
    id: str
    question: str | None
    words: str
    commitment: Firmness
    firmness: str
    attribution: str | None
    """The file and page, when the words are not the person's."""


def quote(finding: Finding, *, with_question: bool = True) -> Quote:
    """The question is left off only where the place on the page already says it."""
    return Quote(
        id=finding.id,
        question=finding.question if with_question else None,
        words=finding.proposition,
        commitment=finding.commitment,
        firmness=PLAIN_WORDS[finding.commitment],
        attribution=finding.attribution,
    )
