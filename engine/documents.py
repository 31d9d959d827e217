"""An attached file. Its words are never read for what they ask or decide: each passage is a reported claim."""

import re
from collections.abc import Iterator

from engine.draft import Draft
from engine.reading import Reading, Span
from engine.selection import open_questions
from engine.sentences import sentence_ends
from engine.steps import PAGE_BREAK

MOST_CLAIMS = 8
MOST_CONCERNS = 16
# A passage is a run of whole sentences, so a short paragraph keeps its qualifiers.
SHORTEST_PASSAGE, USUAL_PASSAGE, LONGEST_PASSAGE = 9, 280, 900
_BLOCK_END = re.compile(rf"{PAGE_BREAK}|\n[ \t\r]*\n|\n(?=[ \t]*(?:[-*•#|]|\d+[.)] ))|\Z")


def passages(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    for block in _BLOCK_END.finditer(text):
        for end in [start + offset for offset in sentence_ends(text[start : block.start()])]:
            if end - start >= USUAL_PASSAGE:
                yield from _trimmed(text, start, end)
                start = end
        yield from _trimmed(text, start, block.start())
        start = block.end()


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Text with no sentences in it, such as a table, is cut at a line or a space."""
    while start < end:
        stop = end
        if end - start > LONGEST_PASSAGE:
            cuts = (text.rfind(mark, start + USUAL_PASSAGE, start + LONGEST_PASSAGE) for mark in "\n ")
            stop = next((cut for cut in cuts if cut > 0), start + LONGEST_PASSAGE)
        words = text[start:stop]
        if any(map(str.isalnum, words)):
            yield start + len(words) - len(words.lstrip()), start + len(words.rstrip())
        start = stop


def read_document(draft: Draft) -> Reading:
    """All of a short file. Of a longer one, the passages nearest to the situation, its criteria and its questions."""
    assert draft.source
    case, text = draft.before, draft.source.text
    noted = {(f.start, f.end) for f in case.findings.values() if f.source_id == draft.source.id}
    found = list({text[start:end]: (start, end) for start, end in reversed(list(passages(text)))}.values())[::-1]
    # What is shorter is a page number or the like.
    found = [(start, end) for start, end in found if end - start >= SHORTEST_PASSAGE] or found
    found = [place for place in found if place not in noted]
    if len(found) + len(noted) > MOST_CLAIMS:
        central = case.eligible(case.frame.central_id)
        gaps = [q for q in case.live_questions() if q.status in ("to_find_out", "tentative")]
        questions = [*filter(None, [case.in_hand]), *gaps[-4:], *open_questions(case)]
        wants = [f.proposition for f in case.eligible_findings() if f.stance != "plain"][-4:]
        concerns = [
            central.proposition if central else case.title,
            *wants,
            *(q.label for q in questions if not q.broad),
        ]
        texts = [text[start:end] for start, end in found]
        found = [
            found[i] for i in draft.judge.relevant(list(dict.fromkeys(concerns))[:MOST_CONCERNS], texts, MOST_CLAIMS)
        ]
    return Reading(spans=tuple(Span(start=start, end=end, firmness="reported") for start, end in sorted(found)))
