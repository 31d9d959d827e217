"""The decision record, and the look back at it."""

from dataclasses import dataclass

from agent.workspace.errands import Day, day
from agent.workspace.questions import QuestionItem, item
from agent.workspace.quotes import Quote, quote
from agent.workspace.scene import Scene
from engine.decision import OUTCOME, decision_record, spoken
from engine.records import Section


@dataclass(frozen=True)
class Part:
    """Blank when it has no answers."""

    answers: tuple[Quote, ...]
    question: QuestionItem | None


@dataclass(frozen=True)
class Record:
    choice: Quote
    made_on: str
    review: Day
    reasons: Part
    accepted_risks: Part
    how_sure: Part
    outcome: Part
    believed: tuple[Section, ...]
    """As it was written on the day. It is not looked up again, since the findings may have been corrected."""


def record(scene: Scene) -> Record | None:
    case = scene.case
    made = decision_record(case)
    if made is None:
        return None

    def part(name: str) -> Part:
        question = case.questions.get(made.questions.get(name, ""))
        answers = tuple(quote(finding, with_question=False) for finding in getattr(made, name))
        return Part(answers, item(scene, question) if question else None)

    return Record(
        choice=quote(made.choice, with_question=made.choice.is_bare),
        made_on=spoken(made.made_on),
        review=day(made.review_on, scene.today),
        reasons=part("reasons"),
        accepted_risks=part("accepted_risks"),
        how_sure=part("how_sure"),
        outcome=part(OUTCOME),
        believed=made.believed,
    )
