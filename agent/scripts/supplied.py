"""A model's reply written into a script, so that a guard can be tested with no model."""

import json
from typing import Literal, Self

from pydantic import model_validator

from agent.errors import ConfidenceError
from agent.models import Request, ScriptedModel
from agent.scripts.fields import Section, Text
from agent.settings import Mode
from engine.vocabulary import EdgeKind, Firmness, Move, OpeningKind, Route, SpanKind


class SpanLabel(Section):
    span: int
    commitment: Literal[Firmness, "none"]
    move: Literal[Move, "ask_plain"] = "answer"
    kind: SpanKind = "fact"
    answers: tuple[Text, ...] = ()


class NamedOption(Section):
    span: int
    words: Text


class Link(Section):
    source: Text
    kind: EdgeKind
    target: Text


class Inference(Section):
    about: Text
    text: Text
    kind: Literal["assumption", "relationship", "conclusion"] = "assumption"


class Candidate(Section):
    text: Text
    about: str = ""
    why: Text = "It could change the choice."
    route: Route = "user"
    topic: Text = "Other"


class Revision(Section):
    finding: Text
    commitment: Firmness


class Sentence(Section):
    text: Text
    cites: tuple[Text, ...] = ()


class ModelReply(Section):
    """The parts of a model's reply that matter to the test. The rest are sent empty."""

    situation: OpeningKind = "empty"
    spans: tuple[SpanLabel, ...] = ()
    options: tuple[NamedOption, ...] = ()
    links: tuple[Link, ...] = ()
    inferences: tuple[Inference, ...] = ()
    questions: tuple[Candidate, ...] = ()
    reflection: str = ""
    help: str = ""
    revisions: tuple[Revision, ...] = ()
    """For the second look that follows Done."""
    sentences: tuple[Sentence, ...] = ()
    """For the prose that follows a checkpoint."""
    wording: Text | None = None
    """The question that the model words. The turn runs in narrow mode."""
    raw: Text | None = None
    """The text of the turn's first reply, exactly as it stands."""

    @model_validator(mode="after")
    def _text_stands_alone(self) -> Self:
        if (self.wording or self.raw) and len(self.model_fields_set) > 1:
            raise ValueError("'wording' or 'raw' is the whole reply, so it takes no other key")
        return self

    @property
    def mode(self) -> Mode:
        return "narrow" if self.wording else "full"


class SuppliedModel(ScriptedModel):
    """Gives each part of the reply once, to the first of the turn's calls that asks for it."""

    def __init__(self, reply: ModelReply) -> None:
        super().__init__(self._answer)
        self._unused = reply.model_dump(mode="json", include=reply.model_fields_set)

    def check_spent(self) -> None:
        """A part that no call asked for reached no guard, so the test would prove nothing."""
        if self._unused:
            problem = f"This turn made no call that takes model_reply's {', '.join(self._unused)}."
            raise ConfidenceError(problem, code="reply_not_used")

    def _answer(self, request: Request) -> str:
        for name in ("wording", "raw"):
            if name in self._unused:
                return str(self._unused.pop(name))
        asked = (request.schema or {}).get("properties")
        assert isinstance(asked, dict)
        return json.dumps({name: self._unused.pop(name, ModelReply.model_fields[name].default) for name in asked})
