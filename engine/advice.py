"""What their own statements come to, when they ask what they should do. It adds nothing to them."""

from engine.agenda import tipping_points
from engine.behaviours import joined, say
from engine.draft import Draft
from engine.library import briefly, cited, quoted
from engine.records import Finding, Question
from engine.selection import next_question
from engine.table import Table, table
from engine.understanding import qualified, standing

MOST_CITED = 3
_LOOSE = ("hedged", "reported", "conditional")


def advice(draft: Draft) -> str:
    case, grid = draft.case, table(draft.case)
    verdict, grounds = _verdict(draft, grid)
    lean = case.eligible(case.frame.lean_id)
    said = [f for f in standing(case) if f.id != case.frame.central_id and f != lean and f.kind != "cause"]
    guesses = [f for f in grounds if f.commitment in _LOOSE]
    loose = [f for f in said if f.stance == "plain" and f.commitment in ("hedged", "reported")]
    wants = [row.heading for row in reversed(grid.rows) if row.heading and grid.kind == "options"]
    met = [point for point in tipping_points(case) if point.met]
    check = _worth_checking(draft, guesses)
    return joined(
        *verdict,
        (_listed(say(draft, "advice_rests_on"), guesses) or say(draft, "advice_solid")) if grounds else "",
        say(draft, "advice_lean", quote=quoted(lean.proposition)) if lean else "",
        *(say(draft, "advice_met", quote=quoted(point.condition.proposition)) for point in met[-1:]),
        "" if grounds else _listed(say(draft, "advice_wants"), wants),
        "" if grounds else _listed(say(draft, "advice_guesses"), loose),
        say(draft, "advice_check", question=check.label) if check else "",
        by="\n\n",
    )


def _listed(lead: str, findings: list[Finding]) -> str:
    lines = [f"• {qualified(cited(f) if len(f.proposition) < 40 else briefly(f), f)}" for f in findings[-MOST_CITED:]]
    return "\n".join([lead, *lines]) if lines else ""


def _verdict(draft: Draft, grid: Table) -> tuple[list[str], list[Finding]]:
    """The paragraphs of the answer, and the findings that they rest on. Points are never counted against each other."""
    kind, case = grid.kind, draft.case
    names = {c.id: quoted(case.findings[c.id].proposition if c.id in case.findings else c.label) for c in grid.columns}
    pros = {key: grid.entries(key, "favours") for key in names}
    cons = {key: grid.entries(key, "counts_against") for key in names}
    paragraphs, grounds = [], []
    for row in grid.rows:
        for cell in row.cells if row.heading and row.heading.stance == "limit" and kind == "options" else ():
            breaches = [entry.finding for entry in cell.entries if entry.side == "counts_against"]
            if breaches and row.heading and cell.column_id in pros:
                lead = say(draft, "advice_limit", option=names[cell.column_id], quote=briefly(row.heading))
                paragraphs.append(_listed(lead, breaches))
                grounds += breaches[-MOST_CITED:]
                del pros[cell.column_id], cons[cell.column_id]
    if paragraphs and len(pros) == 1:
        return [*paragraphs, say(draft, "advice_leaves", option=names[next(iter(pros))])], grounds
    if kind == "options" and len(pros) == 2:
        # Between two, a point against one is a point for the other.
        first, second = pros
        both = _merged(pros[first], cons[second]), _merged(pros[second], cons[first])
        pros = {first: [f for f in both[0] if f not in both[1]], second: [f for f in both[1] if f not in both[0]]}
        cons = {first: [], second: []}
    backed = [key for key in pros if pros[key]]
    clear = len(backed) == 1 and not cons[backed[0]]
    if not clear and not paragraphs:
        paragraphs.append(say(draft, f"advice_{'mixed' if backed else 'even'}_{kind}"))
    for key in pros:
        for name, points in (
            (f"advice_{'clear' if clear else 'for'}_{kind}", pros[key]),
            ("advice_against", cons[key]),
        ):
            if points:
                paragraphs.append(_listed(say(draft, name, option=names[key]), points))
                grounds += points[-MOST_CITED:]
    return paragraphs, _merged(grounds, [])


def _merged(first: list[Finding], second: list[Finding]) -> list[Finding]:
    return list({finding.id: finding for finding in (*first, *second)}.values())


def _worth_checking(draft: Draft, guesses: list[Finding]) -> Question | None:
    """What would change their mind, then a guess that the answer rests on, a hard limit's blank, and any other gap."""
    unsettled = [q for q in draft.case.live_questions() if q.status != "answered" and q.origin != "record"]
    behind = {finding.target_id for finding in guesses}
    ranked = (
        *(q for q in unsettled if q.angle == "tipping_point"),
        *(q for q in unsettled if q.id in behind),
        *(q for q in unsettled if q.cell and not q.minor),
        *(q for status in ("to_find_out", "tentative") for q in unsettled if q.status == status),
    )
    return next(iter(ranked), None) or next_question(draft.case)
