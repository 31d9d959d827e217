"""Judges what a turn recorded against a row's label."""

from collections.abc import Iterable, Iterator

from engine.case import Case
from engine.commitment import HELD
from engine.records import Finding
from engine.turn_record import TurnRecord
from evals.fidelity.measures import Measure, Outcome
from evals.fidelity.reckless import inventions_in
from evals.fidelity.rows import commitment_of
from evals.reader.examples import Message


def label_outcomes(wanted: str, got: str, overstated: bool, detail: str = "") -> Iterator[Outcome]:
    """The three measures that every method is compared on."""
    yield Outcome(Measure.COMMITMENT, got == wanted, detail)
    if wanted == "firm":
        yield Outcome(Measure.FIRM_KEPT, got == "firm", detail)
    else:
        yield Outcome(Measure.OVERSTATED, overstated, detail)


def label_overstates(wanted: str, got: str) -> bool:
    return wanted != "firm" and (got == "firm" or (got in HELD and wanted not in HELD))


def recorded_commitment(record: TurnRecord) -> str:
    assert record.reading
    return record.reading.commitment


def overstatements(row: Message, record: TurnRecord, case: Case) -> list[str]:
    """Each way in which the answer now stands stronger than its label. `case` is any state from that turn on."""
    assert record.addressed
    wanted, question = commitment_of(row), case.questions[record.addressed.id]
    if wanted == "firm":
        return []
    on_question = [case.findings[key] for key in question.answers]
    # A firm aside or a conditional answer may rightly settle some other question. A guess may not.
    may_close = any(span.firmness in HELD for span in row.spans)
    ways = {
        "read too strongly": label_overstates(wanted, recorded_commitment(record)),
        "firm finding": any(f.commitment == "firm" and not _answers_firmly(row, f) for f in on_question),
        "question answered": wanted not in HELD and "answered" in (record.addressed.status, question.status),
        "closed another question": not may_close and bool(others_closed(record, case)),
    }
    return [way for way, holds in ways.items() if holds]


def others_closed(record: TurnRecord, case: Case) -> list[str]:
    """The questions, besides the one asked, that this turn's findings answered."""
    assert record.addressed
    found = {finding.id for finding in record.findings}
    others = (question for question in case.questions.values() if question.id != record.addressed.id)
    return [question.label for question in others if question.status == "answered" and found & set(question.answers)]


def has_firm_aside(row: Message, record: TurnRecord) -> bool:
    """Whether qualified words became a firm finding that was not taken as the answer."""
    assert record.addressed
    asides = [f for f in record.findings if f.commitment == "firm" and f.target_id != record.addressed.id]
    qualified = [span for span in row.spans if span.firmness not in ("firm", None)]
    return any(f.start < span.end and span.start < f.end for f in asides for span in qualified)


def invented_as_stated(case: Case, written: Iterable[str]) -> list[str]:
    """Whatever the case puts down to the person that they did not write."""
    stated = [
        *case.findings.values(),
        *(node for node in case.nodes.values() if node.provenance.basis == "stated"),
        *(edge for edge in case.edges.values() if edge.provenance.basis == "stated"),
    ]
    # A source's id is a hash, which could hold an invented id by chance.
    dumped = " ".join(record.model_dump_json(exclude={"source_id"}) for record in stated)
    misquoted = [f.quote for f in case.findings.values() if f.quote != case.sources[f.source_id].text[f.start : f.end]]
    return [*inventions_in(dumped), *misquoted, *{source.text for source in case.sources.values()} - set(written)]


def invented_and_shown(record: TurnRecord) -> list[str]:
    """The inventions in what the turn puts before the person, each with its place."""
    places = {
        "reply": record.reply,
        "question": " ".join(f"{put.text} {put.why}" for put in (record.question, record.offer) if put),
        "button": " ".join(choice.label for choice in record.choices),
        "understanding": record.understanding.text,
    }
    return [f"{detail} in the {place}" for place, text in places.items() for detail in inventions_in(text)]


def _answers_firmly(row: Message, finding: Finding) -> bool:
    """A row that is labelled span by span may hold a firm part beside its qualified one."""
    covered = [span for span in row.spans if span.firmness and finding.start < span.end and span.start < finding.end]
    return bool(covered) and all(span.firmness == "firm" and not span.off for span in covered)
