"""Builds each request to the generative model, within a budget that does not grow with the case."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache

from pydantic import BaseModel, JsonValue

from agent.library import read_yaml
from agent.models import Message, Request, strict_schema
from agent.resources import PROMPTS
from engine.case import Case
from engine.commitment import POSITIONS
from engine.draft import ORIENT, Draft
from engine.library import Angle
from engine.records import Finding, Question
from engine.selection import open_questions
from engine.structure import PATTERNS
from engine.suggestion import Prose, Reconsideration, Suggestion
from engine.understanding import standing
from engine.vocabulary import Frozen

FINDINGS_BUDGET = 4200
"""Characters of earlier findings in a full-mode prompt."""
OPENING_BUDGET = 560
"""The same in a narrow-mode prompt. Reading the prompt is most of a small model's time."""
MOST_SPANS = 60
MOST_QUESTIONS = 9


class _Example(Frozen):
    situation: str
    job: str
    reply: str


class _Wording(Frozen):
    system: str
    request: str
    jobs: dict[str, str]
    examples: tuple[_Example, ...]


@cache
def version(purpose: str) -> str:
    """Names the prompt file and its exact contents."""
    (path,) = PROMPTS.glob(f"{purpose}.*")
    return f"{purpose}@{hashlib.sha256(path.read_bytes()).hexdigest()[:8]}"


def interpret(draft: Draft) -> Request:
    case, pending = draft.before, draft.before.frame.pending
    spans = [draft.words(span.start, span.end) for span in draft.spans[:MOST_SPANS]]
    view = _case_view(case, _relevant(draft, " ".join(spans)))
    if draft.is_opening:
        view["open_questions_by_situation"] = {
            kind: {name: draft.library.angles[name].text for name in draft.library.plans[pattern].core}
            for kind, pattern in PATTERNS.items()
        }
    elif pending.text:
        view["in_hand"] = {"id": draft.asked.id if draft.asked else "", "text": pending.text}
    view["message"] = [{"span": number, "text": text} for number, text in enumerate(spans, 1)]
    return _structured("interpret", view, Suggestion, max_tokens=1200 + 50 * len(spans))


def reconsider(draft: Draft, question: Question) -> Request:
    case = draft.case
    thread = [question, *(other for other in case.live_questions() if other.parent_id == question.id)]
    episode = [case.findings[key] for member in thread for key in member.answers]
    latest_first = standing(case)[::-1]
    view = _case_view(case, _within_budget([*(f for f in latest_first if f in episode), *latest_first]))
    view["episode"] = {
        "question": question.label,
        "findings": [finding.id for finding in episode[-MOST_SPANS:] if finding.eligible],
        "left_out": [finding.id for finding in episode[-MOST_SPANS:] if not finding.eligible],
    }
    return _structured("reconsider", view, Reconsideration, max_tokens=900)


def understanding(draft: Draft) -> Request:
    findings = _within_budget([*_anchors(draft.case), *reversed(standing(draft.case))])
    return _structured("understanding", {"findings": [_finding_view(f) for f in findings]}, Prose, max_tokens=1200)


@cache
def _wording() -> _Wording:
    return _Wording.model_validate(read_yaml(PROMPTS / "word_question.yaml"))


def wording_prefix() -> tuple[Message, ...]:
    wording = _wording()
    messages = [Message("system", wording.system)]
    for example in wording.examples:
        messages.append(Message("user", wording.request.format(situation=example.situation, job=example.job)))
        messages.append(Message("assistant", example.reply))
    return tuple(messages)


def word_question(case: Case, angle: Angle) -> Request:
    return _narrow(_situation(case), "angle", angle.job or "", angle.stem)


def follow_up(case: Case, said: str) -> Request:
    return _narrow(_situation(case), "follow_up", said)


def gist(opening: str, stem: str) -> Request:
    return _narrow(" ".join(opening.split())[:OPENING_BUDGET], "gist", "", stem, max_tokens=64)


def _situation(case: Case) -> str:
    """What they opened with. It does not change from turn to turn, and so stays cached."""
    claims = [finding for finding in standing(case) if finding.commitment in POSITIONS and not finding.document]
    first = [f for f in claims if case.frame.central_id is None or f.turn == claims[0].turn][:MOST_SPANS]
    return " ".join(
        " ".join(f.proposition.split()) for f in _within_budget([*_anchors(case)[:1], *first], OPENING_BUDGET)
    )


def _narrow(situation: str, job: str, words: str, stem: str = "", max_tokens: int = 48) -> Request:
    wording = _wording()
    asked = wording.request.format(situation=situation, job=wording.jobs[job].format(words=words))
    messages = (*wording_prefix(), Message("user", asked), *([Message("assistant", stem)] if stem else []))
    return Request("word_question", messages, None, max_tokens=max_tokens, temperature=0, stop=("\n",))


def _structured(purpose: str, view: dict[str, JsonValue], reply: type[BaseModel], max_tokens: int) -> Request:
    messages = (Message("system", _system(purpose)), Message("user", json.dumps(view, ensure_ascii=False)))
    return Request(purpose, messages, strict_schema(reply), max_tokens=max_tokens, temperature=0.2)


@cache
def _system(purpose: str) -> str:
    return (PROMPTS / f"{purpose}.md").read_text(encoding="utf-8")


def _anchors(case: Case) -> list[Finding]:
    frame = case.frame
    return [finding for key in (frame.central_id, frame.decision_id, frame.lean_id) if (finding := case.eligible(key))]


def _relevant(draft: Draft, message: str) -> list[Finding]:
    findings = standing(draft.before)
    near = [findings[i] for i in draft.judge.shortlist(message, [finding.in_context for finding in findings], 5)]
    wants = [finding for finding in findings if finding.stance != "plain"][-5:]
    ranked = [*_anchors(draft.before), *findings[-6:], *near, *wants, *findings[:15], *reversed(findings)]
    return _within_budget(ranked)


def _within_budget(ranked: Iterable[Finding], budget: int = FINDINGS_BUDGET) -> list[Finding]:
    """As many whole findings as fit, best first, then put back in the order in which they were said."""
    chosen: dict[str, Finding] = {}
    for finding in ranked:
        cost = len(finding.in_context) + 40
        if finding.eligible and finding.id not in chosen and cost <= budget:
            chosen[finding.id] = finding
            budget -= cost
    return sorted(chosen.values(), key=lambda finding: int(finding.id[1:]))


def _finding_view(finding: Finding) -> JsonValue:
    asked: dict[str, JsonValue] = {"asked": finding.question} if finding.question else {}
    asked |= {"from_file": finding.attribution} if finding.attribution else {}
    asked |= {"criterion": finding.stance} if finding.stance != "plain" else {}
    return {"id": finding.id, **asked, "said": finding.proposition, "commitment": finding.commitment}


def _case_view(case: Case, findings: list[Finding]) -> dict[str, JsonValue]:
    ranked = [question for question in open_questions(case) if question.angle != ORIENT][:MOST_QUESTIONS]
    # Minor ones are mostly the table's blanks, which repeat an option and a criterion that are both shown.
    waiting = ranked[:1] + [question for question in ranked[1:] if question.asked or not question.minor]
    unsettled = [q for q in case.live_questions() if q.status in ("tentative", "to_find_out", "parked")][-5:]
    suggested = [i.added for i in case.interpretations.values() if not case.nodes[i.id].excluded]
    view: dict[str, JsonValue] = {
        "findings": [_finding_view(finding) for finding in findings],
        "options": {option.id: option.label[:200] for option in case.options()[-8:]},
        "open_questions": {question.id: question.label[:300] for question in waiting},
        "already_asked_and_unsettled": {question.id: question.label[:300] for question in unsettled},
        "already_suggested": list(suggested[-3:]),
    }
    return {name: value for name, value in view.items() if value}
