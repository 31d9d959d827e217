"""From logits to verdicts. Where the network is unsure, each rule takes the side that does less harm."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import cast

import numpy as np

from agent.reader.encoder import Floats
from agent.reader.heads import COLUMNS, LABELS
from agent.reader.words import Word
from engine.reading import Span
from engine.vocabulary import OpeningKind

Odds = dict[str, float]
_DESTRUCTIVE = ("undo", "not_relevant", "restore", "reopen")
_WITH_CONTENT = ("answer", "decide", "lean")
_LEAVE_OPEN = ("hedged", "reported", "relative", "unsure")
_PART_OF_AN_OPTION = 0.2
_AROUND_AN_OPTION = ".,;:!?…\"“”'‘’()"


@dataclass(frozen=True)
class Thresholds:
    """The probability that each verdict needs. Set on the dev split with `evals.reader.evaluate --sweep`."""

    cut: float = 0.5
    firm: float = 0.72
    closes: float = 0.3
    answers: float = 0.1
    polarity: float = 0.7
    foreign: float = 0.2
    answer: float = 0.75
    """Most spans are plain content, so the network leans that way: below this, the likeliest other move may win."""
    decide: float = 0.9
    destructive: float = 0.7
    crisis: float = 0.45
    option: float = 0.95
    scattered: float = 0.2
    volunteers: float = 0.93
    surely: float = 0.99
    """For dropping a guide's question unasked, which the person never sees and so cannot put right."""
    same: float = 0.5
    relation: float = 0.7
    ties: float = 0.9
    """For evidence on an explanation, and for figures that may be unlike."""
    contradicts: float = 0.8
    corrected: float = 0.3
    faithful: float = 0.85
    limit: float = 0.8
    about: float = 0.7
    side: float = 0.8
    measures: float = 0.7
    outcome: float = 0.8
    unfair: float = 0.85
    relevant: float = 0.25
    """A cosine, between a passage of a file and the nearest of the case's concerns."""


def odds(logits: Floats, head: str) -> Odds:
    scores = logits[COLUMNS[head]]
    weights = np.exp(scores - scores.max())
    return dict(zip(LABELS[head], (weights / weights.sum()).tolist(), strict=True))


def likeliest(chances: Odds, among: Sequence[str] | None = None) -> str:
    return max(among or chances, key=chances.__getitem__)


def spans_of(
    text: str, words: Sequence[Word], logits: Sequence[Floats], thresholds: Thresholds, *, asked: bool
) -> tuple[Span, ...]:
    """Cuts a message into spans and labels them. `logits` holds the rows of each word's tokens."""
    cuts = [
        index
        for index in range(1, len(words))
        if words[index].start > words[index - 1].end and odds(logits[index][0], "cut")["yes"] >= thresholds.cut
    ]
    spans: list[Span] = []
    for first, last in pairwise([0, *cuts, len(words)]):
        span = _span(text, words[first:last], logits[first:last], thresholds, asked)
        if spans and _qualifies(span, spans[-1]):
            spans[-1] = spans[-1].model_copy(update={"end": span.end, "options": (*spans[-1].options, *span.options)})
        else:
            spans.append(span)
    return tuple(spans)


def opening_kind(logits: Floats, thresholds: Thresholds) -> OpeningKind:
    """One of several worries is often a decision, so the network leans towards that."""
    chances = odds(logits, "opening")
    return "scattered" if chances["scattered"] >= thresholds.scattered else cast(OpeningKind, likeliest(chances))


def _qualifies(span: Span, claim: Span) -> bool:
    """After a guess or hearsay, not knowing ("I haven't seen it myself") is its qualifier, not a second answer."""
    admits = span.firmness == "unsure" and span.kind != "doubt" and span.intent == "answer"
    return admits and claim.firmness in ("hedged", "reported") and claim.intent == "answer" and claim.answers


def _span(text: str, words: Sequence[Word], logits: Sequence[Floats], thresholds: Thresholds, asked: bool) -> Span:
    start, end = words[0].start, words[-1].end
    pooled = np.concatenate(logits).mean(axis=0)
    if odds(pooled, "foreign")["yes"] >= thresholds.foreign:
        return Span(start=start, end=end, firmness="hedged", answers=asked, foreign=True)
    intent = _intent(odds(pooled, "intent"), thresholds)
    firmness = _firmness(odds(pooled, "firmness"), intent, thresholds)
    if intent == "decide" and firmness != "firm":
        intent = "lean"
    # Taking a stray guess for an answer leaves the question open, so it needs less proof than closing it does.
    needed = thresholds.answers if firmness in _LEAVE_OPEN else thresholds.closes
    answers = asked and firmness is not None and odds(pooled, "answers")["yes"] >= needed
    sides = odds(pooled, "polarity")
    side = likeliest(sides, ("yes", "no"))
    return Span.model_validate(
        {
            "start": start,
            "end": end,
            "intent": intent,
            "firmness": firmness,
            "kind": _kind(odds(pooled, "kind"), firmness),
            "answers": answers,
            "polarity": side if answers and sides[side] >= thresholds.polarity else None,
            "options": _options(text, words, logits, thresholds.option),
        }
    )


def _intent(chances: Odds, thresholds: Thresholds) -> str:
    intent = likeliest(chances | {"answer": chances["answer"] * (1 - thresholds.answer) / thresholds.answer})
    if chances["crisis"] >= thresholds.crisis:
        return "crisis"
    if intent == "decide" and chances[intent] < thresholds.decide:
        return likeliest(chances, ("lean", "answer"))
    if intent in _DESTRUCTIVE and chances[intent] < thresholds.destructive:
        return "answer"
    return intent


def _firmness(chances: Odds, intent: str, thresholds: Thresholds) -> str | None:
    if intent not in _WITH_CONTENT and (chances["none"] >= 0.5 or intent != "correct"):
        return None
    if chances["firm"] >= thresholds.firm:
        return "firm"
    # A conditional answer closes its question, so it is no refuge for a doubtful one.
    closes = chances["firm"] + chances["conditional"] >= thresholds.firm
    return likeliest(chances, ("conditional", *_LEAVE_OPEN) if closes else _LEAVE_OPEN)


def _kind(chances: Odds, firmness: str | None) -> str:
    if firmness is None:
        return "fact"
    return likeliest(chances, [kind for kind in chances if kind != "doubt" or firmness == "unsure"])


def _options(text: str, words: Sequence[Word], logits: Sequence[Floats], needed: float) -> list[tuple[int, int]]:
    """A phrase with a doubtful start is probably a fragment, which makes a worse heading than none."""
    runs: list[list[tuple[Word, float]]] = [[]]
    for word, rows in zip(words, logits, strict=True):
        chances = odds(rows[0], "option")
        inside = 1 - chances["outside"]
        listed = runs[-1] and text[runs[-1][-1][0].end - 1] in _AROUND_AN_OPTION
        if inside < _PART_OF_AN_OPTION or (listed and chances["begins"] > chances["continues"]):
            runs.append([])
        if inside >= _PART_OF_AN_OPTION:
            runs[-1].append((word, inside))
    options = []
    for run in (run for run in runs if run and all(inside >= needed for _, inside in run[:2])):
        first, last = run[0][0], next(word for word, inside in reversed(run) if inside >= 0.5)
        phrase = text[first.start : last.end]
        if bare := phrase.strip(_AROUND_AN_OPTION):
            start = first.start + phrase.index(bare)
            options.append((start, start + len(bare)))
    return options
