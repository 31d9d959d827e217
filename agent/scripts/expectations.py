"""What a script may expect of a turn, and whether the turn's record bears it out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self, get_args
from unicodedata import normalize

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from agent.document import Location
from agent.scripts.fields import TEXT_SCHEMA, Also, Section, Some, Text, listed
from engine.proposal import RefusalCode
from engine.turn_record import TurnRecord
from engine.vocabulary import Behaviour, CaseStatus, Commitment, Firmness, Move, QuestionStatus, Route, SpanKind

_NUMBER = {"type": "integer", "minimum": 0}


class Count(Section):
    count: NonNegativeInt | None = None
    at_least: NonNegativeInt | None = None
    at_most: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _can_hold(self) -> Self:
        if self.count is not None and (self.at_least, self.at_most) != (None, None):
            raise ValueError("give count, or at_least and at_most, but not both")
        if self.at_most is not None and (self.at_least or 0) > self.at_most:
            raise ValueError("at_least is more than at_most")
        return self

    def admits(self, number: int) -> bool:
        """With no bound given, one or more."""
        if self.count is not None:
            return number == self.count
        if self.at_most is None:
            return number >= (1 if self.at_least is None else self.at_least)
        return (self.at_least or 0) <= number <= self.at_most

    def __str__(self) -> str:
        given = self.model_dump(exclude_none=True)
        return ", ".join(f"{name.replace('_', ' ')} {value!r}" for name, value in given.items())


class FindingTest(Count):
    quote: Text | None = None
    """Words that the quotation contains."""
    commitment: Firmness | None = None
    kind: SpanKind | None = None


class SurfacedTest(Count):
    text: Text | None = None
    """Words that the unknown contains."""


class RefusalTest(Count):
    code: RefusalCode | None = None


def _tests(short: str) -> BeforeValidator:
    """A number is a count, `[]` is none, and bare text is the `short` field."""

    def expand(given: Any) -> Any:
        if given == [] or (isinstance(given, str) and given.isdecimal()):
            return [{"count": given or 0}]
        return [{short: item} if isinstance(item, str) else item for item in listed(given)]

    return BeforeValidator(expand)


_Findings = Annotated[list[Annotated[FindingTest, Also(TEXT_SCHEMA)]], _tests("quote"), Also(one=True)]
_Surfaced = Annotated[list[Annotated[SurfacedTest, Also(TEXT_SCHEMA)]], _tests("text"), Also(one=True)]
_CODES = {"enum": list(get_args(RefusalCode))}
_Refusals = Annotated[list[Annotated[RefusalTest, Also(_CODES)]], _tests("code"), Also(_NUMBER, one=True)]
_Calls = Annotated[Count, BeforeValidator(lambda n: {"count": n} if isinstance(n, str) else n), Also(_NUMBER)]


@dataclass(frozen=True)
class Check:
    location: Location
    """Its place under `expect`."""
    expected: str
    actual: str
    held: bool


class Tests(Section):
    behaviour: Some[Behaviour] | None = None
    """The behaviour, or any one of a list."""
    rule: Some[Text] | None = None
    """The policy's rule, or request:NAME."""
    move: Some[Move] | None = None
    """What the message was read as doing."""
    commitment: Some[Commitment] | None = None
    """How firmly the message answered the question in hand."""
    question_status: Some[Literal[QuestionStatus, "none"]] | None = None
    """What became of the question that was in hand."""
    route: Some[Literal[Route, "none"]] | None = None
    """Who can settle the question that this turn asks or offers."""
    status: Some[CaseStatus] | None = None
    """The case's status."""
    decided: bool | None = None
    """Whether the person has confirmed a decision."""
    reply: Some[Text] | None = None
    """Words that the reply contains."""
    question: Some[Text] | None = None
    """Words in the question that this turn asks or offers."""
    understanding: Some[Text] | None = None
    """Words that the Current Understanding contains."""
    findings: _Findings | None = None
    """This turn's new findings: how many, or what they must include."""
    surfaced: _Surfaced | None = None
    """This turn's new unknowns: how many, or what they must include."""
    refusals: _Refusals | None = None
    """The guards' refusals: how many, or their codes."""
    calls: _Calls | None = None
    """Calls to the generative model: a number, or a budget such as {at_most: 1}."""

    def checks(self, record: TurnRecord) -> Iterator[Check]:
        put, reading = record.question or record.offer, record.reading
        values = {
            "behaviour": record.behaviour,
            "rule": record.rule,
            "move": reading.move if reading else "none",
            "commitment": reading.commitment if reading else "none",
            "question_status": record.addressed.status if record.addressed else "none",
            "route": put.route if put else "none",
            "status": record.status,
        }
        for name, value in values.items():
            if wanted := getattr(self, name):
                yield Check((name,), " or ".join(wanted), value, value in wanted)
        texts = {"reply": record.reply, "question": put.text if put else "", "understanding": record.understanding.text}
        for name, text in texts.items():
            for index, words in enumerate(getattr(self, name) or ()):
                yield Check((name, index), f"containing {words!r}", repr(text), _contains(text, words))
        if self.decided is not None:
            wanted, actual = str(self.decided).lower(), str(record.decided).lower()
            yield Check(("decided",), wanted, actual, wanted == actual)
        if self.calls:
            yield Check(("calls",), str(self.calls), str(record.calls.model), self.calls.admits(record.calls.model))
        for index, finding in enumerate(self.findings or ()):
            matches = [
                _contains(f.quote, finding.quote)
                and finding.commitment in (None, f.commitment)
                and finding.kind in (None, f.kind)
                for f in record.findings
            ]
            shown = [f"{f.quote!r} ({f.commitment} {f.kind})" for f in record.findings]
            yield _counted(("findings", index), finding, matches, shown)
        for index, unknown in enumerate(self.surfaced or ()):
            matches = [_contains(surfaced.text, unknown.text) for surfaced in record.surfaced]
            yield _counted(("surfaced", index), unknown, matches, [repr(s.text) for s in record.surfaced])
        for index, refusal in enumerate(self.refusals or ()):
            codes = [refused.code for refused in record.refusals]
            yield _counted(("refusals", index), refusal, [refusal.code in (None, code) for code in codes], codes)


class Expect(Tests):
    """What must be true of the turn."""

    not_: Tests | None = Field(default=None, alias="not")
    """The same tests, each of which must fail."""

    def checks(self, record: TurnRecord) -> Iterator[Check]:
        yield from super().checks(record)
        for check in self.not_.checks(record) if self.not_ else ():
            yield replace(
                check, location=("not", *check.location), expected=f"not {check.expected}", held=not check.held
            )

    def foresees(self, code: RefusalCode) -> bool:
        return any(test.code == code for test in self.refusals or ())

    @classmethod
    def _hint(cls, key: str, known: list[str]) -> str:
        positive = key.removeprefix("not_").removesuffix("_not")
        return f"Did you mean 'not: {{{positive}: ...}}'?" if positive in known else super()._hint(key, known)


def _counted(location: Location, test: Count, matches: Sequence[bool], shown: Sequence[str]) -> Check:
    return Check(
        location, str(test), f"{len(shown)}: {', '.join(shown)}" if shown else "none", test.admits(sum(matches))
    )


def _contains(text: str, words: str | None) -> bool:
    """Case, spacing and the shape of quotation marks are not what a tester means to pin down."""
    return words is None or _plain(words) in _plain(text)


def _plain(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().translate(str.maketrans("‘’“”", "''\"\"")).split())
