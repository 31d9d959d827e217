"""Turns examples into what the network trains on, varied afresh for every epoch."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random

from agent.reader.heads import WHOLE_HEADS
from agent.reader.words import NO_QUESTION, OPENING_CUE, Vocabulary
from evals.reader.examples import Message, Pair, TaggedSpan
from evals.reader.restating import restatements

Labels = dict[str, str | None]
"""A label for each head. None, or no entry, teaches that head nothing."""

SYMMETRIC = {"same", "related", "contradicts", "unlike", "repeats"}
UNRELATED = {
    "sameness": "related",
    "relation": "neutral",
    "fidelity": "distorts",
    "bearing": "apart",
    "concern": "beside",
    "outcome": "silent",
}
# Shorter replies ("No idea.", "About 40k") fit many questions, so moving them proves nothing.
SPECIFIC_WORDS = 6
# A move with fewer examples than this is taught twice an epoch.
RARE = 120


@dataclass(frozen=True)
class Part:
    """One span's words, with options in square brackets, and its labels."""

    text: str
    labels: Labels


@dataclass
class Lesson:
    ids: list[int]
    whole: Labels = field(default_factory=dict)
    words: list[tuple[int, Labels]] = field(default_factory=list)
    spans: list[tuple[int, int, Labels]] = field(default_factory=list)


def _yes_no(truth: object) -> str:
    return "yes" if truth else "no"


def _labels(span: TaggedSpan, message: Message) -> Labels:
    if span.foreign:
        return {"foreign": "yes", "firmness": "hedged", "intent": "answer", "volunteers": "no"}
    labels: Labels = {"intent": span.intent, "firmness": span.firmness or "none", "kind": span.kind, "foreign": "no"}
    if message.question and span.firmness:
        length = len(message.text[span.start : span.end].split())
        # A doubt beside an answer is a new matter, whether or not its author tagged it `off`.
        answered = any(other.firmness and other.kind != "doubt" and not other.off for other in message.spans)
        off = span.off or (span.kind == "doubt" and answered)
        labels["answers"] = _yes_no(not off)
        labels["volunteers"] = _yes_no(not off and length >= 4 and span.firmness != "unsure")
        # Circa, which has no kinds, gives no side for a conditional answer.
        labels["polarity"] = span.polarity or ("none" if span.kind else None)
        if span.intent != "answer" and not off:
            # Authors tagged corrections and decisions for the move, and seldom said whether they also answer.
            labels |= {"answers": None, "volunteers": None, "polarity": None}
    elif message.question:
        labels["volunteers"] = "no"
    return labels


def parts_of(message: Message) -> list[Part]:
    parts = []
    for span in message.spans:
        text = message.text[span.start : span.end]
        for start, end in reversed(message.options):
            if span.start <= start < span.end:
                start, end = start - span.start, end - span.start
                text = f"{text[:start]}[{text[start:end]}]{text[end:]}"
        parts.append(Part(text, _labels(span, message)))
    return parts


def moved(part: Part) -> Part:
    """A span under a question that it was not written for."""
    labels = part.labels | {"volunteers": "no", "answers": None, "polarity": None}
    if labels["foreign"] == "yes" or labels["firmness"] == "none":
        return Part(part.text, labels)
    generic = labels["firmness"] in ("unsure", "relative") or len(part.text.split()) < SPECIFIC_WORDS
    if part.labels.get("answers") == "no" or not (generic or part.labels.get("polarity") in ("yes", "no")):
        labels |= {"answers": "no", "polarity": "none"}
    if labels["firmness"] == "relative":
        labels["firmness"] = None
    if labels["firmness"] == "unsure":
        labels["kind"] = None
    return Part(part.text, labels)


def message_lesson(
    vocabulary: Vocabulary, question: str, parts: Sequence[Part], opening: str | None = None, joint: str = " "
) -> Lesson:
    first, second = vocabulary.ids(question), []
    text, starts, options = "", [], []
    for part in parts:
        text += joint if text else ""
        starts.append(len(text))
        for index, piece in enumerate(re.split(r"\[([^\]]*)\]", part.text)):
            options += [(len(text), len(text) + len(piece))] * (index % 2)
            text += piece
    lesson, firsts = Lesson([], {"opening": opening}), []
    for word in vocabulary.words(text):
        position = len(first) + 2 + len(second)
        inside = [start for start, end in options if start < word.end and word.start < end]
        option = "outside" if not inside else "begins" if inside[0] >= word.start else "continues"
        lesson.words.append((position, {"cut": _yes_no(word.start in starts) if second else None, "option": option}))
        firsts += [position] * (word.start in starts)
        second += word.ids
    lesson.ids = vocabulary.frame(first, second)
    ends = [*firsts[1:], len(lesson.ids) - 1]
    lesson.spans = [(start, end, part.labels) for start, end, part in zip(firsts, ends, parts, strict=True)]
    return lesson


def pair_lesson(vocabulary: Vocabulary, pair: Pair) -> Lesson:
    head = next(head for head, labels in WHOLE_HEADS.items() if pair.label in labels)
    return Lesson(vocabulary.frame(vocabulary.ids(pair.first), vocabulary.ids(pair.second)), {head: pair.label})


def route_lesson(vocabulary: Vocabulary, question: str, route: str) -> Lesson:
    return Lesson(vocabulary.frame(vocabulary.ids(question)), {"route": route})


def cue(message: Message) -> str:
    return OPENING_CUE if message.opening else message.question


class Teacher:
    """Draws one epoch of lessons."""

    def __init__(self, vocabulary: Vocabulary, random: Random) -> None:
        self.vocabulary, self.random = vocabulary, random

    def epoch(self, examples: Sequence[Message | Pair], circa: Sequence[Message]) -> Iterator[Lesson]:
        messages = [example for example in examples if isinstance(example, Message)]
        pairs = [example for example in examples if isinstance(example, Pair)]
        replies = [message for message in messages if message.question]
        later = [message for message in messages if not message.opening]
        counts = Counter(span.intent for message in messages for span in message.spans)
        for message in messages:
            for _ in range(2 if any(counts[span.intent] < RARE for span in message.spans) else 1):
                yield self._message(message, later)
        for message in circa:
            yield self._typed(message.question, parts_of(message))
        yield from self._mismatches(replies, messages, circa)
        for question, route in sorted({(reply.question, reply.route) for reply in replies if reply.route}):
            yield route_lesson(self.vocabulary, self._roughened([question])[0], route)
            if self._chance(0.1):
                yield pair_lesson(self.vocabulary, Pair("fair", NO_QUESTION, question))
        for pair in pairs:
            yield from self._pairs(pair, pairs)
        yield from (pair_lesson(self.vocabulary, pair) for pair in self._unrelated(replies, messages))
        for message in later:
            if self._chance(0.6):
                yield from (pair_lesson(self.vocabulary, pair) for pair in restatements(message))

    def _chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def _message(self, message: Message, later: Sequence[Message]) -> Lesson:
        question, parts = cue(message), parts_of(message)
        if message.opening:
            return self._typed(question, parts, message.opening)
        if not question and self._chance(0.5) and all(span.intent != "answer" for span in message.spans):
            # A request or a decision reads the same whatever was asked.
            question = self.random.choice(later).question
        elif question and self._chance(0.06):
            unasked = {"answers": None, "volunteers": None, "polarity": None}
            question, parts = "", [Part(part.text, moved(part).labels | unasked) for part in parts]
        while self._chance(0.14):
            extra = [moved(part) for part in parts_of(self.random.choice(later))]
            # A bare "maybe" or "yes" would attach itself to its new neighbour.
            if all(part.labels["answers"] == "no" or part.labels["firmness"] == "none" for part in extra):
                parts = [*parts, *extra] if self._chance(0.7) else [*extra, *parts]
        return self._typed(question, parts)

    def _mismatches(
        self, replies: Sequence[Message], messages: Sequence[Message], circa: Sequence[Message]
    ) -> Iterator[Lesson]:
        """Answers under other questions: a neighbour's, which often shares the topic, or anyone's."""
        for index, reply in enumerate(replies):
            if self._chance(0.16):
                near = replies[max(0, index - 25) : index + 25]
                other = self.random.choice(near if self._chance(0.5) else messages)
                part = self.random.choice(parts_of(other))
                if other.question != reply.question and part.labels["firmness"] != "none":
                    yield self._typed(reply.question, [moved(part)])
        for message in circa:
            if replies and self._chance(0.08):
                part = moved(self.random.choice(parts_of(self.random.choice(replies))))
                yield self._typed(message.question, [part])

    def _unrelated(self, replies: Sequence[Message], messages: Sequence[Message]) -> Iterator[Pair]:
        """What the engine mostly compares: things said in one conversation that have no bearing on each other."""
        for index, reply in enumerate(replies):
            other = self.random.choice(replies[max(0, index - 40) : index + 40])
            if self._chance(0.1) and other.question != reply.question:
                yield Pair("neutral", f"{other.question} {other.text}", f"{reply.question} {reply.text}")
        # The written pairs alone would teach that sharing no words is a sign of sameness.
        questions = list(dict.fromkeys(reply.question for reply in replies))
        for index, question in enumerate(questions):
            # The very next questions in a file may be rewordings of this one.
            near = questions[index + 4 : index + 15]
            other_question = self.random.choice(near if near and self._chance(0.4) else questions)
            if self._chance(0.6) and other_question != question:
                yield Pair("related", *self.random.sample([question, other_question], 2))
        for message in messages:
            claims = [(span.kind, message.text[span.start : span.end]) for span in message.spans if span.firmness]
            for cause in (text for kind, text in claims if kind == "cause" and self._chance(0.7)):
                other = self.random.choice(replies)
                yield Pair("neutral", cause, f"{other.question} {other.text}")
            plain = [text for kind, text in claims if kind != "cause"]
            if message.opening and len(plain) > 1 and self._chance(0.7):
                yield Pair("neutral", *self.random.sample(plain, 2))

    def _pairs(self, pair: Pair, pairs: Sequence[Pair]) -> Iterator[Lesson]:
        first, second = (self._roughened([text])[0] for text in (pair.first, pair.second))
        first = pair.first if pair.first == OPENING_CUE else first
        if pair.label in SYMMETRIC and self._chance(0.5):
            first, second = second, first
        yield pair_lesson(self.vocabulary, Pair(pair.label, first, second))
        # The written pairs are all hard. Most pairs met in use have nothing to do with each other.
        if self._chance(0.15):
            for head, unrelated in UNRELATED.items():
                if pair.label in WHOLE_HEADS[head]:
                    other = self.random.choice([p for p in pairs if p.label in WHOLE_HEADS[head]])
                    if other.first != pair.first:
                        yield pair_lesson(self.vocabulary, Pair(unrelated, first, other.second))

    def _typed(self, question: str, parts: Sequence[Part], opening: str | None = None) -> Lesson:
        texts = self._roughened(self._run_together(parts))
        joint = "\n" if self._chance(0.08) else " "
        if joint == "\n" and len(texts) > 1 and self._chance(0.3):
            texts = [f"- {text}" for text in texts]
        if self._chance(0.03):
            # A line break inside a span, as in pasted text or before an afterthought.
            texts = [re.sub(r" ", lambda _: "\n" if self._chance(0.2) else " ", text) for text in texts]
        parts = [replace(part, text=text) for part, text in zip(parts, texts, strict=True)]
        return message_lesson(self.vocabulary, question, parts, opening, joint)

    def _run_together(self, parts: Sequence[Part]) -> list[str]:
        """Some neighbouring claims become clauses of one sentence."""
        texts = [part.text for part in parts]
        for index in range(1, len(parts)):
            claims = all(part.labels["intent"] == "answer" for part in parts[index - 1 : index + 1])
            if claims and texts[index - 1].endswith(".") and re.match(r"[A-Z]", texts[index]) and self._chance(0.2):
                texts[index - 1] = texts[index - 1][:-1] + ","
                clause = re.sub(r"^(?!I\b)[A-Z]", lambda letter: letter[0].lower(), texts[index])
                texts[index] = self.random.choice(["and ", "and ", "but ", "plus ", ""]) + clause
        return texts

    def _roughened(self, texts: list[str]) -> list[str]:
        """The same words, typed with less care."""
        if self._chance(0.15):
            texts = [text.lower() for text in texts]
        if self._chance(0.1):
            texts = [re.sub(r"[.,;!?]+(?=\s|$)|['’]", "", text).strip() or text for text in texts]
        elif self._chance(0.2):
            texts = [*texts[:-1], texts[-1].rstrip(". ") or texts[-1]]
        if self._chance(0.1):
            texts = [re.sub(r"[a-z]{5,}", self._mistyped, text) for text in texts]
        return texts

    def _mistyped(self, match: re.Match[str]) -> str:
        word = match[0]
        if not self._chance(0.2):
            return word
        at = self.random.randrange(1, len(word) - 1)
        return word[:at] + word[at + 1] + self.random.choice(["", word[at]]) + word[at + 2 :]
