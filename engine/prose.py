"""Checks on a model's own sentences about the person: its reflection, and its version of the understanding."""

from collections.abc import Sequence
from itertools import pairwise

from engine.draft import Draft
from engine.guards import LONGEST_SUGGESTION, invention
from engine.judge import nearest_findings
from engine.library import cited
from engine.proposal import Refusal
from engine.records import Finding, Line
from engine.sentences import cut_after_sentence
from engine.suggestion import Prose, Suggestion
from engine.understanding import qualified, standing

LONGEST_HELP = 2000
MOST_SENTENCES = 12


def take_words(draft: Draft, suggestion: Suggestion) -> None:
    _take_help(draft, suggestion.help.strip()[:LONGEST_HELP])
    _take_reflection(draft, " ".join(suggestion.reflection.split()))


def _take_help(draft: Draft, text: str) -> None:
    """Help and advice are labelled as suggestions, so may add facts. A reason or small talk is in our own voice."""
    own_voice = draft.intent in ("ask_why", "ask_plain", "chitchat")
    known = [*draft.all_words(), draft.before.frame.pending.text or ""] if own_voice else []
    if own_voice and (refusal := invention(draft, text, known, hypothetical=True)):
        draft.refusals.append(refusal.model_copy(update={"proposed": {"help": text}}))
    else:
        draft.help = text


def _take_reflection(draft: Draft, text: str) -> None:
    """Keep it, or failing that its first sentence, if it is true to what was said."""
    if not text or not draft.findings:
        return
    refusal = _against_reflection(draft, text)
    if refusal is None:
        draft.reflection = text
        return
    draft.refusals.append(refusal.model_copy(update={"proposed": {"reflection": text}}))
    first, _ = cut_after_sentence(text)
    if first != text and _against_reflection(draft, first) is None:
        draft.reflection = first


def _against_reflection(draft: Draft, text: str) -> Refusal | None:
    if "?" in text:
        return Refusal(code="not_one_question", detail="A reflection asks nothing.")
    nearest = nearest_findings(draft.judge, text, draft.findings)
    return _objection(draft, text, [f for f in draft.findings if f in nearest], draft.all_words())


def take_prose(draft: Draft, prose: Prose) -> None:
    """Check each sentence against the findings that it cites. One that fails gives way to their quotations."""
    findings = {finding.id: finding for finding in standing(draft.case)}
    lines: list[Line] = []
    passed = False
    for line in prose.lines()[:MOST_SENTENCES]:
        grounds = [findings[key] for key in line.cites if key in findings]
        if not grounds or len(grounds) < len(line.cites):
            refusal: Refusal | None = Refusal(code="excluded_finding", detail="It cites no finding that stands.")
        else:
            known = [finding.in_context for finding in grounds] + [option.label for option in draft.case.options()]
            refusal = _objection(draft, line.text, grounds, known) or _lost_qualifier(draft, line.text, grounds)
        if refusal is None:
            lines.append(line)
            passed = True
            continue
        draft.refusals.append(refusal.model_copy(update={"proposed": line.model_dump(mode="json")}))
        quotations = (Line(text=qualified(cited(finding), finding), cites=(finding.id,)) for finding in grounds)
        lines += [quotation for quotation in quotations if quotation not in lines]
    if passed:
        draft.case.reframe(understanding=draft.case.frame.understanding.model_copy(update={"prose": tuple(lines)}))


def _objection(draft: Draft, text: str, grounds: Sequence[Finding], known: Sequence[str]) -> Refusal | None:
    if not text or len(text) > LONGEST_SUGGESTION:
        return Refusal(code="too_many", detail=f"A sentence has from 1 to {LONGEST_SUGGESTION} characters.")
    if refusal := invention(draft, text, known):
        return refusal
    said = " ".join([grounds[0].in_context, *(_after(a, b) for a, b in pairwise(grounds))])
    if not draft.judge.faithful(said, text):
        return Refusal(code="unfaithful", detail="It does not read as true to the person's words.")
    return None


def _after(previous: Finding, finding: Finding) -> str:
    return finding.proposition if finding.question == previous.question else finding.in_context


def _lost_qualifier(draft: Draft, text: str, grounds: Sequence[Finding]) -> Refusal | None:
    loose = [finding for finding in grounds if finding.commitment != "firm" and finding.proposition not in text]
    if loose and all(span.firmness in ("firm", None) for span in draft.judge.read(text).spans):
        return Refusal(code="commitment_raised", detail=f"It reads as firm, and {loose[0].id} is not.")
    return None
