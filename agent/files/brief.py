"""What the one-page brief says. A quotation is shown whole or not at all, since its hedge may be its last word."""

import math
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from datetime import date

from engine.agenda import FindOut, TippingPoint, tipping_points, to_find_out
from engine.case import Case
from engine.commitment import PLAIN_WORDS
from engine.decision import decision_record, spoken
from engine.library import Library, quoted
from engine.records import Finding
from engine.sentences import ends_a_sentence
from engine.table import Entry, Table, table
from engine.understanding import standing

# The page, in lines and in characters to a line, as templates/brief.html sets it on A4 or Letter.
PAGE_LINES, LINE_WIDTH = 55, 112
HEADING_LINES, ROW_PADDING = 1.9, 0.45
MOST_COLUMNS, MOST_IN_A_CELL, LONGEST_IN_A_CELL = 4, 3, 300
LONGEST_RUN = 400
_SIDES = {"favours": "For", "counts_against": "Against", "describes": ""}


@dataclass(frozen=True)
class Line:
    words: str
    lead: str = ""
    """The question that the words answer, or what they are."""
    note: str = ""
    """How firmly they were said, and by whom."""
    id: str = ""

    def height(self, width: float = LINE_WIDTH) -> float:
        text = f"{self.lead} {self.words} ({self.note})"
        return math.ceil(sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in text) / width)


@dataclass(frozen=True)
class Row:
    cells: tuple[tuple[Line, ...], ...]

    def height(self) -> float:
        # Narrow columns waste more at each wrap.
        width = 0.9 * LINE_WIDTH / len(self.cells) - 2
        return ROW_PADDING + max(1, *(sum(line.height(width) for line in cell) for cell in self.cells))


@dataclass
class Part:
    """A list, or a table whose first row holds its headings."""

    heading: str
    lines: list[Line] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    left_out: int = 0


@dataclass(frozen=True)
class Brief:
    title: str
    dateline: str
    parts: list[Part]
    left_out: str


def brief(case: Case, library: Library, today: date) -> Brief:
    findings = {finding.id: finding for finding in standing(case)}
    lead = _position(case, findings)
    grid = _table(table(case), findings)
    errands = Part("To find out", [_errand(item) for item in to_find_out(case, library)])
    placed = {line.id for part in lead for line in part.lines} | {
        line.id for row in grid.rows for cell in row.cells for line in cell
    }
    # A bare don't-know is shown as the thing to find out.
    asked = {key for item in to_find_out(case, library) for key in item.question.answers}
    rest = [f for f in findings.values() if f.id not in placed and not (f.is_bare and f.id in asked)]
    # Both sides of a conflict are shown together, even if one is in the table too.
    conflicts = [f for f in findings.values() if case.nodes[f.id].status == "contradicted"]
    runs = _runs(case, [f for f in rest if f not in conflicts])
    central = next((run for run in runs if any(f.id == case.frame.central_id for f in run)), None)
    lead.insert(0, _situation(case, _joined(case, central) if central else case.eligible(case.frame.central_id)))
    rest = [_joined(case, run) for run in runs if run is not central]
    parts = [
        *lead,
        grid,
        Part("In conflict", [_line(f) for f in conflicts]),
        Part("Said firmly", [_line(f) for f in rest if f.commitment == "firm"]),
        Part("Guesses, conditions and other people's word", [_line(f) for f in rest if f.commitment != "firm"]),
        errands,
    ]
    title = case.title if len(case.title) <= 70 and not _repeats_the_situation(case) else _kind(case)
    _fit(parts, whole_first=len(lead))
    gaps = [f"{part.left_out:,} under “{part.heading}”" for part in parts if part.left_out]
    return Brief(
        title=title,
        dateline=f"As of {spoken(today)}. Quotations are the author's own words, unless a file is named.",
        parts=[part for part in parts if part.lines or part.rows],
        left_out=f"Left out to fit one page: {'; '.join(gaps)}. The case itself holds them all." if gaps else "",
    )


def _repeats_the_situation(case: Case) -> bool:
    """Until it is renamed, a case's title is the start of its opening, which may stop short of a hedge."""
    opening = next(iter(case.sources.values()), None)
    return opening is not None and " ".join(opening.text.split()).startswith(case.title.removesuffix("…"))


def _kind(case: Case) -> str:
    return "Brief on a puzzle" if case.frame.pattern == "diagnosis" else "Decision brief"


def _line(finding: Finding, lead: str = "", *notes: str) -> Line:
    firmness = "" if finding.commitment == "firm" else PLAIN_WORDS[finding.commitment]
    # A question that only repeats the label adds nothing, but a bare answer is lost without its own.
    question = finding.question if not lead or finding.is_bare else None
    return Line(
        words=quoted(finding.proposition),
        lead=" ".join(filter(None, [lead, question])),
        note="; ".join(filter(None, [*notes, finding.attribution or firmness])),
        id=finding.id,
    )


def _runs(case: Case, findings: list[Finding]) -> list[list[Finding]]:
    """Neighbours that were said equally firmly belong together if they are one sentence, or one answer."""
    runs: list[list[Finding]] = []
    for finding in findings:
        last = runs[-1][-1] if runs else None
        if (
            last
            and (last.turn, last.commitment) == (finding.turn, finding.commitment)
            and not (finding.document or finding.correction_id or last.correction_id)
            and not any(map(str.isalnum, case.sources[finding.source_id].text[last.end : finding.start]))
            and (not ends_a_sentence(last.quote) or (finding.question and finding.question == last.question))
            and last.end <= finding.start
            and finding.end - runs[-1][0].start <= LONGEST_RUN
        ):
            runs[-1].append(finding)
        else:
            runs.append([finding])
    return runs


def _joined(case: Case, run: list[Finding]) -> Finding:
    first, words = run[0], case.sources[run[0].source_id].text[run[0].start : run[-1].end]
    return first.model_copy(update={"proposition": words}) if run[1:] else first


def _situation(case: Case, central: Finding | None) -> Part:
    lines = [_line(central)] if central else [Line("It has not been described yet.")]
    if options := [quoted(option.label) for option in case.options()]:
        lines.append(Line("; ".join(options), "Options:"))
    return Part("The situation", lines)


def _position(case: Case, findings: dict[str, Finding]) -> list[Part]:
    record, lean = decision_record(case), case.eligible(case.frame.lean_id)
    if record:
        answers = {
            "Reason:": record.reasons,
            "Risk accepted:": record.accepted_risks,
            "How sure:": record.how_sure,
            "How it went:": record.outcome,
        }
        lines = [_line(record.choice, f"Decided on {spoken(record.made_on)}:")]
        for label, said in answers.items():
            found = [_line(finding.model_copy(update={"question": None}), label) for finding in said]
            # How sure they were is its own hedge.
            lines += [replace(line, note="") if said is record.how_sure else line for line in found]
        lines += [] if record.outcome else [Line(spoken(record.review_on), "To be reviewed on:")]
        position = Part("The decision", lines)
        # The lean that led to it, and the answer that set the date, would only say the same again.
        dated = (key for q in case.questions.values() if q.angle == "review_date" for key in q.answers)
        for key in (*dated, case.frame.lean_id or ""):
            findings.pop(key, None)
    else:
        undecided = "No explanation is settled." if case.frame.pattern == "diagnosis" else "Nothing is decided."
        position = Part(
            "Where it stands",
            [Line(quoted(lean.proposition), "Leaning, not decided:", id=lean.id) if lean else Line(undecided)],
        )
    return [position, Part("What would change it", [line for p in tipping_points(case) for line in _tipping(p)])]


def _tipping(point: TippingPoint) -> list[Line]:
    condition = _line(point.condition.model_copy(update={"question": None}))
    if point.news is None:
        return [condition]
    return [condition, _line(point.news, "That seems to have come about:" if point.met else "That seems ruled out:")]


def _errand(item: FindOut) -> Line:
    question = item.question
    plan = [
        f"plan: {quoted(question.who)}" if question.who else "",
        f"by {spoken(question.due)}" if question.due else "",
    ]
    return Line(question.label, note="; ".join(filter(None, plan)))


def _table(grid: Table, findings: dict[str, Finding]) -> Part:
    """What a cell has no room for is listed below it, with the other statements."""
    is_puzzle = grid.kind == "explanations"
    part = Part("Explanations and evidence" if is_puzzle else "The options side by side")
    if not grid.rows or not grid.columns:
        return part
    heads = [_line(findings[c.id]) if c.id in findings else Line(quoted(c.label)) for c in grid.columns[:MOST_COLUMNS]]
    part.left_out = len(grid.columns) - len(heads)
    part.rows.append(Row(((Line("Evidence" if is_puzzle else "What matters"),), *((head,) for head in heads))))
    for row in grid.rows:
        limit = "hard limit" if row.heading and row.heading.stance == "limit" else ""
        heading = _line(_alone(row.heading), "", limit) if row.heading else Line("Other points")
        cells = [_sides(c.entries) if is_puzzle else _cell(c.entries) for c in row.cells[:MOST_COLUMNS]]
        part.rows.append(Row(((heading,), *cells)))
    return part


def _alone(finding: Finding) -> Finding:
    return finding if finding.is_bare or finding.polarity else finding.model_copy(update={"question": None})


def _sides(entries: Iterable[Entry]) -> tuple[Line, ...]:
    return tuple(Line(_SIDES[entry.side] or "Bears on it") for entry in entries)


def _cell(entries: tuple[Entry, ...]) -> tuple[Line, ...]:
    shown = [entry for entry in entries if len(entry.finding.proposition) <= LONGEST_IN_A_CELL][-MOST_IN_A_CELL:]
    lines = [_line(_alone(e.finding), _SIDES[e.side] and f"{_SIDES[e.side]}:") for e in shown]
    if len(entries) > len(shown):
        lines.append(Line(f"{len(entries) - len(shown):,} more, not shown here"))
    return tuple(lines) or (Line("Not known"),)


def _fit(parts: list[Part], whole_first: int) -> None:
    """The parts take turns to add a line, so that a long one cannot crowd out the guesses or the things to find out."""
    offered = [replace(part) for part in parts]
    turns = []
    for index, part in enumerate(offered):
        items: list[Line | Row] = [*part.lines, *part.rows[1:]]
        # The situation and the decision go about three times as fast as the rest.
        turns += [(place // 3 if index < whole_first else place, index, item) for place, item in enumerate(items)]
        parts[index].lines, parts[index].rows = [], []
    # The title, the dateline, and the note of what is left out.
    room = PAGE_LINES - 6.0
    for _, index, item in sorted(turns, key=lambda turn: turn[:2]):
        part, headings = parts[index], offered[index].rows[:1]
        opening = 0 if part.lines or part.rows else HEADING_LINES + sum(row.height() for row in headings)
        if (needed := opening + item.height()) > min(room, PAGE_LINES / 2):
            part.left_out += 1
            continue
        room -= needed
        if isinstance(item, Row):
            part.rows = [*(part.rows or headings), item]
        else:
            part.lines.append(item)
