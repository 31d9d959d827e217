"""The shape of the question library and the phrasebook. Their text lives in prompts/."""

from typing import Literal

from engine.proposal import AddQuestion
from engine.records import Finding, Origin
from engine.vocabulary import Frozen, Pattern, Route

# A longer quotation would bury the question that carries it, and a shortened one could lose its qualifier.
LONGEST_QUOTED = 220


class Angle(Frozen):
    """One thing that a good adviser asks. `{quote}` and `{other}` stand for the words that raised a follow-up."""

    topic: str
    text: str
    plain: str
    why: str
    route: Route
    help: str
    label: str | None = None
    broad: bool = False
    in_openings: bool = False
    only: Literal["few_options", "several_options"] | None = None
    job: str | None = None
    """What a small model is told to ask. Without one, the library's wording is used as it stands."""
    stem: str = ""
    """The words that its question begins with."""


class Plan(Frozen):
    core: tuple[str, ...]
    """Covered or set aside before a case can end."""
    further: tuple[str, ...]
    """Asked only if the person wants to go on after that."""
    beside_a_guide: tuple[str, ...]
    """The core, when a guide asks the rest in the situation's own terms."""


class GuideQuestion(Frozen):
    topic: str
    route: Route
    covers: str | None
    """The general angle that it makes needless."""
    text: str
    why: str
    help: str


class Guide(Frozen):
    """What a good adviser asks about one kind of situation, best first."""

    id: str
    pattern: Pattern
    description: str
    openings: tuple[str, ...]
    questions: tuple[GuideQuestion, ...]

    @property
    def examples(self) -> tuple[str, ...]:
        return self.description, *self.openings


class Library(Frozen):
    plans: dict[Pattern, Plan]
    angles: dict[str, Angle]
    phrases: dict[str, tuple[str, ...]]

    def phrase(self, name: str, turn: int, **values: str) -> str:
        """One of the phrase's wordings, taken in rotation."""
        wordings = self.phrases[name]
        return wordings[turn % len(wordings)].format(**values)

    def question(
        self,
        angle: str,
        pattern: Pattern,
        origin: Origin = "library",
        *raised_by: Finding,
        parent: str | None = None,
        option: str = "",
    ) -> AddQuestion:
        entry = self.angles[angle]
        quotes = dict(zip(("quote", "other"), map(subject, raised_by), strict=False))
        quotes["option"] = quoted(option)
        return AddQuestion(
            text=entry.text.format(**quotes),
            label=(entry.label or entry.text).format(**quotes),
            plain=entry.plain.format(**quotes),
            why=entry.why,
            route=entry.route,
            pattern=pattern,
            topic=entry.topic,
            origin=origin,
            angle=angle,
            broad=entry.broad,
            parent_id=parent,
            rests_on=tuple(finding.id for finding in raised_by),
        )

    def guided(self, guide: Guide, entry: GuideQuestion, pattern: Pattern, turn: int) -> AddQuestion:
        return AddQuestion(
            **entry.model_dump(exclude={"covers"}),
            label=entry.text,
            plain=self.phrase("with_a_way_in", turn, help=entry.help, question=entry.text),
            pattern=pattern,
            origin="library",
            angle=entry.covers or f"own_{entry.route}",
            guide=guide.id,
        )


class Quotation(str):
    """In a template, `{quote:.}` ends a sentence: it adds a full stop unless the quotation brings its own."""

    def __format__(self, spec: str) -> str:
        return str(self) if self[-2] in ".?!…" else self + spec


def quoted(words: str) -> Quotation:
    return Quotation(f"“{' '.join(words.split()).rstrip(',;')}”")


def subject(finding: Finding) -> Quotation:
    """A finding's words, with the file that they are from."""
    words = quoted(finding.proposition)
    return Quotation(f"{words} ({finding.attribution})") if finding.attribution else words


def cited(finding: Finding) -> str:
    """A finding with its question, since "Yes." means nothing alone."""
    return f"{finding.question} {subject(finding)}" if finding.question else subject(finding)


def briefly(finding: Finding) -> str:
    """With its question only where the words cannot stand alone."""
    return cited(finding) if finding.is_bare else subject(finding)
