"""Corrections, whether saved from the workspace or said in the chat."""

from collections.abc import Iterator

from engine import proposal as ops
from engine.commitment import POSITIONS, most_cautious
from engine.draft import Draft
from engine.figures import figures, refigured, swapped
from engine.judge import SHORTLIST, nearest_findings
from engine.proposal import Operation
from engine.records import Finding
from engine.vocabulary import Firmness


def candidates(draft: Draft, words: str) -> list[Finding]:
    """What a correction may be aimed at: findings that share a number with it, are most like it, or came last."""
    held = draft.before.frame.pending.finding_id
    findings = [finding for finding in draft.before.eligible_findings() if finding.id != held]
    numbers = {figure.number for figure in figures(words)}
    numbered = [f for f in findings if numbers and numbers & {figure.number for figure in figures(f.proposition)}]
    found = [*numbered[-SHORTLIST:], *nearest_findings(draft.judge, words, findings), *findings[-2:]]
    return list({finding.id: finding for finding in found}.values())


def said_correction(draft: Draft) -> tuple[list[Operation], set[int]]:
    """The correction that a message makes, if its target is clear, and the spans that it uses up."""
    pending = draft.before.frame.pending
    awaited = pending.kind == "correction" and draft.intent in ("answer", "correct")
    if draft.is_opening or not (awaited or draft.intent == "correct"):
        return [], set()
    stating = {number: span for number, span in enumerate(draft.spans, 1) if span.firmness}
    spans = {number: span for number, span in stating.items() if span.intent == "correct"} or stating
    if not spans:
        return [], set()
    words = draft.words(spans[min(spans)].start, spans[max(spans)].end)
    commitment = most_cautious(
        span.firmness
        for span in stating.values()
        if span.firmness and (span in spans.values() or span.firmness == "hedged")
    )
    held = draft.before.eligible(pending.finding_id) if awaited and draft.intent == "answer" else None
    target = _target(draft, f"{words} {held.proposition}" if held else words)
    if target is None:
        return [], set()
    if held:
        words, commitment = held.proposition, held.commitment
    draft.action, draft.target = "correct", target.id
    return list(_correction(draft, target, *_keeping_the_subject(draft, target, words, commitment))), set(spans)


def saved_correction(draft: Draft, finding: Finding, text: str) -> Iterator[Operation]:
    held = _held(draft)
    if held and held.proposition == text:
        return _correction(draft, finding, *_keeping_the_subject(draft, finding, text, held.commitment))
    read = [span.firmness for span in draft.judge.read(text, finding.question).spans if span.firmness]
    return _correction(draft, finding, text, most_cautious(read or ["hedged"]))


def _keeping_the_subject(draft: Draft, old: Finding, words: str, commitment: Firmness) -> tuple[str, Firmness]:
    """The new proposition and its commitment. Where the old words stay, so does any hedge in them."""
    mended = swapped(old.proposition, words) or refigured(old.proposition, words)
    if mended is None and old.is_bare:
        return words, commitment
    mended = mended or draft.library.phrase("corrected_proposition", 0, old=old.proposition, words=words)
    return mended, most_cautious([commitment, old.commitment]) if old.commitment in POSITIONS else commitment


def _held(draft: Draft) -> Finding | None:
    pending = draft.before.frame.pending
    return draft.before.eligible(pending.finding_id) if pending.kind == "correction" else None


def _correction(draft: Draft, finding: Finding, proposition: str, commitment: Firmness) -> Iterator[Operation]:
    yield ops.CorrectFinding(by="person", finding=finding.id, proposition=proposition, commitment=commitment)
    # Words kept while their target was unclear must not now count twice.
    if (held := _held(draft)) and held.id != finding.id and draft.intent != "correct":
        yield ops.SetDisposition(target=held.id, disposition="not_relevant")


def _target(draft: Draft, words: str) -> Finding | None:
    possible = candidates(draft, words)
    swappable = [finding for finding in possible if swapped(finding.proposition, words)]
    if len(swappable) == 1:
        return swappable[0]
    possible = swappable or possible
    index = draft.judge.corrected([finding.in_context for finding in possible], words)
    return None if index is None else possible[index]
