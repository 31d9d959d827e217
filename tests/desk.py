"""Drives the real service with a scripted reader, so that a test of the engine's logic does not hang on a model.

Messages carry their own reading, in the format of the reader's examples: "Ten, maybe. {hedged figure}".
"""

import asyncio
import json

from agent.library import load_policy
from agent.models import ScriptedModel
from agent.service import Conversations
from agent.store import Store
from engine.reading import Reading, Span
from engine.steps import Ask, Do, Say
from evals.reader.examples import HEADER, parse_message


class ScriptedReader:
    """Each table holds (earlier text, later text) fragments that the test declares to be so related."""

    def __init__(self):
        self.readings = {}
        self.opening = "decision"
        self.links, self.same, self.corrects, self.relations = set(), set(), set(), {}
        self.only_they_can_say, self.distortions = set(), set()
        self.unfair = {}
        self.stances, self.sides, self.measures, self.news = {}, {}, set(), {}

    def learn(self, tagged):
        message = parse_message(tagged, HEADER.fullmatch("Q none:"))
        self.readings[message.text] = tuple(
            Span(
                start=span.start,
                end=span.end,
                intent=span.intent,
                firmness=span.firmness,
                kind=span.kind or "fact",
                answers=bool(span.firmness and not span.off),
                polarity=span.polarity,
                options=tuple(option for option in message.options if span.start <= option[0] < span.end),
            )
            for span in message.spans
        )
        return message.text

    def read(self, text, question=None, *, opening=False):
        spans = self.readings.get(text, (Span(start=0, end=len(text), firmness="firm"),))
        if question is None:
            spans = tuple(span.model_copy(update={"answers": False}) for span in spans)
        return Reading(spans=spans, opening=self.opening if opening else None)

    def answered_by(self, statement, questions, *, surely=False):
        return _matching(self.links, questions, statement)

    def same_as(self, question, others):
        return next(iter(_matching(self.same, others, question)), None)

    def corrected(self, earlier, correction):
        return next(iter(_matching(self.corrects, earlier, correction)), None)

    def relate(self, earlier, statement):
        return _labelled(self.relations, earlier, statement, "neutral")

    def route(self, question):
        return "user" if any(words in question for words in self.only_they_can_say) else "evidence"

    def faithful(self, said, sentence):
        return sentence not in self.distortions

    def stance(self, question, statement):
        return next((stance for words, stance in self.stances.items() if words in statement), "plain")

    def bearings(self, options, statement):
        return _labelled(self.sides, options, statement, None)

    def measured(self, criteria, statement):
        return next(iter(_matching(self.measures, criteria, statement)), None)

    def outcomes(self, conditions, statement):
        return _labelled(self.news, conditions, statement, "silent")

    def asking(self, question):
        return self.unfair.get(question, "fair")

    def relevant(self, concerns, passages, limit):
        return [i for i, passage in enumerate(passages) if _matching(self.links, concerns, passage)][:limit]

    def is_word(self, word):
        return word != "priya"

    def shortlist(self, text, others, limit):
        declared = _matching({*self.links, *self.same, *self.corrects, *self.relations}, others, text)
        return list(dict.fromkeys([*declared, *reversed(range(len(others)))]))[:limit]


def _matching(pairs, others, text):
    return [i for i, other in enumerate(others) if any(first in other and second in text for first, second in pairs)]


def _labelled(table, others, text, otherwise):
    found = {i: kind for pair, kind in table.items() for i in _matching({pair}, others, text)}
    return [found.get(index, otherwise) for index in range(len(others))]


class Desk:
    def __init__(self, folder):
        self.reader = ScriptedReader()
        store = Store(f"sqlite:///{folder / 'cases.db'}")
        self.service = Conversations(store, None, "narrow", load_policy("default"), self.reader, guides=None)
        self.case_id = None

    def connect(self, *replies, mode="full"):
        """From now on a model answers, with these replies in turn."""
        self.service.model = ScriptedModel([json.dumps(r) if isinstance(r, dict) else r for r in replies])
        self.service.mode = mode
        return self.service.model

    def start(self, tagged, kind="decision"):
        self.reader.opening = kind
        record = asyncio.run(self.service.start("me", self.reader.learn(tagged)))
        self.case_id = record.case_id
        return record

    def take(self, step):
        return asyncio.run(self.service.take("me", self.case_id, step))

    def say(self, tagged):
        return self.take(Say(say=self.reader.learn(tagged)))

    def ask(self, question):
        return self.take(Ask(ask=question))

    def do(self, action, target=None, text=None, **fields):
        return self.take(Do(do=action, target=target, text=text and self.reader.learn(text), **fields))

    def answer(self, question, tagged):
        self.ask(question)
        return self.say(tagged)

    def retry(self, **options):
        return asyncio.run(self.service.retry("me", self.case_id, **options))

    @property
    def case(self):
        return self.service.store.load("me", self.case_id)


def suggestion(**parts):
    empty = dict.fromkeys(("spans", "options", "links", "inferences", "questions"), ())
    return {**empty, "situation": "decision", "reflection": "", "help": "", **parts}


def label(span, commitment, *answers, kind="fact", move="answer"):
    return {"span": span, "move": move, "commitment": commitment, "kind": kind, "answers": answers}


def candidate(text, about=""):
    return {"about": about, "text": text, "why": "It could change the choice.", "route": "evidence", "topic": "Terms"}


def prose(*sentences):
    return {"sentences": [{"text": text, "cites": cites} for text, *cites in sentences]}


def second_look(**parts):
    return {**dict.fromkeys(("links", "inferences", "questions", "revisions"), ()), **parts}


def codes(turn):
    return [refusal.code for refusal in turn.refusals]
