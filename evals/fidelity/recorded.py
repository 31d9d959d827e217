"""A strong model's recorded replies, and how they are re-pointed when another reader cuts a message differently."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Self, TypeVar

from engine.commitment import CAUTION
from engine.steps import Step
from engine.suggestion import Prose, Reconsideration, SpanLabel, Suggestion, Thoughts
from engine.vocabulary import Frozen

T = TypeVar("T", bound=Thoughts)
Part = TypeVar("Part", bound=Frozen)
_QUESTION_LISTS = ("open_questions", "already_asked_and_unsettled")


class Call(Frozen):
    """One request, with the reply in the field that suits its purpose."""

    purpose: str
    shown: dict[str, str]
    """The text that the prompt gave for each span (`s1`), finding and question."""
    suggestion: Suggestion | None = None
    reconsideration: Reconsideration | None = None
    prose: Prose | None = None

    @classmethod
    def empty(cls, purpose: str) -> Self:
        thoughts = {"links": (), "inferences": (), "questions": ()}
        words = {"situation": "empty", "spans": (), "options": (), "reflection": "", "help": ""}
        replies: dict[str, dict[str, object]] = {
            "interpret": {"suggestion": thoughts | words},
            "reconsider": {"reconsideration": thoughts | {"revisions": ()}},
            "understanding": {"prose": {"sentences": ()}},
        }
        return cls.model_validate({"purpose": purpose, "shown": {}, **replies[purpose]})


class Exchange(Frozen):
    step: Step
    question: str | None = None
    """The question that the person was replying to, or pressed a button on."""
    calls: tuple[Call, ...] = ()


class Conversation(Frozen):
    about: str
    exchanges: tuple[Exchange, ...]


def shown_in(prompt: str) -> dict[str, str]:
    view = json.loads(prompt)
    shown = {f"s{span['span']}": span["text"] for span in view.get("message", ())}
    shown |= {finding["id"]: finding["said"] for finding in view.get("findings", ())}
    for name in _QUESTION_LISTS:
        shown |= view.get(name, {})
    if (in_hand := view.get("in_hand")) and in_hand["id"]:
        shown[in_hand["id"]] = in_hand["text"]
    return shown


@dataclass(frozen=True)
class Pointer:
    """Carries a reply from the prompt that it was written for to today's. What points at nothing today is dropped."""

    then: dict[str, str]
    now: dict[str, str]

    def suggestion(self, reply: Suggestion) -> Suggestion:
        options = [
            option.model_copy(update={"span": int(key[1:])})
            for option in reply.options
            for key in self._all(f"s{option.span}")
            if option.words in self.now[key]
        ]
        return self._thoughts(reply).model_copy(update={"spans": tuple(self._labels(reply)), "options": tuple(options)})

    def reconsideration(self, reply: Reconsideration) -> Reconsideration:
        return self._thoughts(reply).model_copy(update={"revisions": self._moved(reply.revisions, "finding")})

    def prose(self, reply: Prose) -> Prose:
        moved = (sentence.model_copy(update={"cites": self._all(*sentence.cites)}) for sentence in reply.sentences)
        return Prose(sentences=tuple(sentence for sentence in moved if sentence.cites))

    def _labels(self, reply: Suggestion) -> Iterator[SpanLabel]:
        """Each part of a split span keeps its label, and spans that were joined take their most cautious."""
        for key in _extents(self.now):
            if labels := [label for label in reply.spans if key in self._all(f"s{label.span}")]:
                chosen = max(labels, key=lambda label: ("none", *CAUTION).index(label.commitment))
                answers = self._all(*(question for label in labels for question in label.answers))
                yield chosen.model_copy(update={"span": int(key[1:]), "answers": answers})

    def _thoughts(self, reply: T) -> T:
        links = self._moved(reply.links, "source", "target")
        return reply.model_copy(
            update={
                "links": tuple(link for link in links if link.source != link.target),
                "inferences": self._moved(reply.inferences, "about"),
                "questions": self._moved(reply.questions, "about"),
            }
        )

    def _moved(self, parts: Iterable[Part], *fields: str) -> tuple[Part, ...]:
        moved = []
        for part in parts:
            keys = {name: found[0] for name in fields if (found := self._all(getattr(part, name)))}
            if len(keys) == len(fields):
                moved.append(part.model_copy(update=keys))
        return tuple(moved)

    def _all(self, *keys: str) -> tuple[str, ...]:
        return tuple(dict.fromkeys(found for key in keys for found in self._matches(key)))

    def _matches(self, key: str) -> list[str]:
        """Today's names for the same words, longest first. A name that was not in the table stands for itself."""
        if key not in self.then:
            return [key]
        if was := _extents(self.then).get(key):
            shared = {name: len(set(was) & set(extent)) for name, extent in _extents(self.now).items()}
            return sorted((name for name in shared if shared[name]), key=lambda name: -shared[name])
        text, alike = self.then[key], {name: words for name, words in self.now.items() if name[0] == key[0]}
        same = [name for name, words in alike.items() if words == text]
        near = [name for name, words in alike.items() if words in text or text in words]
        return [key] if key in same else same[-1:] or sorted(near, key=lambda name: -len(alike[name]))


def _extents(shown: dict[str, str]) -> dict[str, range]:
    """Where each span lies in the message, not counting white space, which falls between spans."""
    spans = {key: len("".join(text.split())) for key, text in shown.items() if key.startswith("s")}
    ends = pairwise(accumulate(spans.values(), initial=0))
    return {key: range(*pair) for key, pair in zip(spans, ends, strict=True)}
