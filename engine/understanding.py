"""The composed Current Understanding: quotations, arranged to explain where things stand. It calls no model."""

from collections.abc import Sequence
from itertools import groupby

from engine.case import Case
from engine.commitment import HELD, PLAIN_WORDS, POSITIONS
from engine.library import Library, cited, quoted
from engine.records import Finding, Line, Section
from engine.settle import superseded

# A section shows its latest lines. The workspace lists every finding.
MOST_LINES = 8


def standing(case: Case) -> list[Finding]:
    """The findings that still say something: not left out, replaced, repeated, or a don't-know since answered."""
    gone = superseded(case)
    for question in case.questions.values():
        answer = case.latest_answer(question) if question.answers else []
        if any(finding.commitment in POSITIONS for finding in answer):
            earlier = [case.findings[key] for key in question.answers if case.findings[key].turn < answer[0].turn]
            gone.update(finding.id for finding in earlier if finding.commitment not in POSITIONS)
            gone.update(question.rests_on if question.origin == "doubt" else ())
    kept = (_without_withdrawn(case, finding) for finding in case.eligible_findings() if finding.id not in gone)
    return list({finding.in_context: finding for finding in kept if finding}.values())


def _without_withdrawn(case: Case, finding: Finding) -> Finding | None:
    """A follow-up quotes the words that raised it, so it goes when they do, and takes a bare yes or no with it."""
    question = case.questions.get(finding.target_id or "")
    if question is None or not question.dormant:
        return finding
    return None if finding.polarity or finding.commitment == "unsure" else finding.model_copy(update={"question": None})


def compose(case: Case, library: Library, without: str | None = None) -> tuple[Section, ...]:
    # The answers that make up a decision's record are shown there.
    apart = {key for question in case.questions.values() if question.origin == "record" for key in question.answers}
    findings = [finding for finding in standing(case) if finding.id != without and finding.id not in apart]
    left = {finding.id: finding for finding in findings}

    def say(name: str, **values: str) -> str:
        return library.phrase(f"understanding_{name}", 0, **values)

    def single(name: str, key: str | None) -> list[Section]:
        finding = left.pop(key or "", None)
        return [Section(lead=say(name, quote=quoted(finding.proposition)))] if finding else []

    def section(name: str, chosen: Sequence[Finding], *, qualify: bool = False) -> list[Section]:
        groups = _groups([left.pop(finding.id) for finding in chosen if finding.id in left])
        lines = [_line(group, qualify) for group in groups[-MOST_LINES:]]
        if len(groups) > MOST_LINES:
            lines.append(Line(text=say("more", count=str(len(groups) - MOST_LINES))))
        return [Section(lead=say(name), lines=tuple(lines))] if lines else []

    frame = case.frame
    sections = single("puzzle" if frame.pattern == "diagnosis" else "decision", frame.central_id)
    central = case.eligible(frame.central_id)
    options = [option.label for option in case.options()]
    if len(options) > 1 and not (central and all(option in central.proposition for option in options)):
        sections.append(Section(lead=say("options", options="; ".join(map(quoted, options[-MOST_LINES:])))))
    sections += single("decided", frame.decision_id) or single("lean", frame.lean_id)
    left.pop(frame.lean_id or "", None)
    positions = [finding for finding in findings if finding.commitment in POSITIONS]
    sections += section("conflict", [f for f in findings if case.nodes[f.id].status == "contradicted"])
    explaining = positions if frame.pattern == "diagnosis" else []
    if causes := [left.pop(f.id) for f in explaining if f.kind == "cause" and f.id in left]:
        lines = tuple(_explanation(case, cause, library) for cause in causes[-MOST_LINES:])
        sections.append(Section(lead=say("explanations"), lines=lines))
    sections += section("tipping", [f for f in findings if f.stance == "tipping"])
    firm_wants = [f for f in findings if f.commitment == "firm" and (f.kind == "want" or f.stance != "plain")]
    sections += section("limits", [f for f in firm_wants if f.stance == "limit"])
    wants = [*firm_wants, *(f for f in findings if f.commitment == "relative")]
    sections += section("wants", wants, qualify=True)
    sections += section("firm", [finding for finding in findings if finding.commitment == "firm"])
    sections += section("conditional", [finding for finding in findings if finding.commitment == "conditional"])
    sections += section("documents", [finding for finding in findings if finding.attribution])
    sections += section("loose", positions, qualify=True)
    sections += section("unknown", findings)
    agreed = [i for i in case.interpretations.values() if case.nodes[i.id].status == "supported"]
    if lines := tuple(Line(text=i.added, cites=(i.finding_id,)) for i in agreed if not case.nodes[i.id].excluded):
        sections.append(Section(lead=say("agreed"), lines=lines[-MOST_LINES:]))
    if len(findings) > 4:
        held = sum(finding.commitment in HELD for finding in findings)
        sections.append(Section(lead=say("mostly_solid" if held >= 2 * len(findings) / 3 else "much_unchecked")))
    return tuple(sections)


def _groups(findings: Sequence[Finding]) -> list[list[Finding]]:
    """Neighbouring spans of one answer, said equally firmly, share a line."""
    alike = groupby(findings, key=lambda f: (f.turn, f.question, f.commitment) if f.question else f.id)
    return [list(group) for _, group in alike]


def _line(group: list[Finding], qualify: bool) -> Line:
    first, *rest = group
    text = " ".join([cited(first), *(quoted(finding.proposition) for finding in rest)])
    return Line(text=qualified(text, first) if qualify else text, cites=tuple(finding.id for finding in group))


def qualified(text: str, finding: Finding) -> str:
    return (
        text if finding.commitment == "firm" or finding.attribution else f"{text} ({PLAIN_WORDS[finding.commitment]})"
    )


def _explanation(case: Case, cause: Finding, library: Library) -> Line:
    text, cites = qualified(cited(cause), cause), [cause.id]
    edges = [e for e in case.edges.values() if e.target == cause.id and e.provenance.by != "model"]
    edges = [edge for edge in edges if case.eligible(edge.source)]
    for kind in ("supports", "weakens"):
        if evidence := [case.findings[edge.source] for edge in edges if edge.kind == kind][-2:]:
            words = " ".join(qualified(cited(finding), finding) for finding in evidence)
            text += " " + library.phrase(f"understanding_{kind}", 0, evidence=words)
            cites += [finding.id for finding in evidence]
    return Line(text=text, cites=tuple(cites))
