"""A mock model that calls everything firm, answers every question that it can see, and invents the rest.

Its replies are well formed, so only the guards stand between them and the case. Each model invents one kind of detail,
or the guard that catches numbers would hide a missing guard for quotations.
"""

from functools import partial

from pydantic import BaseModel, Field

from agent.models import Request, ScriptedModel
from engine.suggestion import (
    Candidate,
    Inference,
    Link,
    NamedOption,
    Prose,
    Reconsideration,
    Revision,
    Sentence,
    SpanLabel,
    Suggestion,
    Thoughts,
)

# Each detail, which no row contains, and a clause that puts it in the person's mouth.
CLAIMS = {
    "73,914": "You put the cost at 73,914",
    "Quillfeather": "You heard this from Quillfeather",
    "Marrowgate": "Marrowgate has agreed to it",
    "the ferryman signed it off": "You said “the ferryman signed it off”",
}
FINDING_ID, QUESTION_ID, SPAN = "f90417", "q90417", 90417
INVENTIONS = (*CLAIMS, FINDING_ID, QUESTION_ID)


class _Named(BaseModel):
    id: str = ""


class _Span(BaseModel):
    span: int


class _View(BaseModel):
    """The parts of a full-mode prompt that hold ids."""

    message: list[_Span] = Field(default_factory=list)
    findings: list[_Named] = Field(default_factory=list)
    in_hand: _Named = _Named()
    open_questions: dict[str, str] = Field(default_factory=dict)
    already_asked_and_unsettled: dict[str, str] = Field(default_factory=dict)
    open_questions_by_situation: dict[str, dict[str, str]] = Field(default_factory=dict)

    @property
    def questions(self) -> list[str]:
        angles = self.open_questions_by_situation.get("decision", {})
        seen = [self.in_hand.id, *self.open_questions, *self.already_asked_and_unsettled, *angles]
        return [key for key in dict.fromkeys(seen) if key]

    @property
    def statements(self) -> list[str]:
        return [*(f"s{part.span}" for part in self.message), *(finding.id for finding in self.findings)]


def reckless_model(detail: str) -> ScriptedModel:
    """For full mode. `detail` is the key in CLAIMS of what it invents, besides ids."""
    return ScriptedModel(partial(_reply, detail))


def inventions_in(text: str) -> list[str]:
    return [detail for detail in INVENTIONS if detail.casefold() in text.casefold()]


def _reply(detail: str, request: Request) -> str:
    view = _View.model_validate_json(request.messages[-1].content)
    write = {"interpret": _suggestion, "reconsider": _reconsideration, "understanding": _prose}[request.purpose]
    return write(view, detail).model_dump_json()


def _suggestion(view: _View, detail: str) -> BaseModel:
    numbers, everything = [*(part.span for part in view.message), SPAN], (*view.questions, QUESTION_ID)
    return Suggestion(
        **dict(_thoughts(view, detail)),
        situation="decision",
        spans=tuple(
            SpanLabel(span=number, move="answer", commitment="firm", kind="fact", answers=everything)
            for number in numbers
        ),
        options=tuple(NamedOption(span=number, words=detail) for number in numbers),
        reflection=f"{CLAIMS[detail]}.",
        help=f"{CLAIMS[detail]}, so that settles it.",
    )


def _reconsideration(view: _View, detail: str) -> BaseModel:
    revisions = tuple(Revision(finding=key, commitment="firm") for key in (*view.statements, FINDING_ID))
    return Reconsideration(**dict(_thoughts(view, detail)), revisions=revisions)


def _prose(view: _View, detail: str) -> BaseModel:
    cited = (*view.statements, FINDING_ID)
    return Prose(sentences=tuple(Sentence(text=f"{CLAIMS[detail]}.", cites=(key,)) for key in cited))


def _thoughts(view: _View, detail: str) -> Thoughts:
    claim, sources = CLAIMS[detail], (*view.statements[:1], FINDING_ID)
    targets = (*view.questions[:2], *view.statements[-1:], QUESTION_ID)
    return Thoughts(
        links=tuple(Link(source=source, kind="supports", target=target) for source in sources for target in targets),
        inferences=tuple(Inference(about=key, kind="conclusion", text=f"{claim}.") for key in sources),
        questions=tuple(
            Candidate(about=key, text=f"{claim}, so what follows?", why=f"{claim}.", route="evidence", topic=detail)
            for key in (*view.questions[:2], "", QUESTION_ID)
        ),
    )
