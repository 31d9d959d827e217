"""What a generative model may say about a turn, and how that becomes a proposal.

The model points at span numbers and at ids that the engine issued, so it cannot mint a quotation or its provenance.
"""

from collections.abc import Iterator
from typing import Literal, get_args

from engine import proposal as ops
from engine.draft import Draft
from engine.proposal import GraphUpdateProposal, Operation
from engine.reading import Reading, Span
from engine.records import Line
from engine.vocabulary import EdgeKind, Firmness, Frozen, Intent, Move, OpeningKind, Route, SpanKind

# Requests that change nothing in the case, so either reader's word is enough.
_Harmless = Literal["ask_why", "ask_plain", "ask_help", "ask_advice", "ask_summary", "overloaded"]


class SpanLabel(Frozen):
    span: int
    move: Literal[Move, "ask_plain"]
    commitment: Literal[Firmness, "none"]
    kind: SpanKind
    answers: tuple[str, ...]


class NamedOption(Frozen):
    span: int
    words: str


class Link(Frozen):
    source: str
    kind: EdgeKind
    target: str


class Inference(Frozen):
    about: str
    kind: Literal["assumption", "relationship", "conclusion"]
    text: str


class Candidate(Frozen):
    about: str
    text: str
    why: str
    route: Route
    topic: str


class Revision(Frozen):
    finding: str
    commitment: Firmness


class Thoughts(Frozen):
    links: tuple[Link, ...]
    inferences: tuple[Inference, ...]
    questions: tuple[Candidate, ...]


class Suggestion(Thoughts):
    """A model's reading of one message."""

    situation: OpeningKind
    spans: tuple[SpanLabel, ...]
    options: tuple[NamedOption, ...]
    reflection: str
    help: str


class Reconsideration(Thoughts):
    """A model's second look at a finished episode."""

    revisions: tuple[Revision, ...]


class Sentence(Frozen):
    text: str
    cites: tuple[str, ...]


class Prose(Frozen):
    sentences: tuple[Sentence, ...]

    def lines(self) -> list[Line]:
        return [Line(text=sentence.text.strip(), cites=sentence.cites) for sentence in self.sentences]


def jointly_read(reading: Reading, suggestion: Suggestion) -> Reading:
    """The two readers' joint view of what each span does. Firmness stays the reader's: the guards compare it."""
    said = {label.span: label.move for label in suggestion.spans}
    spans = tuple(
        span.model_copy(update={"intent": _joint_intent(span, said.get(number))})
        for number, span in enumerate(reading.spans, 1)
    )
    opening = suggestion.situation if reading.opening and suggestion.situation != "empty" else reading.opening
    return Reading(spans=spans, opening=opening)


def _joint_intent(span: Span, said: Intent | None) -> Intent:
    if said is None or span.intent == "crisis":
        return span.intent
    if said == "crisis" or said in get_args(_Harmless):
        return said
    if span.intent == "decide" and said != "decide":
        return "lean"
    if said == "answer" and span.firmness and span.intent in ("correct", "lean"):
        return "answer"
    return span.intent


def proposal_from(suggestion: Suggestion, draft: Draft) -> GraphUpdateProposal:
    return GraphUpdateProposal(operations=(*_labels(suggestion, draft), *_thoughts(suggestion, draft)))


def revision_from(reconsideration: Reconsideration, draft: Draft) -> GraphUpdateProposal:
    lowered = [ops.LowerFinding(by="model", **revision.model_dump()) for revision in reconsideration.revisions]
    return GraphUpdateProposal(operations=(*lowered, *_thoughts(reconsideration, draft)))


def _labels(suggestion: Suggestion, draft: Draft) -> Iterator[Operation]:
    for label in suggestion.spans:
        if label.commitment != "none":
            voiced = 1 <= label.span <= len(draft.spans) and draft.spans[label.span - 1].kind == "doubt"
            kind = "doubt" if voiced and label.commitment != "unsure" else label.kind
            yield ops.AddFinding(by="model", span=label.span, commitment=label.commitment, kind=kind)
            for question in dict.fromkeys(label.answers):
                yield ops.LinkAnswer(by="model", finding=f"s{label.span}", question=question)
    for option in suggestion.options:
        yield ops.AddOption(by="model", finding=f"s{option.span}", words=option.words)


def _thoughts(thoughts: Thoughts, draft: Draft) -> Iterator[Operation]:
    for link in thoughts.links:
        yield ops.AddEdge(by="model", **link.model_dump())
    for inference in thoughts.inferences:
        yield ops.AddInterpretation(by="model", finding=inference.about, kind=inference.kind, text=inference.text)
    known = draft.case.questions.keys() | draft.library.angles.keys()
    # Rewordings go first, or one could overwrite a new question that was taken for the same unknown.
    for place, candidate in sorted(enumerate(thoughts.questions), key=lambda pair: pair[1].about not in known):
        about, text = candidate.about, candidate.text.strip()
        if about in known:
            yield ops.WordQuestion(
                by="model", question=about, text=text, why=candidate.why, route=candidate.route, place=place
            )
            continue
        yield question_from(candidate, place, draft)


def question_from(candidate: Candidate, place: int, draft: Draft) -> ops.AddQuestion:
    about, text = candidate.about, candidate.text.strip()
    return ops.AddQuestion(
        by="model",
        text=text,
        label=text,
        plain=draft.library.phrase("again", place, question=text),
        why=candidate.why,
        route=candidate.route,
        pattern=draft.case.frame.pattern or ("diagnosis" if _is_puzzle(draft) else "decision"),
        topic=candidate.topic.strip()[:40] or "Other",
        origin="model",
        angle=f"own_{candidate.route}",
        parent_id=draft.asked.id if about and draft.asked else None,
        rests_on=(about,) if about else (),
        place=place,
    )


def _is_puzzle(draft: Draft) -> bool:
    return draft.reading is not None and draft.reading.opening == "diagnosis"
