"""Whether a log from outside is one that the engine could have written. No message repeats the file's words."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from graphlib import CycleError, TopologicalSorter

from agent.errors import BadInput
from agent.files.limits import without_pages
from agent.limits import LONGEST_KEY, LONGEST_TITLE, check_step, check_text
from engine.case import TABLES, Case, Change
from engine.commitment import stronger
from engine.events import CaseNamed, Event, StepReceived, TurnCompleted, fold
from engine.library import Library
from engine.records import Contribution, Decision, Edge, Finding, Interpretation, Node, Question, Source
from engine.steps import PAGE_BREAK, Attach, Say, Step, words_of
from engine.vocabulary import Frozen

_ID = re.compile(r"([a-z])([1-9][0-9]{0,8})")
_PREFIXES = {"contributions": "k", "findings": "f", "interpretations": "i", "questions": "q", "edges": "e"}
_Reference = tuple[str, str | None]
"""A table, and the id that must be in it."""


def check_log(case_id: str, events: Sequence[Event], library: Library) -> None:
    """Undo can return to any earlier state, so each is checked, and not only the last."""
    audit = _Audit(Case(id=case_id, owner=""), library)
    for number, event in enumerate(events, 1):
        try:
            audit.take(event)
        except BadInput as error:
            raise BadInput(f"That export is damaged at event {number:,}. {error.message}", code="bad_export") from None
    if audit.case.turn < 0:
        raise BadInput("That export has no opening message.", code="bad_export")


def _require(held: object, problem: str) -> None:
    if not held:
        raise BadInput(problem)


@dataclass
class _Audit:
    case: Case
    library: Library
    steps: list[Step] = field(default_factory=list)
    sources: list[Source | None] = field(default_factory=list)
    """The text of each turn's step."""
    texts: dict[str, str] = field(default_factory=dict)
    keys: set[str] = field(default_factory=set)
    referrers: defaultdict[str, set[tuple[str, str]]] = field(default_factory=lambda: defaultdict(set))

    def take(self, event: Event) -> None:
        _require(_is_utc(event.at), "Its time is not an ISO time in UTC.")
        _require(self.case.seq or isinstance(event, CaseNamed), "A case must begin with its name.")
        before, self.case = self.case, fold(self.case, event)
        if isinstance(event, CaseNamed):
            _require(
                len(event.title) <= LONGEST_TITLE and event.title.isprintable(), "Its title is not one short line."
            )
        elif isinstance(event, StepReceived):
            _require(event.turn == before.turn + 1, "A turn is missing or out of order.")
            self._step(event)
        else:
            self._outcome(event)

    def _step(self, event: StepReceived) -> None:
        step = event.step
        _require(event.turn or isinstance(step, Say), "A case must open with a message.")
        check_step(step)
        if event.key is not None:
            check_text(event.key, "idempotency key", LONGEST_KEY)
            _require(event.key not in self.keys and "\0" not in event.key, "Its idempotency key is not its own.")
            self.keys.add(event.key)
        text = step.text if isinstance(step, Attach) else words_of(step)
        source = Source.of(text) if text else None
        self.steps.append(step)
        self.sources.append(source)
        self.texts |= {source.id: source.text} if source else {}

    def _outcome(self, event: TurnCompleted) -> None:
        record, change, case = event.record, event.change, self.case
        _require(self.steps and (record.case_id, record.turn) == (case.id, case.turn), "It is another turn's outcome.")
        _require(record.step == without_pages(self.steps[-1]), "Its record does not match the step that was taken.")
        _require("\0" not in record.rule + record.policy + record.diagnostics.model, "A name has a null character.")
        for source in change.sources:
            _require(self.texts.get(source.id) == source.text, "A source does not match the words that were sent.")
        self._ids(change)
        for finding in (*change.findings, *record.findings, *record.revised):
            self._quotation(finding)
        for question in change.questions:
            _require(question.angle in self.library.angles, f"{question.id} is from a question library unknown here.")
        if any(question.parent_id for question in change.questions):
            self._no_circle()
        written = {(table, each.id) for table in TABLES for each in getattr(change, table)}
        for table, key in written.union(*(self.referrers.pop(key, ()) for key in change.removed)):
            for wanted, target in _references(getattr(case, table).get(key)):
                if target is not None:
                    _require(target in getattr(case, wanted), f"{key} refers to something missing from the {wanted}.")
                    self.referrers[target].add((table, key))
        for wanted, target in _of_the_frame(case):
            _require(
                target is None or target in getattr(case, wanted), f"It refers to something missing from the {wanted}."
            )
        undo_to = case.frame.undo_to
        _require(undo_to is None or 0 < undo_to < case.seq, "Undo would return to a state that never was.")

    def _ids(self, change: Change) -> None:
        """A count that lagged behind would have the next turn overwrite a record."""
        _require(all(0 <= count < 10**8 for count in change.issued.values()), "A count of ids is out of range.")
        for table in TABLES[1:]:
            for record in getattr(change, table):
                found = _ID.fullmatch(record.id)
                _require(found and found[1] in _PREFIXES.get(table, "fiqo"), f"An id in the {table} is malformed.")
        for table in TABLES[1:]:
            for key in getattr(self.case, table):
                issued = self.case.turn + 1 if key[0] == "k" else change.issued.get(key[0], 0)
                _require(int(key[1:]) <= issued, f"{key} was never issued.")

    def _quotation(self, finding: Finding) -> None:
        source = self.sources[finding.turn] if 0 <= finding.turn < len(self.sources) else None
        name = finding.id if _ID.fullmatch(finding.id) else "A finding"
        text = source.text if source and source.id == finding.source_id else ""
        real = 0 <= finding.start < finding.end <= len(text) and text[finding.start : finding.end] == finding.quote
        _require(real, f"The quotation in {name} does not match its source.")
        step = self.steps[finding.turn]
        origin = (
            (step.attach, text.count(PAGE_BREAK, 0, finding.start) + 1) if isinstance(step, Attach) else (None, None)
        )
        _require((finding.document, finding.page) == origin, f"The file or page of {name} does not match its source.")
        if finding.correction_id is None:
            _require(finding.proposition == finding.quote, f"The wording of {name} does not match its source.")
            raised = finding.document and stronger(finding.commitment, "reported")
            _require(not raised, f"{name} is from a file, and is recorded as more than a reported claim.")
        else:
            _require(finding.correction_id in self.texts, f"The correction of {name} has no source.")

    def _no_circle(self) -> None:
        try:
            TopologicalSorter({q.id: [q.parent_id] for q in self.case.questions.values() if q.parent_id}).prepare()
        except CycleError:
            raise BadInput("Its questions follow one another in a circle.") from None


def _references(record: Frozen | None) -> Iterator[_Reference]:
    """What must exist for as long as the record does. A contribution's lists are history, and may outlive theirs."""
    match record:
        case Contribution():
            yield from (("sources", record.source_id), ("questions", record.target_id))
            yield "questions", record.originating_id
        case Finding():
            yield from (("nodes", record.id), ("sources", record.source_id), ("sources", record.correction_id))
            yield from (("contributions", record.contribution_id), ("questions", record.target_id))
            yield "findings", record.news[0] if record.news else None
        case Interpretation():
            yield from (("nodes", record.id), ("sources", record.source_id), ("findings", record.finding_id))
        case Question():
            yield from (("nodes", record.id), ("questions", record.parent_id), ("questions", record.same_as))
            yield from (("findings", key) for key in (*record.rests_on, *record.answers, record.covered_by))
            yield from zip(("nodes", "findings"), record.cell or (), strict=False)
        case Decision():
            yield "findings", record.id
        case Node():
            yield from ((table, record.id) for table, prefix in _PREFIXES.items() if record.id[0] == prefix)
            for key in record.provenance.evidence:
                yield "sources" if record.id[0] == "q" and not _ID.fullmatch(key) else "findings", key
        case Edge():
            yield from (("nodes", record.source), ("nodes", record.target))
            yield from (("findings", key) for key in record.provenance.evidence)


def _of_the_frame(case: Case) -> Iterator[_Reference]:
    frame = case.frame
    yield from (("findings", key) for key in (frame.central_id, frame.lean_id, frame.pending.finding_id))
    yield from (("decisions", frame.decision_id), ("questions", frame.pending.question_id))
    yield "nodes", frame.last_excluded
    lines = (*frame.understanding.prose, *(line for part in frame.understanding.sections for line in part.lines))
    yield from (("nodes", key) for line in lines for key in line.cites)


def _is_utc(time: str) -> bool:
    """The store sorts times as text, so there is one spelling."""
    try:
        parsed = datetime.fromisoformat(time)
    except ValueError:
        return False
    return parsed.utcoffset() == timedelta(0) and time == parsed.isoformat(timespec="microseconds")
