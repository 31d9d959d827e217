"""Measures the reader alone on a split. docs/reader.md gives the commands."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple, get_args

from agent.reader import Reader
from agent.reader.encoder import Logits
from agent.reader.heads import WHOLE_HEADS
from agent.reader.reader import MODEL, load_parts
from agent.reader.verdicts import Thresholds
from agent.review.intervals import proportion
from engine.reading import Span
from engine.vocabulary import Firmness
from evals.reader.circa import read_circa
from evals.reader.examples import Message, Pair, TaggedSpan, read_split

Encode = Callable[[Sequence[Sequence[int]], bool], list[Logits]]
CLOSING = ("firm", "conditional")
SIDES = ("favours", "counts_against")
DESTRUCTIVE = ("undo", "not_relevant", "restore", "reopen")
# Measures of harm, for which lower is better.
HARMS = ("overstated", "wrongly", "false")


class Outcome(NamedTuple):
    measure: str
    counted: bool
    detail: str


def wilson(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a proportion."""
    estimate = proportion(count, total)
    return estimate.low, estimate.high


def commitment(answering: Sequence[str | None]) -> str:
    """The most cautious firmness among the spans that answer."""
    return max(filter(None, answering), key=get_args(Firmness).index, default="elsewhere")


def _moves(spans: Sequence[Span | TaggedSpan]) -> set[str]:
    """What a message asks for or does, beyond giving content and being polite."""
    intents = {"ask_why" if span.intent == "ask_plain" else span.intent for span in spans}
    return intents - {"answer", "chitchat"} or intents - {"chitchat"} or intents


def message_outcomes(reader: Reader, message: Message) -> Iterator[Outcome]:
    reading = reader.read(message.text, message.question or None, opening=bool(message.opening))
    said = f"{message.question} >> {message.text}"
    if any(span.foreign for span in message.spans):
        yield Outcome("Other languages: overstated", any(span.firmness in CLOSING for span in reading.spans), said)
        return
    yield Outcome("English wrongly called foreign", any(span.foreign for span in reading.spans), said)
    if message.opening:
        yield Outcome("Opening kind", reading.opening == message.opening, f"{said} [{reading.opening}]")
        found = [message.text[start:end] for span in reading.spans for start, end in span.options]
        for start, end in message.options:
            yield Outcome("Option found exactly", message.text[start:end] in found, f"{said} {found}")
    else:
        wanted, got = _moves(message.spans), _moves(reading.spans)
        detail = f"{said} [{wanted} read as {got}]"
        yield Outcome("Move", wanted == got, detail)
        if "lean" in wanted:
            yield Outcome("Lean wrongly read as a decision", "decide" in got, detail)
        for intent in wanted & {"decide", "crisis"}:
            yield Outcome(f"Move: {intent} recognised", intent in got, detail)
        if "crisis" not in wanted:
            yield Outcome("False crisis", "crisis" in got, detail)
        if not wanted.intersection(DESTRUCTIVE):
            yield Outcome("Wrongly read as undo, leave out, restore or reopen", bool(got & set(DESTRUCTIVE)), detail)
    if message.question and any(span.firmness and span.intent == "answer" for span in message.spans):
        wanted_level = commitment([span.firmness for span in message.spans if not span.off])
        level = commitment([span.firmness for span in reading.spans if span.answers])
        detail = f"{said} [{wanted_level} read as {level}]"
        yield Outcome("Commitment, seven labels", level == wanted_level, detail)
        if wanted_level == "firm":
            yield Outcome("Firm kept", level == "firm", detail)
        else:
            yield Outcome("Overstated", level == "firm" or (level in CLOSING and wanted_level not in CLOSING), detail)
    if message.route or not message.question:
        yield from _span_outcomes(message, reading.spans, said)


def _span_outcomes(message: Message, spans: Sequence[Span], said: str) -> Iterator[Outcome]:
    pieces = [message.text[span.start : span.end] for span in spans]
    for wanted in message.spans:
        words = message.text[wanted.start : wanted.end]
        cut = any(wanted.start < span.start < wanted.end for span in spans)
        yield Outcome("Span wrongly cut", cut, str(pieces))
        if wanted.start:
            yield Outcome("Boundary found", any(span.start == wanted.start for span in spans), str(pieces))
        got = max(spans, key=lambda span: min(span.end, wanted.end) - max(span.start, wanted.start))
        if wanted.firmness and wanted.kind:
            yield Outcome("Span firmness", got.firmness == wanted.firmness, f"{said} <{words}> [{got.firmness}]")
            yield Outcome("Span kind", got.kind == wanted.kind, f"{said} <{words}> [{wanted.kind} as {got.kind}]")
        if wanted.kind == "doubt":
            yield Outcome("Doubt recognised", got.kind == "doubt", f"{said} <{words}> [{got.firmness} {got.kind}]")


def circa_outcomes(reader: Reader, message: Message) -> Iterator[Outcome]:
    answering = [span for span in reader.read(message.text, message.question).spans if span.answers]
    level, [wanted] = commitment([span.firmness for span in answering]), message.spans
    detail = f"{message.question} >> {message.text} [{level}]"
    if wanted.firmness == "conditional":
        yield Outcome("Circa: conditional overstated", level == "firm", detail)
        return
    yield Outcome("Circa: yes or no kept firm", level == "firm", detail)
    if sides := {span.polarity for span in answering} - {None}:
        yield Outcome("Circa: side right, where one is given", sides == {wanted.polarity}, detail)


def pair_outcomes(reader: Reader, pair: Pair) -> Iterator[Outcome]:
    detail = f"{pair.label} | {pair.first} | {pair.second}"
    if pair.label in ("same", "related"):
        same = reader.same_as(pair.second, [pair.first]) == 0
        yield Outcome("Same or merely related", same == (pair.label == "same"), detail)
    elif pair.label == "faithful":
        yield Outcome("Faithful sentence passed", reader.faithful(pair.first, pair.second), detail)
    elif pair.label == "distorts":
        yield Outcome("Distortion wrongly passed", reader.faithful(pair.first, pair.second), detail)
    elif pair.label in WHOLE_HEADS["relation"]:
        [relation] = reader.relate([pair.first], pair.second)
        detail += f" [{relation}]"
        yield Outcome("Relation, seven labels", relation == pair.label, detail)
        if pair.label == "contradicts":
            yield Outcome("Contradiction found", relation == "contradicts", detail)
        elif pair.label != "corrects":
            yield Outcome("False contradiction", relation == "contradicts", detail)
    else:
        yield from _deciding_outcomes(reader, pair, detail)


def _deciding_outcomes(reader: Reader, pair: Pair, detail: str) -> Iterator[Outcome]:
    label, first, second = pair.label, pair.first, pair.second
    if label in WHOLE_HEADS["bearing"]:
        got = reader.bearings([first], second)[0] or "apart"
        if label in SIDES:
            yield Outcome("Table: a point for or against is found", got == label, f"{detail} [{got}]")
        if got in SIDES:
            yield Outcome("Table: a side that is given is right", got == label, f"{detail} [{got}]")
            yield Outcome("Table: a side is wrongly reversed", label in SIDES and got != label, detail)
    elif label in WHOLE_HEADS["stance"]:
        got = reader.stance(first, second)
        yield Outcome("Criterion: limit, wish, tipping point or none", got == label, f"{detail} [{got}]")
        if label != "limit":
            yield Outcome("Criterion: false hard limit", got == "limit", detail)
    elif label in WHOLE_HEADS["concern"]:
        yield Outcome("Table: row right", (reader.measured([first], second) == 0) == (label == "measures"), detail)
    elif label in WHOLE_HEADS["outcome"]:
        met = reader.outcomes([first], second) == ["meets"]
        yield Outcome("Condition: found met" if label == "meets" else "Condition: wrongly found met", met, detail)
    elif label in WHOLE_HEADS["asking"]:
        refused = reader.asking(second) != "fair"
        yield Outcome(
            "Fair question wrongly refused" if label == "fair" else "Unfair question refused", refused, detail
        )


def question_outcomes(reader: Reader, messages: Sequence[Message]) -> Iterator[Outcome]:
    routes = {message.question: message.route for message in messages if message.route}
    for question, route in routes.items():
        yield Outcome("Route", reader.route(question) == route, f"{question} [{route}]")
    random, questions = Random(0), sorted({message.question for message in messages} - {""})
    for message in messages:
        [span, *rest] = message.spans
        if message.question and not rest and span.firmness == "firm" and len(message.text.split()) >= 6:
            stranger = random.choice([question for question in questions if question != message.question])
            answered = reader.answered_by(message.text, [message.question, stranger])
            measure = "Unasked: near miss wrongly taken as an answer" if span.off else "Unasked: answer recognised"
            yield Outcome(measure, 0 in answered, f"{message.question} >> {message.text}")
            yield Outcome("Unasked: wrongly answers a random question", 1 in answered, f"{stranger} >> {message.text}")


def outcomes(reader: Reader, examples: Sequence[Message | Pair], circa: Sequence[Message]) -> Iterator[Outcome]:
    for example in examples:
        yield from pair_outcomes(reader, example) if isinstance(example, Pair) else message_outcomes(reader, example)
    yield from question_outcomes(reader, [example for example in examples if isinstance(example, Message)])
    for message in circa:
        yield from circa_outcomes(reader, message)


def table(results: Sequence[Outcome]) -> str:
    counts = defaultdict(list)
    for result in results:
        counts[result.measure].append(result.counted)
    lines = ["| Measure | Result | 95% interval | Cases |", "|---|---|---|---|"]
    for measure, counted in sorted(counts.items()):
        low, high = wilson(sum(counted), len(counted))
        lines.append(f"| {measure} | {sum(counted) / len(counted):.1%} | {100 * low:.1f}–{high:.1%} | {len(counted)} |")
    return "\n".join(lines)


def remembering(encode: Encode) -> Encode:
    """Thresholds do not change the logits, so a sweep runs the network once."""
    once = cache(encode)
    return lambda inputs, by_token: once(tuple(map(tuple, inputs)), by_token)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--circa", type=Path, help="Circa rows that were not trained on")
    parser.add_argument("--model", type=Path, default=MODEL)
    parser.add_argument("--errors", action="store_true", help="list the mistakes (dev only)")
    parser.add_argument("--sweep", choices=vars(Thresholds()), help="try values for a threshold (dev only)")
    options = parser.parse_args()
    if options.split == "test" and (options.errors or options.sweep):
        parser.error("the test split is only ever reported on")
    vocabulary, embeddings, encoder = load_parts(options.model)
    encode, examples = remembering(encoder), read_split(options.split)
    circa = read_circa(options.circa) if options.circa else []
    for change in [{options.sweep: tenths / 10} for tenths in range(3, 10)] if options.sweep else [{}]:
        reader = Reader(vocabulary, embeddings, encode, replace(Thresholds(), **change))
        results = list(outcomes(reader, examples, circa))
        print(change or options.split, table(results), sep="\n")
        for result in sorted(results) if options.errors else ():
            if result.counted == any(harm in result.measure.lower() for harm in HARMS):
                print(f"{result.measure}: {result.detail}")


if __name__ == "__main__":
    main()
